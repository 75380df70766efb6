//! Claude Code's hooks as they are in every project, and which of them are to be ported.

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::bail;
use hookwright_core::hosts::{self, Host};
use hookwright_core::model::{
    ConfigFault, ConfigFaultKind, Hook, Inventory, LoadState, SourceKind,
};
use hookwright_core::port::is_portable_kind;
use hookwright_core::repair::{JournalFile, PortRecord};
use hookwright_protocol::translate::WRITTEN_FOR;

use crate::commands::local_hooks::LocalContext;

pub(super) struct Originals {
    pub host: &'static dyn Host,
    /// What one project's settings add or switch off is not in it, since ported hooks run in all projects.
    pub inventory: Inventory,
    /// The ids that the user has disabled. After an update of its plugin, such a hook is on until the next heal.
    pub disabled: BTreeSet<String>,
    /// The faults for which a file's hooks are unknown.
    unreadable: Vec<ConfigFault>,
}

/// The same machine, seen from a folder that belongs to no project.
pub(super) fn outside_projects(local: &LocalContext) -> LocalContext {
    let mut outside = local.with_fresh_files();
    outside.roots.project = local.state.dir().to_owned();
    outside.roots.start_dir = local.state.dir().to_owned();
    outside.roots.repository = None;
    outside.roots.main_checkout = None;
    outside
}

/// The settings or the plugin that an id names first.
pub(super) fn owner_of(id: &str) -> &str {
    id.rsplitn(3, ':').last().unwrap_or(id)
}

impl Originals {
    pub fn read(local: &LocalContext, journal: &JournalFile) -> Self {
        let host = hosts::host(WRITTEN_FOR);
        let mut inventory = local.discover_host(host);
        journal.ids.apply(&mut inventory);
        let record = journal.folder_record(&local.config_folder(&inventory));
        let hides_hooks = |fault: &&ConfigFault| match fault.kind {
            ConfigFaultKind::InvalidJson | ConfigFaultKind::InvalidEntry => {
                let document = fault.file.as_ref().map(|file| &file.document);
                document.is_none_or(|document| {
                    document.syntax_error.is_some()
                        || !document.root.as_ref().is_some_and(|root| root.is_object())
                })
            }
            // A file in a place that the host never reads has this kind of fault too.
            ConfigFaultKind::NotLoaded => local.files.document(&fault.location.file).is_err(),
            _ => false,
        };
        Self {
            host,
            disabled: record.map_or_else(BTreeSet::new, |it| it.choices.disabled.clone()),
            unreadable: inventory
                .faults
                .iter()
                .filter(hides_hooks)
                .cloned()
                .collect(),
            inventory,
        }
    }

    /// The fault for which it is unknown what hooks this owner has. The settings also say which plugins are enabled.
    pub fn unreadable_file_of(&self, owner: &str) -> Option<&ConfigFault> {
        self.unreadable.iter().find(|fault| {
            let source = &fault.hook_source;
            let is_registry = source.kind == SourceKind::Plugin && source.plugin.is_none();
            source.name == owner
                || source.kind == SourceKind::User
                || (is_registry && owner != SourceKind::User.as_str())
        })
    }

    /// Whether the copies of this owner's hooks are to stay as they are. A file with a mistake in it shows no wish to
    /// do without its guards.
    pub fn is_in_doubt(&self, owner: &str) -> bool {
        let rejects_all = |owner: &str| {
            let mut hooks = self.hooks_of(owner).peekable();
            hooks.peek().is_some() && hooks.all(|hook| hook.load_state == LoadState::Rejected)
        };
        !self.inventory.config_dir.is_dir()
            || self.unreadable_file_of(owner).is_some()
            || rejects_all(owner)
            || rejects_all(SourceKind::User.as_str())
    }

    pub fn hook(&self, id: &str) -> Option<&Rc<Hook>> {
        self.inventory.hooks.iter().find(|hook| hook.id == id)
    }

    fn hooks_of(&self, owner: &str) -> impl Iterator<Item = &Rc<Hook>> {
        let hooks = self.inventory.hooks.iter();
        hooks.filter(move |hook| hook.file.hook_source.name == owner)
    }

    /// The hooks that the record asks for.
    pub fn chosen(&self, record: &PortRecord) -> Vec<Rc<Hook>> {
        let is_chosen = |hook: &&Rc<Hook>| {
            record.named.contains(&hook.id)
                || (record.owners.contains(&hook.file.hook_source.name) && is_portable_kind(hook))
        };
        let hooks = self.inventory.hooks.iter();
        hooks.filter(is_chosen).cloned().collect()
    }

    /// A new command or matcher gives a hook a new id. So where a named hook is gone, those that its owner has gained
    /// on the same event take its place.
    pub fn follow_changed_hooks(&self, record: &mut PortRecord) {
        for id in record.named.clone() {
            let owner = owner_of(&id);
            let has_hooks = self.hooks_of(owner).next().is_some();
            if self.hook(&id).is_some() || !has_hooks || self.is_in_doubt(owner) {
                continue;
            }
            let event = id.rsplit(':').nth(1);
            let successors = self.hooks_of(owner).filter(|hook| {
                event == Some(hook.event.as_str()) && !record.seen.contains(&hook.id)
            });
            record.named.remove(&id);
            record.named.extend(successors.map(|hook| hook.id.clone()));
        }
    }

    /// Notes which hooks the record's owners have now.
    pub fn note_seen_hooks(&self, record: &mut PortRecord) {
        let named = record.named.iter().map(|id| owner_of(id));
        let owners: BTreeSet<_> = named
            .chain(record.owners.iter().map(String::as_str))
            .collect();
        for owner in owners.into_iter().filter(|owner| !self.is_in_doubt(owner)) {
            record.seen.retain(|id| owner_of(id) != owner);
            let hooks = self.hooks_of(owner).filter(|hook| is_portable_kind(hook));
            record.seen.extend(hooks.map(|hook| hook.id.clone()));
        }
    }

    /// The hooks that a word of the command line stands for, and their owner if it stands for all of that one's.
    pub fn find(&self, given: &str) -> anyhow::Result<(Vec<Rc<Hook>>, Option<String>)> {
        let hooks = || self.inventory.hooks.iter();
        let is_owner = |hook: &&Rc<Hook>| {
            let owner = &hook.file.hook_source.name;
            is_portable_kind(hook) && (owner == given || owner.split('@').next() == Some(given))
        };
        let is_hook =
            |hook: &&Rc<Hook>| hook.id == given || hook.id.ends_with(&format!(":{given}"));
        let of_owner: Vec<_> = hooks().filter(is_owner).cloned().collect();
        let (found, names): (Vec<_>, BTreeSet<_>) = if of_owner.is_empty() {
            let found = hooks().filter(is_hook);
            found.map(|hook| (hook.clone(), hook.id.clone())).unzip()
        } else {
            let owners = of_owner.iter().map(|it| it.file.hook_source.name.clone());
            (of_owner.clone(), owners.collect())
        };
        let names = Vec::from_iter(names);
        match &names[..] {
            [name] => Ok((found, (!of_owner.is_empty()).then(|| name.clone()))),
            [] => bail!(
                "{} has no hook or plugin `{given}`. `hookwright list` shows its hooks",
                self.host.display_name()
            ),
            _ => bail!(
                "`{given}` may mean {}: give one of those",
                names.join(" or ")
            ),
        }
    }
}
