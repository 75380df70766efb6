//! A script that is not there.

mod other_folder;

use std::path::Path;
use std::rc::Rc;

use hookwright_syntax::document::{Location, TextEdit};
use hookwright_syntax::shell::{Expansion, WordPart, WordPartKind};

use super::{
    AnalysedStep, RuleContext, dead_interpreter, installed_path, portability, relative_path, rule,
};
use crate::analysis::{FailureEffect, ROOT_VARIABLES, Script, ScriptInvocation};
use crate::model::{
    ConfigFaultKind, Finding, LauncherNeeds, RepairAction, Severity, StartFailure, Unattended,
};

rule! {
    id: "missing-script",
    severity: Error,
    summary: "The script that the hook runs does not exist",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::Loud,
    reports_missing_files: true,
}

const BUILD_FOLDERS: [&str; 7] = [
    "dist",
    "build",
    "out",
    "target",
    "node_modules",
    ".venv",
    "venv",
];
/// What code page 1252 has at 0x80 to 0x9F.
const CP1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    let missing = scene
        .steps()
        .filter_map(|at| Some((at, at.step.script.as_ref().filter(|s| s.bytes.is_none())?)));
    let is_ours = |(at, script): &(AnalysedStep, &Script)| {
        relative_path::intended_script(*at).is_none()
            && dead_interpreter::moved_program_name(*at).is_none()
            && installed_path::intended_script(*at).is_none()
            && !may_be_created_earlier(*at, script)
            && !is_unstartable_entry(*at)
            && !portability::explains_absence(*at, script)
    };
    missing
        .filter(is_ours)
        .map(|(at, script)| {
            let path = at
                .script_argument(script)
                .intended_value
                .as_deref()
                .unwrap_or_default();
            Finding {
                missing_script: Some(path.into()),
                ..missing_script_finding(at, script, path)
            }
        })
        .chain(scene.steps().filter_map(check_other_hosts_variable))
        .chain(
            scene
                .steps()
                .filter_map(other_folder::check_subfolder_start),
        )
        .chain(scene.steps().filter_map(check_link_as_text))
        .chain(scene.steps().filter_map(installed_path::check_step))
        .collect()
}

/// A whole command line that stands where a program belongs is `invalid-entry`'s to report.
fn is_unstartable_entry(at: AnalysedStep) -> bool {
    let is_own = |place: &Location| {
        place.file == at.hook.document().path && at.hook.handler.span.contains(&place.span.start)
    };
    let defects = &at.context.inventory.faults;
    at.step.text.dialect.is_none()
        && defects
            .iter()
            .any(|it| it.kind == ConfigFaultKind::Unstartable && is_own(&it.location))
}

/// An earlier step that names the same path, such as a download, may create it.
fn may_be_created_earlier(at: AnalysedStep, script: &Script) -> bool {
    let earlier = at
        .analysis
        .steps
        .iter()
        .take_while(|step| !std::ptr::eq(*step, at.step));
    let earlier = earlier.filter(|step| {
        step.script.is_none() && !matches!(step.name(), "[" | "[[" | "test" | "echo")
    });
    let mut words = earlier.flat_map(|step| {
        step.arguments
            .iter()
            .chain(step.redirects.iter().map(|(_, to)| to))
    });
    words.any(|word| word.intended_value == at.script_argument(script).intended_value)
}

fn missing_script_finding(at: AnalysedStep, script: &Script, path: &str) -> Finding {
    let argument = at.script_argument(script);
    let flow = at.step.flow;
    let is_optional = script.invocation == ScriptInvocation::Sourced
        && matches!(
            flow.on_failure,
            FailureEffect::Masked | FailureEffect::Handled
        );
    if script.is_checked_for
        || is_optional
        || is_fallback_copy(at, script)
        || relative_path::is_optional_project_script(at)
    {
        let message =
            format!("{path} does not exist. The hook allows for that, and does without it.");
        return at
            .finding(&RULE, &argument.word.span, message)
            .cap_severity_if(Severity::Note, true);
    }
    let finding = at.finding(
        &RULE,
        &argument.word.span,
        format!("{path} does not exist, so this hook cannot do its job."),
    );
    if let Some(edit) = mojibake_repair(at, script) {
        return finding
            .with_advice(
                "An installer has garbled the accented letters in this path. Type them again.",
            )
            .with_repair(Some(edit));
    }
    // A plugin fills its data folder itself, at the first start.
    let is_made_later = at
        .hook
        .plugin()
        .is_some_and(|plugin| script.path.starts_with(&plugin.data_dir));
    let is_built_later = at.is_for_author()
        && at
            .anchor_at_root(path)
            .as_deref()
            .is_some_and(is_build_product);
    let is_doubtful = argument.is_guess()
        || is_made_later
        || is_built_later
        || (at.step.text.is_in_script_file() && !flow.always_runs);
    let is_checked_at_launch = at.is_launched_directly()
        && (script.invocation == ScriptInvocation::Direct || at.step.runtime().is_some());
    let finding = finding.with_advice(
        other_folder::main_checkout_advice(at, script).unwrap_or_else(|| advice(at, path)),
    );
    if is_doubtful {
        return finding.cap_severity_if(Severity::Warning, true);
    }
    let wanted = if is_checked_at_launch {
        Some(LauncherNeeds::default())
    } else {
        at.script_path_for_launcher(script)
            .map(LauncherNeeds::needs)
    };
    finding.with_repair(wanted.and_then(|wanted| at.silencing_repair(wanted)))
}

