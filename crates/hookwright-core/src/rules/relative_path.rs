//! A script named from the working directory, which follows the agent's `cd`.

use std::path::Path;

use hookwright_syntax::document::TextEdit;

use super::context::{AnalysedStep, RuleContext};
use super::declaration::rule;
use super::shared::relative_script::intended_relative_script;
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

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.steps().filter_map(check_step).collect()
}

fn check_step(analysed: AnalysedStep) -> Option<Finding> {
    let path = intended_relative_script(analysed)?;
    let script = analysed.step.script.as_ref()?;
    let relative = script.relative_path.as_deref()?;
    let word = &analysed.script_argument(script).word;
    let works_here = script.bytes.is_some();
    let is_in_plugin = analysed.hook.plugin().is_some();
    let policy = analysed.analysis.invocation.working_dir_policy;
    if works_here
        && policy == WorkingDirPolicy::ProjectRoot
        && analysed.hook.file.hook_source.kind == SourceKind::Project
    {
        return None;
    }
    if policy == WorkingDirPolicy::OwnFolder {
        return (!works_here).then(|| own_folder_finding(analysed, relative, &path))?;
    }
    let message = if works_here && !is_in_plugin && policy != WorkingDirPolicy::FollowsAgent {
        format!(
            "{relative} is looked for in the folder where {} was started, so the hook fails in any other.",
            analysed.context.host.display_name()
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
    let replacement = if word.literal().is_some() {
        portable_path_word(analysed, relative, &path)
    } else {
        None
    };
    let advice = replacement
        .as_ref()
        .map_or("Write its full path.".into(), |replacement| {
            format!("Write {replacement}.")
        });
    let edit = replacement.and_then(|replacement| {
        analysed.edit_action([TextEdit::replace(word.span.clone(), replacement)])
    });
    // A plugin's hook may mean the project's file of the same name, unless the plugin is itself the project.
    let is_doubtful = works_here
        && (!is_in_plugin
            || analysed.context.files.real_path(&script.path)
                != analysed.context.files.real_path(&path));
    Some(
        analysed
            .finding(&RULE, &word.span, message)
            .with_advice(advice)
            .cap_severity_if(Severity::Warning, is_doubtful)
            .with_repair(edit),
    )
}

/// For a hook that its host starts in the folder of its own plugin or settings.
fn own_folder_finding(analysed: AnalysedStep, relative: &str, path: &Path) -> Option<Finding> {
    let folder = &analysed.analysis.invocation.working_dir;
    let message = format!(
        "{} starts this hook in the folder {}, and {relative} is not there.",
        analysed.context.host.display_name(),
        folder.file_name()?.display()
    );
    let advice = match path.strip_prefix(folder) {
        Ok(rest) => format!("Write ./{}.", rest.to_string_lossy().replace('\\', "/")),
        Err(_) => format!(
            "Write its full path: it lies in {}.",
            path.parent()?.display()
        ),
    };
    let word = &analysed
        .script_argument(analysed.step.script.as_ref()?)
        .word;
    Some(
        analysed
            .finding(&RULE, &word.span, message)
            .with_advice(advice),
    )
}

/// The path as a word that holds on every machine.
fn portable_path_word(analysed: AnalysedStep, relative: &str, path: &Path) -> Option<String> {
    let slashed = |path: &Path| path.to_string_lossy().replace('\\', "/");
    let text = slashed(path);
    let below_home = text.strip_prefix(&slashed(&analysed.context.inventory.home));
    match analysed.hook.file.hook_source.kind {
        // The user's hook runs in every project, and one that has such a file must go on running its own.
        SourceKind::User => {
            let relative = relative.trim_start_matches("./");
            let folder = below_home?.strip_suffix(relative)?.strip_suffix('/')?;
            let is_plain = |text: &str| {
                text.chars()
                    .all(|c| c.is_alphanumeric() || "/._-@".contains(c))
            };
            (analysed.step.text.is_posix() && is_plain(relative) && is_plain(folder)).then(|| {
                format!("\"$([ -e ./{relative} ] && echo . || echo \"$HOME{folder}\")/{relative}\"")
            })
        }
        // With no variable for the project, only git knows where it is on another machine.
        SourceKind::Project
            if analysed.analysis.invocation.roots.is_empty() && !analysed.step.text.is_posix() =>
        {
            None
        }
        SourceKind::Project if analysed.analysis.invocation.roots.is_empty() => {
            let root = analysed
                .context
                .inventory
                .project
                .ancestors()
                .find(|up| analysed.context.files.exists(&up.join(".git")))?;
            let rest = text
                .strip_prefix(&slashed(root))
                .filter(|rest| !rest.contains(['"', '$', '`']))?;
            Some(format!("\"$(git rev-parse --show-toplevel){rest}\""))
        }
        _ if analysed.anchor_at_root(&text).is_some() => analysed.root_anchored_word(path),
        _ if analysed.step.text.dialect.is_some() && analysed.hook.plugin().is_none() => {
            analysed.quote_path(format!("${{HOME}}{}", below_home?))
        }
        _ => None,
    }
}
