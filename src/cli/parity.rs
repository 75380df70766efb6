//! `parity`: show that two commands behave alike.

use std::path::PathBuf;

use super::test::CaseFlags;
use super::{Exit, Format};
use crate::harness::parity::{self, Request};
use crate::host::Places;
use crate::output;
use crate::output::harness::parity as shown;

#[derive(clap::Args)]
pub struct Args {
    /// A script, or a command such as 'bash hooks/guard.sh'
    old: String,
    /// The one that is to replace it
    new: String,
    /// The folder of cases. A .json file in it is a case whose stdin it is
    #[arg(long, value_name = "DIR")]
    cases: PathBuf,
    #[command(flatten)]
    flags: CaseFlags,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let request = Request {
        commands: [&args.old, &args.new],
        cases: &args.cases,
        options: args.flags.options(),
    };
    let report = parity::run(&request, &Places::here()?)?;
    match args.flags.format {
        Format::Text => output::print(&shown::text(&report)),
        Format::Json => output::print_json(&shown::json(&report)),
    }
    Ok(if report.is_equal() {
        Exit::Well
    } else {
        Exit::Faults
    })
}
