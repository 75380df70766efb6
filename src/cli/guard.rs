//! `hookwright guard`. A host starts it, so whatever goes wrong in it ends with exit code 0.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use hookwright_run::entry::{HostName, OnFailure};
use hookwright_run::machine::Environment;
use hookwright_run::state::FailureKind;
use serde_json::Value;

use super::Exit;
use crate::files::Encoding;
use crate::guard::{Trouble, stop, write_scope};
use crate::host::received::Received;
use crate::leak::{self, Tokens};
use crate::output;

const OWN_ERROR: &str = "met an error in hookwright itself";

/// The built-in hooks: rescue dead turns, and fence subagents
#[derive(Parser)]
#[command(
    name = "hookwright",
    bin_name = "hookwright guard",
    version,
    propagate_version = true
)]
struct Call {
    #[command(subcommand)]
    guard: Guard,
}

#[derive(Subcommand)]
pub(super) enum Guard {
    /// Keep a turn going when its tool call came out as text, or when it was empty
    ///
    /// A hook for Stop and SubagentStop, or AfterAgent on Gemini CLI. It obeys the STOP_GUARD_* variables.
    #[command(display_name = "hookwright", infer_long_args = true)]
    Stop(Stop),
    /// Keep subagents to the files that a policy gives them
    ///
    /// A hook for PreToolUse, or BeforeTool on Gemini CLI.
    #[command(display_name = "hookwright")]
    WriteScope(WriteScope),
}

#[derive(Args)]
pub(super) struct Stop {
    /// Log dead turns, and never block
    #[arg(long)]
    observe: bool,
    /// How many retries to ask for when no tool runs between them, from 1 to 3
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(stop::MOST_RETRIES)))]
    retries: u32,
    /// The host that calls: claude, codex or gemini [default: told from the payload]
    #[arg(long)]
    host: Option<HostName>,
    /// Say whether the text on stdin ends with a leaked call
    #[arg(long, group = "by_hand")]
    check: bool,
    /// Say whether the last message in a transcript does
    #[arg(long, value_name = "FILE", group = "by_hand")]
    scan: Option<PathBuf>,
    /// Try the detector on built-in samples
    #[arg(long, group = "by_hand")]
    self_test: bool,
}

