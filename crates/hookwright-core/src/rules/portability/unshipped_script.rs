//! `missing-script`: a script that its author has, and that users will not.

use std::path::{Component, Path, PathBuf};

use hookwright_protocol::Os;
use hookwright_syntax::document::TextEdit;

use crate::analysis::{Argument, Script};
use crate::model::{Finding, Severity, SourceKind};
use crate::rules::missing_script::{RULE, is_build_product, is_placeholder};
use crate::rules::{AnalysedStep, RuleContext, installed_path, relative_path};
use crate::target::DescribedMachine;

/// Below these lie the folders of one person or one container.
const PERSONAL_PATH_PREFIXES: [&str; 5] =
    ["/Users/", "/home/", "/root/", "/workspaces/", "/workspace/"];

pub(super) fn check(scene: &RuleContext) -> Vec<Finding> {
    let of_step = |at: AnalysedStep| {
        let script = at.step.script.as_ref();
        check_machine_specific_path(at)
            .or_else(|| check_placeholder(at))
            .or_else(|| {
                let script = script.filter(|script| !script.is_checked_for)?;
                check_path_case(at, script)
                    .or_else(|| check_outside_plugin(at, script))
                    .or_else(|| check_gitignored(at, script))
                    .or_else(|| check_not_in_plugin(at, script))
            })
    };
    scene.steps().filter_map(of_step).collect()
}

/// Whether a script is absent only because it lies on the user's side, or for a cause that is reported here.
pub(in crate::rules) fn explains_absence(at: AnalysedStep, script: &Script) -> bool {
    at.context.target.system().is_some()
        && (script.path.starts_with(DescribedMachine::home())
            || case_mismatches(at, script).is_some()
            || check_machine_specific_path(at).is_some()
            || check_placeholder(at).is_some())
}

/// The word that names the code: the script's, or else the first that looks like one.
pub(in crate::rules) fn code_argument<'a>(at: AnalysedStep<'a>) -> Option<&'a Argument> {
    let is_path = |argument: &&Argument| {
        argument
            .intended_value
            .as_deref()
            .is_some_and(|word| word.contains('/'))
    };
    let is_interpreter =
        at.step.runtime().is_some() || matches!(at.step.name(), "sh" | "." | "source" | "bun");
    let is_flag = |argument: &&Argument| argument.text().is_some_and(|word| word.starts_with('-'));
    let has_code = at.step.has_argument("-c") || at.step.has_argument("-e");
    match &at.step.script {
        Some(script) => Some(at.script_argument(script)),
        None if is_interpreter => at
            .step
            .arguments
            .iter()
            .skip(1)
            .find(|word| !is_flag(word) && !has_code)
            .filter(is_path),
        None => at.step.arguments.first().filter(is_path),
    }
}

/// The plugin's folder, or else the project's.
fn plugin_or_project_root<'a>(at: AnalysedStep<'a>) -> &'a Path {
    at.hook
        .plugin()
        .map_or(&at.context.inventory.project, |plugin| &plugin.root)
}

/// Local settings, and the user's own settings, skills and agents, which belong to no project that is here.
fn is_for_one_machine(at: AnalysedStep) -> bool {
    let origin = at.hook.file.hook_source.kind;
    let is_outside_project =
        at.hook.plugin().is_none() && at.context.inventory.project == DescribedMachine::project();
    matches!(origin, SourceKind::Local | SourceKind::User)
        || (is_outside_project && !origin.is_settings())
}

fn check_placeholder(at: AnalysedStep) -> Option<Finding> {
    let word = code_argument(at).filter(|_| {
        at.step
            .script
            .as_ref()
            .is_none_or(|script| script.bytes.is_none())
    })?;
    let path = word
        .intended_value
        .as_deref()
        .filter(|path| is_placeholder(path))?;
    let message = format!(
        "{path} holds a placeholder. The hook works only once an installer has filled it in."
    );
    Some(
        at.finding(&RULE, &word.word.span, message)
            .cap_severity_if(Severity::Note, true),
    )
}

/// A path that is written out in full, and leads to its author's own folders.
fn check_machine_specific_path(at: AnalysedStep) -> Option<Finding> {
    if is_for_one_machine(at) {
        return None;
    }
    let word = code_argument(at)?;
    let path = word
        .word
        .literal()
        .and(word.intended_value.as_deref())
        .filter(|path| !is_placeholder(path))?;
    let is_inside =
        Path::new(path).is_absolute() && Path::new(path).starts_with(plugin_or_project_root(at));
    let without_drive = path
        .get(1..)
        .and_then(|rest| rest.strip_prefix(':'))
        .unwrap_or(path);
    let is_personal = PERSONAL_PATH_PREFIXES
        .iter()
        .any(|top| without_drive.starts_with(top))
        || (path.starts_with("/opt/homebrew/") && at.context.target.os() != Os::Macos);
    let is_looked_for = at.step.text.text.matches(path).count() > 1 && !at.step.flow.always_runs;
    if !(is_inside || is_personal)
        || installed_path::intended_script(at).is_some()
        || is_looked_for
        || !word.unexpanded_roots.is_empty()
        || at.step.text.slice(&word.word.span).contains('$')
    {
        return None;
    }
    let spelt = if is_inside {
        at.anchor_at_root(path).and_then(|path| at.quote_path(path))
    } else {
        None
    };
    let advice = spelt.as_ref().map_or(
        "Ship the script, and name it from the plugin's or the project's folder.".into(),
        |spelt| format!("Write {spelt}."),
    );
    let edit =
        spelt.and_then(|spelt| at.edit_action([TextEdit::replace(word.word.span.clone(), spelt)]));
    let finding = at.finding(
        &RULE,
        &word.word.span,
        "This path is that of one machine, so others do not find the file.",
    );
    // A team may well share one container, in which the project has that path.
    let may_be_shared = path.starts_with("/workspace") && at.hook.plugin().is_none();
    Some(
        finding
            .with_advice(advice)
            .cap_severity_if(
                Severity::Warning,
                may_be_shared || !at.step.flow.always_runs,
            )
            .with_repair(edit),
    )
}

