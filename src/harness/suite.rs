//! The hooks under test, and which of them a host chooses for an event.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use hookwright_core::analysis::{Analysis, analyse};
use hookwright_core::discover::{self, Package, PackageKind};
use hookwright_core::fs::Files;
use hookwright_core::hosts::runtime::SessionDirs;
use hookwright_core::hosts::{Event, Host, SearchRoots, measured_hosts};
use hookwright_core::model::{Approval, Hook, Inventory, LoadState, SourceKind};
use hookwright_core::repair::apply_intercepts;
use hookwright_core::target::ThisMachine;
use hookwright_protocol::{HostName, keys};
use hookwright_run::state::StateDir;
use serde_json::Value;

use super::event_input::EventInput;
use super::names;
use super::outcome::SkippedHook;

/// One plugin or project, for each host that it serves; or all that a folder or this machine has.
#[derive(Clone)]
pub struct Suite {
    pub root: PathBuf,
    pub inventories: Vec<Rc<Inventory>>,
    pub kind: SuiteKind,
    pub installations: Vec<Installation>,
}

/// Where one host would install one of a suite's plugins.
#[derive(Clone)]
pub struct Installation {
    pub host: HostName,
    pub source: PathBuf,
    /// From the user's home.
    pub folder: PathBuf,
}

