//! A script named from the working directory, which follows the agent's `cd`.

use std::path::{Path, PathBuf};

use hookwright_syntax::document::TextEdit;

use super::{AnalysedStep, RuleContext, rule};
use crate::analysis::{FailureEffect, Step};
use crate::model::{
    Finding, InSharedFile, Severity, SourceKind, StartFailure, Unattended, WorkingDirPolicy,
};

rule! {
    id: "relative-path",
    severity: Error,
    summary: "A script is named from whatever folder the agent happens to be in",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::Loud,
    fails_like: Some("missing-script"),
    in_shared_file: InSharedFile::WithholdRepair,
}

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    scene.steps().filter_map(check_step).collect()
}

/// Whether a hook that runs in every project names a file that only some of them have, and allows for that.
pub(super) fn is_optional_project_script(at: AnalysedStep) -> bool {
    let Some(script) = at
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
        at.step.flow.on_failure,
        FailureEffect::Handled | FailureEffect::Masked
    );
    match at.hook.file.hook_source.kind {
        SourceKind::Project | SourceKind::Local => false,
        SourceKind::User if is_optional && at.is_in_command() => true,
        _ => at.analysis.steps.iter().any(is_other_copy),
    }
}

/// The file that a relative path was meant to name.
pub(super) fn intended_script(at: AnalysedStep) -> Option<PathBuf> {
    if is_optional_project_script(at) {
        return None;
    }
    let relative = at
        .step
        .script
        .as_ref()
        .filter(|script| !script.is_checked_for)?
        .relative_path
        .as_deref()?;
    let (inventory, holder) = (at.context.inventory, &at.hook.file.hook_source);
    let beside = |file: &Path| file.parent().map(Path::to_owned);
    let caller = at
        .step
        .parent
        .and_then(|parent| beside(&at.analysis.steps[parent].script.as_ref()?.path));
    let folders = match (&holder.plugin, holder.kind) {
        (Some(plugin), _) => [
            Some(plugin.root.clone()),
            caller,
            beside(&at.hook.document().path),
        ],
        (_, SourceKind::User) => [
            Some(inventory.home.clone()),
            Some(inventory.config_dir.clone()),
            caller,
        ],
        _ => [
            Some(inventory.project.clone()),
            caller,
            beside(&at.hook.document().path),
        ],
    };
    let candidates = folders
        .into_iter()
        .flatten()
        .map(|folder| folder.join(relative).components().collect());
    candidates
        .into_iter()
        .find(|path: &PathBuf| at.context.files.is_file(path))
}

fn check_step(at: AnalysedStep) -> Option<Finding> {
    let (path, script) = (intended_script(at)?, at.step.script.as_ref()?);
    let (relative, word) = (
        script.relative_path.as_deref()?,
        &at.script_argument(script).word,
    );
    let works_here = script.bytes.is_some();
    let is_in_plugin = at.hook.plugin().is_some();
    let working = at.analysis.launch.working_dir_policy;
    if works_here
        && working == WorkingDirPolicy::ProjectRoot
        && at.hook.file.hook_source.kind == SourceKind::Project
    {
        return None;
    }
    let message = if works_here && !is_in_plugin && working != WorkingDirPolicy::FollowsAgent {
        format!(
            "{relative} is looked for in the folder where {} was started, so the hook fails in any other.",
            at.context.host.display_name()
        )
    } else if works_here && !is_in_plugin {
        format!(
            "{relative} is looked for in the agent's current folder, so the hook fails once the agent has left this one."
        )
    } else {
        format!(
            "{relative} is looked for in the agent's current folder, but it lies in {}.",
            path.parent()?.display()
        )
    };
    let spelt = portable_path_word(at, relative, &path).filter(|_| word.literal().is_some());
    let advice = spelt
        .as_ref()
        .map_or("Write its full path.".into(), |spelt| {
            format!("Write {spelt}.")
        });
    let edit =
        spelt.and_then(|spelt| at.edit_action([TextEdit::replace(word.span.clone(), spelt)]));
    // A plugin's hook may mean the project's file of the same name, unless the plugin is itself the project.
    let is_doubtful = works_here
        && (!is_in_plugin
            || at.context.files.real_path(&script.path) != at.context.files.real_path(&path));
    Some(
        at.finding(&RULE, &word.span, message)
            .with_advice(advice)
            .cap_severity_if(Severity::Warning, is_doubtful)
            .with_repair(edit),
    )
}

/// The path as a word that holds on every machine.
fn portable_path_word(at: AnalysedStep, relative: &str, path: &Path) -> Option<String> {
    let slashed = |path: &Path| path.to_string_lossy().replace('\\', "/");
    let text = slashed(path);
    let below_home = text.strip_prefix(&slashed(&at.context.inventory.home));
    match at.hook.file.hook_source.kind {
        // The user's hook runs in every project, and one that has such a file must go on running its own.
        SourceKind::User => {
            let relative = relative.trim_start_matches("./");
            let folder = below_home?.strip_suffix(relative)?.strip_suffix('/')?;
            let is_plain = |text: &str| {
                text.chars()
                    .all(|c| c.is_alphanumeric() || "/._-@".contains(c))
            };
            (at.step.text.is_posix() && is_plain(relative) && is_plain(folder)).then(|| {
                format!("\"$([ -e ./{relative} ] && echo . || echo \"$HOME{folder}\")/{relative}\"")
            })
        }
        // With no variable for the project, only git knows where it is on another machine.
        SourceKind::Project if at.analysis.launch.roots.is_empty() && !at.step.text.is_posix() => {
            None
        }
        SourceKind::Project if at.analysis.launch.roots.is_empty() => {
            let root = at
                .context
                .inventory
                .project
                .ancestors()
                .find(|up| at.context.files.exists(&up.join(".git")))?;
            let rest = text
                .strip_prefix(&slashed(root))
                .filter(|rest| !rest.contains(['"', '$', '`']))?;
            Some(format!("\"$(git rev-parse --show-toplevel){rest}\""))
        }
        _ if at.anchor_at_root(&text).is_some() => at.root_anchored_word(path),
        _ if at.step.text.dialect.is_some() && at.hook.plugin().is_none() => {
            at.quote_path(format!("${{HOME}}{}", below_home?))
        }
        _ => None,
    }
}
