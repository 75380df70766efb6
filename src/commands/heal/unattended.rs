//! One run of `heal`: it repairs as `patch` does, but asks nothing, and logs what it did.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use hookwright_core::hosts::HOSTS;
use hookwright_core::model::Owner;
use hookwright_core::repair::{
    ConfigFolder, HealLog, HealLogEntry, HealResultFile, HealState, HealStates, LockedState,
    RepairScope, StateFile, WatchList, WatchSnapshot, WatchStatus,
};
use hookwright_protocol::{HostName, all_specs};
use hookwright_run::runtime::Environment;
use hookwright_run::state::StateDir;

use super::reuse::{patch_and_store, reusable_summary};
use super::summary::HealSummary;
use crate::commands::changes::announce::{NewHook, start_record, take_news};
use crate::commands::local_hooks::binary_copies::{ensure_binary_copies, healer_binary};
use crate::commands::local_hooks::context::DiscoveredHosts;
use crate::commands::local_hooks::{LocalContext, RepairGoal, RepairRequest};
use crate::commands::patch::apply::patch_locked;
use crate::commands::patch::result::PatchResult;
use crate::commands::port::upkeep;
use crate::commands::trace::switching;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct HealOptions {
    pub only_host: Option<HostName>,
    /// The host whose hook this is.
    pub calling_host: Option<HostName>,
    pub changed_only: bool,
    pub announce: bool,
}

pub struct HealResult {
    /// `None` if an earlier result was reused, which happens only at the start of a session.
    pub patched: Option<PatchResult>,
    pub summary: HealSummary,
    /// What became of ported and traced hooks, and of the record for `changes`. The log entry has these too.
    pub side_notices: Vec<String>,
    /// The hooks to announce. Only the start of a session has any.
    pub new_hooks: Vec<NewHook>,
    /// As it was logged.
    pub log_entry: HealLogEntry,
}

impl HealOptions {
    /// Tells apart the sets of host folders that are healed from one state folder.
    fn folders_key(&self, environment: &Environment) -> String {
        let folders: Vec<_> = all_specs()
            .flat_map(|spec| spec.folders.variables)
            .map(|name| environment.var_str(name).unwrap_or_default())
            .collect();
        format!(
            "{}\n{}",
            self.only_host.map_or("", HostName::as_str),
            folders.join("\n")
        )
    }

    fn watch_list(&self, state: &StateDir, environment: &Environment) -> WatchList {
        WatchList::new(state, &self.folders_key(environment))
    }

    fn is_session_start(&self) -> bool {
        self.announce && !self.changed_only
    }

    /// Where the start of a session keeps its result. Other heals keep none.
    fn result_file(&self, local: &LocalContext) -> Option<HealResultFile> {
        if !self.is_session_start() {
            return None;
        }
        let key = format!(
            "{}\n{}\n{}",
            self.folders_key(&local.roots.environment),
            self.calling_host.map_or("", HostName::as_str),
            local.roots.start_dir.display()
        );
        Some(HealResultFile::new(&local.state, &key))
    }

    /// Whether `--changed-only` finds that nothing has changed. This is all that runs on most prompts.
    pub fn can_skip(&self, environment: &Environment) -> bool {
        self.changed_only
            && StateDir::locate(environment).is_some_and(|state| {
                self.watch_list(&state, environment).compare() == WatchStatus::Unchanged
            })
    }

    fn trigger(&self) -> &'static str {
        match (self.changed_only, self.announce) {
            (true, _) => "change",
            (_, true) => "session-start",
            _ => "command",
        }
    }
}

