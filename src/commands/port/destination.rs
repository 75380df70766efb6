//! The file of another host's that holds the ported hooks, and how it gets back to what it was.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use hookwright_core::fs::{Files, ReadError};
use hookwright_core::hosts::{Host, join_normalized};
use hookwright_core::model::{Approval, Hook, Inventory, LoadState, Owner};
use hookwright_core::repair::{
    GroupPosition, HooksFileEditor, MatcherGroup, PortMark, PortRecord, sha256_hex,
};
use hookwright_syntax::document::Node;
use serde_json::json;

use crate::commands::local_hooks::LocalContext;

/// Tells the files that make a plugin of the folder from a user's own of the same name.
const MARKER: &str = "Claude Code's hooks, as hookwright has ported them.";

pub(super) struct Destination {
    pub host: &'static dyn Host,
    pub file: PathBuf,
    config_dir: PathBuf,
    plugin: Option<PathBuf>,
}

/// How a config folder is named in a [`PortRecord`].
pub(super) fn stored_path(local: &LocalContext, folder: &Path) -> PathBuf {
    let home = &local.roots.home;
    let real = local.files.real_path(folder);
    let below_home = real
        .strip_prefix(local.files.real_path(home))
        .or(folder.strip_prefix(home));
    below_home.unwrap_or(&real).to_owned()
}

/// An approval that cannot be looked up may well have been given.
pub(super) fn is_approved(hook: &Hook) -> bool {
    matches!(hook.approval, Approval::Given | Approval::Unknown)
}

impl Destination {
    pub fn of(local: &LocalContext, host: &'static dyn Host) -> Option<Self> {
        let layout = host.port_layout()?;
        let config_dir = host.config_dir(&local.roots);
        Some(Self {
            host,
            file: join_normalized(&config_dir, layout.user_file),
            plugin: layout
                .user_plugin
                .map(|folder| join_normalized(&config_dir, folder)),
            config_dir,
        })
    }

    pub fn stored_folder(&self, local: &LocalContext) -> PathBuf {
        stored_path(local, &self.config_dir)
    }

    pub fn open(&self, files: &Files) -> anyhow::Result<HooksFileEditor> {
        HooksFileEditor::open(files, self.host.name(), &self.file)
    }

    /// The hooks of `inventory` that stand in the file.
    pub fn hooks<'a>(&'a self, inventory: &'a Inventory) -> impl Iterator<Item = &'a Hook> {
        let hooks = inventory.hooks.iter().map(|hook| &**hook);
        hooks.filter(|hook| hook.document().path == self.file)
    }

    /// Stages the file with only the `kept` of its ported entries and the `new` ones, and brings `record` up to date.
    /// Says whether the file is then exactly as it was before any were ported.
    pub fn stage(
        &self,
        files: &Files,
        inventory: &Inventory,
        kept: &BTreeSet<PortMark>,
        new: Vec<MatcherGroup>,
        record: &mut PortRecord,
    ) -> anyhow::Result<bool> {
        let has_entries = !kept.is_empty() || !new.is_empty();
        if !new.is_empty() {
            self.ensure_private(files)?;
        }
        let mut editor = self.open(files)?;
        if editor.original_bytes.is_none() {
            let folders = self.file.ancestors().skip(1);
            record.new_folders = folders.take_while(|folder| !folder.exists()).count();
        }
        let (before, is_exact) = self.without_ports(files, record)?;
        editor.update_ports(kept, new, &self.approved_positions(inventory))?;
        let bytes = editor.bytes();
        if has_entries {
            self.stage_file(files, &self.file, bytes)?;
            self.stage_plugin(files)?;
            record.before = before.and_then(|bytes| String::from_utf8(bytes).ok());
            record.emptied = Some(sha256_hex(&self.emptied(files)?.bytes()));
            return Ok(false);
        }
        let has_placeholders = bytes != self.emptied(files)?.bytes();
        match before {
            _ if has_placeholders => self.stage_file(files, &self.file, bytes)?,
            Some(before) => self.stage_file(files, &self.file, before)?,
            None => self.stage_removal(files, record),
        }
        record.before = None;
        record.emptied = None;
        Ok(is_exact && !has_placeholders)
    }

    /// The file with every ported entry taken out.
    fn emptied(&self, files: &Files) -> anyhow::Result<HooksFileEditor> {
        let mut editor = self.open(files)?;
        editor.update_ports(&BTreeSet::new(), Vec::new(), &BTreeSet::new())?;
        Ok(editor)
    }

