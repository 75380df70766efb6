//! The hooks that are to be judged, and what else is known of them.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_core::fs::Files;
use hookwright_core::hosts::Host;
use hookwright_core::model::{Hook, Inventory};
use hookwright_core::rules::HookCode;

/// The code that each hook reaches. A hook that starts no process has none.
#[derive(Default)]
pub struct CodeByHook(HashMap<*const Hook, HookCode>);

impl CodeByHook {
    pub fn extend(&mut self, code: Vec<HookCode>) {
        self.0
            .extend(code.into_iter().map(|code| (Rc::as_ptr(&code.hook), code)));
    }

    pub fn get(&self, hook: &Rc<Hook>) -> Option<&HookCode> {
        self.0.get(&Rc::as_ptr(hook))
    }

    pub fn files(&self, hook: &Rc<Hook>) -> &[Rc<Path>] {
        self.get(hook).map_or(&[], |code| &code.files)
    }
}

/// One host's hooks on this machine.
pub struct HostHooks<'a> {
    pub host: &'static dyn Host,
    pub inventory: &'a Inventory,
    pub files: &'a Files,
    pub code: &'a CodeByHook,
    /// The hooks in which a rule finds an error.
    pub with_errors: HashSet<*const Hook>,
    /// The ids of the hooks that this very run repairs. After a dry run their files do not show that.
    pub just_repaired: HashSet<&'a str>,
    /// The folders of the PATH that hooks get.
    pub path: Vec<PathBuf>,
    /// Whether `trace` is recording this host's hooks.
    pub is_traced: bool,
}
