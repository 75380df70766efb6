//! Stages a change to the table of intercepts, its scripts, and the variable that leads to them.

use std::path::Path;

use hookwright_protocol::wrapped::{LauncherOptions, OnFailure, OriginalCommand, WrappedCommand};

use super::script;
use super::table::{Entry, Scope, Table, plain_command};
use crate::fs::{Files, ReadError};
use crate::hosts::HostContext;
use crate::hosts::variable_file::with_variable;
use crate::model::{Finding, Hook, RepairAction};
use crate::repair::stage_error::{StageError, file_name};

/// Applies `changes` to the entry for the finding's hook, in the table at `path`.
pub fn stage_intercept(
    context: HostContext,
    finding: &Finding,
    path: &Path,
    changes: &[RepairAction],
) -> Result<(), StageError> {
    let folder = path.parent().unwrap_or(path);
    let mut table = Table::read(context, folder).map_err(StageError::Table)?;
    if let Some(hook) = finding.hook.as_ref().filter(|_| !changes.is_empty()) {
        change_entry(context, &mut table, hook, changes)?;
    }
    for action in &finding.repairs[0].actions {
        if let RepairAction::SetVariable(file, ..) = action {
            table.connected.insert(file.clone());
        }
    }
    stage_table(context, folder, &table)
}

fn change_entry(
    context: HostContext,
    table: &mut Table,
    hook: &Hook,
    changes: &[RepairAction],
) -> Result<(), StageError> {
    let known = table.entry_for(context, hook).cloned();
    let is_removal =
        |action: &RepairAction| matches!(action, RepairAction::SwitchOn | RepairAction::Unwrap);
    if changes.iter().any(is_removal) {
        table.entries.retain(|entry| Some(entry) != known.as_ref());
        return Ok(());
    }
    let mut wrapped = match known.as_ref().and_then(Entry::wrapped) {
        Some(wrapped) => wrapped,
        None => new_entry(context, hook).ok_or(StageError::NoCommand)?,
    };
    for action in changes {
        match action {
            RepairAction::Wrap(needs) => needs.add_to(&mut wrapped),
            RepairAction::DropRequirements(names) => wrapped.options.drop_requirements(names),
            _ => {}
        }
    }
    if hook.wrapper().is_some_and(|now| now.wrapped == wrapped) {
        return Err(StageError::NoChange("this hook".into()));
    }
    table.insert(Entry {
        folder: context.files.real_path(&context.inventory.config_dir),
        scope: Scope::of(context, hook),
        args: wrapped.to_args(),
    });
    Ok(())
}

fn new_entry(context: HostContext, hook: &Hook) -> Option<WrappedCommand> {
    let text = plain_command(hook)?;
    let command = hook.command.as_ref()?;
    let invocation = context
        .host
        .invocation(hook, command, context.inventory, context.target);
    let mut hooks = context.inventory.hooks.iter();
    let fails_closed =
        hooks.any(|other| plain_command(other) == Some(text) && other.fails_closed());
    Some(WrappedCommand {
        host: Some(hook.host),
        // There is no dialect for zsh. An entry that names none gets the account's shell.
        dialect: (!invocation.is_zsh).then_some(invocation.dialect),
        options: LauncherOptions {
            on_failure: if fails_closed {
                OnFailure::Block
            } else {
                OnFailure::Pass
            },
            ..LauncherOptions::default()
        },
        command: OriginalCommand::ShellForm(text.to_owned()),
    })
}

/// Stages the table with the scripts that follow from it.
pub(super) fn stage_table(
    context: HostContext,
    folder: &Path,
    table: &Table,
) -> Result<(), StageError> {
    let files = context.files;
    let path = Table::path(folder);
    let json =
        serde_json::to_vec_pretty(table).map_err(|_| StageError::NotText(file_name(&path)))?;
    stage_private(files, &path, [&json[..], b"\n"].concat(), 0o600)?;
    for script in script::render(context, folder, table) {
        let mode = if script.is_program { 0o700 } else { 0o600 };
        stage_private(files, &script.path, script.text.into_bytes(), mode)?;
        files.group_atomically([path.as_path(), &script.path]);
    }
    Ok(())
}

fn stage_private(files: &Files, path: &Path, bytes: Vec<u8>, mode: u32) -> Result<(), StageError> {
    files
        .stage_file(path, bytes)
        .map_err(|cause| StageError::Unreadable(file_name(path), cause))?;
    if cfg!(unix) {
        files.stage_mode(path, mode);
    }
    Ok(())
}

/// A new file is private, since people put keys into such files.
pub fn stage_variable(
    files: &Files,
    path: &Path,
    name: &str,
    value: &str,
) -> Result<(), StageError> {
    let edit = |bytes: &[u8]| {
        with_variable(path, bytes, name, value).ok_or_else(|| StageError::BadEdit(file_name(path)))
    };
    match files.read(path) {
        Ok(bytes) => {
            files.stage_bytes(path, edit(&bytes)?);
            Ok(())
        }
        Err(ReadError::Missing) => stage_private(files, path, edit(b"")?, 0o600),
        Err(cause) => Err(StageError::Unreadable(file_name(path), cause)),
    }
}