#[derive(Args)]
pub(super) struct WriteScope {
    /// The policy, in TOML. A relative path starts at the project
    #[arg(long, value_name = "FILE")]
    policy: PathBuf,
    /// What becomes of writes and commands when the policy cannot be read
    #[arg(long, value_name = "ACTION", default_value = "pass")]
    on_failure: Action,
    /// The host that calls: claude, codex or gemini [default: told from the payload]
    #[arg(long)]
    host: Option<HostName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Action {
    Pass,
    Block,
}

/// `args` starts with the verb.
pub(super) fn main(args: &[OsString]) -> Exit {
    let answer = match Call::try_parse_from(args).map(|call| call.guard) {
        Err(error) if !error.use_stderr() || is_by_hand(args) => return super::refuse(&error),
        Err(error) => mistaken(args, &error),
        Ok(Guard::Stop(Stop { check: true, .. })) => return check(),
        Ok(Guard::Stop(Stop {
            scan: Some(file), ..
        })) => return scan(&file),
        Ok(Guard::Stop(Stop {
            self_test: true, ..
        })) => return self_test(),
        Ok(_) if io::stdin().is_terminal() => {
            output::complain(
                "a host starts this guard, with a payload on stdin: see `hookwright guard --help`",
            );
            return Exit::Well;
        }
        Ok(Guard::Stop(flags)) => guard_stop(&flags),
        Ok(Guard::WriteScope(flags)) => guard_writes(flags),
    };
    answer.inspect(|answer| output::print_json_text(&answer.to_string()));
    Exit::Well
}

fn guard_stop(flags: &Stop) -> Option<Value> {
    let settings = stop::Settings::new(Environment::current(), flags.observe, flags.retries);
    let received = Received::read(&stdin(), flags.host);
    let received = received
        .inspect_err(|cause| settings.explain(&format!("allow: {cause}")))
        .ok()?;
    without_panic(|| stop::answer(&received, &settings)).unwrap_or_else(|| {
        let command = "hookwright guard stop".to_owned();
        Trouble {
            kind: FailureKind::Crashed,
            command,
            reason: OWN_ERROR.to_owned(),
        }
        .pass(&received, &settings.environment)
    })
}

fn guard_writes(flags: WriteScope) -> Option<Value> {
    let on_failure = match flags.on_failure {
        Action::Pass => OnFailure::Pass,
        Action::Block => OnFailure::Block,
    };
    let settings = write_scope::Settings {
        environment: Environment::current(),
        policy: flags.policy,
        on_failure,
    };
    match Received::read(&stdin(), flags.host) {
        Ok(received) => {
            without_panic(|| write_scope::answer(&received, &settings)).unwrap_or_else(|| {
                settings.fail(FailureKind::Crashed, OWN_ERROR.to_owned(), &received)
            })
        }
        Err(cause) => settings.fail(
            FailureKind::Crashed,
            format!("failed: {cause}"),
            &Received::nothing(flags.host),
        ),
    }
}

/// A panic's message could quote the payload, so only its place is shown.
fn without_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::set_hook(Box::new(|panic| {
        let place = panic
            .location()
            .map(ToString::to_string)
            .unwrap_or_default();
        output::complain(&format!("unexpected error at {place}"));
    }));
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

/// Whether a person is calling, who is better served by the usual complaint and exit code.
fn is_by_hand(args: &[OsString]) -> bool {
    io::stdin().is_terminal()
        || args.iter().any(|arg| {
            ["--check", "--scan", "--self-test"]
                .iter()
                .any(|flag| arg == flag)
        })
}

fn mistaken(args: &[OsString], error: &clap::Error) -> Option<Value> {
    let mistake = super::mistake(error);
    let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let trouble = Trouble {
        kind: FailureKind::BadArguments,
        command: format!("hookwright {}", words.join(" ")),
        reason: format!("is set up wrongly: {mistake}"),
    };
    let received = Received::read(&stdin(), None).unwrap_or_else(|_| Received::nothing(None));
    trouble.pass(&received, &Environment::current())
}

fn check() -> Exit {
    let bytes = stdin();
    output::leak::verdict(
        None,
        leak::find(&Encoding::of(&bytes).decode(&bytes).0, &tokens()).as_ref(),
        None,
    );
    Exit::Well
}

/// A missing file exits 1, as it does in stop-guard.
fn scan(file: &Path) -> Exit {
    let error = match stop::scan(file, &tokens()) {
        Ok(leak) => {
            output::leak::verdict(Some(file), leak.as_ref(), None);
            return Exit::Well;
        }
        Err(error) => error,
    };
    let cause = if error.kind() == io::ErrorKind::NotFound {
        "file not found".to_owned()
    } else {
        error.to_string()
    };
    output::leak::verdict(Some(file), None, Some(&cause));
    output::complain(&format!("cannot read {}: {cause}", file.display()));
    Exit::Faults
}

fn self_test() -> Exit {
    let results = stop::samples().map(|sample| {
        let found = leak::find(&sample.text, &Tokens::default());
        output::leak::Trial {
            label: sample.label,
            passed: found.is_some() == sample.is_leak,
            found,
        }
    });
    output::leak::trials(&results);
    if results.iter().all(|trial| trial.passed) {
        Exit::Well
    } else {
        Exit::Faults
    }
}

fn tokens() -> Tokens {
    stop::Settings::new(Environment::current(), false, 1).tokens
}

fn stdin() -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = io::stdin().lock().read_to_end(&mut bytes);
    bytes
}
