//! Takes the ported hooks out of their hosts again, for `restore` and `uninstall`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use hookwright_core::hosts::HOSTS;
use hookwright_core::repair::{
    LockedState, PortRecords, StateFile, UndoOutcome, WriteError, commit,
};
use hookwright_protocol::keys::entry::PORTED_FROM;

use super::destination::Destination;
use super::originals::outside_projects;
use crate::commands::local_hooks::LocalContext;

#[derive(Default)]
pub struct UndonePorts {
    pub files: Vec<(PathBuf, UndoOutcome)>,
    /// The files that keep their entries, and why.
    pub not_restored: Vec<(PathBuf, String)>,
    pub write_errors: Vec<WriteError>,
    pub notices: Vec<String>,
    /// Whether a host or a config folder that this run is not about still has ported hooks.
    pub are_some_left: bool,
}

fn selected_destinations(local: &LocalContext) -> impl Iterator<Item = Destination> {
    let hosts = HOSTS.into_iter();
    let selected = hosts.filter(|host| local.includes_host(host.name().as_str()));
    selected.filter_map(|host| Destination::of(local, host))
}

/// This holds also for a file that cannot be parsed.
fn mentions_ports(local: &LocalContext, destination: &Destination) -> bool {
    let document = local.files.document(&destination.file);
    document.is_ok_and(|document| document.text.contains(PORTED_FROM))
}

/// Whether [`undo_ports`] may have anything to do or to say.
pub fn has_ports(local: &LocalContext) -> bool {
    let records = StateFile::<PortRecords>::read(&local.state);
    !records.is_ok_and(|records| records.content.is_empty())
        || selected_destinations(local).any(|it| mentions_ports(local, &it))
}

/// The entries show by themselves that they were ported. The record only adds the file's old bytes.
pub fn undo_ports(local: &LocalContext, locked: &LockedState) -> anyhow::Result<UndonePorts> {
    let mut undone = UndonePorts::default();
    let mut records = StateFile::<PortRecords>::read(&local.state)?;
    for destination in selected_destinations(local) {
        let outside = outside_projects(local);
        let files = &outside.files;
        let name = destination.host.name().as_str();
        let folder = destination.stored_folder(local);
        let known = records.content.get(name, &folder).cloned();
        if known.is_none() && !mentions_ports(&outside, &destination) {
            continue;
        }
        let path = files.real_path(&destination.file);
        let inventory = outside.discover_host(destination.host);
        let mut record = known.clone().unwrap_or_default();
        let staged =
            destination.stage(files, &inventory, &BTreeSet::new(), Vec::new(), &mut record);
        let outcome = match staged {
            Ok(true) => UndoOutcome::Exact,
            Ok(false) => UndoOutcome::KeptLaterEdits,
            Err(error) => {
                undone.not_restored.push((path, format!("{error:#}")));
                continue;
            }
        };
        files.group_atomically(files.changes().keys().map(PathBuf::as_path));
        let changes = files.changes();
        let write_errors = commit(&locked.writer, &changes);
        if !write_errors.is_empty() {
            undone.write_errors.extend(write_errors);
            continue;
        }
        if !changes.is_empty() {
            undone.files.push((path, outcome));
        }
        if mentions_ports(&outside, &destination) {
            undone.notices.push(format!(
                "{} keeps an empty group where a ported hook stood, so that the hooks after it stay approved.",
                destination.file.display()
            ));
        }
        if known.is_some() {
            records.content.remove(name, &folder);
            undone.notices.extend(records.save(locked)?);
        }
    }
    undone.are_some_left = !records.content.is_empty() || !undone.not_restored.is_empty();
    Ok(undone)
}
