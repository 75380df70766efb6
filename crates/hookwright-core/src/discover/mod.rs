//! What an author has at hand: plugins, marketplaces, projects, extensions and lone files, each read as one host
//! would load it. Nothing of this machine's own settings is read.

mod detect_host;
mod find;
mod foreign;
mod ignore_stack;
mod marketplace;
mod removal;
mod user_settings;
mod walk;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::{HostName, Os};

use crate::fs::Files;
use crate::hosts::SearchRoots;
use crate::model::{Inventory, Owner, Plugin};

pub use find::find;
pub use removal::removes_hook;
pub use user_settings::HostFolders;

/// The roster.
const LAYOUTS: [&PackageLayout; 3] = [
    &crate::hosts::claude::LAYOUT,
    &crate::hosts::codex::LAYOUT,
    &crate::hosts::gemini::LAYOUT,
];

/// Where one host looks in a folder, and how it reads what it finds.
pub struct PackageLayout {
    pub host: HostName,
    /// Its folder in a home and in a project.
    pub config_dir_name: &'static str,
    /// Where that folder is for this user.
    pub user_config_dir: fn(&SearchRoots) -> PathBuf,
    /// What it reads in a project's folder. `*` is any one name.
    pub project_files: &'static [&'static str],
    /// The file that makes a folder its plugin.
    pub manifest: &'static str,
    /// Other hosts' manifests, from which it can install a plugin too.
    pub compatible_manifests: &'static [&'static str],
    /// The file that makes a folder its marketplace.
    pub marketplace_file: Option<&'static str>,
    /// How its hooks name their plugin's folder.
    pub plugin_root_placeholders: &'static [&'static str],
    /// Other words that only its hooks use.
    pub marker_words: &'static [&'static str],
    /// Whether what it takes from a file depends on the system.
    pub differs_by_system: bool,
    /// Fills an empty inventory.
    pub read: fn(&Package, Inventory, &Files) -> Inventory,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum PackageKind {
    /// Only the catalogue. Each plugin in it is a package of its own.
    Marketplace,
    /// Also a Gemini extension.
    Plugin,
    Project,
    /// A hooks file that is written for a plugin, though no manifest names it.
    PluginFile(PathBuf),
    /// Hooks that no host loads from where they lie: a template, or a snippet to paste into settings.
    Snippet(PathBuf),
}

/// One thing that one host loads.
#[derive(Debug, Clone)]
pub struct Package {
    pub host: HostName,
    /// The system that it is read for, which decides on Codex which command counts. This one, unless changed.
    pub os: Os,
    pub kind: PackageKind,
    /// A real, absolute folder.
    pub root: PathBuf,
    /// The catalogue whose entry gives a plugin more hooks, and that entry's name.
    pub marketplace_entry: Option<(PathBuf, String)>,
    /// The folder of the marketplace that offers it.
    pub marketplace: Option<PathBuf>,
    /// These are the user's own settings, which look like a project's.
    pub is_user_settings: bool,
    /// No host is known to load it from where it lies.
    pub is_unused: bool,
    /// Only hooks declared at or below this path count.
    pub scope: Option<PathBuf>,
}

impl Package {
    fn new(host: HostName, kind: PackageKind, root: &Path) -> Self {
        Self {
            host,
            os: Os::CURRENT,
            kind,
            root: root.to_owned(),
            marketplace_entry: None,
            marketplace: None,
            is_user_settings: false,
            is_unused: false,
            scope: None,
        }
    }

    /// For any host.
    pub fn has_manifest(&self, files: &Files) -> bool {
        LAYOUTS
            .iter()
            .any(|layout| files.exists(&join_normalized(&self.root, layout.manifest)))
    }

    /// Its lone file, or else its folder.
    pub fn path(&self) -> &Path {
        match &self.kind {
            PackageKind::PluginFile(file) | PackageKind::Snippet(file) => file,
            _ => &self.root,
        }
    }

    pub fn differs_by_system(&self) -> bool {
        layout(self.host).is_some_and(|layout| layout.differs_by_system)
    }

    /// Its hooks, for a user with this home who works in `project`. A project is its own.
    pub fn read(&self, home: &Path, project: &Path, files: &Files) -> Inventory {
        let read_from = if self.kind == PackageKind::Project {
            &self.root
        } else {
            project
        };
        let layout = layout(self.host);
        let folder = home.join(layout.map_or("", |layout| layout.config_dir_name));
        let mut inventory = Inventory::new(self.host, folder, home, read_from);
        inventory.is_host_present = true;
        inventory.has_exec_form = true;
        inventory.searched_paths = vec![self.root.clone()];
        if let Some(layout) = layout {
            inventory = (layout.read)(self, inventory, files);
        }
        if let Some(scope) = &self.scope {
            inventory
                .hooks
                .retain(|hook| hook.document().path.starts_with(scope));
            inventory
                .faults
                .retain(|defect| defect.location.file.starts_with(scope));
        }
        if self.is_user_settings {
            user_settings::into_user_settings(inventory, project)
        } else {
            inventory
        }
    }

    /// The plugin that this is, under its manifest's name or else its folder's.
    pub(crate) fn plugin(&self, inventory: &Inventory, files: &Files) -> Rc<Plugin> {
        let named = |layout: &&PackageLayout| {
            let manifest = files
                .document(&join_normalized(&self.root, layout.manifest))
                .ok()?;
            manifest.get("name")?.as_str().map(String::from)
        };
        let id = layout(self.host).iter().chain(&LAYOUTS).find_map(named);
        let id = id.unwrap_or_else(|| {
            self.root
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into()
        });
        let name = id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        let data = inventory.config_dir.join("plugins").join("data").join(name);
        Rc::new(Plugin {
            id,
            root: self.root.clone(),
            data_dir: data,
            owner: Owner::Shared,
            enabled: Some(true),
        })
    }
}

fn layout(host: HostName) -> Option<&'static PackageLayout> {
    LAYOUTS.into_iter().find(|layout| layout.host == host)
}

/// `relative`, written with slashes, below `root`, with this system's separators and no `.`.
pub(crate) fn join_normalized(root: &Path, relative: &str) -> PathBuf {
    root.join(relative).components().collect()
}

/// The folder below which `file` has the name `relative`.
fn strip_relative_suffix<'a>(file: &'a Path, relative: &str) -> Option<&'a Path> {
    relative.rsplit('/').try_fold(file, |path, name| {
        (name == "*" || path.file_name().is_some_and(|own| own == name)).then(|| path.parent())?
    })
}
