//! Runs a hook on the launcher's own pipes, and judges what it did.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

use serde_json::{Map, Value};

use super::answer::{self, Trouble};
use super::hand_over;
use super::hook::Hook;
use super::payload::{Passing, Payload};
use super::scanner::BOM;
use crate::entry::OnFailure;
use crate::machine::is_shortage;
use crate::machine::process::{self, Bounded, Ending, Finished, Input, OnSignal, Start};
use crate::state::FailureKind;

/// The limit of a supervised guard that has no `--timeout`. The hosts' own is up to ten minutes.
const SUPERVISED_LIMIT: Duration = Duration::from_secs(10);

/// What any hook may say without deciding anything about a tool.
const GENERAL_FIELDS: [&str; 4] = ["continue", "stopReason", "suppressOutput", "systemMessage"];

pub(super) fn run(hook: &Hook, start: &Start) -> ExitCode {
    let options = &hook.options;
    let limit = options
        .timeout
        .or(options.supervise.then_some(SUPERVISED_LIMIT));
    let (payload, relay) = Payload::relay(if options.supervise {
        Passing::OneValue
    } else {
        Passing::Untouched
    });
    let input = if io::stdin().is_terminal() {
        Input::Nothing
    } else {
        Input::Fed(Box::new(|pipe| relay.copy_to(pipe)))
    };
    process::on_signal(if options.supervise {
        OnSignal::EndAll
    } else {
        OnSignal::Forward
    });
    let finished = match Bounded::new(start.command())
        .input(input)
        .time_limit(limit)
        .run()
    {
        Ok(finished) => finished,
        // Taking the launcher's place needs no new process, pipe or thread, so the hook can still give its verdict.
        Err(error)
            if is_shortage(&error)
                && !options.supervise
                && options.on_failure == OnFailure::Pass =>
        {
            return hand_over(hook, start);
        }
        Err(error) => {
            return answer::for_trouble(hook, &Trouble::refused(start, &error), &Payload::skim());
        }
    };
    let verdict = match finished.ending {
        Ending::TimedOut => {
            let reason = format!(
                "was stopped after {} s without an answer",
                limit.unwrap_or_default().as_secs_f64()
            );
            Err(Trouble {
                kind: FailureKind::TimedOut,
                reason,
            })
        }
        _ if options.supervise => supervise(&finished),
        Ending::Exited(2) if options.block_as_json => Ok(Verdict::Block),
        _ => Ok(Verdict::Own),
    };
    let is_silent =
        finished.ending == Ending::Exited(0) && finished.stdout.bytes.trim_ascii().is_empty();
    match verdict {
        Err(trouble) => answer::for_trouble(hook, &trouble, &payload.facts()),
        Ok(_) if !hook.mistakes.is_empty() && is_silent => {
            answer::write(b"", &finished.stderr.bytes);
            let facts = payload.facts();
            answer::record(hook, &Trouble::mistaken(hook), &facts);
            answer::neutral(
                hook,
                &facts,
                answer::notice(hook, &Trouble::mistaken(hook), &facts),
            )
        }
        Ok(verdict) => {
            if !hook.mistakes.is_empty() {
                answer::record(hook, &Trouble::mistaken(hook), &Default::default());
            }
            deliver(hook, verdict, &finished, payload)
        }
    }
}

enum Verdict {
    /// The hook's streams and exit code are the answer.
    Own,
    Silence,
    /// Exit 2, to be said in JSON.
    Block,
}

fn deliver(hook: &Hook, verdict: Verdict, finished: &Finished, payload: Payload) -> ExitCode {
    let (stdout, stderr) = (&finished.stdout.bytes, &finished.stderr.bytes);
    let as_json = match verdict {
        Verdict::Own => None,
        Verdict::Silence => {
            answer::write(b"", stderr);
            Some(answer::neutral(hook, &payload.facts(), None))
        }
        Verdict::Block => {
            answer::block_in_json(hook, &String::from_utf8_lossy(stderr), &payload.facts())
        }
    };
    as_json.unwrap_or_else(|| {
        answer::write(stdout, stderr);
        process::exit_like(finished.ending)
    })
}

/// A supervised guard decides through JSON with exit 0. Anything else is its failure, and never the user's.
fn supervise(finished: &Finished) -> Result<Verdict, Trouble> {
    let crashed = |reason: String| {
        Err(Trouble {
            kind: FailureKind::Crashed,
            reason,
        })
    };
    let stdout = &finished.stdout.bytes;
    let output = stdout.strip_prefix(BOM).unwrap_or(stdout).trim_ascii();
    match finished.ending {
        Ending::Exited(0) if matches!(output, b"" | b"{}") => Ok(Verdict::Silence),
        Ending::Exited(0) if serde_json::from_slice(output).is_ok_and(|fields| is_answer(&fields)) => Ok(Verdict::Own),
        Ending::Exited(0) => {
            let reason = "printed something other than one JSON answer".to_owned();
            Err(Trouble { kind: FailureKind::InvalidOutput, reason })
        }
        Ending::Exited(2) => crashed(
            "exited with code 2, which counts as a crash under --supervise (a hook that blocks that way belongs \
             under plain `hookwright run`)"
                .to_owned(),
        ),
        Ending::Exited(code) => crashed(format!("crashed with exit code {code}")),
        Ending::Signalled(signal) => crashed(format!("crashed with signal {signal}")),
        Ending::TimedOut => crashed("was stopped".to_owned()),
    }
}

fn is_answer(fields: &Map<String, Value>) -> bool {
    match (fields.get("hookSpecificOutput"), fields.get("decision")) {
        (None, None) => fields
            .keys()
            .all(|key| GENERAL_FIELDS.contains(&key.as_str())),
        (specific, decision) => {
            specific.is_some_and(Value::is_object) || decision.is_some_and(Value::is_string)
        }
    }
}
