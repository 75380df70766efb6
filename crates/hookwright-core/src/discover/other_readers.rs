//! The hosts that load another host's plugins and projects, where a repository shows that its people use them.

use std::path::Path;

use hookwright_run::runtime::Environment;

use super::layouts::layouts;
use crate::fs::Files;
use crate::hosts::ancestors_below_home;
use crate::hosts::package_layout::{Package, PackageKind, PackageLayout, join_normalized};

impl Package {
    /// The same package for each such host. `requested_path` is the real path that led to it.
    pub fn for_other_readers(&self, requested_path: &Path, files: &Files) -> Vec<Package> {
        if self.is_user_settings || self.is_host_named {
            return Vec::new();
        }
        let folders = self.folders_with_signs(requested_path, files);
        let is_used = |layout: &&PackageLayout| {
            let mut signs = layout.also_reads.iter().flat_map(|it| it.signs);
            signs.any(|sign| {
                folders
                    .iter()
                    .any(|it| files.exists(&join_normalized(it, sign)))
            })
        };
        let readers = layouts().filter(|layout| layout.reads_foreign(self));
        let for_reader = |layout: &PackageLayout| Package {
            host: layout.host,
            marketplace_entry: None,
            ..self.clone()
        };
        readers.filter(is_used).map(for_reader).collect()
    }

    /// A project speaks for itself. A plugin shares the signs of its repository, or else of the folder that was asked for.
    fn folders_with_signs(&self, requested_path: &Path, files: &Files) -> Vec<&Path> {
        if self.kind == PackageKind::Project {
            return vec![&self.root];
        }
        let home = Environment::current().home().unwrap_or_default();
        let mut folders: Vec<_> = ancestors_below_home(&self.root, &home).collect();
        match folders.iter().position(|it| files.exists(&it.join(".git"))) {
            Some(top) => folders.truncate(top + 1),
            None => folders.retain(|it| *it == self.root || it.starts_with(requested_path)),
        }
        folders
    }
}
