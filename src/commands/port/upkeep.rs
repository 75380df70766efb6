//! Keeps the ported hooks in step with their originals, with nobody watching.

use std::collections::BTreeSet;
use std::path::PathBuf;

use hookwright_core::hosts::{self, HOSTS};
use hookwright_core::model::SourceKind;
use hookwright_core::repair::{LockedState, PortRecord, PortRecords, StateFile};
use hookwright_protocol::HostName;
use hookwright_protocol::translate::WRITTEN_FOR;

use super::apply::apply;
use super::destination::{Destination, stored_path};
use super::originals::outside_projects;
use super::plan::{EntryState, PortPlan, Request};
use crate::commands::local_hooks::LocalContext;

/// What the user is to be told. Each is a sentence.
#[derive(Default)]
pub struct UpkeepNotices {
    /// What was changed.
    pub done: Vec<String>,
    /// What is out of step, which the next run says again.
    pub pending: Vec<String>,
}

/// The hosts to which the hooks of this run's Claude Code were ported.
fn destinations(local: &LocalContext, records: &PortRecords) -> Vec<(Destination, PortRecord)> {
    if records.is_empty() {
        return Vec::new();
    }
    let source = stored_path(local, &hosts::host(WRITTEN_FOR).config_dir(&local.roots));
    let recorded = |destination: Destination| {
        let name = destination.host.name().as_str();
        let record = records.get(name, &destination.stored_folder(local))?;
        (record.source == source).then(|| (destination, record.clone()))
    };
    let all = HOSTS
        .into_iter()
        .filter_map(|it| Destination::of(local, it));
    all.filter_map(recorded).collect()
}

/// The files in which a change can put a ported hook out of step.
pub fn watched_paths(local: &LocalContext) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::from([local.state.dir().join(PortRecords::FILE_NAME)]);
    let records = StateFile::<PortRecords>::read(&local.state).unwrap_or_default();
    if !destinations(local, &records.content).is_empty() {
        let outside = outside_projects(local);
        let source = hosts::host(WRITTEN_FOR);
        let inventory = outside.discover_host(source);
        paths.extend(source.watched_paths(&outside.roots, &inventory));
        let hooks = inventory.hooks.iter();
        paths.extend(hooks.map(|hook| hook.document().path.clone()));
        let damaged = inventory.faults.iter().filter_map(|it| it.file.as_ref());
        paths.extend(damaged.map(|file| file.document.path.clone()));
    }
    paths
}

/// With `only`, it acts on that host's copies, or on all if that host has the originals. It costs no approval.
pub fn keep_in_step(
    local: &LocalContext,
    locked: &LockedState,
    only: Option<HostName>,
) -> UpkeepNotices {
    let mut notices = UpkeepNotices::default();
    let mut records = match StateFile::<PortRecords>::read(&local.state) {
        Ok(records) => records,
        Err(error) => {
            notices.pending.push(format!("{error:#}."));
            return notices;
        }
    };
    notices
        .pending
        .extend(records.damage.as_ref().map(|damage| {
            format!("{damage}, so ported hooks are not kept in step until you port them again.")
        }));
    for (destination, record) in destinations(local, &records.content) {
        let host = destination.host;
        if only.is_some_and(|only| only != host.name() && only != WRITTEN_FOR) {
            continue;
        }
        // A user who has taken all the entries out, or the host's whole folder, does not want them back.
        let editor = destination.open(&local.with_fresh_files().files);
        if record.emptied.is_some() && editor.is_ok_and(|it| it.port_marks().is_empty()) {
            continue;
        }
        let outcome = PortPlan::build(local, host, &records.content, Request::Update)
            .and_then(|plan| update(local, locked, &plan, &mut records, &mut notices));
        if let Err(error) = outcome {
            notices.pending.push(format!(
                "The hooks that were ported to {} are not kept in step: {error:#}.",
                host.display_name()
            ));
        }
    }
    notices
}

fn update(
    local: &LocalContext,
    locked: &LockedState,
    plan: &PortPlan,
    records: &mut StateFile<PortRecords>,
    notices: &mut UpkeepNotices,
) -> anyhow::Result<()> {
    if plan.costs_approval {
        notices.pending.push(port_is_due(plan));
        return Ok(());
    }
    if !plan.has_something_to_write() {
        return Ok(());
    }
    notices.done.extend(apply(plan, records, locked)?);
    let name = plan.host.display_name();
    let is_added = |(_, state): &(_, EntryState)| *state == EntryState::Added;
    if plan.ported.iter().any(is_added) {
        let ported = plan.ported.iter().zip(plan.losses(local));
        for ((hook, _), losses) in ported.filter(|(ported, _)| is_added(ported)) {
            let id = &hook.original().id;
            notices.done.push(format!("{id} was ported to {name}."));
            notices.done.extend(losses);
        }
    }
    for id in &plan.removed {
        notices.done.push(format!("{id} no longer runs on {name}."));
    }
    let was_seen = |id| plan.known.as_ref().is_some_and(|it| it.seen.contains(id));
    for left_out in &plan.left_out {
        let id = &left_out.hook.id;
        if !was_seen(id) || plan.removed.contains(id) {
            let reason = &left_out.reason;
            let notice = format!("{id} is not ported to {name}, because {reason}.");
            notices.done.push(notice);
        }
    }
    Ok(())
}

/// Without an id, the advised command would also port the user's own hooks.
fn port_is_due(plan: &PortPlan) -> String {
    let mut arguments = plan.host.name().as_str().to_owned();
    let user = SourceKind::User.as_str();
    if !plan.record.owners.contains(user)
        && let Some((hook, _)) = plan.ported.first()
        && let Some((_, hash)) = hook.original().id.rsplit_once(':')
    {
        arguments += &format!(" {hash}");
    }
    let name = plan.host.display_name();
    format!(
        "{name} runs an older copy of a ported hook, since the new one would need your approval. `hookwright port {arguments}` updates it."
    )
}
