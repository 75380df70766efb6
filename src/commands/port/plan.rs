//! Works out and stages what one host's ported hooks are to become. Nothing is written here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, bail, ensure};
use hookwright_core::fs::StagedChange;
use hookwright_core::hosts::{Host, HostContext};
use hookwright_core::model::{Approval, Hook, Inventory, LoadState, SourceKind};
use hookwright_core::port::{LeftOut, PortedHook, find_running_copy, losses, map_hooks};
use hookwright_core::repair::{JournalFile, MatcherGroup, PortMark, PortRecord, PortRecords};
use hookwright_protocol::keys::entry::COMMAND;
use hookwright_protocol::wrapped::hookwright_command_line;

use super::destination::{Destination, is_approved, stored_path};
use super::originals::{Originals, outside_projects, owner_of};
use crate::commands::local_hooks::LocalContext;
use crate::output::display_path;

#[derive(Clone, Copy)]
pub(super) enum Request<'a> {
    /// Port these too. With none, the hooks in the user's own settings.
    Add(&'a [String]),
    /// Only keep in step what was ported before.
    Update,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryState {
    Added,
    Updated,
    Unchanged,
}

pub struct PortPlan {
    pub host: &'static dyn Host,
    pub file: PathBuf,
    pub ported: Vec<(PortedHook, EntryState)>,
    pub left_out: Vec<LeftOut>,
    /// The ids of the originals whose entries go.
    pub removed: BTreeSet<String>,
    pub notices: Vec<String>,
    pub changes: BTreeMap<PathBuf, StagedChange>,
    /// Whether some ported hook will wait for the user's approval.
    pub needs_approval: bool,
    pub(super) has_left_out_named_hook: bool,
    /// Whether an approved entry gives way to one that is not approved.
    pub(super) costs_approval: bool,
    /// As it is to become, and as it is stored.
    pub(super) record: PortRecord,
    pub(super) known: Option<PortRecord>,
    originals: Originals,
}

impl PortPlan {
    pub(super) fn build(
        local: &LocalContext,
        host: &'static dyn Host,
        records: &PortRecords,
        request: Request,
    ) -> anyhow::Result<Self> {
        let local = &local.with_fresh_files();
        let outside = outside_projects(local);
        let journal = JournalFile::read(&local.state, &local.roots)?;
        let destination = Destination::of(local, host).context("the host takes no ported hooks")?;
        let marks = destination.open(&outside.files)?.port_marks();
        let originals = Originals::read(&outside, &journal);
        let folder = destination.stored_folder(local);
        let known = records.get(host.name().as_str(), &folder).cloned();
        let source = stored_path(local, &originals.inventory.config_dir);
        let mut record = known.clone().unwrap_or_else(|| PortRecord {
            host: host.name().as_str().into(),
            folder,
            source: source.clone(),
            named: marks.iter().map(|mark| mark.original.clone()).collect(),
            ..PortRecord::default()
        });
        ensure!(
            record.source == source,
            "{} holds the hooks of {}, and takes those of only one config folder",
            destination.file.display(),
            local.roots.home.join(&record.source).display()
        );
        if known.is_some() {
            originals.follow_changed_hooks(&mut record);
        }
        let mut plan = Self {
            host,
            file: destination.file.clone(),
            ported: Vec::new(),
            left_out: Vec::new(),
            removed: BTreeSet::new(),
            notices: Vec::new(),
            changes: BTreeMap::new(),
            needs_approval: false,
            has_left_out_named_hook: false,
            costs_approval: false,
            record,
            known,
            originals,
        };
        let in_project = local.discover_host(host);
        let mut named = Vec::new();
        if let Request::Add(given) = request {
            named = plan.add_request(local, &journal, given, &in_project)?;
        }
        let wanted = plan.choose_hooks(local, &marks, &in_project);
        plan.stage_entries(&outside, &destination, &marks, wanted)?;
        plan.originals.note_seen_hooks(&mut plan.record);
        let mut failed = plan.left_out.iter().filter(|it| !it.is_running);
        plan.has_left_out_named_hook = failed.any(|it| named.contains(&it.hook.id));
        Ok(plan)
    }

    pub(super) fn has_something_to_write(&self) -> bool {
        match &self.known {
            Some(known) => *known != self.record || !self.changes.is_empty(),
            None => !self.ported.is_empty() || !self.changes.is_empty(),
        }
    }

    /// What each of `ported` loses. It reads their code.
    pub(super) fn losses(&self, local: &LocalContext) -> Vec<Vec<String>> {
        let target = local.target_for(&self.originals.inventory);
        let source = HostContext {
            host: self.originals.host,
            inventory: &self.originals.inventory,
            target: &target,
            files: &local.files,
        };
        let ported = self.ported.iter();
        ported.map(|(hook, _)| losses(source, hook)).collect()
    }

    /// Adds what the user asks for to the record. Returns the ids of the hooks that were named one by one.
    fn add_request(
        &mut self,
        local: &LocalContext,
        journal: &JournalFile,
        given: &[String],
        in_project: &Inventory,
    ) -> anyhow::Result<Vec<String>> {
        let user = SourceKind::User.as_str();
        if let Some(fault) = self.originals.unreadable_file_of(user) {
            let file = fault.location.file.display();
            bail!("{file}: {} Mend that, and try again", fault.message);
        }
        let config_dir = &self.originals.inventory.config_dir;
        ensure!(
            config_dir.is_dir(),
            "there are no hooks to port, since {} does not exist",
            config_dir.display()
        );
        // The user may be in another project now, or have taken the other copy out.
        self.record.duplicates.clear();
        if given.is_empty() {
            self.record.owners.insert(user.into());
            return Ok(Vec::new());
        }
        let here = Originals::read(local, journal);
        let mut named = Vec::new();
        let mut of_project = Vec::new();
        for word in given {
            let (hooks, owner) = here.find(word)?;
            let ids: Vec<_> = hooks.iter().map(|hook| hook.id.clone()).collect();
            if !ids.iter().any(|id| self.originals.hook(id).is_some()) {
                of_project.extend(hooks);
                named.extend(ids);
            } else if let Some(owner) = owner {
                self.record.owners.insert(owner);
            } else {
                self.record.named.extend(ids.clone());
                named.extend(ids);
            }
        }
        let (mapped, left_out) = self.map(local, &here, &of_project);
        self.left_out.extend(left_out);
        for hook in mapped {
            match find_running_copy(&hook, in_project) {
                Some(copy) => self.leave_out_duplicate(&hook, copy),
                None => self.leave_out(&hook, ONLY_THIS_PROJECT, false),
            }
        }
        Ok(named)
    }

    fn map(
        &self,
        local: &LocalContext,
        originals: &Originals,
        hooks: &[Rc<Hook>],
    ) -> (Vec<PortedHook>, Vec<LeftOut>) {
        let source = HostContext {
            host: originals.host,
            inventory: &originals.inventory,
            target: &local.target_for(&originals.inventory),
            files: &local.files,
        };
        map_hooks(source, hooks, self.host)
    }

    /// The chosen hooks that the host can run, and does not run already.
    fn choose_hooks(
        &mut self,
        local: &LocalContext,
        marks: &[PortMark],
        in_project: &Inventory,
    ) -> Vec<PortedHook> {
        let mut hooks = Vec::new();
        for hook in self.originals.chosen(&self.record) {
            let is_in_doubt = self.originals.is_in_doubt(owner_of(&hook.id));
            let reason = if self.originals.disabled.contains(&hook.id) {
                "it is switched off"
            } else if is_in_doubt && hook.load_state != LoadState::Rejected {
                "a file on which it depends cannot be read"
            } else if hook.plugin().is_some_and(|plugin| plugin.enabled.is_none()) {
                "its plugin is not enabled for all your projects, and a ported hook runs in all"
            } else {
                hooks.push(hook);
                continue;
            };
            self.left_out.push(LeftOut::new(&hook, reason));
        }
        let (mapped, left_out) = self.map(local, &self.originals, &hooks);
        self.left_out.extend(left_out);
        let mut wanted = Vec::new();
        for hook in mapped {
            let id = hook.original().id.clone();
            let is_ported = marks.iter().any(|mark| mark.original == id);
            match find_running_copy(&hook, in_project) {
                // The other copy may be one project's, or get payloads that it cannot read.
                Some(copy) if is_ported => self.notices.push(format!(
                    "{id} runs twice on {}, since it is also in {}. Take it out there.",
                    self.host.display_name(),
                    display_path(&copy.document().path)
                )),
                Some(copy) => {
                    self.leave_out_duplicate(&hook, copy);
                    self.record.duplicates.insert(id);
                    continue;
                }
                None if self.record.duplicates.contains(&id) => continue,
                None => {}
            }
            wanted.push(hook);
        }
        wanted
    }

    fn leave_out(&mut self, ported: &PortedHook, reason: &str, is_running: bool) {
        self.left_out
            .extend(ported.originals.iter().map(|hook| LeftOut {
                is_running,
                ..LeftOut::new(hook, reason)
            }));
    }

    fn leave_out_duplicate(&mut self, ported: &PortedHook, copy: &Hook) {
        let is_in_project = |hook: &Hook| {
            let kind = hook.file.hook_source.kind;
            matches!(kind, SourceKind::Project | SourceKind::Local)
        };
        let mut reason = format!(
            "{} already runs it from {}",
            self.host.display_name(),
            display_path(&copy.document().path)
        );
        if is_in_project(copy) && !is_in_project(ported.original()) {
            reason += ", in this project only. Porting it from another folder makes it run in all, and twice here";
        } else if !copy.is_translated() && !is_in_project(copy) && copy.plugin().is_none() {
            reason += ", untranslated. Take it out there, and port again";
        }
        self.leave_out(ported, &reason, true);
    }

    fn stage_entries(
        &mut self,
        outside: &LocalContext,
        destination: &Destination,
        marks: &[PortMark],
        wanted: Vec<PortedHook>,
    ) -> anyhow::Result<()> {
        let before = outside.discover_host(self.host);
        let entries_of = |id: &str| {
            let hooks = destination.hooks(&before);
            Vec::from_iter(hooks.filter(|hook| hook.ported_from() == Some(id)))
        };
        let stays = |mark: &&PortMark| {
            let original = self.originals.hook(&mark.original);
            self.originals.is_in_doubt(owner_of(&mark.original))
                || original.is_some_and(|hook| hook.load_state == LoadState::Rejected)
        };
        let mut kept: BTreeSet<_> = marks.iter().filter(stays).cloned().collect();
        let mut new = Vec::new();
        for mut hook in wanted {
            let (entry, mark) = self.write_entry(outside, &mut hook)?;
            let old = marks.iter().find(|old| old.original == mark.original);
            // A copy that the user has disabled stays as it is, and so stays off.
            let entries = entries_of(&mark.original);
            let is_off = entries.iter().any(|entry| entry.is_switched_off());
            let state = match old {
                Some(old) if *old == mark || is_off => {
                    kept.insert(old.clone());
                    self.needs_approval |= entries.iter().any(|entry| {
                        matches!(entry.approval, Approval::Missing | Approval::HookChanged)
                    });
                    EntryState::Unchanged
                }
                Some(_) => EntryState::Updated,
                None => EntryState::Added,
            };
            if state != EntryState::Unchanged {
                new.push(entry);
            }
            self.ported.push((hook, state));
        }
        let outdated: Vec<_> = marks.iter().filter(|it| !kept.contains(it)).collect();
        for mark in &outdated {
            let entries = entries_of(&mark.original);
            self.costs_approval |= !new.is_empty() && entries.into_iter().any(is_approved);
            let mut ported = self.ported.iter();
            if !ported.any(|(hook, _)| hook.original().id == mark.original) {
                self.removed.insert(mark.original.clone());
            }
        }
        self.needs_approval |= !new.is_empty() && !self.host.how_to_approve().is_empty();
        let has_new = !new.is_empty();
        if has_new || !outdated.is_empty() {
            destination.stage(&outside.files, &before, &kept, new, &mut self.record)?;
        }
        let files = &outside.files;
        files.group_atomically(files.changes().keys().map(PathBuf::as_path));
        self.changes = files.changes();
        let after = outside.discover_host(self.host);
        if has_new {
            destination.ensure_loadable(&after)?;
        }
        let mut entries = destination.hooks(&after);
        if entries.any(|it| it.ported_from().is_some() && it.load_state == LoadState::Disabled) {
            let name = self.host.display_name();
            let notice = format!("{name}'s own settings switch ported hooks off.");
            self.notices.push(notice);
        }
        Ok(())
    }

    fn write_entry(
        &self,
        local: &LocalContext,
        ported: &mut PortedHook,
    ) -> anyhow::Result<(MatcherGroup, PortMark)> {
        let text = |path: &Path| {
            let text = path.to_str().map(String::from);
            text.with_context(|| format!("{} is not valid text", path.display()))
        };
        let original = ported.original().clone();
        let folders = self.originals.host.plugin_folders(&original);
        ported.wrapped.options.plugin_root = folders.root.map(text).transpose()?;
        ported.wrapped.options.plugin_data = folders.data.map(text).transpose()?;
        let launcher = text(&local.state.launcher_path())?;
        let os = local.roots.environment.os();
        let arguments = ported.wrapped.to_shell_args(os);
        let line = hookwright_command_line(&launcher, &[&arguments], self.host.name(), os);
        let mut entry = ported.to_group(vec![(COMMAND, line.into())]);
        let mark = PortMark::add_to(&mut entry, &original.id);
        Ok((entry, mark))
    }
}

const ONLY_THIS_PROJECT: &str = "it belongs to this project, and a ported hook runs in all";
