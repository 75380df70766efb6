//! This machine, as one run sees it: its folders, its files and the hosts on it.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Context;
use hookwright_core::fs::Files;
use hookwright_core::hosts::{HOSTS, Host, SearchRoots};
use hookwright_core::model::Inventory;
use hookwright_core::repair::{
    ConfigFolder, HealState, HealStates, JournalFile, LauncherCheck, LauncherStartError,
    LockedState, StateFile, apply_intercepts,
};
use hookwright_core::target::{TargetAnswers, TargetRecorder, ThisMachine};
use hookwright_protocol::{HostName, keys};
use hookwright_run::intercept::is_intercept_script;
use hookwright_run::runtime::RuntimeFinder;
use hookwright_run::state::StateDir;

use super::binary_copies::upgrade_binary_copies;

pub struct LocalContext {
    pub roots: SearchRoots,
    pub state: StateDir,
    pub files: Files,
    /// By hook id, an installed program that the host's records say was not found.
    pub not_found: BTreeMap<String, String>,
    /// The hosts that this run is about.
    selected_hosts: Vec<HostName>,
    /// Shared with each host's target, so that the launcher is started only once.
    launcher_check: Rc<OnceCell<LauncherCheck>>,
    /// Empty unless this context is recording.
    target_recorders: BTreeMap<HostName, TargetRecorder>,
}

/// The hosts that are on this machine, and where the others were looked for.
pub struct DiscoveredHosts {
    pub hosts: Vec<(&'static dyn Host, Inventory)>,
    pub absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
}

impl LocalContext {
    /// Covers the host `only`, or else all hosts.
    pub fn open(only: Option<HostName>) -> anyhow::Result<Self> {
        let roots = SearchRoots::detect()?;
        let state = StateDir::locate(&roots.environment)
            .context("cannot tell where your home folder is: set HOME")?;
        let selected_hosts = only.map_or(HostName::ALL.to_vec(), |host| vec![host]);
        Ok(Self {
            roots,
            state,
            files: Files::default(),
            not_found: BTreeMap::new(),
            selected_hosts,
            launcher_check: Rc::default(),
            target_recorders: BTreeMap::new(),
        })
    }

    /// The same machine, with nothing staged and nothing remembered of its files.
    pub fn with_fresh_files(&self) -> Self {
        Self {
            roots: self.roots.clone(),
            state: self.state.clone(),
            files: Files::default(),
            not_found: self.not_found.clone(),
            selected_hosts: self.selected_hosts.clone(),
            launcher_check: Rc::default(),
            target_recorders: BTreeMap::new(),
        }
    }

    /// Like [`Self::with_fresh_files`], and knows which programs the hosts did not find.
    pub fn with_programs_not_found(&self, not_found: BTreeMap<String, String>) -> Self {
        Self {
            not_found,
            ..self.with_fresh_files()
        }
    }

    /// Like [`Self::with_fresh_files`], and records what its files and its targets are asked outside [`Self::discover`].
    pub fn recording(&self) -> Self {
        let recorders = HostName::ALL.map(|host| (host, TargetRecorder::default()));
        Self {
            files: Files::recording(),
            target_recorders: recorders.into(),
            ..self.with_fresh_files()
        }
    }

    /// What this host's targets have been asked, if this context is recording.
    pub fn target_answers(&self, host: HostName) -> Option<TargetAnswers> {
        self.target_recorders
            .get(&host)
            .map(TargetRecorder::answers)
    }

    pub fn includes_host(&self, host: &str) -> bool {
        self.selected_hosts
            .iter()
            .any(|selected| selected.as_str() == host)
    }

    pub fn exclude_host(&mut self, host: &str) {
        self.selected_hosts
            .retain(|selected| selected.as_str() != host);
    }

    pub fn discover(&self) -> DiscoveredHosts {
        let mut discovered = DiscoveredHosts {
            hosts: Vec::new(),
            absent: Vec::new(),
        };
        for host in HOSTS
            .into_iter()
            .filter(|host| self.includes_host(host.name().as_str()))
        {
            match self.files.without_recording(|| self.discover_host(host)) {
                inventory if inventory.is_host_present => discovered.hosts.push((host, inventory)),
                inventory => discovered.absent.push((host, inventory.searched_paths)),
            }
        }
        discovered
    }

