//! Which file a hook means when it names a script from the working directory.

use std::path::{Path, PathBuf};

use crate::analysis::{FailureEffect, Step};
use crate::model::SourceKind;
use crate::rules::context::AnalysedStep;

/// Whether a hook that runs in every project names a file that only some of them have, and allows for that.
pub fn is_optional_project_script(analysed: AnalysedStep) -> bool {
    let Some(script) = analysed
        .step
        .script
        .as_ref()
        .filter(|script| script.relative_path.is_some())
    else {
        return false;
    };
    let is_other_copy = |step: &Step| {
        step.script
            .as_ref()
            .is_some_and(|other| other.relative_path.is_none() && other.name() == script.name())
    };
    let is_optional = matches!(
        analysed.step.flow.on_failure,
        FailureEffect::Handled | FailureEffect::Masked
    );
    match analysed.hook.file.hook_source.kind {
        SourceKind::Project | SourceKind::Local => false,
        SourceKind::User if is_optional && analysed.is_in_command() => true,
        _ => analysed.analysis.steps.iter().any(is_other_copy),
    }
}

/// The file that a relative path was meant to name.
pub fn intended_relative_script(analysed: AnalysedStep) -> Option<PathBuf> {
    if is_optional_project_script(analysed) {
        return None;
    }
    let relative = analysed
        .step
        .script
        .as_ref()
        .filter(|script| !script.is_checked_for)?
        .relative_path
        .as_deref()?;
    let inventory = analysed.context.inventory;
    let hook_source = &analysed.hook.file.hook_source;
    let beside = |file: &Path| file.parent().map(Path::to_owned);
    let caller = analysed
        .step
        .parent
        .and_then(|parent| beside(&analysed.analysis.steps[parent].script.as_ref()?.path));
    let folders = match (&hook_source.plugin, hook_source.kind) {
        (Some(plugin), _) => [
            Some(plugin.root.clone()),
            caller,
            beside(&analysed.hook.document().path),
        ],
        (_, SourceKind::User) => [
            Some(inventory.home.clone()),
            Some(inventory.config_dir.clone()),
            caller,
        ],
        _ => [
            Some(inventory.project.clone()),
            caller,
            beside(&analysed.hook.document().path),
        ],
    };
    let candidates = folders
        .into_iter()
        .flatten()
        .map(|folder| folder.join(relative).components().collect());
    candidates
        .into_iter()
        .find(|path: &PathBuf| analysed.context.files.is_file(path))
}
