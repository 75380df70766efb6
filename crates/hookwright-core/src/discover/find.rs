//! Turns a path into the packages at or below it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use foldhash::HashMap;
use hookwright_protocol::HostName;
use hookwright_protocol::keys::entry::HOOKS;
use hookwright_protocol::keys::layout::{HOOKS_FILE, HOOKS_FOLDER, PLUGIN_HOOKS_FILE};
use hookwright_run::runtime::Environment;
use hookwright_syntax::document::Document;
use hookwright_syntax::encoding::Encoding;

use super::detect_host::{self, DetectedHost};
use super::layouts::{layout_of, layouts};
use super::select::select_for_hosts;
use super::{foreign, marketplace, walk};
use crate::fs::{Files, parse_document, read_uncached};
use crate::hosts::package_layout::{Package, PackageKind, PackageLayout, join_normalized};
use crate::hosts::{HOSTS, ancestors_below_home};

#[derive(Debug, Default)]
pub struct FoundPackages {
    /// By folder, then by host. Some may hold no hooks.
    pub packages: Vec<Package>,
    /// The hook files of other agents, each with that agent's name.
    pub foreign_files: Vec<(PathBuf, &'static str)>,
    /// Each folder or file that could not be read, with the cause.
    pub read_errors: Vec<String>,
}

/// Finds the packages at or below `path` for `hosts`. With no hosts, each is for the hosts that it is written for.
pub fn find(path: &Path, hosts: &[HostName], files: &Files) -> anyhow::Result<FoundPackages> {
    let path =
        resolve_path(path, files).with_context(|| format!("cannot read {}", path.display()))?;
    let is_named_file = !files.is_folder(&path);
    let (candidates, read_errors) = if is_named_file {
        (BTreeSet::from([path.clone()]), Vec::new())
    } else {
        walk::candidates(&path, files)
    };
    let mut search = PackageSearch {
        path: &path,
        home: Environment::current().home().unwrap_or_default(),
        files,
        packages: BTreeMap::new(),
        foreign_files: Vec::new(),
        read_errors,
        has_named_hosts: !hosts.is_empty(),
        plugin_hook_files: HashMap::default(),
    };
    let unrecognised: Vec<_> = candidates
        .iter()
        .filter(|file| !search.add_by_file_name(file))
        .collect();
    for file in unrecognised {
        search.add_by_content(file, is_named_file);
    }
    let packages = select_for_hosts(
        search.packages.into_values().collect(),
        hosts,
        is_named_file.then_some(path.as_path()),
        files,
    );
    Ok(FoundPackages {
        packages,
        foreign_files: search.foreign_files,
        read_errors: search.read_errors,
    })
}

/// Resolves links, except in the name of a file, since that name says what the file is.
fn resolve_path(path: &Path, files: &Files) -> std::io::Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    if !absolute.metadata()?.is_dir()
        && let Some(folder) = absolute.parent()
        && let Some(name) = absolute.file_name()
    {
        return Ok(files.real_path(folder).join(name));
    }
    Ok(files.real_path(&absolute))
}

struct PackageSearch<'a> {
    path: &'a Path,
    home: PathBuf,
    files: &'a Files,
    packages: BTreeMap<(PathBuf, HostName, PackageKind), Package>,
    foreign_files: Vec<(PathBuf, &'static str)>,
    read_errors: Vec<String>,
    has_named_hosts: bool,
    /// The files that each plugin reads hooks from.
    plugin_hook_files: HashMap<(PathBuf, HostName), BTreeSet<PathBuf>>,
}

