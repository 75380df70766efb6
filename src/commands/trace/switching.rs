//! Switches tracing on and off, and keeps it as it was switched.

use std::rc::Rc;

use hookwright_core::model::Hook;
use hookwright_core::repair::{
    ApprovalPolicy, LockedState, StateFile, TraceJournal, ensure_launcher_installed,
};
use jiff::Timestamp;

use super::coverage::{Coverage, coverage, measured_hosts};
use super::entries::{EntryChanges, EntryGoal, stage_entries, write_entries};
use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::binary_copies::upgrade_binary_copies;
use crate::trace::{PayloadStore, TraceSwitch};

/// The machine after `trace on` or `trace off`.
#[derive(Default)]
pub struct Switched {
    /// `None` if tracing is now off for every host.
    pub switch: Option<TraceSwitch>,
    pub entries: EntryChanges,
    /// Empty after `trace off`.
    pub coverage: Coverage,
    /// The hooks that their host skips until they are approved again.
    pub to_approve: Vec<Rc<Hook>>,
}

/// `confirm` says whether tracing may cost the approval of these hooks. It is asked only if it would.
pub fn switch_on(
    local: &LocalContext,
    until: Timestamp,
    payloads: bool,
    confirm: &dyn Fn(&[Rc<Hook>]) -> bool,
) -> anyhow::Result<Switched> {
    let mut hosts = TraceSwitch::active(&local.state).map_or_else(Vec::new, |it| it.hosts);
    hosts.extend(
        measured_hosts(local)
            .iter()
            .map(|host| host.name().as_str().to_owned()),
    );
    hosts.sort();
    hosts.dedup();
    let switch = TraceSwitch::new(until, hosts, payloads);
    let mut goal = EntryGoal {
        switch: Some(&switch),
        approvals: ApprovalPolicy::Keep,
    };
    let journal = StateFile::<TraceJournal>::read(&local.state)?.content;
    let at_risk = stage_entries(&local.with_fresh_files(), goal, &journal).approvals_at_risk;
    if !at_risk.is_empty() && confirm(&at_risk) {
        goal.approvals = ApprovalPolicy::AllowLoss;
    }

    let locked = LockedState::lock(&local.state)?;
    require_launcher(local, &locked)?;
    upgrade_binary_copies(&locked, &*local.open_journal(&locked)?);
    if TraceSwitch::active(&local.state).is_none() {
        stop_recording(local)?;
    }
    switch.save(&local.state)?;
    if payloads {
        PayloadStore::new(&local.state).create()?;
    }
    let entries = write_entries(local, &locked, goal)?;
    let journal = StateFile::<TraceJournal>::read(&local.state)?.content;
    let is_approval_lost = goal.approvals == ApprovalPolicy::AllowLoss;
    Ok(Switched {
        coverage: coverage(local, &journal, &switch.hosts),
        to_approve: if is_approval_lost {
            at_risk
        } else {
            Vec::new()
        },
        switch: Some(switch),
        entries,
    })
}

/// No entry names the launcher before it has been seen to start.
fn require_launcher(local: &LocalContext, locked: &LockedState) -> anyhow::Result<()> {
    let launcher = local.state.launcher_path();
    match ensure_launcher_installed(&locked.writer, &launcher)? {
        Some(error) => anyhow::bail!("nothing was changed: {}", error.explain(&launcher)),
        None => Ok(()),
    }
}

pub fn switch_off(local: &LocalContext) -> anyhow::Result<Switched> {
    if !local.state.dir().exists() && !has_tracers(local) {
        return Ok(Switched::default());
    }
    switch_off_locked(local, &LockedState::lock(&local.state)?)
}

/// Ends tracing for the hosts that this run is about. Whoever agreed to its start has heard that its end costs an
/// approval too.
pub fn switch_off_locked(local: &LocalContext, locked: &LockedState) -> anyhow::Result<Switched> {
    let mut switch = TraceSwitch::active(&local.state);
    if let Some(switch) = &mut switch {
        switch.hosts.retain(|host| !local.includes_host(host));
    }
    switch.take_if(|switch| switch.hosts.is_empty());
    let switched = match &switch {
        Some(switch) => switch.save(&local.state),
        None => stop_recording(local),
    };
    let goal = EntryGoal {
        switch: switch.as_ref(),
        approvals: ApprovalPolicy::AllowLoss,
    };
    // The hosts' files are put back even if something of hookwright's own cannot be removed.
    let entries = write_entries(local, locked, goal)?;
    switched?;
    Ok(Switched {
        to_approve: entries.approvals_at_risk.clone(),
        coverage: Coverage::default(),
        switch,
        entries,
    })
}

fn stop_recording(local: &LocalContext) -> anyhow::Result<()> {
    TraceSwitch::remove(&local.state)?;
    PayloadStore::new(&local.state).remove()
}

/// Whether the switch or any entry here is left of tracing.
pub fn is_in_use(local: &LocalContext) -> bool {
    is_on_record(local) || has_tracers(local)
}

fn is_on_record(local: &LocalContext) -> bool {
    let journal = StateFile::<TraceJournal>::read(&local.state);
    TraceSwitch::file(&local.state).exists()
        || journal.is_ok_and(|it| !it.content.files.is_empty() || it.damage.is_some())
}

fn has_tracers(local: &LocalContext) -> bool {
    let hosts = local.with_fresh_files().discover().hosts;
    let mut hooks = hosts.iter().flat_map(|(_, inventory)| &inventory.hooks);
    hooks.any(|hook| hook.tracer().is_some())
}

/// With nobody watching: traces the hooks that are new, or ends tracing if its time is up. It costs no approval.
/// Gives what went wrong, as sentences.
pub fn keep_up(local: &LocalContext, locked: &LockedState) -> Vec<String> {
    let work = || {
        let switch = TraceSwitch::active(&local.state);
        match switch {
            Some(_) => require_launcher(local, locked)?,
            None => stop_recording(local)?,
        }
        if !is_on_record(local) {
            return Ok(EntryChanges::default());
        }
        let goal = EntryGoal {
            switch: switch.as_ref(),
            approvals: ApprovalPolicy::Keep,
        };
        write_entries(local, locked, goal)
    };
    match work() {
        Ok(mut entries) => {
            let errors = entries.write_errors.iter();
            entries.notices.extend(
                errors.map(|it| {
                    format!("Tracing cannot change {}: {}.", it.path.display(), it.cause)
                }),
            );
            entries.notices
        }
        Err(error) => vec![format!("Tracing is not kept up: {error:#}.")],
    }
}
