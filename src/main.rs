//! The `hookwright` command: parse, dispatch, exit.

#![forbid(unsafe_code)]
#![cfg_attr(fuzzing, no_main, allow(unused))]

mod commands;
mod config;
mod evidence;
#[cfg(any(test, fuzzing))]
mod fuzz;
mod guard;
mod harness;
mod jq;
mod leak;
mod output;
mod trace;
mod transcript;

use std::process::ExitCode;

fn main() -> ExitCode {
    hookwright_run::launch::run_if_shim()
        .unwrap_or_else(|| commands::main(std::env::args_os().collect()))
}