/// Each name in the script's path whose capitals are not the file's, with the right one.
fn case_mismatches(at: AnalysedStep, script: &Script) -> Option<Vec<(String, String)>> {
    let (mut folder, mut wrong) = (plugin_or_project_root(at).to_owned(), Vec::new());
    for part in script
        .path
        .strip_prefix(plugin_or_project_root(at))
        .ok()?
        .components()
    {
        let Component::Normal(name) = part else {
            folder.push(part);
            continue;
        };
        let entries = at.context.files.list(&folder);
        let exact = folder.join(name);
        let right = match entries
            .iter()
            .any(|entry| entry.as_os_str() == exact.as_os_str())
        {
            true => name,
            false => entries
                .iter()
                .filter_map(|entry| entry.file_name())
                .find(|own| own.eq_ignore_ascii_case(name))?,
        };
        if right != name {
            wrong.push((name.to_str()?.to_owned(), right.to_str()?.to_owned()));
        }
        folder.push(right);
    }
    (!wrong.is_empty()).then_some(wrong)
}

fn check_path_case(at: AnalysedStep, script: &Script) -> Option<Finding> {
    let wrong = (at.context.target.os() == Os::Linux).then(|| case_mismatches(at, script))??;
    let span = &at.script_argument(script).word.span;
    let written = at.step.text.slice(span);
    let splice = |(name, right): &(String, String)| {
        let start = span.start
            + written
                .find(name.as_str())
                .filter(|_| written.matches(name.as_str()).count() == 1)?;
        Some(TextEdit::replace(start..start + name.len(), right))
    };
    let edit = wrong
        .iter()
        .map(splice)
        .collect::<Option<Vec<_>>>()
        .and_then(|splices| at.edit_action(splices));
    let (name, right) = &wrong[0];
    let message = format!(
        "The name is `{right}`, not `{name}`. Capitals count on Linux, so the script is not found."
    );
    Some(
        at.finding(&RULE, span, message)
            .with_advice(format!("Write `{right}`."))
            .with_repair(edit),
    )
}

/// Installing copies the plugin's folder and nothing else.
fn check_outside_plugin(at: AnalysedStep, script: &Script) -> Option<Finding> {
    let plugin = at
        .hook
        .plugin()
        .filter(|plugin| script.bytes.is_some() && script.path.starts_with(&plugin.root))?;
    if at
        .context
        .files
        .real_path(&script.path)
        .starts_with(&plugin.root)
    {
        return None;
    }
    let mut plain = PathBuf::new();
    for part in script.path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    let is_link = plain.starts_with(&plugin.root);
    let how = if is_link {
        "is a link to a file"
    } else {
        "lies"
    };
    let message = format!(
        "{} {how} outside the plugin's folder, which is all that an install copies.",
        script.name()
    );
    let finding = at
        .finding(&RULE, &at.script_argument(script).word.span, message)
        .with_advice("Put the file itself into the plugin.");
    // An install may follow a link.
    Some(finding.cap_severity_if(Severity::Warning, is_link || !at.step.flow.always_runs))
}

fn check_gitignored(at: AnalysedStep, script: &Script) -> Option<Finding> {
    let (files, origin) = (at.context.files, at.hook.file.hook_source.kind);
    let is_received =
        || origin != SourceKind::Local && files.ignored_by(&at.hook.document().path).is_none();
    let list = script
        .bytes
        .as_ref()
        .and_then(|_| files.ignored_by(&script.path))
        .filter(|_| is_received())?;
    let message = format!(
        "{} is ignored by {}, so nobody who clones this repository has it.",
        script.name(),
        list.display()
    );
    let finding = at.finding(&RULE, &at.script_argument(script).word.span, message);
    let below_root = script
        .path
        .strip_prefix(plugin_or_project_root(at))
        .unwrap_or(&script.path)
        .to_string_lossy()
        .replace('\\', "/");
    let finding = finding
        .with_advice("Commit it (git add --force), unless a build step or a package delivers it.");
    Some(finding.cap_severity_if(
        Severity::Warning,
        is_build_product(&below_root) || !at.step.flow.always_runs,
    ))
}

/// A plugin that names a script from the working directory, and has none of that name itself.
fn check_not_in_plugin(at: AnalysedStep, script: &Script) -> Option<Finding> {
    let relative = script
        .relative_path
        .as_deref()
        .filter(|_| at.hook.plugin().is_some() && at.step.flow.always_runs)?;
    let message = format!(
        "{relative} is not in the plugin, so the hook works only in a project that has such a file."
    );
    let finding = at
        .finding(&RULE, &at.script_argument(script).word.span, message)
        .with_advice("Ship the script, or test for it first.");
    relative_path::intended_script(at)
        .is_none()
        .then(|| finding.cap_severity_if(Severity::Warning, true))
}
