//! The Trace Event Format, which Perfetto and Chrome open. A session is a process, and each hook a thread in it.

use foldhash::HashMap;
use indexmap::IndexSet;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::trace::TracedEvent;

pub fn chrome(events: &[TracedEvent]) -> Value {
    let mut rows = Vec::new();
    let mut processes = IndexSet::new();
    let mut threads = IndexSet::new();
    let mut ends = HashMap::<_, Timestamp>::default();
    for event in events {
        let first = event.first();
        let (index, is_new) = processes.insert_full((first.host, &first.session));
        let pid = index + 1;
        if is_new {
            let session = first.session.as_deref().unwrap_or_default();
            let name = format!("{} {session}", first.host.spec().display_name);
            rows.push(json!({"ph": "M", "name": "process_name", "pid": pid, "tid": 0, "ts": 0, "args": {"name": name}}));
        }
        for run in &event.runs {
            // One hook may run for two tool calls at once, and slices of one thread must not overlap.
            let lane = (0_u32..).find(|lane| {
                ends.get(&(pid, &run.hook.id, *lane))
                    .is_none_or(|end| *end <= run.start)
            });
            let thread = (pid, &run.hook.id, lane.unwrap_or_default());
            ends.insert(thread, run.end());
            let (index, is_new) = threads.insert_full(thread);
            let tid = index + 1;
            if is_new {
                let name = format!("{}: {}", run.hook.owner, run.hook.command);
                rows.push(json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "ts": 0, "args": {"name": name}}));
            }
            rows.push(json!({
                "ph": "X",
                "name": run.hook.id,
                "cat": run.event,
                "pid": pid,
                "tid": tid,
                "ts": run.start.as_microsecond(),
                "dur": run.duration.as_micros() as u64,
                "args": {"run": run.id, "tool": run.tool, "exit": run.exit, "verdict": run.verdict, "result": run.result},
            }));
        }
    }
    json!({"traceEvents": rows, "displayTimeUnit": "ms"})
}
