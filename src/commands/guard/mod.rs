//! `hookwright guard`. A host starts it, so whatever goes wrong in it ends with exit code 0.

mod args;
mod by_hand;
mod hook;
mod stdin;

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use clap::Parser;

use self::args::{GuardCli, StopArgs};
use self::by_hand::{check_stdin, scan_transcript, self_test};
use self::hook::{add_file_path, answer_bad_arguments, run_stop_guard, run_write_scope_guard};
use super::args::print_clap_error;
use super::exit::Exit;
use crate::output;

pub(super) use args::GuardCommand;

/// `args` starts with the verb.
pub(super) fn main(args: &[OsString]) -> Exit {
    let answer = match GuardCli::try_parse_from(args).map(|cli| cli.guard) {
        Err(error) if !error.use_stderr() || is_run_by_person(args) => {
            return print_clap_error(&error);
        }
        Err(error) => answer_bad_arguments(args, &error),
        Ok(GuardCommand::Stop(StopArgs { check: true, .. })) => return check_stdin(),
        Ok(GuardCommand::Stop(StopArgs {
            scan: Some(file), ..
        })) => return scan_transcript(&file),
        Ok(GuardCommand::Stop(StopArgs {
            self_test: true, ..
        })) => return self_test(),
        Ok(_) if io::stdin().is_terminal() => {
            output::print_error(&output::with_command_name(
                "a host starts this guard, with a payload on stdin: see `hookwright guard --help`",
            ));
            return Exit::Success;
        }
        Ok(GuardCommand::Stop(stop_args)) => run_stop_guard(&stop_args),
        Ok(GuardCommand::AddPath) => add_file_path(),
        Ok(GuardCommand::WriteScope(scope_args)) => run_write_scope_guard(scope_args),
    };
    if let Some(answer) = answer {
        output::print_json_text(&answer.to_string());
    }
    Exit::Success
}

/// Whether a person is calling, who is better served by clap's usual error and exit code.
fn is_run_by_person(args: &[OsString]) -> bool {
    io::stdin().is_terminal()
        || args.iter().any(|arg| {
            ["--check", "--scan", "--self-test"]
                .iter()
                .any(|flag| arg == flag)
        })
}