/// Repairs what may be repaired unattended, and logs the run. `None` when there was nothing to do.
pub fn heal(options: &HealOptions) -> anyhow::Result<Option<HealResult>> {
    let started = Instant::now();
    let mut local = LocalContext::open(options.only_host)?;
    let locked = LockedState::lock(&local.state)?;
    // Another heal may have done the work while this one waited.
    if options.can_skip(&local.roots.environment) {
        return Ok(None);
    }
    let mut notices = Vec::from_iter(record_calling_host(options, &mut local, &locked)?);
    let discovered = local.discover();
    for (_, inventory) in &discovered.hosts {
        if inventory.hooks.iter().any(|hook| hook.is_installed_by_us())
            && let Err(error) = ensure_binary_copies(&locked, inventory)
        {
            notices.push(format!("{error:#}."));
        }
    }
    // The snapshot is taken before the files are checked, so that no change falls between the two.
    let mut snapshot = WatchSnapshot::capture(watched_paths(&local, &discovered));
    let mut side_notices = Vec::new();
    let mut ports = upkeep::keep_in_step(&local, &locked, options.only_host);
    let result_file = options.result_file(&local);
    let reusable = result_file
        .as_ref()
        .and_then(|file| reusable_summary(&local, file));
    let (summary, patched) = match reusable {
        Some(summary) => (summary, None),
        None => {
            let mut patched = patch_once(&local, &locked, result_file.as_ref())?;
            if !patched.repaired.is_empty() {
                snapshot = WatchSnapshot::capture(watched_paths(
                    &local,
                    &local.with_fresh_files().discover(),
                ));
                // A repair of an original is carried over to its copies.
                side_notices.append(&mut ports.done);
                ports = upkeep::keep_in_step(&local, &locked, options.only_host);
                patched.merge_later_run(patch_once(&local, &locked, result_file.as_ref())?);
            }
            (HealSummary::new(&patched), Some(patched))
        }
    };
    notices.extend(
        options
            .watch_list(&local.state, &local.roots.environment)
            .save(&locked, &snapshot)?,
    );
    side_notices.extend(ports.done.into_iter().chain(ports.pending));
    side_notices.extend(switching::keep_up(&local, &locked));
    notices.extend(side_notices.iter().cloned());
    notices.extend(summary.notices.iter().cloned());
    let (new_hooks, record_notices) = if options.is_session_start() {
        let news = take_news(&local, &locked, &discovered);
        (news.hooks, news.notices)
    } else {
        (Vec::new(), start_record(&local, &locked, &discovered))
    };
    side_notices.extend(record_notices.iter().cloned());
    notices.extend(record_notices);

    let mut log_entry = HealLogEntry {
        time: format!("{:.0}", jiff::Timestamp::now()),
        trigger: options.trigger().into(),
        from: options.calling_host.map(|host| host.as_str().into()),
        duration_ms: started.elapsed().as_millis() as u64,
        checked: summary.total(|counts| counts.checked),
        repaired: summary.total(|counts| counts.repaired),
        open: summary.total(|counts| counts.unresolved),
        reused: patched.is_none(),
        now_running: summary.now_running.clone(),
        notices,
    };
    HealLog::read(&local.state).append(&locked, &mut log_entry)?;
    Ok(Some(HealResult {
        patched,
        summary,
        side_notices,
        new_hooks,
        log_entry,
    }))
}

/// Judges every hook afresh, and repairs what may be repaired unattended.
fn patch_once(
    local: &LocalContext,
    locked: &LockedState,
    result_file: Option<&HealResultFile>,
) -> anyhow::Result<PatchResult> {
    let request = RepairRequest {
        goal: RepairGoal::Unattended,
        scope: RepairScope::Machine,
        is_dry_run: false,
        confirm_reapproval: |_| false,
    };
    match result_file {
        Some(file) => patch_and_store(local, &request, locked, file),
        None => patch_locked(&local.with_fresh_files(), &request, locked),
    }
}

/// Records the calling host's PATH, and passes over the hosts from which healing was uninstalled.
fn record_calling_host(
    options: &HealOptions,
    local: &mut LocalContext,
    locked: &LockedState,
) -> anyhow::Result<Option<String>> {
    let mut heal_states = StateFile::<HealStates>::read(&local.state)?;
    let mut is_changed = heal_states.damage.is_some();
    for host in HOSTS {
        let is_caller = options.calling_host == Some(host.name());
        if options.calling_host.is_none()
            || !(is_caller || local.includes_host(host.name().as_str()))
        {
            continue;
        }
        let config_dir = host.config_dir(&local.roots);
        let folder = ConfigFolder::new(host.name(), &config_dir, &local.files);
        // A session that starts with the hook has been set up again.
        let is_uninstalled = local
            .heal_state(&heal_states.content, &folder)
            .is_uninstalled
            && (options.changed_only || !is_caller);
        if is_uninstalled {
            local.exclude_host(host.name().as_str());
        } else if is_caller {
            let path = local.roots.environment.var_str("PATH").map(String::from);
            is_changed |= local.set_heal_state(
                &mut heal_states.content,
                &folder,
                HealState::new(path, false),
            );
        }
    }
    if is_changed {
        heal_states.save(locked)
    } else {
        Ok(None)
    }
}

/// The hook files that `heal` may change, their folders in plugins, the hosts' registries, hookwright's copies, and
/// the originals of ported hooks.
fn watched_paths(local: &LocalContext, discovered: &DiscoveredHosts) -> BTreeSet<PathBuf> {
    let mut paths = upkeep::watched_paths(local);
    paths.insert(local.state.launcher_path());
    paths.extend(
        discovered
            .absent
            .iter()
            .filter_map(|(_, looked_in)| looked_in.first().cloned()),
    );
    for (host, inventory) in &discovered.hosts {
        paths.extend(host.watched_paths(&local.roots, inventory));
        paths.insert(healer_binary(inventory));
        let damaged = inventory
            .faults
            .iter()
            .filter_map(|fault| fault.file.as_ref());
        for hook_file in inventory
            .hooks
            .iter()
            .map(|hook| &hook.file)
            .chain(damaged)
            .filter(|file| file.owner == Owner::Machine)
        {
            let path = &hook_file.document.path;
            // A host's own folder changes all the time.
            paths.extend(
                path.ancestors()
                    .take(2)
                    .filter(|path| *path != inventory.config_dir)
                    .map(PathBuf::from),
            );
        }
    }
    paths
}
