//! How long a tool call waits for hooks on average, and whose hooks those are.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::HashMap;
use hookwright_protocol::EventKind;

use super::event::TracedEvent;

pub struct ToolCallWaits {
    /// The tool calls for which any hook ran.
    pub calls: usize,
    /// The wait for each of them, on average.
    pub per_call: Duration,
    /// The longest wait first.
    pub owners: Vec<OwnerWait>,
}

/// One plugin's hooks, or those of one kind of settings. The times are averages for one tool call.
#[derive(Default)]
pub struct OwnerWait {
    pub owner: String,
    pub runs: usize,
    /// Its share of the wait. A hook that runs beside a slower one has none.
    pub waited: Duration,
    /// How long its hooks ran.
    pub ran: Duration,
}

/// `None` if none of the events is about a tool call.
pub fn tool_call_waits(events: &[TracedEvent]) -> Option<ToolCallWaits> {
    let mut owners = BTreeMap::<&str, OwnerWait>::new();
    let mut counts = HashMap::<_, HashMap<&str, usize>>::default();
    for event in events {
        let first = event.first();
        let tool_kinds = [
            EventKind::BeforeTool,
            EventKind::Permission,
            EventKind::AfterTool,
        ];
        if !tool_kinds.contains(&first.kind()) {
            continue;
        }
        let of_call = counts
            .entry((&first.session, &first.tool, &first.call))
            .or_default();
        *of_call.entry(&first.event).or_default() += 1;
        for run in &event.runs {
            let owner = owners.entry(&run.hook.owner).or_default();
            owner.runs += 1;
            owner.ran += run.duration;
        }
        for (run, share) in event.waits() {
            owners.entry(&run.hook.owner).or_default().waited += share;
        }
    }
    // The events before and after a tool are of one call.
    let calls: usize = counts.values().filter_map(|it| it.values().max()).sum();
    let divisor = u32::try_from(calls).ok().filter(|calls| *calls > 0)?;
    let average = |(owner, total): (&str, OwnerWait)| OwnerWait {
        owner: owner.into(),
        runs: total.runs,
        waited: total.waited / divisor,
        ran: total.ran / divisor,
    };
    let mut owners: Vec<_> = owners.into_iter().map(average).collect();
    owners.sort_by_key(|owner| Reverse((owner.waited, owner.ran)));
    Some(ToolCallWaits {
        calls,
        per_call: owners.iter().map(|owner| owner.waited).sum(),
        owners,
    })
}