    /// What the file would hold had nothing been ported, and whether that is known to the byte.
    fn without_ports(
        &self,
        files: &Files,
        record: &PortRecord,
    ) -> anyhow::Result<(Option<Vec<u8>>, bool)> {
        let emptied = self.emptied(files)?;
        let bytes = emptied.bytes();
        let original = emptied.original_bytes.as_ref();
        Ok(if original.is_none_or(|original| *original == bytes) {
            (original.cloned(), true)
        } else if record.emptied == Some(sha256_hex(&bytes)) {
            (record.before.clone().map(String::into_bytes), true)
        } else {
            ((!emptied.is_blank()).then_some(bytes), false)
        })
    }

    fn approved_positions(&self, inventory: &Inventory) -> BTreeSet<GroupPosition> {
        let position = |hook: &Hook| {
            let groups = hook.event_map.get(&hook.event)?.items();
            let holds_hook = |group: &Node| group.span.contains(&hook.entry.span.start);
            Some((hook.event.clone(), groups.iter().position(holds_hook)?))
        };
        let approved = self.hooks(inventory).filter(|hook| is_approved(hook));
        approved.filter_map(position).collect()
    }

    /// An entry names this machine's launcher. A plugin's folder keeps itself out of git.
    fn ensure_private(&self, files: &Files) -> anyhow::Result<()> {
        let nearest = self.file.ancestors().find(|path| path.exists());
        let is_shared = nearest.is_some_and(|path| {
            path != self.config_dir
                && path.starts_with(&self.config_dir)
                && Owner::Machine.unless_shared(files, &self.config_dir, path) != Owner::Machine
        });
        ensure!(
            self.plugin.is_some() || !is_shared,
            "{} is behind a link or is tracked by git, so it reaches other machines and cannot name a program on this one",
            self.file.display()
        );
        Ok(())
    }

    /// Fails if the host would not load the staged entries, as when another part of their file is invalid.
    pub fn ensure_loadable(&self, staged: &Inventory) -> anyhow::Result<()> {
        let mut ported = self.hooks(staged).filter(|it| it.ported_from().is_some());
        if !ported.any(|hook| hook.load_state == LoadState::Rejected) {
            return Ok(());
        }
        let fault = staged
            .faults
            .iter()
            .find(|it| it.location.file == self.file);
        bail!(
            "{} does not load {}. {}Mend that, and try again",
            self.host.display_name(),
            self.file.display(),
            fault.map_or(String::new(), |fault| format!("{} ", fault.message))
        )
    }

    fn stage_file(&self, files: &Files, path: &Path, bytes: Vec<u8>) -> anyhow::Result<()> {
        files
            .stage_file(path, bytes)
            .map_err(|cause| anyhow!("cannot read {}: {cause}", path.display()))
    }

    /// The files that make a plugin of the folder, where the host needs one.
    fn plugin_files(&self) -> Vec<(PathBuf, String)> {
        let Some(folder) = &self.plugin else {
            return Vec::new();
        };
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let manifest = json!({"name": name, "version": "1.0.0", "description": MARKER});
        let manifest_path = join_normalized(folder, self.host.spec().folders.plugin_manifest);
        vec![
            (manifest_path, format!("{manifest:#}\n")),
            (folder.join(".gitignore"), format!("# {MARKER}\n*\n")),
        ]
    }

    fn stage_plugin(&self, files: &Files) -> anyhow::Result<()> {
        for (path, text) in self.plugin_files() {
            match files.read(&path) {
                Err(ReadError::Missing) => self.stage_file(files, &path, text.into())?,
                read => {
                    let bytes = read.with_context(|| format!("cannot read {}", path.display()))?;
                    ensure!(
                        has_marker(&bytes),
                        "{} is not hookwright's. Move it away, and try again",
                        path.display()
                    );
                }
            }
        }
        Ok(())
    }

    fn stage_removal(&self, files: &Files, record: &PortRecord) {
        let mut kept = self.file.ancestors().skip(1 + record.new_folders);
        let mut kept = kept.next().unwrap_or(&self.config_dir);
        if let Some(folder) = self.plugin.as_ref().filter(|it| kept.starts_with(it)) {
            kept = folder.parent().unwrap_or(folder);
        }
        files.stage_removal(&self.file, kept);
        for (path, _) in self.plugin_files() {
            if files.read(&path).is_ok_and(|bytes| has_marker(&bytes)) {
                files.stage_removal(&path, kept);
            }
        }
    }
}

fn has_marker(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, MARKER.as_bytes()).is_some()
}
