//! A script that is there for a session in the main checkout's root, and not for one that starts where this does.

use super::RULE;
use crate::finding::Finding;
use crate::rules::At;
use crate::trace::Script;

/// For a script that this linked worktree lacks, and the main checkout has.
pub(super) fn in_main_checkout(at: At, script: &Script) -> Option<String> {
    let files = at.site.files;
    let original = at
        .site
        .inventory
        .in_main_checkout(&script.path)
        .filter(|path| files.is_file(path))?;
    let advice = if files.is_tracked(&original) {
        "and this worktree's branch does not have it. Merge the branch that does, or copy the file here"
    } else {
        "untracked, so git gave this worktree no copy. Commit the file, or copy it here"
    };
    Some(format!(
        "It is in the main checkout, at {}, {advice}.",
        original.display()
    ))
}

/// A hook that loads in a subfolder gets that subfolder as its project. The entry is right for a session in the
/// project's own folder, so there is nothing to repair.
pub(super) fn from_subfolder(at: At) -> Option<Finding> {
    let inventory = at.site.inventory;
    let script = at.step.script.as_ref()?;
    if inventory.start == inventory.project || inventory.needs_other_start(at.hook) {
        return None;
    }
    if script.bytes.is_none() || script.is_tested || !at.is_in_command() || !at.step.flow.is_certain
    {
        return None;
    }
    let span = &at.word_of(script).word.span;
    let path = inventory
        .start
        .join(script.path.strip_prefix(&inventory.project).ok()?);
    let names_project = at.step.text.slice(span).contains("_PROJECT_DIR");
    if !names_project || at.site.files.exists(&path) {
        return None;
    }
    let host = at.site.host.title();
    let message = format!(
        "When {host} starts in this subfolder, that is the hook's project, and {} does not exist.",
        path.display()
    );
    let advice = format!(
        "Start {host} in {}, or write the script's full path.",
        inventory.project.display()
    );
    Some(at.finding(&RULE, span, message).advise(advice))
}
