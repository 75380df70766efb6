//! From the paths on the command line to the groups of packages that are checked, each with its settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail};
use foldhash::{HashMap, HashSet};
use hookwright_core::discover::{self, FoundPackages, HostFolders, Package};
use hookwright_core::fs::Files;
use hookwright_core::hosts::SearchRoots;
use hookwright_core::model::{Finding, Severity};
use hookwright_core::rules::{OTHER_HOST, UNREAD_FILE};
use hookwright_core::target::{DescribedMachine, System};
use hookwright_protocol::HostName;
use hookwright_syntax::document::Location;

use super::fix_policy::FixPolicy;
use super::options::{CheckOptions, FixMode};
use super::package_group::PackageGroup;
use super::settings::CheckSettings;
use super::unused_packages::is_unused;
use crate::config::Config;

pub(super) struct CheckInputs<'a> {
    options: &'a CheckOptions,
    pub groups: Vec<PackageGroup>,
    /// About files that were passed over.
    pub notes: Vec<Finding>,
    pub settings: Vec<Rc<CheckSettings>>,
    /// Each of the paths on the command line, made real, and whether it holds another agent's hooks.
    paths: Vec<(PathBuf, bool)>,
}

/// Every `hookwright.toml` that has been read.
#[derive(Default)]
struct ConfigCache(HashMap<PathBuf, Rc<CheckSettings>>);

impl ConfigCache {
    /// The nearest first.
    fn configs_above(&mut self, path: &Path, files: &Files) -> Result<Vec<Rc<CheckSettings>>> {
        let mut found = Vec::new();
        for path in Config::paths_above(path, files) {
            if !self.0.contains_key(&path) {
                self.0.insert(
                    path.clone(),
                    CheckSettings::new(Config::read(&path, files)?)?.into(),
                );
            }
            found.push(self.0[&path].clone());
        }
        Ok(found)
    }
}

pub(super) fn collect_inputs<'a>(
    options: &'a CheckOptions,
    files: &Files,
) -> Result<CheckInputs<'a>> {
    let mut configs = ConfigCache::default();
    let mut groups = BTreeMap::<PathBuf, PackageGroup>::new();
    let mut notes = Vec::new();
    let mut paths = Vec::new();
    let host_folders = SearchRoots::detect()
        .map(|roots| HostFolders::new(&roots))
        .unwrap_or_default();
    let fix_policy = Rc::new(FixPolicy {
        allows_unsafe_fixes: options.allows_unsafe_fixes,
        host_folders,
    });
    let mut indexes = HashSet::default();
    for (path_index, path) in options.paths.iter().enumerate() {
        let real = files.real_path(&std::path::absolute(path).unwrap_or_else(|_| path.clone()));
        let nearest = configs.configs_above(&real, files)?;
        let mut configured = nearest.iter().map(|settings| &settings.section().hosts[..]);
        let usual_hosts = configured
            .find(|hosts| !hosts.is_empty())
            .unwrap_or_default();
        let find = |hosts| find_packages(path, &real, hosts, &fix_policy.host_folders, files);
        let mut found = find(if options.hosts.is_empty() {
            usual_hosts
        } else {
            &options.hosts
        })?;
        // What is asked for by name is checked, even if a wider run leaves it out.
        let is_excluded = |above: &[Rc<CheckSettings>], path: &Path| {
            above
                .iter()
                .any(|settings| settings.excludes(path) && !settings.excludes(&real))
        };
        for package in found.packages {
            let above = configs.configs_above(&package.root, files)?;
            if !is_excluded(&above, package.path()) {
                if let Some(index) = files.git_index(&package.root)
                    && indexes.insert(index.root().to_owned())
                {
                    found.read_errors.extend(index.read_error_message());
                }
                let new = || {
                    PackageGroup::new(
                        target_machines(options, &above),
                        above,
                        &real,
                        fix_policy.clone(),
                    )
                };
                add_package(
                    groups.entry(package.root.clone()).or_insert_with(new),
                    package,
                    path_index,
                );
            }
        }
        if !options.hosts.is_empty() && options.fix_mode != FixMode::Off {
            for package in find(usual_hosts)?.packages {
                if let Some(group) = groups.get_mut(&package.root)
                    && !options.hosts.contains(&package.host)
                {
                    group.bystanders.push(package);
                }
            }
        }
        paths.push((real.clone(), !found.foreign_files.is_empty()));
        for (file, agent) in found.foreign_files {
            if !is_excluded(&configs.configs_above(&file, files)?, &file) {
                let message =
                    format!("These hooks are for {agent}, which hookwright does not check.");
                notes.push(Finding::for_file(
                    OTHER_HOST,
                    Location::file(&file),
                    message,
                ));
            }
        }
        notes.extend(found.read_errors.iter().map(|cause| {
            let message = format!("Something here could not be read, and is not checked: {cause}");
            Finding::for_file(UNREAD_FILE, Location::file(&real), message)
                .cap_severity(Severity::Warning)
        }));
    }
    Ok(CheckInputs {
        options,
        groups: groups.into_values().collect(),
        notes,
        settings: configs.0.into_values().collect(),
        paths,
    })
}