impl Installation {
    /// `None` for what is no plugin, and for one that already lies where its host runs it.
    fn of(package: &Package, roots: &SearchRoots, files: &Files) -> Option<Self> {
        let config_dir = hookwright_core::hosts::host(package.host).config_dir(roots);
        if package.kind != PackageKind::Plugin || files.resolves_into(&package.root, &config_dir) {
            return None;
        }
        Some(Self {
            host: package.host,
            source: package.root.clone(),
            folder: package.installed_folder(files)?,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SuiteKind {
    Machine,
    Plugin,
    /// Its hooks find their scripts through the project's folder.
    Project,
}

impl Suite {
    pub fn from_this_machine(roots: &SearchRoots, files: &Files) -> Self {
        let inventories = measured_hosts()
            .map(|host| {
                let mut inventory = host.discover(roots, files);
                let environment = roots.environment.clone();
                let state = StateDir::locate(&environment);
                let untrusted = vec![roots.project.clone()];
                let target =
                    ThisMachine::new(environment, &inventory.environment, untrusted, files, state);
                apply_intercepts(host, &mut inventory, &target, files);
                inventory.into()
            })
            .collect();
        Self {
            root: roots.project.clone(),
            inventories,
            kind: SuiteKind::Machine,
            installations: Vec::new(),
        }
    }

    /// Each plugin and project at or below `path`. A folder that is both counts as a plugin.
    pub fn find_all(
        path: &Path,
        host: Option<HostName>,
        roots: &SearchRoots,
        files: &Files,
    ) -> Result<Vec<Self>> {
        let mut suites = BTreeMap::<PathBuf, Self>::new();
        let mut refusal = None;
        for package in discover::find(path, host.as_slice(), files)?.packages {
            if let Err(unmeasured) = package.host.require_measured() {
                refusal = Some(unmeasured);
                continue;
            }
            let inventory = package.read(&roots.home, &roots.project, files);
            let kind = match package.kind {
                _ if inventory.hooks.is_empty() && inventory.faults.is_empty() => continue,
                PackageKind::Marketplace => continue,
                PackageKind::Plugin | PackageKind::PluginFile(_) => SuiteKind::Plugin,
                PackageKind::Project | PackageKind::Snippet(_) => SuiteKind::Project,
            };
            let new = Self {
                root: package.root.clone(),
                inventories: Vec::new(),
                kind,
                installations: Vec::new(),
            };
            let suite = suites.entry(package.root.clone()).or_insert(new.clone());
            if suite.kind == SuiteKind::Project && kind == SuiteKind::Plugin {
                *suite = new;
            }
            if suite.kind == kind {
                suite.inventories.push(inventory.into());
                suite
                    .installations
                    .extend(Installation::of(&package, roots, files));
            }
        }
        if let Some(refusal) = refusal.filter(|_| suites.is_empty()) {
            return Err(refusal.into());
        }
        ensure!(
            !suites.is_empty(),
            "there are no hooks in {}",
            path.display()
        );
        Ok(suites.into_values().collect())
    }

    /// The suite whose root is `folder`, or the only suite. Failing both, all of `suites` merged into one.
    pub fn select_or_merge(folder: &Path, suites: &[Self]) -> Self {
        let own = suites
            .iter()
            .find(|suite| suite.root == folder || suites.len() == 1);
        own.cloned().unwrap_or_else(|| Self {
            root: folder.to_owned(),
            inventories: suites
                .iter()
                .flat_map(|suite| suite.inventories.clone())
                .collect(),
            kind: SuiteKind::Plugin,
            installations: suites
                .iter()
                .flat_map(|suite| suite.installations.clone())
                .collect(),
        })
    }

    pub fn inventories_for(&self, host: HostName) -> impl Iterator<Item = &Inventory> {
        self.inventories
            .iter()
            .map(Rc::as_ref)
            .filter(move |inventory| inventory.host == host)
    }

    /// The hooks of every host.
    pub fn all_hooks(&self) -> impl Iterator<Item = &Rc<Hook>> {
        self.inventories
            .iter()
            .flat_map(|inventory| &inventory.hooks)
    }

    pub fn hooks(&self, host: HostName) -> impl Iterator<Item = &Rc<Hook>> {
        self.inventories_for(host)
            .flat_map(|inventory| &inventory.hooks)
    }

    /// Analyses the hook's command and scripts without running them.
    pub fn analyse(
        &self,
        hook: &Rc<Hook>,
        target: &ThisMachine,
        files: &Files,
    ) -> Option<Analysis> {
        let holds =
            |inventory: &&Inventory| inventory.hooks.iter().any(|own| Rc::ptr_eq(own, hook));
        let inventory = self.inventories_for(hook.host).find(holds)?;
        let command = hook.command.as_ref()?;
        let invocation =
            hookwright_core::hosts::host(hook.host).invocation(hook, command, inventory, target);
        Some(analyse(command, invocation, target, files))
    }

    /// The event of this name, on the host that is asked for, or else the first that has hooks for it.
    pub fn resolve_event(
        &self,
        name: &str,
        wanted: Option<HostName>,
    ) -> Result<(&'static dyn Host, &'static Event)> {
        let is_served = |host: &&dyn Host| self.inventories_for(host.name()).next().is_some();
        let mut hosts: Vec<_> = measured_hosts()
            .filter(|host| wanted.map_or(is_served(host), |name| name == host.name()))
            .collect();
        hosts.sort_by_key(|host| !self.hooks(host.name()).any(|hook| hook.event == name));
        names::resolve_event(name, &hosts)
    }

    /// The hooks of this event under any of its names, in the order in which the host takes them.
    fn hooks_of_event(&self, host: &dyn Host, event: &'static Event) -> Vec<&Rc<Hook>> {
        let spellings = host.runtime().spellings(event);
        let rank = |hook: &Hook| spellings.iter().position(|own| own.name == hook.event);
        let mut hooks: Vec<_> = self
            .hooks(host.name())
            .filter(|hook| rank(hook).is_some())
            .collect();
        for of_file in hooks.chunk_by_mut(|a, b| a.document().path == b.document().path) {
            of_file.sort_by_key(|hook| rank(hook));
        }
        hooks
    }

    /// The wanted hooks that the host starts for this input, and why it passes the others over.
    pub fn select_hooks(
        &self,
        host: &dyn Host,
        input: &EventInput,
        dirs: &SessionDirs,
        is_wanted: impl Fn(&Hook) -> bool,
    ) -> (Vec<Rc<Hook>>, Vec<SkippedHook>) {
        let fired = input.local_payload(dirs);
        let mut chosen: Vec<Rc<Hook>> = Vec::new();
        let mut skipped = Vec::new();
        for hook in self.hooks_of_event(host, input.event) {
            if !is_wanted(hook) {
                continue;
            }
            let event = hook.known_event().unwrap_or(input.event);
            let payload = &host.runtime().respell_payload(&fired, input.event, event);
            let is_duplicate = |other: &Rc<Hook>| host.deduplicates(other, hook);
            let skip_reason = self
                .why_not_loaded(hook)
                .or_else(|| why_matcher_misses(host, hook, payload))
                .or_else(|| host.runtime().skip_reason(hook, payload, dirs))
                .or_else(|| {
                    chosen
                        .iter()
                        .any(is_duplicate)
                        .then(|| "the same command runs only once".into())
                })
                .or_else(|| {
                    hook.command
                        .is_none()
                        .then(|| format!("hookwright does not run {} hooks", hook.handler_type()))
                });
            match skip_reason {
                Some(reason) => skipped.push(SkippedHook {
                    hook: hook.clone(),
                    reason,
                }),
                None => chosen.push(hook.clone()),
            }
        }
        (chosen, skipped)
    }

    /// Why the host does not load this hook, if it does not.
    pub fn why_not_loaded(&self, hook: &Hook) -> Option<String> {
        let is_skill_or_agent = matches!(
            hook.file.hook_source.kind,
            SourceKind::Skill | SourceKind::Agent
        );
        let reason = match hook.load_state {
            LoadState::Rejected => "a fault in its file keeps it from loading",
            LoadState::Disabled => "it is switched off",
            LoadState::Loaded if self.kind != SuiteKind::Machine => return None,
            LoadState::Loaded
                if !matches!(
                    hook.approval,
                    Approval::NotNeeded | Approval::Given | Approval::Unknown
                ) =>
            {
                "it is not approved"
            }
            LoadState::Loaded
                if self
                    .inventories_for(hook.host)
                    .any(|inventory| inventory.loads_only_elsewhere(hook)) =>
            {
                "nothing that the host reads in this folder turns it on"
            }
            LoadState::Loaded if is_skill_or_agent => {
                "it runs only while its skill or agent is in use"
            }
            LoadState::Loaded => return None,
        };
        Some(reason.into())
    }
}

fn why_matcher_misses(host: &dyn Host, hook: &Hook, payload: &Value) -> Option<String> {
    let event = host.event(&hook.event)?;
    let runtime = host.runtime();
    let key = runtime.samples().matcher_field(event)?;
    let subject = payload[key].as_str().unwrap_or_default();
    let subject = if key == keys::payload::FILE_PATH {
        subject.rsplit(['/', '\\']).next()?
    } else {
        subject
    };
    let matcher = host.matcher_at(hook.matcher_text(), event);
    let subjects = runtime.matcher_subjects(event, payload, subject);
    let matches = subjects.iter().any(|name| matcher.matches(name));
    (!matches).then(|| {
        format!(
            "its matcher `{}` does not match `{subject}`",
            hook.matcher_text()
        )
    })
}
