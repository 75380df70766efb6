//! The JSON of `trace` and its actions.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use hookwright_core::model::Hook;
use serde_json::{Value, json};

use crate::commands::trace::switching::Switched;
use crate::commands::trace::timeline::Timeline;
use crate::output::terminal::escape_json_text;
use crate::output::with_command_name;
use crate::trace::{HookRun, PayloadStore, RunSource, RunState, TraceSwitch, TracedEvent};

pub fn json(timeline: &Timeline) -> Value {
    let runs = timeline
        .events
        .iter()
        .flat_map(|event| runs_json(event, &timeline.payloads));
    let waits = timeline.waits.as_ref().map(|waits| {
        let owners = waits.owners.iter().map(|it| {
            json!({"owner": it.owner, "runs": it.runs, "waited_ms": milliseconds(it.waited), "ran_ms": milliseconds(it.ran)})
        });
        json!({"calls": waits.calls, "ms": milliseconds(waits.per_call), "owners": owners.collect::<Value>()})
    });
    let savings = timeline.savings.iter().map(
        |it| json!({"hook": it.hook_id, "skips": it.detour, "ms": milliseconds(it.per_start)}),
    );
    json!({
        "version": 1,
        "runs": runs.collect::<Value>(),
        "tool_call_wait": waits,
        "savings": savings.collect::<Value>(),
        "tracing": timeline.switch.as_ref().map(switch_json),
        "untraced": untraced_json(&timeline.untraced),
        "notices": timeline.notices,
    })
}

/// Each run of an event, on a line of its own.
pub fn json_lines(event: &TracedEvent, payloads: &PayloadStore) -> String {
    let line = |run: Value| escape_json_text(&run.to_string()).into_owned() + "\n";
    runs_json(event, payloads).map(line).collect()
}

fn runs_json(event: &TracedEvent, payloads: &PayloadStore) -> impl Iterator<Item = Value> {
    let awaited = event.awaited();
    event.runs.iter().map(move |run| {
        let payload = payloads.read(&run.id).ok();
        json!({
            "hook": run.hook.id,
            "event": run.event,
            "ms": milliseconds(run.duration),
            "exit": run.exit,
            "verdict": run.verdict,
            "run": (!run.id.is_empty()).then_some(&run.id),
            "host": run.host.as_str(),
            "owner": run.hook.owner,
            "command": run.hook.command,
            "tool": run.tool,
            "session": run.session,
            "start": format!("{:.3}", run.start),
            "result": run.result,
            "state": match run.state {
                RunState::Running => "running",
                RunState::Ended => "ended",
                RunState::CutOff => "cut-off",
            },
            "ends_turn": run.ends_turn,
            "async": run.hook.is_async,
            "waited_for": awaited.is_some_and(|it| std::ptr::eq(it, run)),
            "source": match run.source {
                RunSource::Launcher => "trace",
                RunSource::Fire => "fire",
                RunSource::Transcript => "transcript",
            },
            "has_payload": payload.is_some(),
            "stdout": payload.as_ref().map(|it| &it.stdout),
            "stderr": payload.as_ref().map(|it| &it.stderr),
        })
    })
}

pub fn switched_json(switched: &Switched) -> Value {
    let entries = &switched.entries;
    let ids = |hooks: &[Rc<Hook>]| hooks.iter().map(|it| it.id.as_str()).collect::<Value>();
    let errors = entries
        .write_errors
        .iter()
        .map(|it| json!({"file": it.path.to_string_lossy(), "cause": it.cause}));
    json!({
        "version": 1,
        "tracing": switched.switch.as_ref().map(switch_json),
        "traced": ids(&switched.coverage.traced),
        "untraced": untraced_json(&switched.coverage.untraced),
        "to_approve": ids(&switched.to_approve),
        "files": entries.files.keys().map(|it| it.to_string_lossy()).collect::<Value>(),
        "left_traced": entries.left_traced.iter().map(|it| it.to_string_lossy()).collect::<Value>(),
        "write_errors": errors.collect::<Value>(),
        "notices": entries.notices,
    })
}

pub fn saved_json(run: &HookRun, file: &Path) -> Value {
    json!({"version": 1, "run": run.id, "hook": run.hook.id, "file": file.to_string_lossy()})
}

fn switch_json(switch: &TraceSwitch) -> Value {
    json!({"until": format!("{:.0}", switch.until()), "hosts": switch.hosts, "payloads": switch.payloads})
}

fn untraced_json(untraced: &[(Rc<Hook>, String)]) -> Value {
    let hook_json = |(hook, reason): &(Rc<Hook>, String)| json!({"hook": hook.id, "command": hook.summary(), "reason": with_command_name(reason)});
    untraced.iter().map(hook_json).collect()
}

fn milliseconds(duration: Duration) -> u64 {
    (duration.as_secs_f64() * 1000.0).round() as u64
}