/// The packages at or below `path`, whose real form is `real`, once for each host that is to judge them.
fn find_packages(
    path: &Path,
    real: &Path,
    hosts: &[HostName],
    host_folders: &HostFolders,
    files: &Files,
) -> Result<FoundPackages> {
    let mut found = discover::find(path, hosts, files)?;
    for package in std::mem::take(&mut found.packages) {
        let package = Package {
            is_unused: is_unused(&package, real, files),
            ..package
        };
        let package = host_folders.mark_user_settings(package, files);
        let for_others = package.for_other_readers(real, files);
        found.packages.push(package);
        found.packages.extend(for_others);
    }
    Ok(found)
}

fn add_package(group: &mut PackageGroup, package: Package, path_index: usize) {
    group.path_indexes.push(path_index);
    let is_same = |known: &&mut Package| (known.host, &known.kind) == (package.host, &package.kind);
    match group.packages.iter_mut().find(is_same) {
        Some(known) => {
            known.is_unused &= package.is_unused;
            if known.scope != package.scope {
                known.scope = None;
            }
        }
        None => group.packages.push(package),
    }
}

fn target_machines(options: &CheckOptions, above: &[Rc<CheckSettings>]) -> Vec<DescribedMachine> {
    let is_explicit = !options.systems.is_empty();
    let mut lists = [&options.systems]
        .into_iter()
        .chain(above.iter().map(|settings| &settings.section().os));
    let systems = lists
        .find(|systems| !systems.is_empty())
        .map_or(System::DEFAULTS.as_slice(), Vec::as_slice);
    System::ALL
        .into_iter()
        .filter(|one| systems.contains(one))
        .map(|system| DescribedMachine {
            system,
            is_explicit,
        })
        .collect()
}

impl CheckInputs<'_> {
    /// `paths_with_hooks` are the paths, by index, in which hooks were found.
    pub fn ensure_each_path_has_hooks(&self, paths_with_hooks: &[usize]) -> Result<()> {
        let is_empty = |(path_index, (_, has_others)): &(usize, &(PathBuf, bool))| {
            !has_others && !paths_with_hooks.contains(path_index)
        };
        let Some((path_index, _)) = self.paths.iter().enumerate().find(is_empty) else {
            return Ok(());
        };
        let whose = if self.options.hosts.is_empty() {
            ""
        } else {
            " for that host"
        };
        bail!(
            "{} holds no hooks{whose}. Name a plugin, a marketplace, a project, a Gemini extension or a hooks file",
            self.options.paths[path_index].display()
        )
    }

    /// A run that leaves out some files, systems or hosts cannot tell that a waiver is not needed.
    pub fn unused_waivers(&self) -> Vec<Finding> {
        if !self.options.systems.is_empty() || !self.options.hosts.is_empty() {
            return Vec::new();
        }
        let is_covered = |settings: &&Rc<CheckSettings>| {
            self.paths
                .iter()
                .any(|(path, _)| settings.folder().starts_with(path))
        };
        self.settings
            .iter()
            .filter(is_covered)
            .flat_map(|settings| settings.unused_waiver_findings())
            .collect()
    }
}
