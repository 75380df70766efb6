//! `parity`: show that two commands behave alike.

use std::path::PathBuf;

use hookwright_core::hosts::SearchRoots;

use super::args::OutputFormat;
use super::exit::Exit;
use super::test::CaseArgs;
use crate::harness::parity::{self, ParityOptions};
use crate::output;
use crate::output::harness::parity as render;

#[derive(clap::Args)]
pub struct ParityArgs {
    /// A script, or a command such as 'bash hooks/guard.sh'
    old: String,
    /// The script or command that is to replace it
    new: String,
    /// The folder of cases. A .json file in it is a case too, and is sent as stdin
    #[arg(long, value_name = "DIR")]
    cases: PathBuf,
    /// Compare JSON by value, whatever its spacing, escapes and order of keys
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    case_args: CaseArgs,
}

pub fn run(args: ParityArgs) -> anyhow::Result<Exit> {
    let options = ParityOptions {
        commands: [&args.old, &args.new],
        cases: &args.cases,
        compares_json_values: args.json,
        case_options: args.case_args.options(),
    };
    let report = parity::run(&options, &SearchRoots::detect()?)?;
    match args.case_args.format {
        OutputFormat::Text => output::print(&render::text(&report)),
        OutputFormat::Json => output::print_json(&render::json(&report)),
    }
    Ok(if report.is_equal() {
        Exit::Success
    } else {
        Exit::FaultsRemain
    })
}
