//! The stored list of one host's intercepted commands. The names of the fields are stored, and must not change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hookwright_protocol::Meaning;
use hookwright_protocol::wrapped::{OriginalCommand, WrappedCommand};
use hookwright_run::intercept::FOLDER_NAME;
use serde::{Deserialize, Serialize};

use crate::fs::ReadError;
use crate::hosts::HostContext;
use crate::model::Hook;

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Table {
    version: u32,
    /// The first entry that fits a command counts, so the narrowest scopes come first.
    pub entries: Vec<Entry>,
    /// The files in which `patch` has set the variable, and in which `heal` may therefore set it again.
    pub connected: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    /// The config folder for which it was made.
    pub folder: PathBuf,
    pub scope: Scope,
    /// The launcher's arguments, which end with the command.
    pub args: Vec<String>,
}

/// Where a command is intercepted.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scope {
    Everywhere,
    /// In sessions in or below this folder.
    Project(PathBuf),
    /// In the hooks of the plugin in this folder.
    Plugin(PathBuf),
}

/// The folder of this host's table and scripts. `None` on a machine that is only described.
pub(super) fn folder(context: HostContext) -> Option<PathBuf> {
    let launcher = context.target.launcher_path()?;
    let state = context.files.real_path(launcher.parent()?.parent()?);
    Some(state.join(FOLDER_NAME).join(context.host.name().as_str()))
}

impl Table {
    pub fn path(folder: &Path) -> PathBuf {
        folder.join("table.json")
    }

    /// A damaged table counts as empty, since repairing fills it again. The error completes "Not repaired, because".
    pub fn read(context: HostContext, folder: &Path) -> Result<Self, String> {
        let path = Self::path(folder);
        let bytes = match context.files.read(&path) {
            Ok(bytes) => bytes,
            Err(ReadError::Missing) => Default::default(),
            Err(cause) => return Err(format!("{} cannot be read: {cause}", path.display())),
        };
        let value: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if value["version"].as_u64() > Some(VERSION.into()) {
            return Err(format!("{} is from a newer release", path.display()));
        }
        Ok(Self::deserialize(value).unwrap_or(Self {
            version: VERSION,
            entries: Vec::new(),
            connected: BTreeSet::new(),
        }))
    }

    /// The entry that the script would take for this hook.
    pub fn entry_for(&self, context: HostContext, hook: &Hook) -> Option<&Entry> {
        let command = plain_command(hook)?;
        self.entries.iter().find(|entry| {
            entry.command().is_some_and(|known| known == command)
                && entry.scope.covers(context, hook)
        })
    }

    /// Adds an entry, in place of one for the same command and scope.
    pub fn insert(&mut self, entry: Entry) {
        self.entries
            .retain(|known| known.scope != entry.scope || known.command() != entry.command());
        self.entries.push(entry);
        self.entries
            .sort_by(|one, other| other.scope.cmp(&one.scope));
    }
}

impl Entry {
    pub fn wrapped(&self) -> Option<WrappedCommand> {
        WrappedCommand::from_args(&self.args)
    }

    pub fn command(&self) -> Option<String> {
        match self.wrapped()?.command {
            OriginalCommand::ShellForm(text) => Some(text),
            OriginalCommand::ExecForm(_) => None,
        }
    }
}

impl Scope {
    /// The narrowest scope that holds wherever the host runs this hook.
    pub fn of(context: HostContext, hook: &Hook) -> Self {
        let inventory = context.inventory;
        if let Some(root) = exported_plugin_root(context, hook) {
            return Self::Plugin(root);
        }
        let path = &hook.document().path;
        if hook.plugin().is_some() || path.starts_with(&inventory.config_dir) {
            return Self::Everywhere;
        }
        let mut holders = inventory.project.ancestors();
        let holder = holders.find(|folder| path.starts_with(folder));
        let project = holder.filter(|folder| !inventory.home.starts_with(folder));
        Self::Project(
            context
                .files
                .real_path(project.unwrap_or(&inventory.project)),
        )
    }

    pub fn covers(&self, context: HostContext, hook: &Hook) -> bool {
        match self {
            Self::Everywhere => true,
            Self::Project(folder) => context
                .files
                .resolves_into(&context.inventory.start_dir, folder),
            Self::Plugin(root) => exported_plugin_root(context, hook).as_ref() == Some(root),
        }
    }
}

fn exported_plugin_root(context: HostContext, hook: &Hook) -> Option<PathBuf> {
    context.host.spec().exported_name(Meaning::PluginRoot)?;
    let root = context.host.plugin_folders(hook).root?;
    Some(context.files.real_path(root))
}

/// The text that the host gives to its shell, unless the entry is in exec form or names a launcher itself.
pub(super) fn plain_command(hook: &Hook) -> Option<&str> {
    let command = hook.command.as_ref()?;
    match &command.original {
        OriginalCommand::ShellForm(text)
            if command.outer_wrapper().is_none() || command.is_intercepted =>
        {
            Some(text)
        }
        _ => None,
    }
}
