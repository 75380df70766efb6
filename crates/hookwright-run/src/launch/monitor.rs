//! Runs a hook on the launcher's own pipes, and judges what it did.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

use hookwright_protocol::answer::is_answer;
use hookwright_protocol::payload::BOM;
use hookwright_protocol::unnamed_answer::with_event_name;
use hookwright_protocol::wrapped::OnFailure;

use super::answer::{self, LaunchFailure};
use super::exec::exec_hook;
use super::hook::PreparedHook;
use super::payload::{PendingPayload, RelayMode};
use super::slashes::SlashWriter;
use crate::process::{
    self, BoundedCommand, Cleanup, OnSignal, ProcessExit, ProcessInput, ProcessOutput, ProcessSpec,
};
use crate::runtime::is_resource_shortage;
use crate::state::FailureKind;

/// The limit of a supervised guard that has no `--timeout`. The hosts' own is up to ten minutes.
const SUPERVISED_TIMEOUT: Duration = Duration::from_secs(10);
/// Most hooks end within this time, and a host's time limit, at which it kills the launcher, comes later.
const QUICK_HOOK: Duration = Duration::from_millis(200);

pub(super) fn run(hook: &PreparedHook, process: &ProcessSpec) -> ExitCode {
    let options = &hook.options;
    let (payload, relay) = PendingPayload::relay(if options.supervise {
        RelayMode::SingleJsonValue
    } else {
        RelayMode::Verbatim
    });
    let input = if io::stdin().is_terminal() {
        ProcessInput::Null
    } else if hook.gets_forward_slashes() {
        ProcessInput::Streamed(Box::new(|pipe| relay.copy_to(SlashWriter::new(pipe))))
    } else {
        ProcessInput::Streamed(Box::new(|pipe| relay.copy_to(pipe)))
    };
    let finished = match run_bounded(hook, process, input) {
        Ok(finished) => finished,
        // Taking the launcher's place needs no new process, pipe or thread, so the hook can still give its verdict.
        Err(error)
            if is_resource_shortage(&error)
                && !options.supervise
                && options.on_failure == OnFailure::Pass =>
        {
            return exec_hook(hook, process);
        }
        Err(error) => {
            return answer::report_failure(
                hook,
                &LaunchFailure::spawn_failed(process, &error),
                &PendingPayload::read_fields_from_stdin(),
            );
        }
    };
    let delivery = match finished.exit {
        ProcessExit::TimedOut => Err(timed_out(hook)),
        _ if options.supervise => check_supervised_output(&finished),
        ProcessExit::Exited(2) if options.block_as_json => Ok(Delivery::BlockAsJson),
        _ => Ok(Delivery::PassThrough),
    };
    let is_silent =
        finished.exit == ProcessExit::Exited(0) && finished.stdout.bytes.trim_ascii().is_empty();
    match delivery {
        Err(failure) => answer::report_failure(hook, &failure, &payload.wait_for_fields()),
        Ok(_) if !hook.argument_errors.is_empty() && is_silent => {
            answer::write_streams(b"", &finished.stderr.bytes);
            let fields = payload.wait_for_fields();
            answer::record_failure(hook, &LaunchFailure::bad_arguments(hook), &fields);
            answer::print_neutral(
                hook,
                &fields,
                answer::claim_session_notice(hook, &LaunchFailure::bad_arguments(hook), &fields),
            )
        }
        Ok(delivery) => {
            if !hook.argument_errors.is_empty() {
                answer::record_failure(
                    hook,
                    &LaunchFailure::bad_arguments(hook),
                    &Default::default(),
                );
            }
            deliver(hook, delivery, &finished, payload)
        }
    }
}

fn time_limit(hook: &PreparedHook) -> Option<Duration> {
    let options = &hook.options;
    options
        .timeout
        .or(options.supervise.then_some(SUPERVISED_TIMEOUT))
}

