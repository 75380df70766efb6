//! Whether a script will find a package from npm.

use std::path::Path;

use hookwright_syntax::encoding::Encoding;
use serde_json::Value as Json;

use crate::analysis::behaviour::facts::ImportFault;
use crate::analysis::behaviour::reader::{Interpreter, Reader};

const DEPENDENCY_LISTS: [&str; 4] = [
    "dependencies",
    "devDependencies",
    "optionalDependencies",
    "peerDependencies",
];

/// `a` of `a/b`, and `@a/b` of `@a/b/c`.
fn package_of(name: &str) -> &str {
    let mut slashes = name.match_indices('/').map(|(offset, _)| offset);
    &name[..slashes
        .nth(usize::from(name.starts_with('@')))
        .unwrap_or(name.len())]
}

impl Reader<'_> {
    pub fn read_manifest(&self, folder: &Path) -> Option<Json> {
        /// Real ones stay under 100 KB.
        const MAX_BYTES: usize = 256 << 10;
        let bytes = self
            .context
            .files
            .read(&folder.join("package.json"))
            .ok()
            .filter(|bytes| bytes.len() < MAX_BYTES)?;
        serde_json::from_str(&Encoding::detect(&bytes).decode(&bytes).0).ok()
    }

    pub fn node_package_fault(&self, name: &str, importer: &Path) -> Option<ImportFault> {
        let files = self.context.files;
        let package = package_of(name);
        let folders = self.folders_above(importer);
        let is_there = |path: &Path| {
            files.exists(path)
                && !(self.is_for_author() && files.ignored_by(&path.join("package.json")).is_some())
        };
        if folders
            .iter()
            .any(|folder| is_there(&folder.join("node_modules").join(package)))
        {
            return None;
        }
        let manifests: Vec<_> = folders
            .iter()
            .filter_map(|folder| Some((*folder, self.read_manifest(folder)?)))
            .collect();
        let lists_it = |manifest: &Json| {
            DEPENDENCY_LISTS
                .iter()
                .any(|list| manifest[list].get(package).is_some())
        };
        let listed_in = manifests
            .iter()
            .find(|(_, manifest)| lists_it(manifest))
            .map(|(folder, _)| *folder);
        let has_own_way = match &self.process.interpreter {
            Interpreter::Bundling(program) => {
                // With no `node_modules` above it, bun fetches what a script imports.
                let fetches = program == "deno"
                    || (program == "bun"
                        && !folders
                            .iter()
                            .any(|folder| is_there(&folder.join("node_modules"))));
                let has_aliases = |folder: &&Path| {
                    files
                        .read(&folder.join("tsconfig.json"))
                        .is_ok_and(|bytes| {
                            ["\"paths\"", "\"baseUrl\""]
                                .iter()
                                .any(|key| String::from_utf8_lossy(&bytes).contains(key))
                        })
                };
                fetches || folders.iter().any(has_aliases)
            }
            _ => false,
        };
        let has_search_path = self.process.variables.contains_key("NODE_PATH")
            || self.context.target.variable("NODE_PATH").is_some();
        let is_itself = manifests
            .iter()
            .any(|(_, manifest)| manifest["name"] == package);
        if self.tested_paths.contains(Path::new(package))
            || has_own_way
            || has_search_path
            || is_itself
            || listed_in.is_some_and(|folder| self.users_install_from(folder))
        {
            return None;
        }
        Some(ImportFault::MissingPackage {
            package: package.into(),
            listed_in: listed_in.map(Path::to_owned),
            is_certain: self.hook.plugin().is_some() || !self.is_for_author(),
        })
    }

    /// Whether an author's users get the packages that this folder's manifest lists.
    fn users_install_from(&self, folder: &Path) -> bool {
        let Some(plugin) = self.hook.plugin() else {
            return self.is_for_author();
        };
        let lock_files = self.context.host.spec().folders.installs_from_lock_files;
        self.is_for_author()
            && folder == plugin.root
            && lock_files
                .iter()
                .any(|name| self.context.files.is_file(&folder.join(name)))
    }
}
