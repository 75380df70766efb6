//! Asks the launcher's own code which detours it would skip on this machine. That reads files, and starts nothing.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use hookwright_run::launch::fast_start::{Detour, Start, shortest_route};
use hookwright_run::runtime::{Environment, real_path};

/// The answers so far, by the words of a call and its folder.
#[derive(Default)]
pub(super) struct DetourMemo(RefCell<HashMap<Call, Vec<Detour>>>);

type Call = (Vec<String>, PathBuf);

impl DetourMemo {
    pub(super) fn skippable(
        &self,
        words: &[String],
        folder: &Path,
        environment: &Environment,
    ) -> Vec<Detour> {
        let follow = || {
            let (name, args) = words.split_first()?;
            let args = args.iter().map(OsString::from).collect();
            let start = Start::by_name(name, args, environment.clone(), real_path(folder))?;
            Some(shortest_route(start).skipped)
        };
        let mut known = self.0.borrow_mut();
        known
            .entry((words.to_vec(), folder.to_owned()))
            .or_insert_with(|| follow().unwrap_or_default())
            .clone()
    }
}