impl PackageSearch<'_> {
    fn add(&mut self, package: Package) {
        let key = (package.root.clone(), package.host, package.kind.clone());
        let known = self.packages.entry(key).or_insert_with(|| package.clone());
        known.marketplace_entry = known.marketplace_entry.take().or(package.marketplace_entry);
        known.marketplace = known.marketplace.take().or(package.marketplace);
        known.scope = known.scope.take().and(package.scope);
    }

    /// Adds the part of a package that lies in the path that was asked for.
    fn add_scoped(&mut self, host: HostName, kind: PackageKind, root: &Path) {
        let scope = (!root.starts_with(self.path)).then(|| self.path.to_owned());
        self.add(Package {
            scope,
            ..Package::new(host, kind, root)
        });
    }

    /// Adds the packages of a manifest, a catalogue or a project's file. Returns false for any other file.
    fn add_by_file_name(&mut self, file: &Path) -> bool {
        for layout in layouts() {
            let project_root = |name: &&str| {
                strip_relative_suffix(strip_relative_suffix(file, name)?, layout.config_dir_name())
            };
            if let Some(root) = strip_relative_suffix(file, layout.manifest()) {
                if self.is_meant_for(layout, root) {
                    self.add(Package::new(layout.host, PackageKind::Plugin, root));
                }
                return true;
            }
            if let Some(marketplace) = &layout.marketplace
                && let Some(root) = strip_relative_suffix(file, marketplace.catalogue)
            {
                for package in
                    marketplace::packages(layout.host, marketplace, root, file, self.files)
                {
                    self.add(package);
                }
                return true;
            }
            let mut elsewhere = layout.other_project_files.iter();
            let in_own_folder = layout.project_files.iter().find_map(project_root);
            if let Some(root) =
                in_own_folder.or_else(|| elsewhere.find_map(|it| strip_relative_suffix(file, it)))
            {
                self.add_scoped(layout.host, PackageKind::Project, root);
                return true;
            }
        }
        false
    }

    /// Whether the hooks of the plugin at `root` are for this host. Many plugins have a host's manifest only for the
    /// sake of their skills.
    fn is_meant_for(&self, layout: &PackageLayout, root: &Path) -> bool {
        if layout.manifest_implies_hooks {
            return true;
        }
        let Ok(document) = self
            .files
            .document(&join_normalized(root, PLUGIN_HOOKS_FILE))
        else {
            return true;
        };
        let is_for_other_host = |other: &PackageLayout| {
            other.host != layout.host
                && other.has_manifest(root, self.files)
                && detect_host::has_host_markers(other, &document)
        };
        detect_host::has_host_markers(layout, &document) || !layouts().any(is_for_other_host)
    }

    /// The nearest plugin above a file, once for each host that has a manifest there.
    fn plugins_above(&self, file: &Path) -> Vec<(HostName, PathBuf)> {
        for folder in ancestors_below_home(file.parent().unwrap_or(file), &self.home) {
            let plugins: Vec<_> = layouts()
                .filter(|layout| {
                    layout.has_manifest(folder, self.files) && self.is_meant_for(layout, folder)
                })
                .map(|layout| (layout.host, folder.into()))
                .collect();
            if !plugins.is_empty() || self.files.exists(&folder.join(".git")) {
                return plugins;
            }
        }
        Vec::new()
    }

    fn plugin_loads_file(&mut self, host: HostName, root: &Path, file: &Path) -> bool {
        let files = self.files;
        let hook_files = self
            .plugin_hook_files
            .entry((root.to_owned(), host))
            .or_insert_with(|| {
                let inventory =
                    Package::new(host, PackageKind::Plugin, root).read(root, root, files);
                let with_hooks = inventory.hooks.iter().map(|hook| &hook.document().path);
                let with_faults = inventory.faults.iter().map(|fault| &fault.location.file);
                with_hooks.chain(with_faults).cloned().collect()
            });
        hook_files.contains(file)
    }

    /// Adds the packages of a file that a manifest names, or else the file by itself if it declares hooks.
    fn add_by_content(&mut self, file: &Path, is_named_file: bool) {
        let default_root = strip_relative_suffix(file, PLUGIN_HOOKS_FILE);
        let is_loaded =
            default_root.is_some_and(|root| self.has_plugin_that_needs_no_manifest(root));
        // Such a plugin already loads the file, unless a version shows it to be in another agent's format.
        if is_loaded && !mentions(file, &["\"version\""]) {
            return;
        }
        let is_hooks_file = is_named_file || file.ends_with(HOOKS_FILE);
        if !is_hooks_file && !mentions(file, &[HOOKS]) {
            return;
        }
        let plugins_above_file = self.plugins_above(file);
        let loading_plugins: Vec<_> = plugins_above_file
            .iter()
            .filter(|(host, root)| self.plugin_loads_file(*host, root, file))
            .collect();
        if !loading_plugins.is_empty() {
            for (host, root) in loading_plugins {
                self.add_scoped(*host, PackageKind::Plugin, root);
            }
            return;
        }
        let document = match self.files.document(file) {
            Ok(document) => document,
            Err(cause) if cause.is_limit() && !is_hooks_file => {
                let events = HOSTS
                    .iter()
                    .flat_map(|host| host.events())
                    .map(|event| event.name);
                if mentions(file, &events.collect::<Vec<_>>()) {
                    self.read_errors
                        .push(format!("{}: {cause}", file.display()));
                }
                return;
            }
            Err(_) => parse_document(file, b"").into(),
        };
        let is_json = file
            .extension()
            .is_some_and(|extension| extension == "json");
        let is_damaged = document.syntax_error.is_some() && is_json && is_hooks_file;
        if !(detect_host::declares_hooks(&document) || is_damaged || default_root.is_some()) {
            return;
        }
        let detected = detect_host::detect(&document);
        if let DetectedHost::Hosts(hosts) = &detected
            && let [host] = hosts[..]
            && let Some(root) = self.plugin_with_neutral_manifest(host, file)
        {
            return self.add_scoped(host, PackageKind::Plugin, root);
        }
        let hosts = match (detected, self.foreign_owner(file)) {
            (DetectedHost::OtherAgent(agent), _) => {
                return self.foreign_files.push((file.to_owned(), agent));
            }
            (_, Some(agent)) if !is_loaded => {
                return self.foreign_files.push((file.to_owned(), agent));
            }
            (DetectedHost::Hosts(hosts), _) => hosts,
        };
        let plugin = plugins_above_file.first().map(|(_, root)| root.as_path());
        for host in hosts {
            if let Some(root) = default_root
                && Some(root) != plugin
                && !is_hidden(root)
                && layout_of(host).is_some_and(|layout| !layout.requires_manifest)
            {
                self.add_scoped(host, PackageKind::Plugin, root);
            } else {
                self.add(standalone_file_package(host, &document, plugin));
            }
        }
    }

    /// The folder of the plugin that loads a file of this host's, if its manifest has a name that tells no host.
    fn plugin_with_neutral_manifest<'f>(
        &mut self,
        host: HostName,
        file: &'f Path,
    ) -> Option<&'f Path> {
        let manifests = layout_of(host)?.neutral_manifests;
        let has_manifest = |root: &&Path| {
            let mut paths = manifests.iter().map(|name| join_normalized(root, name));
            paths.any(|path| self.files.is_file(&path))
        };
        let root = file.ancestors().skip(1).take(3).find(has_manifest)?;
        self.plugin_loads_file(host, root, file).then_some(root)
    }

    /// Whether `root` has been found as a plugin of a host that loads its hooks file with or without a manifest.
    fn has_plugin_that_needs_no_manifest(&self, root: &Path) -> bool {
        layouts().any(|layout| {
            !layout.requires_manifest
                && self
                    .packages
                    .contains_key(&(root.to_owned(), layout.host, PackageKind::Plugin))
        })
    }

    /// The other agent that a file belongs to. `None` if the user named both a host and this file or its plugin.
    fn foreign_owner(&self, file: &Path) -> Option<&'static str> {
        if self.has_named_hosts
            && (self.path == file
                || strip_relative_suffix(file, PLUGIN_HOOKS_FILE) == Some(self.path))
        {
            return None;
        }
        // Above the path that was asked for, only the nearest folders can be the file's plugin.
        let folders = file.ancestors().skip(1).enumerate();
        let folders =
            folders.take_while(|(depth, folder)| *depth < 2 || folder.starts_with(self.path));
        foreign::agent_for_file(file, folders.map(|(_, folder)| folder), self.files)
    }
}

