//! A script that is there for a session in the main checkout's root, and not for one that starts where this does.

use super::rule::RULE;
use crate::analysis::Script;
use crate::model::Finding;
use crate::rules::context::AnalysedStep;

/// For a script that this linked worktree lacks, and the main checkout has.
pub(super) fn main_checkout_advice(analysed: AnalysedStep, script: &Script) -> Option<String> {
    let files = analysed.context.files;
    let original = analysed
        .context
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
pub(super) fn check_subfolder_start(analysed: AnalysedStep) -> Option<Finding> {
    let inventory = analysed.context.inventory;
    let script = analysed.step.script.as_ref()?;
    if inventory.start_dir == inventory.project || inventory.loads_only_elsewhere(analysed.hook) {
        return None;
    }
    if script.bytes.is_none()
        || script.is_checked_for
        || !analysed.is_in_command()
        || !analysed.step.flow.always_runs
    {
        return None;
    }
    let span = &analysed.script_argument(script).word.span;
    let path = inventory
        .start_dir
        .join(script.path.strip_prefix(&inventory.project).ok()?);
    let names_project = analysed.step.text.slice(span).contains("_PROJECT_DIR");
    if !names_project || analysed.context.files.exists(&path) {
        return None;
    }
    let host = analysed.context.host.display_name();
    let message = format!(
        "When {host} starts in this subfolder, that is the hook's project, and {} does not exist.",
        path.display()
    );
    let advice = format!(
        "Start {host} in {}, or write the script's full path.",
        inventory.project.display()
    );
    Some(analysed.finding(&RULE, span, message).with_advice(advice))
}
