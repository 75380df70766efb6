//! The `hookwright` command: parse, dispatch, exit.

#![forbid(unsafe_code)]
#![cfg_attr(fuzzing, no_main, allow(unused))]

mod author;
mod care;
mod cli;
mod config;
mod document;
mod files;
mod finding;
#[cfg(any(test, fuzzing))]
mod fuzz;
mod guard;
mod harness;
mod hook;
mod host;
mod jq;
mod leak;
mod machine;
mod output;
mod repair;
mod report;
mod rules;
mod script;
mod trace;

use std::process::ExitCode;

fn main() -> ExitCode {
    hookwright_run::launch::run_if_shim()
        .unwrap_or_else(|| cli::main(std::env::args_os().collect()))
}
