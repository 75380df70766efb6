//! Linked git worktrees, and the hooks of the main checkout that one of them lacks.

use std::path::{Path, PathBuf};

use hookwright_protocol::keys::entry;
use hookwright_syntax::document::Node;

use super::reader::InventoryReader;
use crate::fs::Files;
use crate::fs::git::linked_git_dir;
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookSource, SourceKind};

/// The first work tree of the repository, if `root` is a linked one.
pub(super) fn main_checkout(root: &Path) -> Option<PathBuf> {
    let files = Files::default();
    let git_folder = linked_git_dir(root)?;
    let worktrees = git_folder
        .parent()
        .filter(|up| up.ends_with(".git/worktrees"))?;
    Some(files.real_path(worktrees.parent()?.parent()?))
}

/// Reports the hooks that the main checkout has in a file which this worktree, at `path`, does not have.
pub(super) fn report_missing_in_worktree(
    reader: &mut InventoryReader<'_>,
    path: &Path,
    source_kind: SourceKind,
) {
    let Some(original) = reader.inventory.in_main_checkout(path) else {
        return;
    };
    if reader.files.exists(path) {
        return;
    }
    let Ok(document) = reader.files.document(&original) else {
        return;
    };
    let commented = document
        .syntax_error
        .is_some()
        .then(|| document.allowing_comments());
    let document = commented.as_ref().unwrap_or(&document);
    let has_groups = |events: &&Node| {
        events
            .members()
            .iter()
            .any(|event| !event.node.items().is_empty())
    };
    let Some(events) = document.get(entry::HOOKS).filter(has_groups) else {
        return;
    };
    let name = path
        .strip_prefix(&reader.inventory.checkouts[0])
        .unwrap_or(path)
        .display();
    let (cause, advice) = if reader.files.is_tracked(&original) {
        (
            format!("its branch does not have {name}"),
            "Merge the branch that has the file, or copy it here.",
        )
    } else {
        (
            format!("{name} is not tracked by git"),
            "Commit the file, or copy it into this worktree.",
        )
    };
    let message = format!(
        "The main checkout has hooks that this worktree lacks, because {cause}. They do not run here."
    );
    let location = document.location(events.span.start..events.span.start);
    let fault = ConfigFault::at_location(
        Kind::SwitchedOff,
        &HookSource::settings(source_kind),
        location,
        message,
    );
    reader.inventory.faults.push(fault.with_advice(advice));
}
