//! A script that its author has, and that users will not.

use std::path::{Component, Path, PathBuf};

use hookwright_protocol::Os;
use hookwright_syntax::document::TextEdit;

use super::installed_path::intended_installed_script;
use super::paths::{code_argument, is_build_product, is_placeholder};
use super::rule::RULE;
use crate::analysis::Script;
use crate::model::{Finding, Severity, SourceKind};
use crate::rules::context::{AnalysedStep, RuleContext};
use crate::rules::shared::relative_script::intended_relative_script;
use crate::target::DescribedMachine;

/// Below these lie the folders of one person or one container.
const PERSONAL_PATH_PREFIXES: [&str; 5] =
    ["/Users/", "/home/", "/root/", "/workspaces/", "/workspace/"];

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    let of_step = |analysed: AnalysedStep| {
        let script = analysed.step.script.as_ref();
        check_machine_specific_path(analysed)
            .or_else(|| check_placeholder(analysed))
            .or_else(|| check_clone_in_home(analysed))
            .or_else(|| {
                let script = script.filter(|script| !script.is_checked_for)?;
                check_path_case(analysed, script)
                    .or_else(|| check_outside_plugin(analysed, script))
                    .or_else(|| check_gitignored(analysed, script))
                    .or_else(|| check_not_in_plugin(analysed, script))
            })
    };
    context.steps().filter_map(of_step).collect()
}

/// Whether a script is absent only because it lies on the user's side, or for a cause that is reported here.
pub(super) fn explains_absence(analysed: AnalysedStep, script: &Script) -> bool {
    analysed.is_for_author()
        && (script.path.starts_with(DescribedMachine::home())
            || case_mismatches(analysed, script).is_some()
            || check_machine_specific_path(analysed).is_some()
            || check_placeholder(analysed).is_some())
}

/// The plugin's folder, or else the project's.
fn plugin_or_project_root<'a>(analysed: AnalysedStep<'a>) -> &'a Path {
    analysed
        .hook
        .plugin()
        .map_or(&analysed.context.inventory.project, |plugin| &plugin.root)
}

/// Local settings, and the user's own settings, skills and agents, which belong to no project that is here.
fn is_for_one_machine(analysed: AnalysedStep) -> bool {
    let kind = analysed.hook.file.hook_source.kind;
    let is_outside_project = analysed.hook.plugin().is_none()
        && analysed.context.inventory.project == DescribedMachine::project();
    matches!(kind, SourceKind::Local | SourceKind::User)
        || (is_outside_project && !kind.is_settings())
}

/// A project's settings that name the project's own script by where its author keeps the clone.
fn check_clone_in_home(analysed: AnalysedStep) -> Option<Finding> {
    if analysed.hook.file.hook_source.kind != SourceKind::Project || !analysed.step.flow.always_runs
    {
        return None;
    }
    let argument = code_argument(analysed)?;
    let in_home = Path::new(argument.intended_value.as_deref()?)
        .strip_prefix(DescribedMachine::home())
        .ok()?;
    let host_folder = analysed.context.host.spec().folders.name;
    let in_clone: PathBuf = in_home
        .iter()
        .skip_while(|name| *name != host_folder)
        .collect();
    let own = analysed.context.inventory.project.join(&in_clone);
    if in_clone == in_home || !analysed.context.files.is_file(&own) {
        return None;
    }
    let message = "This names the project's own script by a folder in one person's home, which others do not have.";
    let advice = match analysed.root_anchored_word(&own) {
        Some(word) => format!("Write {word}."),
        None => "Start the path at the project's root.".into(),
    };
    let finding = analysed.finding(&RULE, &argument.word.span, message);
    Some(finding.with_advice(advice).cap_severity(Severity::Warning))
}

fn check_placeholder(analysed: AnalysedStep) -> Option<Finding> {
    if analysed
        .step
        .script
        .as_ref()
        .is_some_and(|script| script.bytes.is_some())
    {
        return None;
    }
    let word = code_argument(analysed)?;
    let path = word
        .intended_value
        .as_deref()
        .filter(|path| is_placeholder(path))?;
    let message = format!(
        "{path} holds a placeholder. The hook works only once an installer has filled it in."
    );
    Some(
        analysed
            .finding(&RULE, &word.word.span, message)
            .cap_severity(Severity::Note),
    )
}

/// A path that is written out in full, and leads to its author's own folders.
fn check_machine_specific_path(analysed: AnalysedStep) -> Option<Finding> {
    if is_for_one_machine(analysed) {
        return None;
    }
    let word = code_argument(analysed)?;
    let path = word
        .word
        .literal()
        .and(word.intended_value.as_deref())
        .filter(|path| !is_placeholder(path))?;
    let is_inside = Path::new(path).is_absolute()
        && Path::new(path).starts_with(plugin_or_project_root(analysed));
    let without_drive = path
        .get(1..)
        .and_then(|rest| rest.strip_prefix(':'))
        .unwrap_or(path);
    let is_personal = PERSONAL_PATH_PREFIXES
        .iter()
        .any(|top| without_drive.starts_with(top))
        || (path.starts_with("/opt/homebrew/") && analysed.context.target.os() != Os::Macos);
    let is_looked_for =
        analysed.step.text.text.matches(path).count() > 1 && !analysed.step.flow.always_runs;
    if !(is_inside || is_personal)
        || intended_installed_script(analysed).is_some()
        || is_looked_for
        || !word.unexpanded_roots.is_empty()
        || analysed.step.text.slice(&word.word.span).contains('$')
    {
        return None;
    }
    let replacement = if is_inside {
        analysed
            .anchor_at_root(path)
            .and_then(|path| analysed.quote_path(path))
    } else {
        None
    };
    let advice = replacement.as_ref().map_or(
        "Ship the script, and name it from the plugin's or the project's folder.".into(),
        |replacement| format!("Write {replacement}."),
    );
    let edit = replacement.and_then(|replacement| {
        analysed.edit_action([TextEdit::replace(word.word.span.clone(), replacement)])
    });
    let finding = analysed.finding(
        &RULE,
        &word.word.span,
        "This path is that of one machine, so others do not find the file.",
    );
    // A team may well share one container, in which the project has that path.
    let may_be_shared = path.starts_with("/workspace") && analysed.hook.plugin().is_none();
    Some(
        finding
            .with_advice(advice)
            .cap_severity_if(
                Severity::Warning,
                may_be_shared || !analysed.step.flow.always_runs,
            )
            .with_repair(edit),
    )
}

