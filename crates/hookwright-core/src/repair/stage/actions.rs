//! Stages a file's edits, and the actions that change a file as a whole.

use std::path::Path;
use std::rc::Rc;

use hookwright_syntax::document::apply_edits;
use hookwright_syntax::encoding::{Encoding, without_carriage_returns};

use super::edits::FileEdits;
use crate::fs::{Files, ReadError};
use crate::hosts::HostContext;
use crate::model::{Finding, RepairAction};
use crate::repair::intercept::{stage_intercept, stage_variable};
use crate::repair::stage_error::{StageError, file_name};

pub(super) fn stage_edits(files: &Files, file: &FileEdits) -> Result<(), StageError> {
    let name = || file_name(&file.path);
    let edited = match &file.document {
        Some(document) => document.apply_edits(&file.edits),
        None => {
            let bytes = read(files, &file.path)?;
            let text = str::from_utf8(&bytes).map_err(|_| StageError::NotText(name()))?;
            apply_edits(text, &file.edits).map(String::into_bytes)
        }
    };
    let edited = edited.ok_or_else(|| StageError::BadEdit(name()))?;
    if files.stage_bytes(&file.path, edited) {
        return Ok(());
    }
    read(files, &file.path)?;
    Err(StageError::NoChange(name()))
}

/// Stages those actions of the finding's first repair that are no text edits.
pub(super) fn stage_whole_file_actions(
    context: HostContext,
    finding: &Finding,
) -> Result<(), StageError> {
    let files = context.files;
    let actions = &finding.repairs[0].actions;
    // All files are read before any is converted, and held meanwhile, so that the repair is whole or not made.
    let _held = actions
        .iter()
        .filter(|action| matches!(action, RepairAction::ConvertLineEnds(_)))
        .filter_map(RepairAction::file)
        .map(|path| read(files, path))
        .collect::<Result<Vec<_>, _>>()?;
    for action in actions {
        stage_action(context, finding, action)?;
    }
    Ok(())
}

fn stage_action(
    context: HostContext,
    finding: &Finding,
    action: &RepairAction,
) -> Result<(), StageError> {
    let files = context.files;
    match action {
        RepairAction::RemoveFile(path) => {
            let Some(plugin) = &finding.hook_source.plugin else {
                return Err(StageError::OutsidePlugin(file_name(path)));
            };
            if !files.stage_removal(path, &plugin.root) {
                let cause = files.read(path).err().unwrap_or(ReadError::Missing);
                return Err(StageError::Unreadable(file_name(path), cause));
            }
        }
        RepairAction::Reencode(path) => {
            let bytes = Encoding::to_plain_utf8(&read(files, path)?)
                .ok_or_else(|| StageError::NotText(file_name(path)))?;
            files.stage_bytes(path, bytes);
        }
        RepairAction::ConvertLineEnds(path) => {
            let bytes = read(files, path)?;
            files.stage_bytes(path, without_carriage_returns(&bytes));
        }
        RepairAction::AddLine(path, line) => {
            let is_added = files.stage_appended_line(path, line);
            if !is_added {
                read(files, path)?;
                return Err(StageError::NotText(file_name(path)));
            }
        }
        RepairAction::MakeExecutable(path) => {
            let mode = files
                .mode(path)
                .ok_or_else(|| StageError::NoMode(file_name(path)))?;
            // Whoever may read it may run it.
            files.stage_mode(path, mode | (mode & 0o444) >> 2);
        }
        RepairAction::SetVariable(path, name, value) => stage_variable(files, path, name, value)?,
        RepairAction::Intercept(path, changes) => stage_intercept(context, finding, path, changes)?,
        _ => {}
    }
    Ok(())
}

fn read(files: &Files, path: &Path) -> Result<Rc<[u8]>, StageError> {
    files
        .read(path)
        .map_err(|cause| StageError::Unreadable(file_name(path), cause))
}
