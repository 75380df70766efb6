//! Reads the end of a run as its host does, so that the record needs none of the output.

use std::path::Path;

use hookwright_core::hosts::host;
use hookwright_core::hosts::runtime::{Answer, HookExit, RunLimits, Verdict};
use hookwright_core::hosts::transcript::{RecordedRun, RunOutcome};
use hookwright_protocol::HostName;
use hookwright_run::process::{ProcessExit, RelayedRun};
use hookwright_run::state::{FailureRecord, StateDir};
use jiff::Timestamp;

use super::call::HookCall;
use super::record::RunEnd;
use crate::transcript::{RunResult, judge_run};

/// The signals with which a host cancels a hook: `SIGHUP`, `SIGINT`, `SIGKILL` and `SIGTERM`.
const CANCELLING_SIGNALS: [i32; 4] = [1, 2, 9, 15];

pub(super) fn read_end(
    host_name: HostName,
    event: Option<&str>,
    call: &HookCall,
    run: &RelayedRun,
    has_launcher_answered: bool,
) -> RunEnd {
    let code = match run.exit {
        ProcessExit::Exited(code) => Some(code),
        _ => None,
    };
    let exit = HookExit::Exited {
        code,
        stdout: &run.stdout,
        stderr: &run.stderr,
        is_held_open: run.is_held_open,
    };
    let known_event = event.and_then(|name| host_name.spec().event(name));
    let runtime = host(host_name).runtime();
    let answer = known_event.map(|it| runtime.interpret(it, &RunLimits::default(), &exit));
    let result = match &answer {
        _ if was_cancelled(run.exit) => RunResult::Inconclusive,
        _ if has_launcher_answered => RunResult::Failed,
        None => RunResult::Inconclusive,
        Some(answer) => judge_run(RecordedRun {
            event: event.unwrap_or_default().into(),
            name: call.text.clone(),
            outcome: outcome_of(answer),
            exit_code: code,
            message: String::from_utf8_lossy(&run.stderr).into_owned(),
            output: String::from_utf8_lossy(run.stdout.trim_ascii()).into_owned(),
            ..RecordedRun::default()
        }),
    };
    let answer = answer.unwrap_or_default();
    RunEnd {
        exit: code,
        verdict: answer.verdict,
        result,
        ends_turn: answer.ends_turn,
        held_open: run.is_held_open,
    }
}

/// Whether the hook failed, and the launcher gave the host a neutral answer in its place.
pub(super) fn has_launcher_answered(state: &StateDir, call: &HookCall, start: Timestamp) -> bool {
    let since = start.as_second() as u64;
    let failures = || state.failures();
    call.form.is_some()
        && failures().iter().any(|failure| {
            failure.last >= since
                && failure.command == FailureRecord::label_for(&call.text)
                && (failure.plugin.is_none()
                    || failure.plugin.as_deref().map(Path::new) == call.plugin_root.as_deref())
        })
}

/// A shell reports the signal that ended its child as an exit code of 128 and more.
fn was_cancelled(exit: ProcessExit) -> bool {
    CANCELLING_SIGNALS.into_iter().any(|signal| {
        exit == ProcessExit::Signalled(signal) || exit == ProcessExit::Exited(128 + signal)
    })
}

fn outcome_of(answer: &Answer) -> RunOutcome {
    if answer.bad_output.is_some() && answer.verdict != Verdict::Block {
        RunOutcome::BadOutput
    } else if answer.failure.is_some() {
        RunOutcome::Failed
    } else if answer.verdict == Verdict::Block {
        RunOutcome::Blocked
    } else {
        RunOutcome::Succeeded
    }
}
