//! This machine, as one run sees it: its folders, its files and the hosts on it.

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::Context;
use hookwright_core::fs::Files;
use hookwright_core::hosts::{HOSTS, Host, SearchRoots};
use hookwright_core::model::Inventory;
use hookwright_core::repair::{
    ConfigFolder, HealState, HealStates, JournalFile, LauncherStartError, LockedState, StateFile,
    check_launcher_starts,
};
use hookwright_core::target::ThisMachine;
use hookwright_protocol::HostName;
use hookwright_run::state::StateDir;

use crate::commands::install::register::upgrade_binary_copies;

pub struct LocalContext {
    pub places: SearchRoots,
    pub state: StateDir,
    pub files: Files,
    /// The hosts that this run is about.
    selected_hosts: Vec<HostName>,
    launcher_failure: OnceCell<Option<LauncherStartError>>,
}

/// The hosts that are on this machine, and where the others were looked for.
pub struct DiscoveredHosts {
    pub hosts: Vec<(&'static dyn Host, Inventory)>,
    pub absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
}

impl LocalContext {
    /// With a host's name, the others are passed over.
    pub fn open(only: Option<HostName>) -> anyhow::Result<Self> {
        let places = SearchRoots::detect()?;
        let state = StateDir::locate(&places.environment)
            .context("cannot tell where your home folder is: set HOME")?;
        let covered = only.map_or(HostName::ALL.to_vec(), |host| vec![host]);
        Ok(Self {
            places,
            state,
            files: Files::default(),
            selected_hosts: covered,
            launcher_failure: OnceCell::new(),
        })
    }

    /// The same machine, with nothing staged and nothing remembered of its files.
    pub fn with_fresh_files(&self) -> Self {
        Self {
            places: self.places.clone(),
            state: self.state.clone(),
            files: Files::default(),
            selected_hosts: self.selected_hosts.clone(),
            launcher_failure: OnceCell::new(),
        }
    }

    pub fn includes_host(&self, host: &str) -> bool {
        self.selected_hosts
            .iter()
            .any(|covered| covered.as_str() == host)
    }

    pub fn exclude_host(&mut self, host: &str) {
        self.selected_hosts
            .retain(|covered| covered.as_str() != host);
    }

    pub fn discover(&self) -> DiscoveredHosts {
        let mut found = DiscoveredHosts {
            hosts: Vec::new(),
            absent: Vec::new(),
        };
        for host in HOSTS
            .into_iter()
            .filter(|host| self.includes_host(host.name().as_str()))
        {
            match host.discover(&self.places, &self.files) {
                inventory if inventory.is_host_present => found.hosts.push((host, inventory)),
                inventory => found.absent.push((host, inventory.searched_paths)),
            }
        }
        found
    }

    /// Why hooks cannot count on the launcher, if they cannot.
    pub(super) fn launcher_start_failure(&self) -> Option<&LauncherStartError> {
        self.launcher_failure
            .get_or_init(|| check_launcher_starts(&self.state.launcher_path()))
            .as_ref()
    }

    /// For a writer. Copies of hookwright that would refuse the journal once it is migrated are replaced first.
    pub fn open_journal(&self, store: &LockedState) -> anyhow::Result<JournalFile> {
        let journal = JournalFile::open_for_writing(store, &self.places)?;
        if journal.is_outdated() {
            upgrade_binary_copies(self, store, &journal);
        }
        Ok(journal)
    }

    pub fn healer(&self, healers: &HealStates, inventory: &Inventory) -> HealState {
        healers.get(
            &ConfigFolder::from_inventory(inventory, &self.files),
            &self.files.real_path(&self.places.home),
        )
    }

    /// Says whether that is a change.
    pub fn set_healer(
        &self,
        healers: &mut HealStates,
        inventory: &Inventory,
        healer: HealState,
    ) -> bool {
        healers.set(
            &ConfigFolder::from_inventory(inventory, &self.files),
            &self.files.real_path(&self.places.home),
            healer,
        )
    }

    /// The machine as this host's hooks meet it. No probe starts a program from the project or a plugin.
    pub fn target_for(&self, inventory: &Inventory) -> ThisMachine {
        let mut environment = self.places.environment.clone();
        let healers = StateFile::<HealStates>::read(&self.state)
            .map(|stored| stored.content)
            .unwrap_or_default();
        if let Some(path) = self.healer(&healers, inventory).path {
            environment.set("PATH", path);
        }
        let project = Some(&self.places.project).filter(|project| {
            !self
                .files
                .real_path(&self.places.home)
                .starts_with(self.files.real_path(project))
        });
        let untrusted = project
            .into_iter()
            .chain(inventory.plugins.iter().map(|plugin| &plugin.root))
            .chain(&inventory.checkouts);
        ThisMachine::new(
            environment,
            &inventory.environment,
            untrusted.cloned().collect(),
            &self.files,
            Some(self.state.clone()),
        )
    }
}
