//! One host's hooks as they are today, by owner, in the form in which they are stored.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hookwright_core::fs::Files;
use hookwright_core::hosts::{Host, HostContext, SearchRoots};
use hookwright_core::model::{
    ConfigFault, ConfigFaultKind, Hook, HookSource, Inventory, LoadState, Plugin, SourceKind,
};
use hookwright_core::repair::Journal;
use hookwright_protocol::all_specs;

use super::authored::{entry_of, is_added_by_us, without_repairs};
use super::record::{Entry, SeenHook, SeenOwner};
use super::scripts::ScriptReader;
use crate::commands::local_hooks::LocalContext;

/// What all surveys of one run share.
#[derive(Clone, Copy)]
pub(super) struct Surveyor<'a> {
    pub local: &'a LocalContext,
    pub journal: &'a Journal,
    /// `None` leaves out the scripts, and so parses none.
    pub scripts: Option<&'a ScriptReader<'a>>,
}

pub(super) struct Survey {
    /// The real path.
    pub project: PathBuf,
    pub owners: BTreeMap<String, CurrentOwner>,
    /// The owners whose hooks are not the same outside this project.
    pub project_owners: BTreeSet<String>,
    pub unreadable: Vec<UnreadableFile>,
    /// The files from which hooks were read, whether on or off.
    pub files_read: BTreeSet<PathBuf>,
}

pub(super) struct CurrentOwner {
    pub owner: SeenOwner,
    /// Its plugin's folder.
    pub root: Option<PathBuf>,
    pub switched_off: Vec<Entry>,
}

pub(super) struct UnreadableFile {
    pub owner: String,
    pub path: PathBuf,
    /// It is a file of settings or a registry, which say what plugins there are.
    pub names_plugins: bool,
}

impl Surveyor<'_> {
    /// The hooks of a session in this project.
    pub fn survey(&self, host: &'static dyn Host) -> Survey {
        let files = Files::default();
        // The result must not depend on the subfolder in which the user stands.
        let mut roots = self.local.roots.clone();
        roots.start_dir = roots.project.clone();
        let inventory = host.discover(&roots, &files);
        let outside = host.discover(&self.outside_any_project(), &files);
        let (here, there) = (footprints(&inventory), footprints(&outside));
        let names = here.keys().chain(there.keys());
        let different = names.filter(|name| here.get(*name) != there.get(*name));
        let hook_files = inventory.hooks.iter().map(|hook| &hook.document().path);
        Survey {
            project: files.real_path(&roots.project),
            project_owners: different.map(|name| name.to_string()).collect(),
            unreadable: inventory.faults.iter().filter_map(unreadable).collect(),
            files_read: hook_files.cloned().collect(),
            owners: self.owners(host, inventory, &roots, &files),
        }
    }

    /// The owners that have these names, as they are in a folder with no settings of its own.
    pub fn owners_elsewhere(
        &self,
        host: &'static dyn Host,
        names: &BTreeSet<String>,
    ) -> BTreeMap<String, CurrentOwner> {
        let (roots, files) = (self.outside_any_project(), Files::default());
        let mut inventory = host.discover(&roots, &files);
        let hooks = &mut inventory.hooks;
        hooks.retain(|hook| names.contains(&hook.file.hook_source.name));
        let mut owners = self.owners(host, inventory, &roots, &files);
        owners.retain(|name, _| names.contains(name));
        owners
    }

    /// Takes for the project a folder that does not exist. As a repository, it ends the search for settings above it.
    fn outside_any_project(&self) -> SearchRoots {
        let nowhere = self.local.state.dir().join("no-project");
        SearchRoots {
            project: nowhere.clone(),
            start_dir: nowhere.clone(),
            repository: Some(nowhere),
            main_checkout: None,
            ..self.local.roots.clone()
        }
    }

    fn owners(
        &self,
        host: &'static dyn Host,
        mut inventory: Inventory,
        roots: &SearchRoots,
        files: &Files,
    ) -> BTreeMap<String, CurrentOwner> {
        self.journal.ids.apply(&mut inventory);
        let originals = without_repairs(host, &inventory, roots, &self.local.state, self.journal);
        let target = self.scripts.map(|_| self.local.target_for(&inventory));
        // A plugin with no hooks is listed too, for the version that it had before it gained one.
        let mut owners = BTreeMap::new();
        for plugin in &inventory.plugins {
            let owner = new_owner(host, &HookSource::plugin(plugin), files);
            owners.insert(plugin.id.clone(), owner);
        }
        for (hook, original) in inventory.hooks.iter().zip(&originals) {
            if is_added_by_us(host, &inventory, hook) {
                continue;
            }
            let source = &hook.file.hook_source;
            let current = owners
                .entry(source.name.clone())
                .or_insert_with(|| new_owner(host, source, files));
            let entry = entry_of(original);
            if !is_switched_on(&inventory, hook) {
                current.switched_off.push(entry);
                continue;
            }
            let scripts = self.scripts.zip(target.as_ref()).map(|(reader, target)| {
                let context = HostContext {
                    host,
                    inventory: &inventory,
                    target,
                    files,
                };
                reader.scripts_of(hook, context)
            });
            current.owner.hooks.push(SeenHook {
                id: hook.id.clone(),
                file: hook.document().path.clone(),
                entry,
                scripts: scripts.unwrap_or_default(),
            });
        }
        owners
    }
}

