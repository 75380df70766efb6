//! The command line: one file per verb, with arguments in, a call below, and output out.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand, ValueEnum};

use crate::output;

#[derive(Parser)]
#[command(name = "hookwright", bin_name = "hookwright", version, about)]
struct Cli {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// Start a hook on whatever this machine has
    Run,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// How a verb for people ends. There is no 2, which a host reads as "block".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Well = 0,
    /// An error-level finding or a failed case remains.
    Faults = 1,
    /// The job could not be done.
    Unable = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

pub fn main(mut args: Vec<OsString>) -> ExitCode {
    // Hosts start these verbs on every tool call. They skip the parser below, for speed and because a mistyped
    // flag must not fail the hook.
    match args.get(1).and_then(|verb| verb.to_str()) {
        Some("run") => hookwright_run::launch::main(args.split_off(2)),
        Some("jq") => crate::jq::main(&args[2..]),
        _ => for_people(args).into(),
    }
}

fn for_people(args: Vec<OsString>) -> Exit {
    let verb = match Cli::try_parse_from(args) {
        Ok(cli) => cli.verb,
        Err(error) => return refuse(&error),
    };
    dispatch(verb).unwrap_or_else(|error| {
        output::complain(&format!("{error:#}"));
        Exit::Unable
    })
}

fn dispatch(verb: Option<Verb>) -> anyhow::Result<Exit> {
    match verb {
        None | Some(Verb::Run) => anyhow::bail!("name a verb: see `hookwright --help`"),
    }
}

fn refuse(error: &clap::Error) -> Exit {
    let _ = error.print();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => Exit::Well,
        ErrorKind::InvalidSubcommand => Exit::Faults,
        _ => Exit::Unable,
    }
}
