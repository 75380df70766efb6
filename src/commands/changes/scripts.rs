//! Finds the scripts that a hook reaches, and tells which of them somebody has changed.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use hookwright_core::analysis::analyse;
use hookwright_core::analysis::behaviour::read_behaviour;
use hookwright_core::fs::Files;
use hookwright_core::hosts::HostContext;
use hookwright_core::model::Hook;
use hookwright_core::repair::{Journal, sha256_hex, sha256_of_file, undo_file};
use hookwright_run::state::StateDir;
use jiff::Timestamp;

use super::record::{ScriptState, SeenHook};

/// For each hook.
const MAX_SCRIPTS: usize = 256;
const MAX_HASHED_BYTES: u64 = 256 << 20;

pub struct ScriptChange {
    /// As [`SeenHook::scripts`] has it.
    pub path: String,
    /// `added`, `changed` or `removed`.
    pub change: &'static str,
}

/// Reads scripts as they would be without their repairs.
pub(super) struct ScriptReader<'a> {
    state: &'a StateDir,
    journal: &'a Journal,
    known: RefCell<HashMap<PathBuf, ScriptState>>,
}

impl<'a> ScriptReader<'a> {
    pub fn new(state: &'a StateDir, journal: &'a Journal) -> Self {
        Self {
            state,
            journal,
            known: RefCell::default(),
        }
    }

    /// The files that the hook runs, sources or imports, and the scripts that it names in vain.
    pub fn scripts_of(&self, hook: &Hook, context: HostContext) -> BTreeMap<String, ScriptState> {
        let Some(command) = &hook.command else {
            return BTreeMap::new();
        };
        let HostContext {
            host,
            inventory,
            target,
            files,
        } = context;
        let invocation = host.invocation(hook, command, inventory, target);
        let mut analysis = analyse(command, invocation, target, files);
        read_behaviour(&mut analysis, hook, context);
        let started = analysis.steps.iter().filter_map(|it| it.script.as_ref());
        let unread = analysis.unread.iter().filter_map(|it| it.path.as_deref());
        let paths = started
            .map(|script| script.path.as_path())
            .chain(analysis.files_read())
            .chain(unread);
        let root = hook.plugin().map(|plugin| plugin.root.as_path());
        let mut scripts = BTreeMap::new();
        for path in paths {
            if scripts.len() == MAX_SCRIPTS {
                break;
            }
            scripts.insert(stored_path(files, root, path), self.read(path));
        }
        scripts
    }

    /// What has become of a hook's scripts. `root` is its plugin's folder today.
    ///
    /// Which files a hook reaches also depends on the project, the installed programs and the repairs. So a file is
    /// not called added or removed for that alone, and `now` takes over those of `before` that are still the same.
    pub fn compare(
        &self,
        before: &SeenHook,
        now: &mut SeenHook,
        root: Option<&Path>,
        last_look: Timestamp,
    ) -> Vec<ScriptChange> {
        let on_disk = |path: &str| root.map_or_else(|| path.into(), |root| root.join(path));
        let is_same_command = before.entry.command == now.entry.command;
        let has_other_code = !is_same_command
            || before.scripts.iter().any(|(path, then)| {
                let state = now.scripts.get(path);
                state.is_some_and(|state| state != then)
            });
        let paths = before.scripts.keys().chain(now.scripts.keys());
        let mut changes = Vec::new();
        for path in paths.cloned().collect::<BTreeSet<_>>() {
            let (then, state) = match (before.scripts.get(&path), now.scripts.get(&path)) {
                (Some(then), Some(state)) => (then, state.clone()),
                (None, Some(state))
                    if has_other_code || self.is_written_since(&on_disk(&path), last_look) =>
                {
                    (&ScriptState::Missing, state.clone())
                }
                (Some(then), None) if has_other_code => (then, ScriptState::Missing),
                (Some(then), None) => {
                    let state = self.read(&on_disk(&path));
                    if state != ScriptState::Missing && now.scripts.len() < MAX_SCRIPTS {
                        now.scripts.insert(path.clone(), state.clone());
                    }
                    (then, state)
                }
                (None, _) => continue,
            };
            let change = match (then, state) {
                (then, state) if *then == state => continue,
                (ScriptState::Missing, _) => "added",
                (_, ScriptState::Missing) => "removed",
                _ => "changed",
            };
            changes.push(ScriptChange { path, change });
        }
        changes
    }

    /// Whether somebody other than hookwright has written the file after `time`.
    fn is_written_since(&self, path: &Path, time: Timestamp) -> bool {
        let modified = fs::metadata(path).and_then(|metadata| metadata.modified());
        let modified = modified.ok().and_then(|it| Timestamp::try_from(it).ok());
        let is_repaired = self
            .journal
            .files
            .contains_key(&Files::default().real_path(path));
        !is_repaired && modified.is_some_and(|modified| modified > time)
    }

    fn read(&self, path: &Path) -> ScriptState {
        let mut known = self.known.borrow_mut();
        let state = known.entry(path.to_owned());
        state.or_insert_with(|| self.read_afresh(path)).clone()
    }

    fn read_afresh(&self, path: &Path) -> ScriptState {
        let metadata = match fs::metadata(path) {
            Ok(metadata) => metadata,
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return ScriptState::Unreadable;
            }
            Err(_) => return ScriptState::Missing,
        };
        if metadata.len() > MAX_HASHED_BYTES {
            let modified = metadata.modified().ok();
            let modified = modified.and_then(|time| Timestamp::try_from(time).ok());
            let modified = modified.unwrap_or_default();
            return ScriptState::Huge(format!("{} bytes, {modified}", metadata.len()));
        }
        let files = Files::default();
        let path = files.real_path(path);
        if let Some(history) = self.journal.files.get(&path) {
            undo_file(&files, self.state, &path, history);
            if let Ok(bytes) = files.read(&path) {
                return ScriptState::Sha256(sha256_hex(&bytes));
            }
        }
        sha256_of_file(&path).map_or(ScriptState::Unreadable, ScriptState::Sha256)
    }
}

/// The path by which a script is known from one version of its plugin to the next.
fn stored_path(files: &Files, root: Option<&Path>, path: &Path) -> String {
    let real = files.real_path(path);
    let in_plugin = root.and_then(|root| {
        let below = real.strip_prefix(files.real_path(root));
        below.or(path.strip_prefix(root)).ok()
    });
    match in_plugin {
        Some(relative) => {
            let parts: Vec<_> = relative.iter().map(|it| it.to_string_lossy()).collect();
            parts.join("/")
        }
        // Not the real path: a link that is pointed elsewhere is a script that has changed.
        None => {
            let plain: PathBuf = path.components().collect();
            plain.to_string_lossy().into_owned()
        }
    }
}
