//! `hookwright heal`. A host starts it, so whatever goes wrong in it ends with exit code 0.

mod reuse;
pub mod summary;
pub mod unattended;

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use clap::Parser;
use hookwright_protocol::{HostName, answer};
use hookwright_run::runtime::Environment;
use hookwright_run::state::{FailureKind, FailureRecord, StateDir};

use self::unattended::{HealOptions, HealResult, heal};
use super::args::{OutputFormat, clap_error_summary, print_clap_error};
use super::exit::Exit;
use super::stack::on_large_stack;
use crate::output;

/// Repair without asking anything, as the hooks of `install` do
#[derive(Parser)]
#[command(name = "hookwright", bin_name = "hookwright heal")]
pub(super) struct HealArgs {
    /// claude, codex, gemini, copilot or cursor. Without it, every host that is found
    host: Option<HostName>,
    /// Do nothing unless a hook file has changed since the last heal, and print nothing
    #[arg(long)]
    changed_only: bool,
    /// Print one line for the host to show
    #[arg(long)]
    announce: bool,
    /// The host that calls
    #[arg(long, value_name = "HOST")]
    from: Option<HostName>,
    /// The form of the output, when there is no host to read it
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

/// `args` starts with the verb.
pub(super) fn main(args: &[OsString]) -> Exit {
    // Hosts start this on every prompt, where it may cost 1.5 times `/bin/true`. It costs about as much as that
    // (0.7 ms) without the parser, the thread and the lock below.
    let is_usual = match &args[1..] {
        [flag] => flag == "--changed-only",
        [flag, from, _] => flag == "--changed-only" && from == "--from",
        _ => false,
    };
    let usual_options = HealOptions {
        changed_only: true,
        ..HealOptions::default()
    };
    if is_usual && usual_options.can_skip(&Environment::current()) {
        return Exit::Success;
    }
    let is_quiet = args.iter().any(|arg| arg == "--changed-only");
    match HealArgs::try_parse_from(args) {
        Err(error) if !error.use_stderr() || io::stdin().is_terminal() => {
            return print_clap_error(&error);
        }
        Err(error) => report_failure(
            FailureKind::BadArguments,
            format!("is set up wrongly: {}", clap_error_summary(&error)),
            is_quiet,
            None,
        ),
        Ok(args) => {
            let options = HealOptions {
                only_host: args.host,
                calling_host: args.from,
                changed_only: args.changed_only,
                announce: args.announce,
            };
            let outcome = on_large_stack(|| {
                if let Some(healed) = heal(&options)? {
                    print_result(&args, &healed);
                }
                Ok(())
            });
            if let Err(error) = outcome {
                report_failure(
                    FailureKind::Crashed,
                    format!("failed: {error:#}"),
                    is_quiet || !args.announce,
                    args.from,
                );
            }
        }
    }
    Exit::Success
}

const COMMAND: &str = "hookwright heal";

fn print_result(args: &HealArgs, healed: &HealResult) {
    if let Some(state) = StateDir::locate(&Environment::current()) {
        state.clear_failure(FailureKind::Crashed, COMMAND, None);
    }
    if args.changed_only {
        for notice in &healed.log_entry.notices {
            output::print_error(&output::with_command_name(notice));
        }
    } else if args.announce {
        print_notice(args.from, &output::heal::announcement(healed, args.from));
    } else if let Some(patched) = &healed.patched {
        for notice in &healed.side_notices {
            output::print_error(&output::with_command_name(notice));
        }
        if args.format == OutputFormat::Json {
            output::print_json(&output::patch_json(patched, false));
        } else if patched.status.hosts.is_empty() {
            output::print_error(&output::no_host_message(&patched.status.absent));
        } else {
            output::print(&output::patch_text(patched, false));
        }
    }
}

/// Leaves a record for `status`, and tells the user.
fn report_failure(kind: FailureKind, reason: String, is_quiet: bool, from: Option<HostName>) {
    let sentence = format!("`{COMMAND}` {reason}");
    if let Some(state) = StateDir::locate(&Environment::current()) {
        let _ = state.record_failure(&FailureRecord::new(kind, COMMAND.into(), None, reason));
    }
    if is_quiet {
        output::print_error(&sentence)
    } else {
        print_notice(
            from,
            &format!("hookwright: {}.", output::sanitise(&sentence)),
        )
    }
}

fn print_notice(host: Option<HostName>, line: &str) {
    output::print_json_text(&answer::notice_for(host.unwrap_or_default(), line).to_string());
}
