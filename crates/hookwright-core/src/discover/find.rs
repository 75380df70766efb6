//! Turns a path into the packages at or below it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use foldhash::HashMap;
use hookwright_protocol::HostName;
use hookwright_run::runtime::Environment;
use hookwright_syntax::document::Document;
use hookwright_syntax::encoding::Encoding;

use super::detect_host::{self, DetectedHost};
use super::{
    LAYOUTS, Package, PackageKind, PackageLayout, foreign, join_normalized, layout, marketplace,
    strip_relative_suffix, walk,
};
use crate::fs::{Files, read_uncached};
use crate::hosts::{HOSTS, ancestors_below_home};

/// Every host's plugins keep their hooks here, so the name does not say whose they are.
const PLUGIN_HOOKS: &str = "hooks/hooks.json";

#[derive(Debug, Default)]
pub struct FoundPackages {
    /// By folder, then by host. Some may hold no hooks.
    pub packages: Vec<Package>,
    /// The hook files of other agents, each with that agent's name.
    pub foreign_files: Vec<(PathBuf, &'static str)>,
    /// Each folder or file that could not be read, with the cause.
    pub read_errors: Vec<String>,
}

/// What lies at or below `path`, for these hosts. With none, for each host that it is written for.
pub fn find(path: &Path, hosts: &[HostName], files: &Files) -> anyhow::Result<FoundPackages> {
    let path =
        resolve_path(path, files).with_context(|| format!("cannot read {}", path.display()))?;
    let is_named = !files.is_folder(&path);
    let (candidates, refusals) = if is_named {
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
        read_errors: refusals,
        has_named_hosts: !hosts.is_empty(),
        plugin_hook_files: HashMap::default(),
    };
    let unmarked: Vec<_> = candidates
        .iter()
        .filter(|file| !search.add_by_file_name(file))
        .collect();
    for file in unmarked {
        search.add_by_content(file, is_named);
    }
    let packages = select_for_hosts(
        search.packages.into_values().collect(),
        hosts,
        is_named.then_some(&path),
        files,
    );
    Ok(FoundPackages {
        packages,
        foreign_files: search.foreign_files,
        read_errors: search.read_errors,
    })
}

/// A file keeps its own name, which says what it is, even when it is a link.
fn resolve_path(path: &Path, files: &Files) -> std::io::Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    Ok(
        match (
            absolute.metadata()?.is_dir(),
            absolute.parent().zip(absolute.file_name()),
        ) {
            (false, Some((folder, name))) => files.real_path(folder).join(name),
            _ => files.real_path(&absolute),
        },
    )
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

    /// Takes in a file whose name alone says what it belongs to, and says whether it is one.
    fn add_by_file_name(&mut self, file: &Path) -> bool {
        LAYOUTS.iter().any(|layout| {
            let in_project = |name: &&str| {
                strip_relative_suffix(strip_relative_suffix(file, name)?, layout.config_dir_name)
            };
            if let Some(root) = strip_relative_suffix(file, layout.manifest) {
                if self.is_meant_for(layout, root) {
                    self.add(Package::new(layout.host, PackageKind::Plugin, root));
                }
            } else if let Some(root) = layout
                .marketplace_file
                .and_then(|name| strip_relative_suffix(file, name))
            {
                marketplace::packages(layout, root, file, self.files)
                    .into_iter()
                    .for_each(|one| self.add(one));
            } else if let Some(root) = layout.project_files.iter().find_map(in_project) {
                self.add_scoped(layout.host, PackageKind::Project, root);
            } else {
                return false;
            }
            true
        })
    }

    /// Many plugins are also a Gemini extension for the sake of their skills, with hooks for another host only.
    fn is_meant_for(&self, own: &PackageLayout, root: &Path) -> bool {
        let Ok(document) = self.files.document(&join_normalized(root, PLUGIN_HOOKS)) else {
            return true;
        };
        let is_rival = |other: &&PackageLayout| {
            other.host != own.host
                && self.has_manifest(other, root)
                && detect_host::has_host_markers(other, &document)
        };
        own.marketplace_file.is_some()
            || detect_host::has_host_markers(own, &document)
            || !LAYOUTS.iter().any(is_rival)
    }

    fn has_manifest(&self, layout: &PackageLayout, root: &Path) -> bool {
        self.files.exists(&join_normalized(root, layout.manifest))
    }

    /// The nearest plugin above a file, once for each host that has a manifest there.
    fn plugins_above(&self, file: &Path) -> Vec<(HostName, PathBuf)> {
        for folder in ancestors_below_home(file.parent().unwrap_or(file), &self.home) {
            let is_its = |layout: &&&PackageLayout| {
                self.has_manifest(layout, folder) && self.is_meant_for(layout, folder)
            };
            let found: Vec<_> = LAYOUTS
                .iter()
                .filter(is_its)
                .map(|one| (one.host, folder.into()))
                .collect();
            if !found.is_empty() || self.files.exists(&folder.join(".git")) {
                return found;
            }
        }
        Vec::new()
    }

    fn plugin_loads_file(&mut self, host: HostName, root: &Path, file: &Path) -> bool {
        let files = self.files;
        let sources = self
            .plugin_hook_files
            .entry((root.to_owned(), host))
            .or_insert_with(|| {
                let inventory =
                    Package::new(host, PackageKind::Plugin, root).read(root, root, files);
                let of_hooks = inventory
                    .hooks
                    .iter()
                    .map(|hook| hook.document().path.clone());
                of_hooks
                    .chain(
                        inventory
                            .faults
                            .iter()
                            .map(|defect| defect.location.file.clone()),
                    )
                    .collect()
            });
        sources.contains(file)
    }

