//! This machine, as one run sees it: its folders, its files and the hosts on it.

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::Context;
use hookwright_run::entry::HostName;
use hookwright_run::state::State;

use super::install::upgrade_copies;
use crate::files::Files;
use crate::hook::Inventory;
use crate::host::{HOSTS, Host, Places};
use crate::machine::Probed;
use crate::repair::{
    ConfigFolder, Healer, Healers, JournalFile, NoStart, Store, Stored, why_no_start,
};

pub struct Here {
    pub places: Places,
    pub state: State,
    pub files: Files,
    /// The hosts that this run is about.
    covered: Vec<HostName>,
    no_start: OnceCell<Option<NoStart>>,
}

/// The hosts that are on this machine, and where the others were looked for.
pub struct Found {
    pub hosts: Vec<(&'static dyn Host, Inventory)>,
    pub absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
}

impl Here {
    /// With a host's name, the others are passed over.
    pub fn open(only: Option<HostName>) -> anyhow::Result<Self> {
        let places = Places::here()?;
        let state = State::locate(&places.environment)
            .context("cannot tell where your home folder is: set HOME")?;
        let covered = only.map_or(HostName::ALL.to_vec(), |host| vec![host]);
        Ok(Self {
            places,
            state,
            files: Files::default(),
            covered,
            no_start: OnceCell::new(),
        })
    }

    /// The same machine, with nothing staged and nothing remembered of its files.
    pub fn afresh(&self) -> Self {
        Self {
            places: self.places.clone(),
            state: self.state.clone(),
            files: Files::default(),
            covered: self.covered.clone(),
            no_start: OnceCell::new(),
        }
    }

    pub fn covers(&self, host: &str) -> bool {
        self.covered.iter().any(|covered| covered.as_str() == host)
    }

    pub fn pass_over(&mut self, host: &str) {
        self.covered.retain(|covered| covered.as_str() != host);
    }

    pub fn discover(&self) -> Found {
        let mut found = Found {
            hosts: Vec::new(),
            absent: Vec::new(),
        };
        for host in HOSTS
            .into_iter()
            .filter(|host| self.covers(host.name().as_str()))
        {
            match host.discover(&self.places, &self.files) {
                inventory if inventory.is_present => found.hosts.push((host, inventory)),
                inventory => found.absent.push((host, inventory.looked_in)),
            }
        }
        found
    }

    /// Why hooks cannot count on the launcher, if they cannot.
    pub(super) fn why_no_launcher(&self) -> Option<&NoStart> {
        self.no_start
            .get_or_init(|| why_no_start(&self.state.launcher()))
            .as_ref()
    }

    /// For a writer. Copies of hookwright that would refuse the journal once it is migrated are replaced first.
    pub(super) fn open_journal(&self, store: &Store) -> anyhow::Result<JournalFile> {
        let journal = JournalFile::open(store, &self.places)?;
        if journal.is_outdated() {
            upgrade_copies(self, store, &journal);
        }
        Ok(journal)
    }

    pub(super) fn healer(&self, healers: &Healers, inventory: &Inventory) -> Healer {
        healers.of(
            &ConfigFolder::of(inventory, &self.files),
            &self.files.real(&self.places.home),
        )
    }

    /// Says whether that is a change.
    pub(super) fn set_healer(
        &self,
        healers: &mut Healers,
        inventory: &Inventory,
        healer: Healer,
    ) -> bool {
        healers.set(
            &ConfigFolder::of(inventory, &self.files),
            &self.files.real(&self.places.home),
            healer,
        )
    }

    /// The machine as this host's hooks meet it. No probe starts a program from the project or a plugin.
    pub fn machine(&self, inventory: &Inventory) -> Probed {
        let mut environment = self.places.environment.clone();
        let healers = Stored::<Healers>::read(&self.state)
            .map(|stored| stored.content)
            .unwrap_or_default();
        if let Some(path) = self.healer(&healers, inventory).path {
            environment.set("PATH", path);
        }
        let project = Some(&self.places.project).filter(|project| {
            !self
                .files
                .real(&self.places.home)
                .starts_with(self.files.real(project))
        });
        let untrusted = project
            .into_iter()
            .chain(inventory.plugins.iter().map(|plugin| &plugin.root))
            .chain(&inventory.checkouts);
        Probed::new(
            environment,
            &inventory.environment,
            untrusted.cloned().collect(),
            &self.files,
            Some(self.state.clone()),
        )
    }
}
