//! Registers hookwright's own hooks with each host, and journals that.

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use hookwright_core::fs::Files;
use hookwright_core::hosts::{Host, HostContext};
use hookwright_core::model::{Inventory, Owner};
use hookwright_core::repair::{
    ConfigFolder, HealState, HealStates, HooksFileEditor, Journal, JournalContent, LockedState,
    MatcherGroup, Registration, StateFile, is_installed_by_us,
};
use hookwright_protocol::keys::entry::HOOKS;
use hookwright_syntax::document::Node;

use super::generated_files;
use super::own_hooks::own_hook_groups;
use super::plan::{HostInstall, InstallOptions, plan_host_install};
use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::binary_copies::ensure_binary_copies;
use crate::commands::local_hooks::folder_record::{load_folder_record, record_to_store};

pub struct InstallResult {
    /// One host's failure does not stop the others.
    pub hosts: Vec<(&'static dyn Host, anyhow::Result<HostInstall>)>,
    pub notices: Vec<String>,
}

pub fn install(local: &LocalContext, options: &InstallOptions) -> anyhow::Result<InstallResult> {
    // A project's files alone do not show that its user has the host. Questions come before the lock.
    let hosts = local
        .discover()
        .hosts
        .into_iter()
        .filter(|(_, inventory)| local.files.is_folder(&inventory.config_dir));
    let plans: Vec<_> = hosts
        .map(|(host, inventory)| {
            let plan = host
                .writer()
                .map(|writer| plan_host_install(writer, &inventory, options));
            (host, plan, inventory)
        })
        .collect();
    let locked = LockedState::lock(&local.state)?;
    let mut installed = InstallResult {
        hosts: Vec::new(),
        notices: Vec::new(),
    };
    let mut heal_states = StateFile::<HealStates>::read(&local.state)?;
    for (host, plan, mut inventory) in plans {
        let Some(plan) = plan else {
            // It gets no hooks. Those of the other hosts heal its files too, also after an earlier `uninstall`.
            let folder = local.config_folder(&inventory);
            let state = HealState::new(None, false);
            local.set_heal_state(&mut heal_states.content, &folder, state);
            continue;
        };
        let outcome = install_for_host(
            &local.with_fresh_files(),
            &locked,
            host,
            &mut inventory,
            &plan,
        );
        if let Ok(notice) = &outcome {
            installed.notices.extend(notice.clone());
            let folder = local.config_folder(&inventory);
            let path = local.heal_state(&heal_states.content, &folder).path;
            local.set_heal_state(
                &mut heal_states.content,
                &folder,
                HealState::new(path, false),
            );
        }

        installed.hosts.push((host, outcome.map(|_| plan)));
    }
    installed.notices.extend(heal_states.save(&locked)?);
    Ok(installed)
}

/// The copies are seen to start before any hook names them, and the journal is written before any file changes.
fn install_for_host(
    local: &LocalContext,
    locked: &LockedState,
    host: &'static dyn Host,
    inventory: &mut Inventory,
    plan: &HostInstall,
) -> anyhow::Result<Option<String>> {
    let files = &local.files;
    let install_paths = &plan.paths;
    let mut journal = local.open_journal(locked)?;
    journal.ids.apply(inventory);
    let context = HostContext {
        host,
        inventory,
        target: &local.target_for(inventory),
        files,
    };
    let record = record_to_store(
        local,
        &journal,
        context,
        load_folder_record(local, &journal, context),
    );
    journal.set_folder_record(record);
    let owner =
        Owner::Machine.unless_shared(files, &inventory.config_dir, &install_paths.hooks_file);
    ensure!(
        install_paths.manifest.is_some()
            || owner == Owner::Machine
            || !files.exists(&install_paths.hooks_file),
        "{} is a link or is tracked by git, so it reaches other machines and cannot name a program on this one",
        install_paths.hooks_file.display()
    );
    let edited = plan
        .replaced_guards
        .iter()
        .map(|hook| &hook.document().path)
        .chain([&install_paths.hooks_file]);
    let edited = edited.map(|path| files.real_path(path));
    let earlier: Vec<_> = edited
        .map(|path| (path.clone(), journal.registrations.get(&path).cloned()))
        .collect();
    for hook in &plan.replaced_guards {
        let is_replaced = |handler: &Node| *handler == hook.entry;
        stage_hooks_file_edit(
            files,
            &mut journal,
            inventory,
            &hook.document().path,
            |file| {
                let displaced = file.groups(&is_replaced);
                file.remove(&is_replaced).map(|()| displaced)
            },
        )?;
    }
    generated_files::stage_creation(files, install_paths, &local.state.launcher_path())?;
    // Fail before the binaries are copied if the file cannot be edited.
    HooksFileEditor::open(files, host.name(), &install_paths.hooks_file)?;
    let healer = ensure_binary_copies(locked, inventory)?;
    let wanted = own_hook_groups(local, host, inventory, plan, &healer)?;
    stage_hooks_file_edit(
        files,
        &mut journal,
        inventory,
        &install_paths.hooks_file,
        |file| {
            // What is already right keeps its place, and so its approval.
            file.remove(&|handler| {
                is_installed_by_us(handler)
                    && !wanted
                        .iter()
                        .any(|group| group.group[HOOKS][0] == handler.to_json())
            })?;
            let present = file.groups(&is_installed_by_us);
            for group in wanted.iter().filter(|group| !present.contains(group)) {
                file.add(group)?;
            }
            Ok(Vec::new())
        },
    )?;
    // The user's stop guard must not be removed unless hookwright's is added.
    files.group_atomically(files.changes().keys().map(PathBuf::as_path));
    let changes = files.changes();
    for path in changes.keys() {
        journal.record_empty_folder(path);
    }
    let notice = journal.save(locked)?;
    let write_errors = journal.commit(locked, &changes);
    let Some(write_error) = write_errors.first() else {
        return Ok(notice);
    };
    for (path, registration) in earlier
        .into_iter()
        .filter(|(path, _)| write_errors.iter().any(|error| error.path == *path))
    {
        match registration {
            Some(registration) => journal.registrations.insert(path, registration),
            None => journal.registrations.remove(&path),
        };
    }
    let _ = journal.save(locked);
    bail!(
        "cannot write {}: {}",
        write_error.path.display(),
        write_error.cause
    )
}

/// Stages and journals one edit of a hooks file. `change` returns the hooks that it displaced.
fn stage_hooks_file_edit(
    files: &Files,
    journal: &mut Journal,
    inventory: &Inventory,
    path: &Path,
    change: impl FnOnce(&mut HooksFileEditor) -> anyhow::Result<Vec<MatcherGroup>>,
) -> anyhow::Result<()> {
    let mut file = HooksFileEditor::open(files, inventory.host, path)?;
    let mut displaced = change(&mut file)?;
    let after = file.bytes();
    let mut before = file
        .original_bytes
        .as_deref()
        .map(|bytes| JournalContent::Inline(bytes.into()));
    if file.original_bytes.as_ref() == Some(&after) {
        return Ok(());
    }
    if let Some(earlier) = journal.registrations.remove(&files.real_path(path)) {
        let mut displaced_earlier = earlier.displaced;
        displaced_earlier.retain(|group| !displaced.contains(group));
        displaced.extend(displaced_earlier);
        if file
            .original_bytes
            .as_ref()
            .is_some_and(|found| earlier.after.matches_bytes(found))
        {
            before = earlier.before;
        }
    }
    let ConfigFolder { host, path: folder } = ConfigFolder::from_inventory(inventory, files);
    let registration = Registration {
        host,
        folder: Some(folder),
        before,
        after: JournalContent::Inline(after[..].into()),
        displaced,
    };
    journal
        .registrations
        .insert(files.real_path(path), registration);
    files
        .stage_file(path, after)
        .map_err(|cause| anyhow::anyhow!("cannot read {}: {cause}", path.display()))
}
