//! From the paths on the command line to the folders that are judged, each with its settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail};
use foldhash::{HashMap, HashSet};
use hookwright_core::discover::{self, HostFolders, Package};
use hookwright_core::fs::Files;
use hookwright_core::hosts::SearchRoots;
use hookwright_core::model::{Finding, Severity};
use hookwright_core::rules::{OTHER_HOST, UNREAD_FILE};
use hookwright_core::target::{DescribedMachine, System};
use hookwright_syntax::document::Location;

use super::fix_policy::FixPolicy;
use super::package_group::PackageGroup;
use super::pipeline::CheckOptions;
use super::unused_packages::is_unused;
use super::waivers::Waivers;
use crate::config::Config;

pub(super) struct CheckInputs<'a> {
    request: &'a CheckOptions,
    pub groups: Vec<PackageGroup>,
    /// About files that were passed over.
    pub notes: Vec<Finding>,
    pub waivers: Vec<Rc<Waivers>>,
    /// Each of the request's paths, made real, and whether it holds another agent's hooks.
    paths: Vec<(PathBuf, bool)>,
}

/// Every `hookwright.toml` that has been read.
#[derive(Default)]
struct ConfigCache(HashMap<PathBuf, Rc<Waivers>>);

impl ConfigCache {
    /// The nearest first.
    fn configs_above(&mut self, path: &Path, files: &Files) -> Result<Vec<Rc<Waivers>>> {
        let mut found = Vec::new();
        for path in Config::paths_above(path, files) {
            if !self.0.contains_key(&path) {
                self.0.insert(
                    path.clone(),
                    Waivers::new(Config::read(&path, files)?)?.into(),
                );
            }
            found.push(self.0[&path].clone());
        }
        Ok(found)
    }
}

pub(super) fn collect_inputs<'a>(
    request: &'a CheckOptions,
    files: &Files,
) -> Result<CheckInputs<'a>> {
    let (mut settings, mut folders) = (
        ConfigCache::default(),
        BTreeMap::<PathBuf, PackageGroup>::new(),
    );
    let (mut notes, mut paths) = (Vec::new(), Vec::new());
    let host_folders = SearchRoots::detect()
        .map(|places| HostFolders::new(&places))
        .unwrap_or_default();
    let fixable = Rc::new(FixPolicy {
        allows_unsafe_fixes: request.allows_unsafe_fixes,
        host_folders,
    });
    let mut indexes = HashSet::default();
    for (origin, path) in request.paths.iter().enumerate() {
        let real = files.real_path(&std::path::absolute(path).unwrap_or_else(|_| path.clone()));
        let nearest = settings.configs_above(&real, files)?;
        let mut defaults = nearest.iter().map(|waivers| &waivers.section().hosts);
        let hosts = defaults
            .find(|hosts| request.hosts.is_empty() && !hosts.is_empty())
            .unwrap_or(&request.hosts);
        let mut found = discover::find(path, hosts, files)?;
        // What is asked for by name is checked, even if a wider run leaves it out.
        let is_excluded = |above: &[Rc<Waivers>], path: &Path| {
            above
                .iter()
                .any(|it| it.excludes(path) && !it.excludes(&real))
        };
        for package in found.packages {
            let package = Package {
                is_unused: is_unused(&package, &real, files),
                ..package
            };
            let package = fixable.host_folders.mark_user_settings(package, files);
            let above = settings.configs_above(&package.root, files)?;
            if !is_excluded(&above, package.path()) {
                let index = files
                    .git_index(&package.root)
                    .filter(|it| indexes.insert(it.root().to_owned()));
                found
                    .read_errors
                    .extend(index.and_then(|index| index.read_error_message()));
                let new = || {
                    PackageGroup::new(
                        target_machines(request, &above),
                        above,
                        &real,
                        fixable.clone(),
                    )
                };
                add_package(
                    folders.entry(package.root.clone()).or_insert_with(new),
                    package,
                    origin,
                );
            }
        }
        paths.push((real.clone(), !found.foreign_files.is_empty()));
        for (file, agent) in found.foreign_files {
            if !is_excluded(&settings.configs_above(&file, files)?, &file) {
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
                .cap_severity_if(Severity::Warning, true)
        }));
    }
    Ok(CheckInputs {
        request,
        groups: folders.into_values().collect(),
        notes,
        waivers: settings.0.into_values().collect(),
        paths,
    })
}

fn add_package(folder: &mut PackageGroup, package: Package, origin: usize) {
    folder.path_indexes.push(origin);
    let is_same = |known: &&mut Package| (known.host, &known.kind) == (package.host, &package.kind);
    match folder.packages.iter_mut().find(is_same) {
        Some(known) => {
            known.is_unused &= package.is_unused;
            if known.scope != package.scope {
                known.scope = None;
            }
        }
        None => folder.packages.push(package),
    }
}

fn target_machines(request: &CheckOptions, above: &[Rc<Waivers>]) -> Vec<DescribedMachine> {
    let is_named = !request.systems.is_empty();
    let mut lists = [&request.systems]
        .into_iter()
        .chain(above.iter().map(|waivers| &waivers.section().os));
    let systems = lists
        .find(|systems| !systems.is_empty())
        .map_or(System::DEFAULTS.as_slice(), Vec::as_slice);
    System::ALL
        .into_iter()
        .filter(|one| systems.contains(one))
        .map(|system| DescribedMachine {
            system,
            is_explicit: is_named,
        })
        .collect()
}

impl CheckInputs<'_> {
    /// `holding` are the paths, by index, in which hooks were found.
    pub fn ensure_each_path_has_hooks(&self, holding: &[usize]) -> Result<()> {
        let is_empty = |(origin, (_, has_others)): &(usize, &(PathBuf, bool))| {
            !has_others && !holding.contains(origin)
        };
        let Some((origin, _)) = self.paths.iter().enumerate().find(is_empty) else {
            return Ok(());
        };
        let whose = if self.request.hosts.is_empty() {
            ""
        } else {
            " for that host"
        };
        bail!(
            "{} holds no hooks{whose}. Name a plugin, a marketplace, a project, a Gemini extension or a hooks file",
            self.request.paths[origin].display()
        )
    }

    /// A run that leaves out some files, systems or hosts cannot tell that a waiver is not needed.
    pub fn unused_waivers(&self) -> Vec<Finding> {
        let is_whole = self.request.systems.is_empty() && self.request.hosts.is_empty();
        let is_covered = |waivers: &&Rc<Waivers>| {
            self.paths
                .iter()
                .any(|(path, _)| waivers.folder().starts_with(path))
        };
        self.waivers
            .iter()
            .filter(|_| is_whole)
            .filter(is_covered)
            .flat_map(|waivers| waivers.unused_waiver_findings())
            .collect()
    }
}
