//! `heal`: `patch` with nobody watching.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::Instant;

use hookwright_core::hosts::HOSTS;
use hookwright_core::model::{Finding, Owner};
use hookwright_core::repair::{
    CheckedInventory, HealLog, HealLogEntry, HealState, HealStates, LockedState, RepairScope,
    StateFile, WatchList, WatchSnapshot, WatchStatus,
};
use hookwright_core::rules;
use hookwright_protocol::HostName;
use hookwright_run::runtime::Environment;
use hookwright_run::state::StateDir;

use crate::commands::install::register::ensure_binary_copies;
use crate::commands::local_hooks::context::DiscoveredHosts;
use crate::commands::local_hooks::healing_status::healer_binary;
use crate::commands::local_hooks::{
    HookState, LocalContext, RepairGoal, RepairRequest, hook_states,
};
use crate::commands::patch::apply::{PatchResult, patch_locked};

/// The variables that move a host's files.
const HOST_FOLDER_VARIABLES: [&str; 4] = [
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_CODE_PLUGIN_CACHE_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct HealOptions {
    pub only_host: Option<HostName>,
    /// The host whose hook this is.
    pub calling_host: Option<HostName>,
    pub changed_only: bool,
    pub announce: bool,
}

pub struct HealResult {
    pub patched: PatchResult,
    /// As it was logged.
    pub log_entry: HealLogEntry,
}

/// One host's hooks, not counting hookwright's own.
#[derive(Debug, Clone, Copy, Default)]
pub struct HealCounts {
    pub checked: usize,
    pub repaired: usize,
    pub unresolved: usize,
}

impl HealOptions {
    fn watch_list(&self, state: &StateDir, environment: &Environment) -> WatchList {
        let folders =
            HOST_FOLDER_VARIABLES.map(|name| environment.var_str(name).unwrap_or_default());
        WatchList::new(
            state,
            &format!(
                "{}\n{}",
                self.only_host.map_or("", HostName::as_str),
                folders.join("\n")
            ),
        )
    }

    /// All that runs on a prompt when nothing has changed.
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

/// `None` when there was nothing to do.
pub fn heal(call: &HealOptions) -> anyhow::Result<Option<HealResult>> {
    let (started, mut here) = (Instant::now(), LocalContext::open(call.only_host)?);
    let store = LockedState::lock(&here.state)?;
    // Another heal may have done the work while this one waited.
    if call.can_skip(&here.places.environment) {
        return Ok(None);
    }
    let mut notices = Vec::from_iter(record_calling_host(call, &mut here, &store)?);
    let found = here.discover();
    for (_, inventory) in found
        .hosts
        .iter()
        .filter(|(_, it)| it.hooks.iter().any(|hook| hook.is_installed_by_us()))
    {
        notices.extend(
            ensure_binary_copies(&here, &store, inventory)
                .err()
                .map(|error| format!("{error:#}.")),
        );
    }
    // Files are sighted before they are judged, so that no change falls between the two.
    let request = RepairRequest {
        goal: RepairGoal::Unattended,
        reach: RepairScope::Machine,
        is_dry_run: false,
        confirm_reapproval: |_| false,
    };
    let mut sighting = WatchSnapshot::capture(watched_paths(&here, &found));
    let mut patched = patch_locked(&here.with_fresh_files(), &request, &store)?;
    if !patched.repaired.is_empty() {
        sighting =
            WatchSnapshot::capture(watched_paths(&here, &here.with_fresh_files().discover()));
        patched.merge_later_run(patch_locked(&here.with_fresh_files(), &request, &store)?);
    }
    notices.extend(
        call.watch_list(&here.state, &here.places.environment)
            .save(&store, &sighting)?,
    );
    notices.extend(patched.survey.notices.iter().cloned());
    notices.extend(
        patched
            .refusals
            .iter()
            .map(|it| format!("cannot write {}: {}.", it.path.display(), it.cause)),
    );
    let is_running_again = |finding: &&Finding| finding.rule.id == rules::DISABLED_HOOK.id;
    notices.extend(
        patched
            .survey
            .findings()
            .filter(is_running_again)
            .map(|finding| format!("{} {}.", finding.message, finding.advice)),
    );

    let counts: Vec<_> = patched
        .survey
        .hosts
        .iter()
        .map(|(_, judged)| patched.heal_counts(judged))
        .collect();
    let mut line = HealLogEntry {
        time: format!("{:.0}", jiff::Timestamp::now()),
        trigger: call.trigger().into(),
        from: call.calling_host.map(|host| host.as_str().into()),
        duration_ms: started.elapsed().as_millis() as u64,
        checked: counts.iter().map(|it| it.checked).sum(),
        repaired: counts.iter().map(|it| it.repaired).sum(),
        open: counts.iter().map(|it| it.unresolved).sum(),
        now_running: patched
            .now_running
            .iter()
            .map(|hook| hook.id.clone())
            .collect(),
        notices,
    };
    HealLog::read(&here.state).append(&store, &mut line)?;
    Ok(Some(HealResult {
        patched,
        log_entry: line,
    }))
}

/// Records the calling host's PATH, and passes over the hosts from which healing was uninstalled.
fn record_calling_host(
    call: &HealOptions,
    here: &mut LocalContext,
    store: &LockedState,
) -> anyhow::Result<Option<String>> {
    let mut healers = StateFile::<HealStates>::read(&here.state)?;
    let mut is_changed = healers.damage.is_some();
    for host in HOSTS {
        let is_caller = call.calling_host == Some(host.name());
        if call.calling_host.is_none() || !(is_caller || here.includes_host(host.name().as_str())) {
            continue;
        }
        let inventory = host.discover(&here.places, &here.files);
        // A session that starts with the hook has been set up again.
        let is_uninstalled = here.healer(&healers.content, &inventory).is_uninstalled
            && (call.changed_only || !is_caller);
        if is_uninstalled {
            here.exclude_host(host.name().as_str());
        } else if is_caller {
            let path = here.places.environment.var_str("PATH").map(String::from);
            is_changed |= here.set_healer(
                &mut healers.content,
                &inventory,
                HealState::new(path, false),
            );
        }
    }
    if is_changed {
        healers.save(store)
    } else {
        Ok(None)
    }
}

/// The hook files that `heal` may change, their folders in plugins, the hosts' registries, and hookwright's copies.
fn watched_paths(here: &LocalContext, found: &DiscoveredHosts) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::from([here.state.launcher_path()]);
    paths.extend(
        found
            .absent
            .iter()
            .filter_map(|(_, looked_in)| looked_in.first().cloned()),
    );
    for (host, inventory) in &found.hosts {
        paths.extend(host.watched_paths(&here.places, inventory));
        paths.insert(healer_binary(inventory));
        let damaged = inventory
            .faults
            .iter()
            .filter_map(|defect| defect.file.as_ref());
        for source in inventory
            .hooks
            .iter()
            .map(|hook| &hook.file)
            .chain(damaged)
            .filter(|it| it.owner == Owner::Machine)
        {
            let path = &source.document.path;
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

impl PatchResult {
    /// Takes in a later run.
    fn merge_later_run(&mut self, mut later: Self) {
        later.survey.notices.append(&mut self.survey.notices);
        (self.survey, self.refusals) = (later.survey, later.refusals);
        self.repaired.extend(later.repaired);
        self.now_running.extend(later.now_running);
    }

    pub fn heal_counts(&self, judged: &CheckedInventory) -> HealCounts {
        let host = judged.inventory.host;
        let hooks: Vec<_> = hook_states(judged)
            .filter(|(hook, _)| !hook.is_installed_by_us())
            .collect();
        let mended = self
            .repaired
            .iter()
            .filter(|it| !it.repairs[0].only_silences)
            .filter_map(|it| it.hook.as_ref());
        let repaired: HashSet<_> = mended
            .chain(&self.now_running)
            .filter(|it| it.host == host)
            .map(|it| &it.id)
            .collect();
        // A file that cannot be read counts as one, since nobody knows how many hooks it has.
        let is_unread =
            |file: &&PathBuf| !hooks.iter().any(|(hook, _)| hook.document().path == **file);
        let of_files = judged
            .findings
            .iter()
            .filter(|it| it.is_error() && it.hook.is_none());
        let unread: HashSet<_> = of_files
            .map(|it| &it.location.file)
            .filter(is_unread)
            .collect();
        let open = hooks
            .iter()
            .filter(|(_, it)| matches!(it, HookState::Broken | HookState::Off))
            .count();
        HealCounts {
            checked: hooks.len(),
            repaired: repaired.len(),
            unresolved: open + unread.len(),
        }
    }
}