    /// Takes in a file that a manifest may name, or that nothing loads.
    fn add_by_content(&mut self, file: &Path, is_named: bool) {
        let default_root = strip_relative_suffix(file, PLUGIN_HOOKS);
        let is_claudes = |root: &Path| (root.to_owned(), HostName::Claude, PackageKind::Plugin);
        let is_taken =
            default_root.is_some_and(|root| self.packages.contains_key(&is_claudes(root)));
        if is_taken && !mentions(file, &["\"version\""]) {
            return;
        }
        let is_for_hooks = is_named || file.ends_with("hooks.json");
        if !is_for_hooks && !mentions(file, &["hooks"]) {
            return;
        }
        let above = self.plugins_above(file);
        let readers: Vec<_> = above
            .iter()
            .filter(|(host, root)| self.plugin_loads_file(*host, root, file))
            .collect();
        if !readers.is_empty() {
            return readers
                .into_iter()
                .for_each(|(host, root)| self.add_scoped(*host, PackageKind::Plugin, root));
        }
        let document = match self.files.document(file) {
            Ok(document) => document,
            Err(cause) if cause.is_limit() && !is_for_hooks => {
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
            Err(_) => Document::parse(file, b"").into(),
        };
        let is_json = file.extension().is_some_and(|ending| ending == "json");
        let is_damaged = document.syntax_error.is_some() && is_json && is_for_hooks;
        if !(detect_host::declares_hooks(&document) || is_damaged || default_root.is_some()) {
            return;
        }
        let hosts = match (detect_host::detect(&document), self.foreign_owner(file)) {
            (DetectedHost::OtherAgent(agent), _) => {
                return self.foreign_files.push((file.to_owned(), agent));
            }
            (_, Some(agent)) if !is_taken => {
                return self.foreign_files.push((file.to_owned(), agent));
            }
            (DetectedHost::Hosts(hosts), _) => hosts,
        };
        let plugin = above.first().map(|(_, root)| root.as_path());
        for host in hosts {
            match default_root
                .filter(|root| Some(*root) != plugin && plugin.is_none_or(|_| !is_hidden(root)))
            {
                // Claude Code needs no manifest.
                Some(root) if host == HostName::Claude && !is_hidden(root) => {
                    self.add_scoped(host, PackageKind::Plugin, root)
                }
                _ => self.add(standalone_file_package(host, &document, plugin)),
            }
        }
    }

    /// Whoever names both a host and a plugin or a file knows better.
    fn foreign_owner(&self, file: &Path) -> Option<&'static str> {
        if self.has_named_hosts
            && (self.path == file || strip_relative_suffix(file, PLUGIN_HOOKS) == Some(self.path))
        {
            return None;
        }
        // Above the path that was asked for, only the nearest folders can be the file's plugin.
        let folders = file.ancestors().skip(1).enumerate();
        let folders = folders.take_while(|(up, folder)| *up < 2 || folder.starts_with(self.path));
        foreign::agent_for_file(file, folders.map(|(_, folder)| folder), self.files)
    }
}

/// Most files that are looked at are mere data, so none is kept.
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
    let (file, mut roots) = (
        &document.path,
        LAYOUTS
            .iter()
            .flat_map(|layout| layout.plugin_root_placeholders),
    );
    let folder = file.parent().unwrap_or(file);
    if !roots.any(|word| document.text.contains(word)) {
        return Package::new(host, PackageKind::Snippet(file.clone()), folder);
    }
    let is_for_hooks =
        |folder: &&Path| folder.to_string_lossy().ends_with("hooks") || is_hidden(folder);
    let outside = folder
        .ancestors()
        .take(3)
        .find(|folder| !is_for_hooks(folder));
    Package::new(
        host,
        PackageKind::PluginFile(file.clone()),
        plugin.or(outside).unwrap_or(folder),
    )
}

/// Keeps what the wanted hosts can load. A host that would be left with nothing is given the plugins and lone
/// files all the same, since whoever names it knows better than the manifests.
fn select_for_hosts(
    packages: Vec<Package>,
    hosts: &[HostName],
    named: Option<&PathBuf>,
    files: &Files,
) -> Vec<Package> {
    if hosts.is_empty() {
        return packages;
    }
    let mut chosen = BTreeMap::new();
    for layout in hosts.iter().filter_map(|host| layout(*host)) {
        let loads = |package: &&Package| {
            let has = |manifest: &&str| files.exists(&join_normalized(&package.root, manifest));
            package.host == layout.host
                || (package.kind == PackageKind::Plugin
                    && layout.compatible_manifests.iter().any(has))
        };
        let has_own = packages.iter().any(|package| loads(&package));
        for package in packages.iter().filter(|package| !has_own || loads(package)) {
            let kind = match (&package.kind, named) {
                _ if package.host == layout.host => package.kind.clone(),
                (PackageKind::Project, Some(file)) => PackageKind::Snippet(file.clone()),
                (PackageKind::Project | PackageKind::Marketplace, _) => continue,
                (kind, _) => kind.clone(),
            };
            let key = (package.root.clone(), layout.host, kind.clone());
            let listing = package
                .marketplace_entry
                .clone()
                .filter(|_| package.host == layout.host);
            let one = Package {
                host: layout.host,
                kind,
                marketplace_entry: listing,
                ..package.clone()
            };
            if package.host == layout.host || !chosen.contains_key(&key) {
                chosen.insert(key, one);
            }
        }
    }
    chosen.into_values().collect()
}
