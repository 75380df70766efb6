//! `uninstall`: take out what `install` put in, and undo the repairs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::healing::{has_healer, healer_copy, healer_folder};
use super::restore::{replaced_notices, restore_locked};
use super::{Here, Restored, command, own_files};
use crate::files::Files;
use crate::hook::Inventory;
use crate::host::Host;
use crate::repair::{
    ConfigFolder, Healer, Healers, HooksFile, Journal, Refusal, Store, Stored, is_ours,
    remove_with_folders,
};

pub struct Uninstalled {
    /// The hosts from which something was removed.
    pub hosts: Vec<&'static dyn Host>,
    pub restored: Restored,
}

/// The launcher stays, for sessions that are still open.
pub fn uninstall(here: &Here) -> anyhow::Result<Uninstalled> {
    let store = Store::lock(&here.state)?;
    let mut journal = here.open_journal(&store)?;
    let (mut healers, found) = (Stored::<Healers>::read(&here.state)?, here.discover());
    for (_, inventory) in &found.hosts {
        here.set_healer(&mut healers.content, inventory, Healer::new(None, true));
    }
    let mut notices = Vec::from_iter(healers.save(&store)?);
    notices.extend(replaced_notices(&journal));
    let (mut hosts, mut refusals) = (Vec::new(), Vec::new());
    for (host, inventory) in &found.hosts {
        let files = Files::default();
        let mut refused = stage(here, &files, *host, inventory, &journal);
        refused.extend(journal.commit(&store, &files.changes()));
        if refused.is_empty() {
            let folder = ConfigFolder::of(inventory, &files);
            journal
                .registrations
                .retain(|_, it| !folder.owns(&it.host, it.folder.as_deref()));
            journal
                .empty_folders
                .retain(|empty| !empty.starts_with(&folder.path));
            refused.extend(remove_healer(inventory));
        }
        hosts.extend((!files.changes().is_empty()).then_some(*host));
        refusals.extend(refused);
    }
    let is_installed_elsewhere = journal.registrations.keys().any(|path| path.exists())
        || Here::open(None)?
            .discover()
            .hosts
            .iter()
            .any(|(_, inventory)| has_healer(inventory));
    if !is_installed_elsewhere {
        refusals.extend(command::take_off_path(here, &store, &mut journal));
    }
    notices.extend(journal.save(&store)?);
    let mut restored = restore_locked(here, &store)?;
    restored.needs_state |= is_installed_elsewhere || !refusals.is_empty();
    restored.refusals.extend(refusals);
    restored.notices.extend(notices);
    Ok(Uninstalled { hosts, restored })
}

fn stage(
    here: &Here,
    files: &Files,
    host: &dyn Host,
    inventory: &Inventory,
    journal: &Journal,
) -> Vec<Refusal> {
    let (lodging, folder) = (host.lodging(inventory), ConfigFolder::of(inventory, files));
    let recorded = journal
        .registrations
        .iter()
        .filter(|(_, it)| folder.owns(&it.host, it.folder.as_deref()));
    let recorded: Vec<_> = recorded.map(|(path, _)| path).collect();
    // With no record, any of the user's settings may be where an earlier version of the host took the hooks.
    let own = inventory
        .hooks
        .iter()
        .filter(|hook| hook.is_installed_by_us() && hook.source.holder.origin.is_settings())
        .map(|hook| &hook.document().path)
        .filter(|path| {
            **path == lodging.hooks_file
                || (recorded.is_empty() && path.starts_with(&inventory.folder))
        });
    let in_plugin = Some(&lodging.hooks_file).filter(|_| lodging.manifest.is_some());
    let paths: BTreeSet<PathBuf> = own
        .chain(recorded.iter().copied())
        .chain(in_plugin)
        .map(|path| files.real(path))
        .collect();
    let attempt = |path: &PathBuf| {
        let is_ours_alone = in_plugin.is_some_and(|own| files.real(own) == *path);
        let outcome = unregister(here, files, inventory, path, journal, is_ours_alone);
        outcome.err().map(|error| Refusal {
            path: path.clone(),
            cause: format!("{error:#}"),
        })
    };
    let refusals = paths
        .iter()
        .filter(|path| files.exists(path))
        .filter_map(attempt)
        .collect();
    own_files::stage_removal(files, journal, &lodging, &inventory.folder);
    refusals
}

/// The old bytes where nobody has edited the file since, and otherwise hook by hook.
fn unregister(
    here: &Here,
    files: &Files,
    inventory: &Inventory,
    path: &Path,
    journal: &Journal,
    is_ours_alone: bool,
) -> anyhow::Result<()> {
    let record = journal.registrations.get(path);
    let mut file = HooksFile::open(files, inventory.host, path)?;
    let untouched = record.filter(|record| {
        file.found
            .as_ref()
            .is_some_and(|found| record.after.is(found))
    });
    // A second install that followed an edit by the user has our first hooks in its `before`.
    if let Some(before) =
        untouched.and_then(|record| record.before.as_ref()?.load(&here.state).ok())
    {
        files.stage_bytes(path, before.to_vec());
        file = HooksFile::open(files, inventory.host, path)?;
    }
    file.remove(&is_ours)?;
    let present = file.groups(&|_| true);
    let displaced = record.iter().flat_map(|record| &record.displaced);
    displaced
        .filter(|group| !present.contains(group))
        .try_for_each(|group| file.add(group))?;
    if file.is_blank() && (is_ours_alone || record.is_some_and(|record| record.before.is_none())) {
        files.stage_removal(
            path,
            journal.kept_above(path, &files.real(&inventory.folder)),
        );
    } else {
        files.stage_bytes(path, file.bytes());
    }
    Ok(())
}

fn remove_healer(inventory: &Inventory) -> Option<Refusal> {
    let (folder, copy) = (healer_folder(inventory), healer_copy(inventory));
    let paths = [
        copy.with_added_extension("old"),
        copy,
        folder.join(".gitignore"),
        folder.join(hookwright_run::state::POINTER),
    ];
    let is_ours = paths[3].exists();
    paths.into_iter().filter(|_| is_ours).find_map(|path| {
        let cause = remove_with_folders(&path, &inventory.folder)
            .err()?
            .to_string();
        Some(Refusal { path, cause })
    })
}
