//! Where a host looks for hooks in an author's folder, and the packages that it finds there.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::{HostName, Os};
use hookwright_syntax::document::Document;

use crate::fs::Files;
use crate::model::{Inventory, Plugin};

/// The folder, below a host's own, that holds one data folder for each plugin.
pub const PLUGIN_DATA_DIR: &str = "plugins/data";

/// What discovery needs to know about one host, beyond its `HostSpec`. Relative paths are written with slashes.
pub struct PackageLayout {
    pub host: HostName,
    /// The files with hooks, or folders of them, that the host reads in the user's folder.
    pub user_files: &'static [&'static str],
    /// The folder, below the user's, to which the host copies the plugins that it installs.
    pub installed_plugins_dir: &'static str,
    /// False if it leaves symbolic links out of those copies.
    pub installs_links: bool,
    /// The files that the host reads in its folder in a project. `*` is any one name.
    pub project_files: &'static [&'static str],
    /// Those that it reads elsewhere in a project, from the project's folder. A final `**` is any file below.
    pub other_project_files: &'static [&'static str],
    /// Whether a file that is not JSON may hold hooks, going by its path. Every JSON file may.
    pub may_hold_hooks: fn(&Path) -> bool,
    /// False if the host also loads a folder that has only a plugin's hooks file.
    pub requires_manifest: bool,
    /// False if plugins often have the manifest only for their skills, with hooks for another host.
    pub manifest_implies_hooks: bool,
    /// Other hosts' manifests, from which this host can install a plugin too.
    pub compatible_manifests: &'static [&'static str],
    /// Manifests whose names do not tell the host. One counts where a hooks file beside it is written for this host.
    pub neutral_manifests: &'static [&'static str],
    /// Set if the host also loads another host's plugins and projects as they are.
    pub also_reads: Option<AlsoReads>,
    pub marketplace: Option<MarketplaceLayout>,
    /// How the host's hooks name their plugin's folder.
    pub plugin_root_placeholders: &'static [&'static str],
    /// Other words that only this host's hooks use.
    pub marker_words: &'static [&'static str],
    /// Words that outweigh another agent's name in the folders above a file.
    pub decisive_words: &'static [&'static str],
    /// Whether the hooks that the host takes from a file depend on the operating system.
    pub differs_by_system: bool,
    /// Reads a package into an empty inventory. The [`Plugin`] describes the package in case it is one.
    pub read: fn(&Package, Rc<Plugin>, Inventory, &Files) -> Inventory,
}

impl PackageLayout {
    /// The name of the host's folder in a home and in a project.
    pub fn config_dir_name(&self) -> &'static str {
        self.host.spec().folders.name
    }

    /// The file that makes a folder a plugin for this host.
    pub fn manifest(&self) -> &'static str {
        self.host.spec().folders.plugin_manifest
    }

    /// Whether the host loads this package of another host's.
    pub fn reads_foreign(&self, package: &Package) -> bool {
        matches!(package.kind, PackageKind::Plugin | PackageKind::Project)
            && self
                .also_reads
                .as_ref()
                .is_some_and(|it| it.host == package.host)
    }

    pub fn has_manifest(&self, root: &Path, files: &Files) -> bool {
        files.exists(&join_normalized(root, self.manifest()))
    }
}

/// The other host whose plugins and projects a host loads.
pub struct AlsoReads {
    pub host: HostName,
    /// The files and folders by which a repository shows that its people use the host that reads them.
    pub signs: &'static [&'static str],
}

/// Where a host's marketplaces keep their catalogue, and how it is read.
pub struct MarketplaceLayout {
    /// The file that makes a folder a marketplace.
    pub catalogue: &'static str,
    /// The name of the version's folder, for an installed plugin that states no version.
    pub default_version: &'static str,
    /// Lists the plugins that a catalogue keeps on disk, given the marketplace's folder.
    pub local_plugins: fn(&Document, &Path) -> Vec<ListedPlugin>,
}

/// A plugin that a marketplace's catalogue lists.
pub struct ListedPlugin {
    /// The folders that the entry may mean, the likeliest first.
    pub folders: Vec<PathBuf>,
    /// The entry's name, if the entry declares hooks of its own.
    pub entry_with_hooks: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum PackageKind {
    /// Only the catalogue. Each plugin in it is a package of its own.
    Marketplace,
    /// A plugin, or what a host calls an extension.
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
    /// The system that it is read for, on which a hook's command may depend. At first, the one that hookwright runs on.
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
    /// The user has asked for this host, so that it is no guess that the host reads it.
    pub is_host_named: bool,
    /// Only hooks declared at or below this path count.
    pub scope: Option<PathBuf>,
}

impl Package {
    pub(crate) fn new(host: HostName, kind: PackageKind, root: &Path) -> Self {
        Self {
            host,
            os: Os::CURRENT,
            kind,
            root: root.to_owned(),
            marketplace_entry: None,
            marketplace: None,
            is_user_settings: false,
            is_unused: false,
            is_host_named: false,
            scope: None,
        }
    }

    /// The package's file if it is a single one, or else its folder.
    pub fn path(&self) -> &Path {
        match &self.kind {
            PackageKind::PluginFile(file) | PackageKind::Snippet(file) => file,
            _ => &self.root,
        }
    }
}

/// Joins `relative`, which is written with slashes, to `root`, with this system's separators and no `.`.
pub fn join_normalized(root: &Path, relative: &str) -> PathBuf {
    root.join(relative).components().collect()
}
