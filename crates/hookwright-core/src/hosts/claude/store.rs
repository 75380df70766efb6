//! The folders in which installed plugins and their marketplaces lie: the user's own, and an image's read-only seeds.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::fs::Files;
use crate::hosts::SearchRoots;
use crate::model::{Inventory, Owner};

const CACHE_DIR_VARIABLE: &str = "CLAUDE_CODE_PLUGIN_CACHE_DIR";
const SEED_DIR_VARIABLE: &str = "CLAUDE_CODE_PLUGIN_SEED_DIR";
/// User and managed settings can set these variables, and a project's cannot.
pub(super) const LOCATION_VARIABLES: [&str; 2] = [CACHE_DIR_VARIABLE, SEED_DIR_VARIABLE];

pub(super) struct PluginStore<'a> {
    pub user_dir: PathBuf,
    seed_dirs: Vec<PathBuf>,
    files: &'a Files,
}

fn variable(name: &str, roots: &SearchRoots, inventory: &Inventory) -> Option<OsString> {
    let in_settings = inventory.environment.iter().rfind(|(key, _)| key == name);
    in_settings
        .map(|(_, value)| value.into())
        .or_else(|| roots.environment.var(name).map(OsString::from))
}

pub(super) fn plugins_dir(roots: &SearchRoots, inventory: &Inventory) -> PathBuf {
    let named = variable(CACHE_DIR_VARIABLE, roots, inventory)
        .and_then(|value| expand_tilde(Path::new(&value), roots));
    named.unwrap_or_else(|| inventory.config_dir.join("plugins"))
}

/// No shell has expanded a `~` that stands in settings.
fn expand_tilde(path: &Path, roots: &SearchRoots) -> Option<PathBuf> {
    match path.strip_prefix("~") {
        Ok(rest) => Some(roots.home.join(rest)),
        Err(_) => std::path::absolute(path).ok(),
    }
}

/// A plugin's or marketplace's name as that of a folder.
fn folder_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}

impl<'a> PluginStore<'a> {
    pub fn new(roots: &SearchRoots, inventory: &Inventory, files: &'a Files) -> Self {
        let seeds = variable(SEED_DIR_VARIABLE, roots, inventory).unwrap_or_default();
        let seeds = std::env::split_paths(&seeds)
            .filter_map(|seed| expand_tilde(&seed, roots))
            .collect();
        Self {
            user_dir: plugins_dir(roots, inventory),
            seed_dirs: seeds,
            files,
        }
    }

    pub fn data_dir(&self, id: &str) -> PathBuf {
        self.user_dir.join("data").join(folder_name(id))
    }

    /// The copy that runs for a record's `installPath`. Where that is gone, as when the registry was written in
    /// another home, Claude Code 2.1.358 takes the same version from its own cache or from a seed.
    pub fn installed_copy(&self, recorded: &str) -> (PathBuf, Owner) {
        let names: Vec<_> = recorded
            .split(['/', '\\'])
            .filter(|name| !name.is_empty())
            .collect();
        let mut candidates = Vec::new();
        if Path::new(recorded).is_absolute() {
            candidates.push(PathBuf::from(recorded));
        }
        if let Some(tail @ ["cache", ..]) =
            names.last_chunk::<4>().filter(|tail| !tail.contains(&".."))
        {
            let tail: PathBuf = tail.iter().collect();
            candidates.extend(
                [&self.user_dir]
                    .into_iter()
                    .chain(&self.seed_dirs)
                    .map(|store| store.join(&tail)),
            );
        }
        let root = candidates
            .into_iter()
            .find(|root| self.files.is_folder(root));
        let root = root.unwrap_or_else(|| recorded.into());
        let owner = self.owner(&root);
        (root, owner)
    }

    /// A seed's copy of a plugin that the registry does not have yet. Of several versions there is no telling.
    pub fn seeded_copy(&self, name: &str, marketplace: &str) -> Option<PathBuf> {
        self.seed_dirs.iter().find_map(|seed| {
            let versions = seed
                .join("cache")
                .join(folder_name(marketplace))
                .join(folder_name(name));
            match &*self.files.list(&versions) {
                [only] if self.files.is_folder(only) => Some(only.clone()),
                _ => None,
            }
        })
    }

    /// The clone of a marketplace. A seed's comes before the one that the registry names.
    pub fn marketplace_dir(&self, name: &str, recorded: Option<&str>) -> Option<(PathBuf, Owner)> {
        let clone_in = |store: &PathBuf| store.join("marketplaces").join(folder_name(name));
        let own = recorded
            .map(PathBuf::from)
            .into_iter()
            .chain([clone_in(&self.user_dir)]);
        let folder = self
            .seed_dirs
            .iter()
            .map(clone_in)
            .chain(own)
            .find(|folder| self.files.is_folder(folder))?;
        let owner = self.owner(&folder);
        Some((folder, owner))
    }

    fn owner(&self, path: &Path) -> Owner {
        let is_in_seed = self
            .seed_dirs
            .iter()
            .any(|seed| self.files.resolves_into(path, seed));
        if is_in_seed {
            Owner::Administrator
        } else {
            Owner::Machine
        }
    }
}
