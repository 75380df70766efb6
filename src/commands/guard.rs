//! `hookwright guard`. A host starts it, so whatever goes wrong in it ends with exit code 0.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use hookwright_protocol::HostName;
use hookwright_protocol::payload::HookPayload;
use hookwright_protocol::wrapped::OnFailure;
use hookwright_run::runtime::Environment;
use hookwright_run::state::FailureKind;
use hookwright_syntax::encoding::Encoding;
use serde_json::Value;

use super::args::{clap_error_summary, print_clap_error};
use super::exit::Exit;
use crate::guard::{GuardError, stop, write_scope};
use crate::leak::{self, StrayTokens};
use crate::output;

const INTERNAL_ERROR: &str = "met an error in hookwright itself";

/// The built-in hooks: rescue dead turns, and fence subagents
#[derive(Parser)]
#[command(
    name = "hookwright",
    bin_name = "hookwright guard",
    version,
    propagate_version = true
)]
struct GuardCli {
    #[command(subcommand)]
    guard: GuardCommand,
}

#[derive(Subcommand)]
pub(super) enum GuardCommand {
    /// Keep a turn going when its tool call came out as text, or when it was empty
    ///
    /// A hook for Stop and SubagentStop, or AfterAgent on Gemini CLI. It obeys the STOP_GUARD_* variables.
    #[command(display_name = "hookwright", infer_long_args = true)]
    Stop(StopArgs),
    /// Keep subagents to the files that a policy gives them
    ///
    /// A hook for PreToolUse, or BeforeTool on Gemini CLI.
    #[command(display_name = "hookwright")]
    WriteScope(WriteScopeArgs),
}

#[derive(Args)]
pub(super) struct StopArgs {
    /// Log dead turns, and never block
    #[arg(long)]
    observe: bool,
    /// How many retries to ask for when no tool runs between them, from 1 to 3
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(stop::MAX_RETRIES)))]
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
pub(super) struct WriteScopeArgs {
    /// The policy, in TOML. A relative path starts at the project
    #[arg(long, value_name = "FILE")]
    policy: PathBuf,
    /// What becomes of writes and commands when the policy cannot be read
    #[arg(long, value_name = "ACTION", default_value = "pass")]
    on_failure: OnFailureArg,
    /// The host that calls: claude, codex or gemini [default: told from the payload]
    #[arg(long)]
    host: Option<HostName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum OnFailureArg {
    Pass,
    Block,
}

/// `args` starts with the verb.
pub(super) fn main(args: &[OsString]) -> Exit {
    let answer = match GuardCli::try_parse_from(args).map(|call| call.guard) {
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
            output::print_error(
                "a host starts this guard, with a payload on stdin: see `hookwright guard --help`",
            );
            return Exit::Success;
        }
        Ok(GuardCommand::Stop(flags)) => run_stop_guard(&flags),
        Ok(GuardCommand::WriteScope(flags)) => run_write_scope_guard(flags),
    };
    answer.inspect(|answer| output::print_json_text(&answer.to_string()));
    Exit::Success
}

fn run_stop_guard(flags: &StopArgs) -> Option<Value> {
    let settings = stop::StopSettings::new(Environment::current(), flags.observe, flags.retries);
    let received = read_payload(flags.host);
    let received = received
        .inspect_err(|cause| settings.log_debug(&format!("allow: {cause}")))
        .ok()?;
    catch_panic(|| stop::answer(&received, &settings)).unwrap_or_else(|| {
        let command = "hookwright guard stop".to_owned();
        GuardError {
            kind: FailureKind::Crashed,
            command,
            reason: INTERNAL_ERROR.to_owned(),
        }
        .fail_open(&received, &settings.environment)
    })
}

fn run_write_scope_guard(flags: WriteScopeArgs) -> Option<Value> {
    let on_failure = match flags.on_failure {
        OnFailureArg::Pass => OnFailure::Pass,
        OnFailureArg::Block => OnFailure::Block,
    };
    let settings = write_scope::WriteScopeSettings {
        environment: Environment::current(),
        policy: flags.policy,
        on_failure,
    };
    match read_payload(flags.host) {
        Ok(received) => {
            catch_panic(|| write_scope::answer(&received, &settings)).unwrap_or_else(|| {
                settings.answer_on_failure(
                    FailureKind::Crashed,
                    INTERNAL_ERROR.to_owned(),
                    &received,
                )
            })
        }
        Err(cause) => settings.answer_on_failure(
            FailureKind::Crashed,
            format!("failed: {cause}"),
            &HookPayload::empty(flags.host),
        ),
    }
}

/// A panic's message could quote the payload, so only its place is shown.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::set_hook(Box::new(|panic| {
        let place = panic
            .location()
            .map(ToString::to_string)
            .unwrap_or_default();
        output::print_error(&format!("unexpected error at {place}"));
    }));
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

/// Whether a person is calling, who is better served by the usual complaint and exit code.
fn is_run_by_person(args: &[OsString]) -> bool {
    io::stdin().is_terminal()
        || args.iter().any(|arg| {
            ["--check", "--scan", "--self-test"]
                .iter()
                .any(|flag| arg == flag)
        })
}

fn answer_bad_arguments(args: &[OsString], error: &clap::Error) -> Option<Value> {
    let mistake = clap_error_summary(error);
    let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let trouble = GuardError {
        kind: FailureKind::BadArguments,
        command: format!("hookwright {}", words.join(" ")),
        reason: format!("is set up wrongly: {mistake}"),
    };
    let received = read_payload(None).unwrap_or_else(|_| HookPayload::empty(None));
    trouble.fail_open(&received, &Environment::current())
}

fn check_stdin() -> Exit {
    let bytes = read_stdin();
    output::leak::print_leak_json(
        None,
        leak::find(
            &Encoding::detect(&bytes).decode(&bytes).0,
            &configured_tokens(),
        )
        .as_ref(),
        None,
    );
    Exit::Success
}

/// A missing file exits 1, as it does in stop-guard.
fn scan_transcript(file: &Path) -> Exit {
    let error = match stop::find_leak_in_transcript(file, &configured_tokens()) {
        Ok(leak) => {
            output::leak::print_leak_json(Some(file), leak.as_ref(), None);
            return Exit::Success;
        }
        Err(error) => error,
    };
    let cause = if error.kind() == io::ErrorKind::NotFound {
        "file not found".to_owned()
    } else {
        error.to_string()
    };
    output::leak::print_leak_json(Some(file), None, Some(&cause));
    output::print_error(&format!("cannot read {}: {cause}", file.display()));
    Exit::FaultsRemain
}

fn self_test() -> Exit {
    let results = stop::samples().map(|sample| {
        let found = leak::find(&sample.text, &StrayTokens::default());
        output::leak::SelfTestResult {
            label: sample.label,
            passed: found.is_some() == sample.is_leak,
            found,
        }
    });
    output::leak::print_self_test(&results);
    if results.iter().all(|trial| trial.passed) {
        Exit::Success
    } else {
        Exit::FaultsRemain
    }
}

fn configured_tokens() -> StrayTokens {
    stop::StopSettings::new(Environment::current(), false, 1).tokens
}

fn read_payload(host: Option<HostName>) -> Result<HookPayload, String> {
    let bytes = read_stdin();
    let (text, _) = hookwright_syntax::encoding::Encoding::detect(&bytes).decode(&bytes);
    HookPayload::parse(&text, host)
}

fn read_stdin() -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = io::stdin().lock().read_to_end(&mut bytes);
    bytes
}
