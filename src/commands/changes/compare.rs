//! Compares one host's hooks with those that the user has seen.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;

use super::pairing::pair;
use super::record::{Entry, SeenFolder, SeenHook, SeenOwner};
use super::scripts::{ScriptChange, ScriptReader};
use super::survey::{CurrentOwner, Survey, UnreadableFile};

/// What has become of one owner's hooks.
pub struct OwnerChanges {
    /// The first part of its hooks' ids.
    pub name: String,
    /// `None` for an owner that is new.
    pub before: Option<SeenOwner>,
    /// `None` for one that is gone. It still has the hooks of a file that cannot be read.
    pub now: Option<SeenOwner>,
    pub added: Vec<SeenHook>,
    pub changed: Vec<ChangedHook>,
    pub removed: Vec<RemovedHook>,
    /// The file because of which it is not known what has become of some hooks.
    pub unreadable: Option<PathBuf>,
}

pub struct ChangedHook {
    pub before: SeenHook,
    pub now: SeenHook,
    pub scripts: Vec<ScriptChange>,
}

pub struct RemovedHook {
    pub hook: SeenHook,
    /// It is still there, and the host's settings keep it from running.
    pub is_switched_off: bool,
}

impl OwnerChanges {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.changed.is_empty() && self.removed.is_empty()
    }

    /// The owner as it is, or else as it last was.
    pub fn latest(&self) -> Option<&SeenOwner> {
        self.now.as_ref().or(self.before.as_ref())
    }
}

/// One result for each owner that there is or was in the survey's project, changed or not.
pub(super) fn compare(
    seen: &SeenFolder,
    survey: &Survey,
    scripts: Option<&ScriptReader>,
) -> Vec<OwnerChanges> {
    let before = seen.owners_in(&survey.project);
    let names: BTreeSet<_> = before.keys().copied().chain(survey.owners.keys()).collect();
    let comparison = Comparison {
        survey,
        scripts,
        last_look: seen.last_look(),
    };
    let of_owner = |name: &String| comparison.of_owner(name, before.get(name).copied());
    names.into_iter().map(of_owner).collect()
}

struct Comparison<'a> {
    survey: &'a Survey,
    scripts: Option<&'a ScriptReader<'a>>,
    last_look: Timestamp,
}

impl Comparison<'_> {
    fn of_owner(&self, name: &str, before: Option<&SeenOwner>) -> OwnerChanges {
        let current = self.survey.owners.get(name);
        let old_hooks = before.map_or(&[][..], |owner| &owner.hooks);
        let mut hooks = current.map_or_else(Vec::new, |it| it.owner.hooks.clone());
        let mut changes = OwnerChanges {
            name: name.into(),
            before: before.cloned(),
            now: None,
            added: Vec::new(),
            changed: Vec::new(),
            removed: Vec::new(),
            unreadable: None,
        };

        let mut gone: Vec<_> = old_hooks.iter().map(Some).collect();
        let partners = pair(old_hooks, &hooks);
        for (hook, partner) in hooks.iter_mut().zip(partners) {
            let Some(old) = partner.and_then(|index| gone[index].take()) else {
                changes.added.push(hook.clone());
                continue;
            };
            let root = current.and_then(|it| it.root.as_deref());
            let scripts = self.scripts.map_or_else(Vec::new, |reader| {
                reader.compare(old, hook, root, self.last_look)
            });
            // The events differ only where a corrected name can no longer be undone.
            let old_entry = Entry {
                event: hook.entry.event.clone(),
                ..old.entry.clone()
            };
            if old_entry != hook.entry || !scripts.is_empty() {
                changes.changed.push(ChangedHook {
                    before: old.clone(),
                    now: hook.clone(),
                    scripts,
                });
            }
        }
        for old in gone.into_iter().flatten() {
            if let Some(file) = self.file_that_hides(name, before, current, old) {
                changes.unreadable = Some(file.path.clone());
                hooks.push(old.clone());
                continue;
            }
            changes.removed.push(RemovedHook {
                hook: old.clone(),
                is_switched_off: current.is_some_and(|it| it.switched_off.contains(&old.entry)),
            });
        }

        let owner = match changes.unreadable {
            Some(_) => before,
            None => current.map(|current| &current.owner),
        };
        changes.now = owner.map(|owner| SeenOwner {
            hooks,
            ..owner.clone()
        });
        changes
    }

    /// The unreadable file because of which a hook may only seem to be gone.
    fn file_that_hides(
        &self,
        name: &str,
        before: Option<&SeenOwner>,
        current: Option<&CurrentOwner>,
        hook: &SeenHook,
    ) -> Option<&UnreadableFile> {
        let is_from_plugin = before.is_some_and(|it| it.origin == "plugin" || it.version.is_some());
        let has_lost_all = current.is_none_or(|current| current.owner.hooks.is_empty());
        self.survey.unreadable.iter().find(|file| {
            if file.owner == name {
                !self.survey.files_read.contains(&hook.file)
            } else {
                file.names_plugins && is_from_plugin && has_lost_all
            }
        })
    }
}
