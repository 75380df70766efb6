//! The folders from which the search for hooks starts.

use std::path::{Path, PathBuf};

use anyhow::Context;
use hookwright_protocol::{HostName, Meaning, all_specs, keys};
use hookwright_run::runtime::{Environment, real_path};

use super::worktree;
use crate::model::Inventory;

#[derive(Debug, Clone)]
pub struct SearchRoots {
    pub environment: Environment,
    pub home: PathBuf,
    /// The project that holds the working directory.
    pub project: PathBuf,
    /// Where a session starts: the project, or a folder inside it.
    pub start_dir: PathBuf,
    /// The root of the git work tree that holds the project.
    pub repository: Option<PathBuf>,
    /// The repository's first work tree, where `repository` is a linked one.
    pub main_checkout: Option<PathBuf>,
}

/// The project that holds `folder`, or else that folder itself.
pub fn find_project_root(folder: &Path, home: &Path) -> PathBuf {
    let is_project = |up: &&Path| {
        all_specs()
            .map(|spec| spec.folders.name)
            .chain([".git"])
            .any(|marker| is_trusted_marker(&up.join(marker), folder, home))
    };
    ancestors_below_home(folder, home)
        .find(is_project)
        .unwrap_or(folder)
        .to_owned()
}

/// `folder` and those above it, nearest first, as far as they can belong to a project: up to below any account's home.
pub fn ancestors_below_home<'a>(
    folder: &'a Path,
    home: &Path,
) -> impl Iterator<Item = &'a Path> + use<'a> {
    let homes = [home.to_owned(), real_path(home)];
    folder.ancestors().take_while(move |up| {
        !homes.iter().any(|home| home == up) && (*up == folder || !may_be_another_home(up, &homes))
    })
}

/// Whether `folder` looks like another account's home. `homes` are the spellings of this account's own.
fn may_be_another_home(folder: &Path, homes: &[PathBuf]) -> bool {
    let is_in_own_home = homes.iter().any(|home| folder.starts_with(home));
    let is_among_homes = folder
        .parent()
        .is_some_and(|all| all.ends_with("home") || all.ends_with("Users"));
    let lies_like_one =
        homes.iter().any(|home| home.starts_with(folder)) || (is_among_homes && !is_in_own_home);
    let has_record = folder.join(keys::home::RECORD).exists();
    if folder.join(".git").exists() {
        // A repository can hold the home of a build, or a file of that name, so one sign is not enough.
        has_record && (lies_like_one || folder.join(keys::home::SESSIONS).exists())
    } else {
        has_record || lies_like_one
    }
}

/// Whether `marker` exists, and belongs to this user or to whoever owns the folder that the user works in.
fn is_trusted_marker(marker: &Path, folder: &Path, home: &Path) -> bool {
    marker.exists()
        && (marker.parent() == Some(folder)
            || have_same_owner(marker, home)
            || have_same_owner(marker, folder))
}

/// True where there is no telling.
#[cfg(unix)]
pub(super) fn have_same_owner(one: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    match (one.metadata(), other.metadata()) {
        (Ok(one), Ok(other)) => one.uid() == other.uid(),
        _ => true,
    }
}

#[cfg(not(unix))]
pub(super) fn have_same_owner(_: &Path, _: &Path) -> bool {
    true
}

impl SearchRoots {
    pub fn detect() -> anyhow::Result<Self> {
        let environment = Environment::current().without_package_runner_paths();
        let home = environment
            .home()
            .context("cannot tell where your home folder is: set HOME")?;
        let folder = std::env::current_dir().unwrap_or_else(|_| home.clone());
        let project = find_project_root(&folder, &home);
        // A hook's working directory follows the agent's `cd`, and this variable does not.
        let session = HostName::default()
            .spec()
            .exported_name(Meaning::Project)
            .and_then(|name| environment.var(name))
            .map(|named| real_path(Path::new(named)));
        let start =
            session.filter(|start| folder.starts_with(start) && start.starts_with(&project));
        let repository = ancestors_below_home(&project, &home)
            .find(|up| is_trusted_marker(&up.join(".git"), &folder, &home));
        let repository = repository.map(Path::to_owned);
        let main_checkout = repository.as_deref().and_then(worktree::main_checkout);
        Ok(Self {
            environment,
            home,
            project,
            start_dir: start.unwrap_or(folder),
            repository,
            main_checkout,
        })
    }

    /// An empty inventory for a host that keeps its own files in `folder`.
    pub(super) fn empty_inventory(&self, host: HostName, folder: PathBuf) -> Inventory {
        let mut inventory = Inventory::new(host, folder, &self.home, &self.project);
        inventory.start_dir.clone_from(&self.start_dir);
        let main_checkout = self
            .main_checkout
            .iter()
            .filter(|main| **main != real_path(&self.home));
        inventory.checkouts = self
            .repository
            .iter()
            .chain(main_checkout)
            .cloned()
            .collect();
        inventory
    }

    /// The folders from the project up to the root of its repository, or as far as a project can reach.
    pub(super) fn project_and_above(&self) -> impl Iterator<Item = &Path> {
        let is_inside = |up: &&Path| {
            self.repository
                .as_ref()
                .is_none_or(|root| up.starts_with(root))
        };
        ancestors_below_home(&self.project, &self.home).take_while(is_inside)
    }

    /// The folder that a variable names, if it is set.
    pub fn path_from_variable(&self, variable: &str) -> Option<PathBuf> {
        self.environment
            .var(variable)
            .and_then(|value| std::path::absolute(value).ok())
    }

    /// A machine-wide folder. `HOOKWRIGHT_SYSTEM_ROOT` stands in for `/` or the drive, for tests and images.
    pub fn system_path(&self, absolute: &str) -> PathBuf {
        let below_root = absolute
            .split_once(['/', '\\'])
            .map_or(absolute, |(_, rest)| rest);
        self.path_from_variable("HOOKWRIGHT_SYSTEM_ROOT")
            .map_or_else(|| absolute.into(), |root| root.join(below_root))
    }
}