/// Whether the step stands after the `||` of one that does start, as in "the project's copy, else mine".
fn is_fallback_copy(at: AnalysedStep, script: &Script) -> bool {
    let first = at
        .step
        .fallback_of
        .and_then(|index| at.analysis.steps[index].script.as_ref());
    first.is_some_and(|first| first.bytes.is_some() && first.name() == script.name())
}

fn check_link_as_text(at: AnalysedStep) -> Option<Finding> {
    let script = at
        .step
        .script
        .as_ref()
        .filter(|script| script.is_link_as_text)?;
    let message = format!(
        "{} is a link, but git has checked it out as a text file, so it does not run.",
        script.name()
    );
    let finding = at.finding(&RULE, &at.script_argument(script).word.span, message);
    Some(finding.with_advice(
        "Name the link's target in the hook. Or allow links (on Windows: Developer Mode), run \
         `git config core.symlinks true`, and check the file out again.",
    ))
}

/// A path below a folder that another host names to its hooks, and this one does not.
fn check_other_hosts_variable(at: AnalysedStep) -> Option<Finding> {
    let launch = &at.analysis.launch;
    let is_judged = at.is_in_command() && (launch.substitutes_roots || at.hook.plugin().is_some());
    let is_unset = |part: &WordPart| {
        at.analysis
            .unset_reads
            .iter()
            .any(|read| Rc::ptr_eq(&read.text, &at.step.text) && read.span == part.span)
    };
    let started = if at.step.runtime().is_some() { 2 } else { 1 };
    let (name, part, rest) = at
        .step
        .arguments
        .iter()
        .take(started)
        .filter(|_| is_judged)
        .find_map(|argument| {
            let [part, next, ..] = &argument.word.parts[..] else {
                return None;
            };
            let WordPartKind::Variable(name, Expansion::Plain) = &part.kind else {
                return None;
            };
            let rest = next.literal().filter(|rest| rest.starts_with('/'))?;
            (ROOT_VARIABLES.contains(&name.as_str()) && is_unset(part))
                .then_some((name, part, rest))
        })?;
    let message = format!(
        "{} does not set ${name} for this hook, so its script is not found.",
        at.context.host.display_name()
    );
    let finding = at
        .finding(&RULE, &part.span, message)
        .cap_severity_if(Severity::Warning, !at.step.flow.always_runs);
    // A plugin's first root is its own folder.
    let own = launch
        .roots
        .first()
        .filter(|_| at.hook.plugin().is_some() && !name.ends_with("_DIR"));
    Some(match own.map(|(own, _)| format!("${{{own}}}")) {
        Some(own) => finding
            .with_advice(format!("Write {own}."))
            .with_repair(at.edit_action([TextEdit::replace(part.span.clone(), own)])),
        None => finding
            .with_advice("Write the script's full path.")
            .with_repair(at.silencing_repair(LauncherNeeds::needs(format!("${{{name}}}{rest}")))),
    })
}

/// `__SCRIPTS_DIR__`, `{{ROOT}}`, `/path/to/` and their like.
pub(super) fn is_placeholder(path: &str) -> bool {
    let is_token = |part: &str| {
        part.len() > 4
            && part.starts_with("__")
            && part.ends_with("__")
            && !part.contains(char::is_lowercase)
    };
    let is_variable_name = |first: &str| {
        first.contains('_') && first.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    };
    path.split('/').any(is_token)
        || path
            .split_once('/')
            .is_some_and(|(first, _)| is_variable_name(first))
        || path.contains("{{")
        || path.contains("/path/to/")
        || path.contains('<')
}

pub(super) fn is_build_product(path: &str) -> bool {
    path.split('/').any(|part| BUILD_FOLDERS.contains(&part))
}

fn advice(at: AnalysedStep, path: &str) -> String {
    let below_root = at.anchor_at_root(path).unwrap_or_else(|| path.into());
    match at.hook.plugin() {
        _ if is_placeholder(path) => {
            "This path is a placeholder that an installer should have filled in. Run that installer.".into()
        }
        _ if is_build_product(&below_root) => {
            "It looks like the product of a build or install step that has not been run.".into()
        }
        _ if at.is_for_author() => "Add the script, or correct the path.".into(),
        Some(_) => "Install the plugin again. If the file is still missing, tell the plugin's author.".into(),
        None => "Correct the path, or remove the hook.".into(),
    }
}

/// Undoes UTF-8 that was read as code page 1252 and saved again, if that names a real file.
fn mojibake_repair(at: AnalysedStep, script: &Script) -> Option<RepairAction> {
    let decode = |text: &str| {
        let byte = |c: char| {
            CP1252
                .chars()
                .position(|known| known == c)
                .map(|at| 0x80 + at as u8)
                .or(u8::try_from(c).ok())
        };
        String::from_utf8(text.chars().map(byte).collect::<Option<_>>()?)
            .ok()
            .filter(|decoded| decoded != text)
    };
    let span = &at.script_argument(script).word.span;
    let is_there = at.context.files.is_file(Path::new(&decode(
        script.path.to_str().filter(|path| !path.is_ascii())?,
    )?));
    is_there.then(|| {
        at.edit_action([TextEdit::replace(
            span.clone(),
            decode(at.step.text.slice(span))?,
        )])
    })?
}
