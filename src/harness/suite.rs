//! The hooks under test, and which of them a host chooses for an event.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use hookwright_run::entry::HostName;
use serde_json::Value;

use super::{Skipped, names};
use crate::files::Files;
use crate::hook::{Approval, Hook, Inventory, Loading, Origin};
use crate::host::conduct::Scene;
use crate::host::package::{self, Kind};
use crate::host::{Event, HOSTS, Host, Places};

/// One plugin or project, for each host that it serves; or all that a folder or this machine has.
#[derive(Clone)]
pub struct Suite {
    pub root: PathBuf,
    pub inventories: Vec<Rc<Inventory>>,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Machine,
    Plugin,
    /// Its hooks find their scripts through the project's folder.
    Project,
}

impl Suite {
    pub fn of_machine(places: &Places, files: &Files) -> Self {
        let inventories = HOSTS
            .iter()
            .map(|host| host.discover(places, files).into())
            .collect();
        Self {
            root: places.project.clone(),
            inventories,
            source: Source::Machine,
        }
    }

    /// Each plugin and project at or below `path`. Where one folder is both, the plugin is what is meant.
    pub fn each_below(
        path: &Path,
        host: Option<HostName>,
        places: &Places,
        files: &Files,
    ) -> Result<Vec<Self>> {
        let mut suites = BTreeMap::<PathBuf, Self>::new();
        for package in package::find(path, host.as_slice(), files)?.packages {
            let inventory = package.read(&places.home, &places.project, files);
            let source = match package.kind {
                _ if inventory.hooks.is_empty() && inventory.defects.is_empty() => continue,
                Kind::Marketplace => continue,
                Kind::Plugin | Kind::PluginFile(_) => Source::Plugin,
                Kind::Project | Kind::Snippet(_) => Source::Project,
            };
            let new = Self {
                root: package.root.clone(),
                inventories: Vec::new(),
                source,
            };
            let suite = suites.entry(package.root).or_insert(new.clone());
            if suite.source == Source::Project && source == Source::Plugin {
                *suite = new;
            }
            if suite.source == source {
                suite.inventories.push(inventory.into());
            }
        }
        ensure!(
            !suites.is_empty(),
            "there are no hooks in {}",
            path.display()
        );
        Ok(suites.into_values().collect())
    }

    /// The one of `suites` that `folder` itself is, or the only one; or else all of them as one.
    pub fn at(folder: &Path, suites: &[Self]) -> Self {
        let own = suites
            .iter()
            .find(|suite| suite.root == folder || suites.len() == 1);
        own.cloned().unwrap_or_else(|| Self {
            root: folder.to_owned(),
            inventories: suites
                .iter()
                .flat_map(|suite| suite.inventories.clone())
                .collect(),
            source: Source::Plugin,
        })
    }

    pub fn of_host(&self, host: HostName) -> impl Iterator<Item = &Inventory> {
        self.inventories
            .iter()
            .map(Rc::as_ref)
            .filter(move |inventory| inventory.host == host)
    }

    pub fn hooks(&self, host: HostName) -> impl Iterator<Item = &Rc<Hook>> {
        self.of_host(host).flat_map(|inventory| &inventory.hooks)
    }

    /// The event of this name, on the host that is asked for, or else the first that has hooks for it.
    pub fn event(
        &self,
        name: &str,
        wanted: Option<HostName>,
    ) -> Result<(&'static dyn Host, &'static Event)> {
        let is_served = |host: &&dyn Host| self.of_host(host.name()).next().is_some();
        let mut hosts: Vec<_> = HOSTS
            .into_iter()
            .filter(|host| wanted.map_or(is_served(host), |name| name == host.name()))
            .collect();
        hosts.sort_by_key(|host| !self.hooks(host.name()).any(|hook| hook.event == name));
        names::event(name, &hosts)
    }

    /// The hooks among `candidates` that the host starts for this payload, and why it passes the others over.
    pub fn choose<'a>(
        &self,
        host: &dyn Host,
        candidates: impl Iterator<Item = &'a Rc<Hook>>,
        payload: &Value,
        scene: &Scene,
    ) -> (Vec<Rc<Hook>>, Vec<Skipped>) {
        let (mut chosen, mut skipped) = (Vec::<Rc<Hook>>::new(), Vec::new());
        for hook in candidates {
            let is_twin = |other: &Rc<Hook>| host.are_twins(other, hook);
            let obstacle = self
                .unloaded(hook)
                .or_else(|| unmatched(host, hook, payload))
                .or_else(|| host.conduct().declines(hook, payload, scene))
                .or_else(|| {
                    chosen
                        .iter()
                        .any(is_twin)
                        .then(|| "the same command runs only once".into())
                })
                .or_else(|| {
                    hook.command
                        .is_none()
                        .then(|| format!("hookwright does not run {} hooks", hook.kind()))
                });
            match obstacle {
                Some(why) => skipped.push(Skipped {
                    hook: hook.clone(),
                    why,
                }),
                None => chosen.push(hook.clone()),
            }
        }
        (chosen, skipped)
    }

    /// Why the host does not have this hook at all.
    pub fn unloaded(&self, hook: &Hook) -> Option<String> {
        let is_occasional = matches!(hook.source.holder.origin, Origin::Skill | Origin::Agent);
        let why = match hook.loading {
            Loading::Lost => "a fault in its file keeps it from loading",
            Loading::Dormant => "it is switched off",
            Loading::Loaded if self.source != Source::Machine => return None,
            Loading::Loaded
                if !matches!(
                    hook.approval,
                    Approval::NotNeeded | Approval::Given | Approval::Unknown
                ) =>
            {
                "it is not approved"
            }
            Loading::Loaded
                if self
                    .of_host(hook.host)
                    .any(|inventory| inventory.needs_other_start(hook)) =>
            {
                "nothing that the host reads in this folder turns it on"
            }
            Loading::Loaded if is_occasional => "it runs only while its skill or agent is in use",
            Loading::Loaded => return None,
        };
        Some(why.into())
    }
}

fn unmatched(host: &dyn Host, hook: &Hook, payload: &Value) -> Option<String> {
    let (event, conduct) = (host.event(&hook.event)?, host.conduct());
    let key = conduct.samples().subject_key(event)?;
    let subject = payload[key].as_str().unwrap_or_default();
    let subject = if key == "file_path" {
        subject.rsplit(['/', '\\']).next()?
    } else {
        subject
    };
    let matcher = host.matcher(hook.matcher_text(), event.subject);
    let matches = conduct
        .aliases(subject)
        .into_iter()
        .chain([subject])
        .any(|name| matcher.matches(name));
    (!matches).then(|| {
        format!(
            "its matcher `{}` does not match `{subject}`",
            hook.matcher_text()
        )
    })
}