/// Each name in the script's path whose capitals are not the file's, with the right one.
fn case_mismatches(analysed: AnalysedStep, script: &Script) -> Option<Vec<(String, String)>> {
    let mut folder = plugin_or_project_root(analysed).to_owned();
    let mut wrong = Vec::new();
    for part in script
        .path
        .strip_prefix(plugin_or_project_root(analysed))
        .ok()?
        .components()
    {
        let Component::Normal(name) = part else {
            folder.push(part);
            continue;
        };
        let entries = analysed.context.files.list(&folder);
        let exact = folder.join(name);
        let right = if entries
            .iter()
            .any(|entry| entry.as_os_str() == exact.as_os_str())
        {
            name
        } else {
            entries
                .iter()
                .filter_map(|entry| entry.file_name())
                .find(|own| own.eq_ignore_ascii_case(name))?
        };
        if right != name {
            wrong.push((name.to_str()?.to_owned(), right.to_str()?.to_owned()));
        }
        folder.push(right);
    }
    (!wrong.is_empty()).then_some(wrong)
}

fn check_path_case(analysed: AnalysedStep, script: &Script) -> Option<Finding> {
    if analysed.context.target.os() != Os::Linux {
        return None;
    }
    let wrong = case_mismatches(analysed, script)?;
    let span = &analysed.script_argument(script).word.span;
    let written = analysed.step.text.slice(span);
    let correct = |(name, right): &(String, String)| {
        if written.matches(name.as_str()).count() != 1 {
            return None;
        }
        let start = span.start + written.find(name.as_str())?;
        Some(TextEdit::replace(start..start + name.len(), right))
    };
    let edit = wrong
        .iter()
        .map(correct)
        .collect::<Option<Vec<_>>>()
        .and_then(|edits| analysed.edit_action(edits));
    let (name, right) = &wrong[0];
    let message = format!(
        "The name is `{right}`, not `{name}`. Capitals count on Linux, so the script is not found."
    );
    Some(
        analysed
            .finding(&RULE, span, message)
            .with_advice(format!("Write `{right}`."))
            .with_repair(edit),
    )
}

/// Installing copies the plugin's folder and nothing else.
fn check_outside_plugin(analysed: AnalysedStep, script: &Script) -> Option<Finding> {
    let plugin = analysed
        .hook
        .plugin()
        .filter(|plugin| script.bytes.is_some() && script.path.starts_with(&plugin.root))?;
    if analysed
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
    let finding = analysed
        .finding(&RULE, &analysed.script_argument(script).word.span, message)
        .with_advice("Put the file itself into the plugin.");
    // An install may follow a link.
    Some(finding.cap_severity_if(
        Severity::Warning,
        is_link || !analysed.step.flow.always_runs,
    ))
}

fn check_gitignored(analysed: AnalysedStep, script: &Script) -> Option<Finding> {
    let files = analysed.context.files;
    let list = match script.bytes {
        Some(_) => files.ignored_by(&script.path)?,
        None => return None,
    };
    // If the hook itself is not shared, nobody misses its script.
    if analysed.hook.file.hook_source.kind == SourceKind::Local
        || files.ignored_by(&analysed.hook.document().path).is_some()
    {
        return None;
    }
    let message = format!(
        "{} is ignored by {}, so nobody who clones this repository has it.",
        script.name(),
        list.display()
    );
    let finding = analysed.finding(&RULE, &analysed.script_argument(script).word.span, message);
    let below_root = script
        .path
        .strip_prefix(plugin_or_project_root(analysed))
        .unwrap_or(&script.path)
        .to_string_lossy()
        .replace('\\', "/");
    let finding = finding
        .with_advice("Commit it (git add --force), unless a build step or a package delivers it.");
    Some(finding.cap_severity_if(
        Severity::Warning,
        is_build_product(&below_root) || !analysed.step.flow.always_runs,
    ))
}

/// A plugin that names a script from the working directory, and has none of that name itself.
fn check_not_in_plugin(analysed: AnalysedStep, script: &Script) -> Option<Finding> {
    let relative = script.relative_path.as_deref()?;
    if analysed.hook.plugin().is_none()
        || !analysed.step.flow.always_runs
        || intended_relative_script(analysed).is_some()
    {
        return None;
    }
    let message = format!(
        "{relative} is not in the plugin, so the hook works only in a project that has such a file."
    );
    let finding = analysed
        .finding(&RULE, &analysed.script_argument(script).word.span, message)
        .with_advice("Ship the script, or test for it first.");
    Some(finding.cap_severity(Severity::Warning))
}
