//! `trace --follow`: prints each event once its hooks have ended.

use std::thread;
use std::time::Duration;

use foldhash::HashSet;
use jiff::Timestamp;

use super::timeline::Filter;
use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::traced_runs::{known_hooks, traced_runs};
use crate::output;
use crate::trace::{PayloadStore, RunLog, RunState, TraceSwitch, TracedEvent, group_into_events};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A running hook leaves its first record after 200 ms. So an event that has been quiet for this long is complete.
const QUIET_TIME: Duration = Duration::from_millis(400);

/// Ends when tracing does, or when nobody reads the output any more. As JSON, each run is one line.
pub fn follow(local: &LocalContext, mut filter: Filter, as_json: bool) -> anyhow::Result<()> {
    anyhow::ensure!(
        TraceSwitch::active(&local.state).is_some(),
        "tracing is off, so there is nothing to follow. `hookwright trace on` starts it"
    );
    let log = RunLog::new(&local.state);
    let payloads = PayloadStore::new(&local.state);
    let hooks = known_hooks(local);
    let mut printed = HashSet::default();
    let mut read_length = None;
    loop {
        let is_on = TraceSwitch::active(&local.state).is_some();
        let length = Some(log.length());
        if length != read_length {
            let runs = traced_runs(local, || hooks.clone()).runs;
            let (mut ready, mut pending) = (Vec::new(), 0);
            for mut event in group_into_events(runs) {
                event.runs.retain(|run| !printed.contains(&run.id));
                if event.runs.is_empty() {
                    continue;
                }
                if is_on && !is_complete(&event) {
                    pending += 1;
                    continue;
                }
                // A hook in the background is printed by itself, when it ends.
                event
                    .runs
                    .retain(|run| !is_on || run.state != RunState::Running);
                printed.extend(event.runs.iter().map(|run| run.id.clone()));
                if !event.runs.is_empty() {
                    ready.push(event);
                }
            }
            read_length = length.filter(|_| pending == 0);
            for event in filter.apply(ready) {
                let text = if as_json {
                    output::trace::json_lines(&event, &payloads)
                } else {
                    output::trace::event_text(&event, &payloads, !filter.only_refusals)
                };
                if output::try_print(&text).is_err() {
                    return Ok(());
                }
            }
            // The limit is for what had happened before.
            filter.last = None;
        }
        if !is_on {
            return Ok(());
        }
        thread::sleep(POLL_INTERVAL);
    }
}

fn is_complete(event: &TracedEvent) -> bool {
    let now = Timestamp::now();
    event.runs.iter().all(|run| match run.state {
        RunState::Running => run.hook.is_async,
        _ => now.duration_since(run.end()).unsigned_abs() >= QUIET_TIME,
    })
}
