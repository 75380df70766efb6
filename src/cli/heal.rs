//! `hookwright heal`. A host starts it, so whatever goes wrong in it ends with exit code 0.

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use clap::Parser;
use hookwright_run::entry::HostName;
use hookwright_run::machine::Environment;
use hookwright_run::state::{Failure, FailureKind, State};
use serde_json::json;

use super::{Exit, Format};
use crate::care::{Call, Healed, heal};
use crate::output;

/// Repair with nobody watching, as the hooks of `install` do
#[derive(Parser)]
#[command(name = "hookwright", bin_name = "hookwright heal")]
pub(super) struct Args {
    /// claude, codex or gemini. Without it, every host that is found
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
    format: Format,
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
    if is_usual
        && (Call {
            changed_only: true,
            ..Call::default()
        })
        .is_needless(&Environment::current())
    {
        return Exit::Well;
    }
    let is_quiet = args.iter().any(|arg| arg == "--changed-only");
    match Args::try_parse_from(args) {
        Err(error) if !error.use_stderr() || io::stdin().is_terminal() => {
            return super::refuse(&error);
        }
        Err(error) => fail(
            FailureKind::BadArguments,
            format!("is set up wrongly: {}", super::mistake(&error)),
            is_quiet,
        ),
        Ok(args) => {
            let call = Call {
                only: args.host,
                from: args.from,
                changed_only: args.changed_only,
                announce: args.announce,
            };
            let outcome = super::on_large_stack(|| {
                heal(&call).map(|healed| healed.iter().for_each(|it| show(&args, it)))
            });
            if let Err(error) = outcome {
                fail(
                    FailureKind::Crashed,
                    format!("failed: {error:#}"),
                    is_quiet || !args.announce,
                );
            }
        }
    }
    Exit::Well
}

const COMMAND: &str = "hookwright heal";

fn show(args: &Args, healed: &Healed) {
    if let Some(state) = State::locate(&Environment::current()) {
        state.forget(FailureKind::Crashed, COMMAND, None);
    }
    if args.changed_only {
        healed
            .line
            .notices
            .iter()
            .for_each(|notice| output::complain(notice));
    } else if args.announce {
        say(&output::heal::announcement(healed, args.from));
    } else if args.format == Format::Json {
        output::print_json(&output::patch_json(&healed.patched, false));
    } else if healed.patched.survey.hosts.is_empty() {
        output::complain(&output::no_host(&healed.patched.survey.absent));
    } else {
        output::print(&output::patch_text(&healed.patched, false));
    }
}

/// Leaves a record for `status`, and tells the user.
fn fail(kind: FailureKind, reason: String, is_quiet: bool) {
    let sentence = format!("`{COMMAND}` {reason}");
    if let Some(state) = State::locate(&Environment::current()) {
        let _ = state.record(&Failure::new(kind, COMMAND.into(), None, reason));
    }
    if is_quiet {
        output::complain(&sentence)
    } else {
        say(&format!("hookwright: {}.", output::clean(&sentence)))
    }
}

fn say(line: &str) {
    output::print_json_text(&json!({"systemMessage": line}).to_string());
}