/// By the host's own settings. A hook that `disable` has switched off counts as on.
pub(super) fn is_switched_on(inventory: &Inventory, hook: &Hook) -> bool {
    hook.load_state != LoadState::Disabled
        && !hook.file.hook_source.is_disabled()
        && !inventory.loads_only_elsewhere(hook)
}

/// By owner: its plugin's folder, and where each of its hooks that are switched on is declared.
fn footprints(inventory: &Inventory) -> BTreeMap<&str, Vec<(&Path, usize)>> {
    let mut footprints = BTreeMap::<_, Vec<_>>::new();
    for plugin in &inventory.plugins {
        footprints.insert(plugin.id.as_str(), vec![(plugin.root.as_path(), 0)]);
    }
    for hook in &inventory.hooks {
        let places = footprints.entry(&hook.file.hook_source.name).or_default();
        if is_switched_on(inventory, hook) {
            places.push(hook.position());
        }
    }
    footprints
}

fn new_owner(host: &dyn Host, source: &HookSource, files: &Files) -> CurrentOwner {
    let plugin = source.plugin.as_deref();
    CurrentOwner {
        owner: SeenOwner {
            display_name: source.display_name(),
            origin: source.kind.as_str().into(),
            version: plugin.and_then(|plugin| version_of(host, plugin, files)),
            hooks: Vec::new(),
        },
        root: plugin.map(|plugin| plugin.root.clone()),
        switched_off: Vec::new(),
    }
}

/// What its manifest says, or else the name of its folder in the host's cache, which is a version or a commit.
fn version_of(host: &dyn Host, plugin: &Plugin, files: &Files) -> Option<String> {
    let mut specs = [host.spec()].into_iter().chain(all_specs());
    let declared = specs.find_map(|spec| {
        let manifest = plugin.root.join(spec.folders.plugin_manifest);
        let manifest = files.document(&manifest).ok()?;
        Some(manifest.get("version")?.as_str()?.to_owned())
    });
    declared.or_else(|| {
        let name = plugin.id.split('@').next()?;
        let is_in_cache = plugin.root.parent()?.ends_with(name);
        let folder = plugin.root.file_name()?.to_string_lossy();
        is_in_cache.then(|| folder.into_owned())
    })
}

fn unreadable(fault: &ConfigFault) -> Option<UnreadableFile> {
    let is_unreadable = match &fault.file {
        Some(file) => file.document.root.is_none() || file.document.syntax_error.is_some(),
        None => matches!(
            fault.kind,
            ConfigFaultKind::NotLoaded | ConfigFaultKind::InvalidJson | ConfigFaultKind::Encoding
        ),
    };
    let source = &fault.hook_source;
    is_unreadable.then(|| UnreadableFile {
        owner: source.name.clone(),
        path: fault.location.file.clone(),
        names_plugins: source.plugin.is_none()
            && !matches!(source.kind, SourceKind::Skill | SourceKind::Agent),
    })
}