/// Whether a file contains one of `words`. The file is not cached, since most of these are mere data.
fn mentions(file: &Path, words: &[&str]) -> bool {
    let has = |bytes: &[u8]| {
        words
            .iter()
            .any(|word| memchr::memmem::find(bytes, word.as_bytes()).is_some())
    };
    read_uncached(file).is_ok_and(|bytes| match Encoding::detect(&bytes) {
        Encoding::Utf8 | Encoding::Utf8Bom => has(&bytes),
        wide => has(wide.decode(&bytes).0.as_bytes()),
    })
}

fn is_hidden(folder: &Path) -> bool {
    folder
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// A file that names a plugin's folder belongs to the plugin above it, or else to the folder above `hooks`.
fn standalone_file_package(host: HostName, document: &Document, plugin: Option<&Path>) -> Package {
    let file = &document.path;
    let folder = file.parent().unwrap_or(file);
    let mut placeholders = layouts().flat_map(|layout| layout.plugin_root_placeholders);
    if !placeholders.any(|placeholder| document.text.contains(placeholder)) {
        return Package::new(host, PackageKind::Snippet(file.clone()), folder);
    }
    let is_hooks_folder =
        |folder: &&Path| folder.to_string_lossy().ends_with(HOOKS_FOLDER) || is_hidden(folder);
    let outside = folder
        .ancestors()
        .take(3)
        .find(|folder| !is_hooks_folder(folder));
    Package::new(
        host,
        PackageKind::PluginFile(file.clone()),
        plugin.or(outside).unwrap_or(folder),
    )
}

/// The folder below which `file` has the name `relative`, in which `*` is any one name and a final `**` any path.
fn strip_relative_suffix<'a>(file: &'a Path, relative: &str) -> Option<&'a Path> {
    if let Some(folder) = relative.strip_suffix("/**") {
        let mut above = file.ancestors().skip(1);
        return above.find_map(|path| strip_relative_suffix(path, folder));
    }
    let mut path = file;
    for name in relative.rsplit('/') {
        if name != "*" && path.file_name()? != name {
            return None;
        }
        path = path.parent()?;
    }
    Some(path)
}
