//! The `hookwright` command: parse, dispatch, exit.

mod cli;
mod jq;
mod output;

use std::process::ExitCode;

fn main() -> ExitCode {
    hookwright_run::launch::as_shim().unwrap_or_else(|| cli::main(std::env::args_os().collect()))
}
