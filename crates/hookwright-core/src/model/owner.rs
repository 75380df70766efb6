//! Who a file belongs to, which decides who may change it.

use std::path::{Path, PathBuf};

use super::{HookFile, Inventory};
use crate::fs::Files;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// User settings, and installed copies of plugins.
    Machine,
    /// This machine's file inside a project.
    Local,
    /// It reaches other machines, through git or a link.
    Shared,
    Administrator,
}

impl Owner {
    /// `self`, unless git tracks the file or a link below `folder` leads to it.
    pub fn unless_shared(self, files: &Files, folder: &Path, path: &Path) -> Self {
        let unlinked = path
            .strip_prefix(folder)
            .map(|rest| files.real_path(folder).join(rest));
        let is_linked =
            unlinked.is_ok_and(|unlinked| !eq_ignoring_case(&unlinked, &files.real_path(path)));
        if is_linked || files.is_tracked(path) {
            Self::Shared
        } else {
            self
        }
    }
}

/// Real paths have the disk's own capitals, which Windows and macOS do not ask of a name.
fn eq_ignoring_case(one: &Path, other: &Path) -> bool {
    one.iter().count() == other.iter().count()
        && one
            .iter()
            .zip(other)
            .all(|(a, b)| a.eq_ignore_ascii_case(b))
}

impl Inventory {
    /// The owner of a file that `source` is or names. `None` when a plugin reaches outside its own folder.
    pub fn owner_of(&self, files: &Files, source: &HookFile, path: &Path) -> Option<Owner> {
        let is_in = |folder: &Path| files.resolves_into(path, folder);
        let is_source = path == source.document.path;
        if let Some(plugin) = &source.hook_source.plugin {
            let is_marketplace_entry = is_source && !path.starts_with(&plugin.root);
            let owner = if is_source {
                source.owner
            } else {
                plugin.owner
            };
            return (is_marketplace_entry || is_in(&plugin.root)).then_some(owner);
        }
        let is_in_project = |project: &PathBuf| is_in(project) && !self.home.starts_with(project);
        Some(if is_source {
            source.owner
        } else if let Some(plugin) = self.plugins.iter().find(|plugin| is_in(&plugin.root)) {
            plugin.owner
        } else if is_in(&self.config_dir) {
            Owner::Machine.unless_shared(files, &self.config_dir, path)
        } else if self
            .checkouts
            .iter()
            .chain([&self.project])
            .any(is_in_project)
        {
            Owner::Shared
        } else if is_in(&self.home) {
            Owner::Machine.unless_shared(files, &self.home, path)
        } else {
            Owner::Administrator
        })
    }
}
