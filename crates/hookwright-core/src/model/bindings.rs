//! Which hosts load each declaration.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::HostName;

use super::declaration::Declaration;
use super::hook::Hook;

/// Hooks, grouped by the declaration that they bind. A change to a declaration changes all of its hooks.
#[derive(Default)]
pub struct Bindings {
    by_file: BTreeMap<PathBuf, BTreeMap<usize, Vec<Rc<Hook>>>>,
}

impl Bindings {
    pub fn add(&mut self, hook: &Rc<Hook>) {
        let (path, offset) = hook.declaration.position();
        let in_file = self.by_file.entry(path.to_owned()).or_default();
        in_file.entry(offset).or_default().push(hook.clone());
    }

    /// The hooks of this declaration: one for each host that loads it.
    pub fn of(&self, declaration: &Declaration) -> &[Rc<Hook>] {
        let (path, offset) = declaration.position();
        let hooks = self.by_file.get(path).and_then(|file| file.get(&offset));
        hooks.map_or(&[], Vec::as_slice)
    }

    /// Each declaration's hooks, in the order of files and of positions in them.
    pub fn groups(&self) -> impl Iterator<Item = &[Rc<Hook>]> {
        self.by_file
            .values()
            .flat_map(BTreeMap::values)
            .map(Vec::as_slice)
    }

    /// The hosts that load some declaration of this file.
    pub fn hosts_of_file(&self, path: &Path) -> BTreeSet<HostName> {
        let groups = self
            .by_file
            .get(path)
            .into_iter()
            .flat_map(BTreeMap::values);
        groups.flatten().map(|hook| hook.host).collect()
    }
}