pub(super) fn run_bounded(
    hook: &PreparedHook,
    process: &ProcessSpec,
    input: ProcessInput,
) -> io::Result<ProcessOutput> {
    process::on_signal(if hook.options.supervise {
        OnSignal::EndAll
    } else {
        OnSignal::Forward
    });
    let cleanup = if hook.options.written_for.is_some() && time_limit(hook).is_none() {
        Cleanup::OnTimeoutOrParentDeathAfter(QUICK_HOOK)
    } else {
        Cleanup::OnTimeoutOrParentDeath
    };
    BoundedCommand::new(process.to_command())
        .input(input)
        .time_limit(time_limit(hook))
        .cleanup(cleanup)
        .run()
}

pub(super) fn timed_out(hook: &PreparedHook) -> LaunchFailure {
    let seconds = time_limit(hook).unwrap_or_default().as_secs_f64();
    LaunchFailure {
        kind: FailureKind::TimedOut,
        reason: format!("was stopped after {seconds} s without an answer"),
    }
}

pub(super) enum Delivery {
    /// The hook's streams and exit code are the answer.
    PassThrough,
    Neutral,
    /// Exit 2, to be said in JSON.
    BlockAsJson,
}

fn deliver(
    hook: &PreparedHook,
    delivery: Delivery,
    finished: &ProcessOutput,
    payload: PendingPayload,
) -> ExitCode {
    let (stdout, stderr) = (&finished.stdout.bytes, &finished.stderr.bytes);
    let as_json = match delivery {
        Delivery::PassThrough if hook.options.add_event_name => {
            print_with_event_name(finished, payload)
        }
        Delivery::PassThrough => None,
        Delivery::Neutral => {
            answer::write_streams(b"", stderr);
            Some(answer::print_neutral(
                hook,
                &payload.wait_for_fields(),
                None,
            ))
        }
        Delivery::BlockAsJson => answer::block_in_json(
            hook,
            &String::from_utf8_lossy(stderr),
            &payload.wait_for_fields(),
        ),
    };
    as_json.unwrap_or_else(|| {
        answer::write_streams(stdout, stderr);
        process::exit_like(finished.exit)
    })
}

/// Prints the hook's answer with the name of the payload's event. `None` if its output is to pass on as it is.
fn print_with_event_name(finished: &ProcessOutput, payload: PendingPayload) -> Option<ExitCode> {
    if finished.exit != ProcessExit::Exited(0) {
        return None;
    }
    let stdout = &finished.stdout.bytes;
    let text = String::from_utf8_lossy(stdout.strip_prefix(BOM).unwrap_or(stdout));
    let unnamed = serde_json::from_str(&text).ok()?;
    let named = with_event_name(unnamed, &payload.wait_for_fields().event?)?;
    answer::write_streams(b"", &finished.stderr.bytes);
    Some(answer::print_json(&named))
}

/// A supervised guard decides through JSON with exit 0. Anything else is its failure, and never the user's.
pub(super) fn check_supervised_output(finished: &ProcessOutput) -> Result<Delivery, LaunchFailure> {
    let crashed = |reason: String| {
        Err(LaunchFailure {
            kind: FailureKind::Crashed,
            reason,
        })
    };
    let stdout = &finished.stdout.bytes;
    let output = stdout.strip_prefix(BOM).unwrap_or(stdout).trim_ascii();
    match finished.exit {
        ProcessExit::Exited(0) if matches!(output, b"" | b"{}") => Ok(Delivery::Neutral),
        ProcessExit::Exited(0) if serde_json::from_slice(output).is_ok_and(|fields| is_answer(&fields)) => Ok(Delivery::PassThrough),
        ProcessExit::Exited(0) => {
            let reason = "printed something other than one JSON answer".to_owned();
            Err(LaunchFailure { kind: FailureKind::InvalidOutput, reason })
        }
        ProcessExit::Exited(2) => crashed(
            "exited with code 2, which counts as a crash under --supervise (a hook that blocks that way belongs \
             under plain `hookwright run`)"
                .to_owned(),
        ),
        ProcessExit::Exited(code) => crashed(format!("crashed with exit code {code}")),
        ProcessExit::Signalled(signal) => crashed(format!("crashed with signal {signal}")),
        ProcessExit::TimedOut => crashed("was stopped".to_owned()),
    }
}