    /// One host's hooks, with the launcher before those that this machine intercepts.
    pub fn discover_host(&self, host: &'static dyn Host) -> Inventory {
        let mut inventory = host.discover(&self.roots, &self.files);
        let mut variables = inventory
            .variable_files
            .iter()
            .flat_map(|file| &file.variables);
        if variables.any(|(_, value)| is_intercept_script(value)) {
            let target = self.unrecorded_target_for(&inventory);
            apply_intercepts(host, &mut inventory, &target, &self.files);
        }
        inventory
    }

    /// Why hooks cannot count on the launcher, if they cannot.
    pub(super) fn launcher_start_failure(&self) -> Option<&LauncherStartError> {
        self.launcher_check().start_error()
    }

    /// Starts the launcher, unless this context has done so.
    pub fn launcher_check(&self) -> &LauncherCheck {
        self.launcher_check
            .get_or_init(|| LauncherCheck::run(&self.state.launcher_path()))
    }

    /// `None` if nothing has asked about the launcher.
    pub fn finished_launcher_check(&self) -> Option<&LauncherCheck> {
        self.launcher_check.get()
    }

    /// Opens the journal for writing. Copies of hookwright that would refuse it once it is migrated are replaced first.
    pub fn open_journal(&self, locked: &LockedState) -> anyhow::Result<JournalFile> {
        let journal = JournalFile::open_for_writing(locked, &self.roots)?;
        if journal.is_outdated() {
            upgrade_binary_copies(locked, &journal);
        }
        Ok(journal)
    }

    pub fn config_folder(&self, inventory: &Inventory) -> ConfigFolder {
        ConfigFolder::from_inventory(inventory, &self.files)
    }

    pub fn heal_state(&self, states: &HealStates, folder: &ConfigFolder) -> HealState {
        states.get(folder, &self.files.real_path(&self.roots.home))
    }

    /// Stores the state of a config folder, and says whether that changed anything.
    pub fn set_heal_state(
        &self,
        states: &mut HealStates,
        folder: &ConfigFolder,
        state: HealState,
    ) -> bool {
        states.set(folder, &self.files.real_path(&self.roots.home), state)
    }

    /// The machine as this host's hooks meet it. No probe starts a program from the project or a plugin.
    pub fn target_for(&self, inventory: &Inventory) -> ThisMachine {
        let target = self.unrecorded_target_for(inventory);
        match self.target_recorders.get(&inventory.host) {
            Some(recorder) => target.with_recorder(recorder.clone()),
            None => target,
        }
    }

    fn unrecorded_target_for(&self, inventory: &Inventory) -> ThisMachine {
        let mut environment = self.roots.environment.clone();
        // The values that hookwright inherits say nothing of those that a hook will get.
        for name in keys::variable::PER_SESSION {
            environment.unset(name);
        }
        let heal_states = StateFile::<HealStates>::read(&self.state)
            .map(|stored| stored.content)
            .unwrap_or_default();
        let hosts_path = self
            .heal_state(&heal_states, &self.config_folder(inventory))
            .path;
        if let Some(path) = &hosts_path {
            environment.set("PATH", path);
        }
        let launcher_check = self.launcher_check.clone();
        let launcher = self.state.launcher_path();
        let launcher_health = move || {
            launcher_check
                .get_or_init(|| LauncherCheck::run(&launcher))
                .health
                .clone()
        };
        ThisMachine::new(
            environment,
            &inventory.environment,
            self.untrusted_folders(inventory),
            &self.files,
            Some(self.state.clone()),
        )
        .with_hosts_path(hosts_path.is_some())
        .with_launcher_health(launcher_health)
    }

    /// Finds programs on the PATH of the terminal in which hookwright runs.
    pub fn terminal(&self, inventory: &Inventory) -> RuntimeFinder {
        RuntimeFinder::uncached(
            self.roots.environment.clone(),
            self.untrusted_folders(inventory),
        )
    }

    fn untrusted_folders(&self, inventory: &Inventory) -> Vec<PathBuf> {
        let home = self.files.real_path(&self.roots.home);
        let is_home_in_project = home.starts_with(self.files.real_path(&self.roots.project));
        let project = (!is_home_in_project).then_some(&self.roots.project);
        let untrusted = project
            .into_iter()
            .chain(inventory.plugins.iter().map(|plugin| &plugin.root))
            .chain(&inventory.checkouts);
        untrusted.cloned().collect()
    }
}
