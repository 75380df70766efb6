//! The stored record of the hooks that the user has seen. The names of the fields are stored, and must not change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hookwright_core::repair::{ConfigFolder, LockedState, StateFile, StateFileFormat, sha256_hex};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// For each config folder. The hooks of a project that was dropped are new again when it is next opened.
const MAX_PROJECTS: usize = 200;
const MAX_BYTES: usize = 8 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SeenHooks {
    folders: Vec<SeenFolder>,
}

impl StateFileFormat for SeenHooks {
    const NAME: &str = "seen-hooks.json";
    const VERSION: u64 = 1;
}

#[derive(Serialize, Deserialize)]
pub(super) struct SeenFolder {
    pub folder: ConfigFolder,
    /// When the user last looked, in milliseconds since 1970.
    pub looked_at: i64,
    /// The owners as they are outside any project.
    pub everywhere: Scope,
    /// The one that was used last comes last.
    pub projects: Vec<SeenProject>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SeenProject {
    pub path: PathBuf,
    /// Stands for the hooks that the last start of a session found here, none of which is left to announce.
    pub announced_digest: Option<u64>,
    /// The owners that are different here: the project's settings, and plugins that it switches on or off.
    pub own: Scope,
}

/// Both maps are keyed by the owner's name, which is the first part of its hooks' ids.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Scope {
    pub owners: BTreeMap<String, SeenOwner>,
    /// The [keys](Entry::key) of the new hooks that `heal` has announced since the last look.
    pub announced: BTreeMap<String, BTreeSet<String>>,
}

/// A plugin, a kind of settings, a skill or an agent.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SeenOwner {
    /// Such as "plugin demo@market".
    pub display_name: String,
    /// Such as `plugin` or `user`.
    pub origin: String,
    pub version: Option<String>,
    /// Those that are switched on.
    pub hooks: Vec<SeenHook>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SeenHook {
    pub id: String,
    pub file: PathBuf,
    pub entry: Entry,
    /// By path. One inside the hook's plugin is relative to that folder, which an update replaces.
    pub scripts: BTreeMap<String, ScriptState>,
}

/// A hook's entry as its author wrote it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    pub event: String,
    pub matcher: String,
    /// Or the URL, tool or prompt of a hook that starts no process.
    pub command: String,
    /// The other fields, each as JSON.
    pub fields: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScriptState {
    Missing,
    Unreadable,
    Sha256(String),
    /// The size and time of a file that would take too long to hash.
    Huge(String),
}

impl Entry {
    /// Tells one new hook from another.
    pub(super) fn key(&self) -> String {
        let parts = [&*self.event, &self.matcher, &self.command];
        short_hash(&parts.join("\0"))
    }
}

pub(super) fn short_hash(text: &str) -> String {
    sha256_hex(text.as_bytes())[..16].to_owned()
}

impl SeenHooks {
    pub fn folder(&mut self, folder: &ConfigFolder) -> Option<&mut SeenFolder> {
        self.folders.iter_mut().find(|seen| seen.folder == *folder)
    }

    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    pub fn add(&mut self, folder: SeenFolder) {
        self.folders.push(folder);
    }

    /// Forgets the projects that were used longest ago, until the record is within its limits.
    fn shrink(&mut self) -> anyhow::Result<()> {
        for seen in &mut self.folders {
            while seen.projects.len() > MAX_PROJECTS {
                let earlier = &seen.projects[..seen.projects.len() - 1];
                let without_hooks = earlier.iter().position(|it| it.own.is_empty());
                seen.projects.remove(without_hooks.unwrap_or(0));
            }
        }
        while serde_json::to_vec(self)?.len() > MAX_BYTES {
            let fullest = self.folders.iter_mut().max_by_key(|it| it.projects.len());
            match fullest.filter(|seen| seen.projects.len() > 1) {
                Some(seen) => drop(seen.projects.drain(..seen.projects.len() / 2)),
                None => anyhow::bail!(
                    "the hooks take more than the {} MB that {} may hold",
                    MAX_BYTES >> 20,
                    Self::NAME
                ),
            }
        }
        Ok(())
    }
}

/// Writes the record. If the one on disk was damaged, it is set aside and a notice is returned.
pub(super) fn save(
    record: &mut StateFile<SeenHooks>,
    locked: &LockedState,
) -> anyhow::Result<Option<String>> {
    record.content.shrink()?;
    record.save(locked)
}

impl Scope {
    fn is_empty(&self) -> bool {
        self.owners.is_empty() && self.announced.is_empty()
    }

    pub fn forget(&mut self, owner: &str) {
        self.owners.remove(owner);
        self.announced.remove(owner);
    }
}

impl SeenFolder {
    pub fn last_look(&self) -> Timestamp {
        Timestamp::from_millisecond(self.looked_at).unwrap_or_default()
    }

    pub fn project(&self, path: &Path) -> Option<&SeenProject> {
        self.projects.iter().find(|project| project.path == path)
    }

    /// The project's record, which is made if there is none, and counts as used last.
    pub fn open_project(&mut self, path: &Path) -> &mut SeenProject {
        let project = match self.projects.iter().position(|it| it.path == path) {
            Some(index) => self.projects.remove(index),
            None => SeenProject {
                path: path.to_owned(),
                announced_digest: None,
                own: Scope::default(),
            },
        };
        self.projects.push_mut(project)
    }

    /// The owners that the user has seen, as they apply in a project.
    pub fn owners_in(&self, project: &Path) -> BTreeMap<&String, &SeenOwner> {
        let own = self.project(project).map(|project| &project.own.owners);
        let everywhere = self.everywhere.owners.iter();
        everywhere.chain(own.into_iter().flatten()).collect()
    }
}
