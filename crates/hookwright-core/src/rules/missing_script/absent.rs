//! A script that is not where the hook looks for it.

use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::keys::variable::ROOTS;
use hookwright_syntax::document::{Location, TextEdit};
use hookwright_syntax::shell::{Expansion, WordPart, WordPartKind};

use super::installed_path::intended_installed_script;
use super::other_folder::main_checkout_advice;
use super::paths::{is_build_product, is_placeholder};
use super::rule::RULE;
use super::unshipped::explains_absence;
use crate::analysis::{FailureEffect, Script, ScriptInvocation};
use crate::model::{ConfigFaultKind, Finding, LauncherNeeds, RepairAction, Severity};
use crate::rules::context::AnalysedStep;
use crate::rules::shared::interpreter::moved_program_name;
use crate::rules::shared::relative_script::{intended_relative_script, is_optional_project_script};

/// What code page 1252 has at 0x80 to 0x9F.
const CP1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

pub(super) fn check_absent_script(analysed: AnalysedStep) -> Option<Finding> {
    let script = analysed.step.script.as_ref()?;
    if script.bytes.is_some()
        || intended_relative_script(analysed).is_some()
        || moved_program_name(analysed).is_some()
        || intended_installed_script(analysed).is_some()
        || may_be_created_earlier(analysed, script)
        || is_unstartable_entry(analysed)
        || explains_absence(analysed, script)
    {
        return None;
    }
    let path = analysed
        .script_argument(script)
        .intended_value
        .as_deref()
        .unwrap_or_default();
    Some(Finding {
        missing_script: Some(path.into()),
        ..missing_script_finding(analysed, script, path)
    })
}

/// A whole command line that stands where a program belongs is `invalid-entry`'s to report.
fn is_unstartable_entry(analysed: AnalysedStep) -> bool {
    let is_own = |location: &Location| {
        location.file == analysed.hook.document().path
            && analysed.hook.entry.span.contains(&location.span.start)
    };
    let faults = &analysed.context.inventory.faults;
    analysed.step.text.dialect.is_none()
        && faults
            .iter()
            .any(|fault| fault.kind == ConfigFaultKind::Unstartable && is_own(&fault.location))
}

/// An earlier step that names the same path, such as a download, may create it.
fn may_be_created_earlier(analysed: AnalysedStep, script: &Script) -> bool {
    let earlier = analysed
        .analysis
        .steps
        .iter()
        .take_while(|step| !std::ptr::eq(*step, analysed.step));
    let earlier = earlier.filter(|step| {
        step.script.is_none() && !matches!(step.name(), "[" | "[[" | "test" | "echo")
    });
    let mut words = earlier.flat_map(|step| {
        step.arguments
            .iter()
            .chain(step.redirects.iter().map(|(_, to)| to))
    });
    words.any(|word| word.intended_value == analysed.script_argument(script).intended_value)
}

fn missing_script_finding(analysed: AnalysedStep, script: &Script, path: &str) -> Finding {
    let argument = analysed.script_argument(script);
    let flow = analysed.step.flow;
    let is_optional = script.invocation == ScriptInvocation::Sourced
        && matches!(
            flow.on_failure,
            FailureEffect::Masked | FailureEffect::Handled
        );
    if script.is_checked_for
        || is_optional
        || is_fallback_copy(analysed, script)
        || is_optional_project_script(analysed)
    {
        let message =
            format!("{path} does not exist. The hook allows for that, and does without it.");
        return analysed
            .finding(&RULE, &argument.word.span, message)
            .cap_severity(Severity::Note);
    }
    let finding = analysed.finding(
        &RULE,
        &argument.word.span,
        format!("{path} does not exist, so this hook cannot do its job."),
    );
    if let Some(edit) = mojibake_repair(analysed, script) {
        return finding
            .with_advice(
                "An installer has garbled the accented letters in this path. Type them again.",
            )
            .with_repair(Some(edit));
    }
    // A plugin fills its data folder itself, at the first start.
    let is_made_later = analysed
        .hook
        .plugin()
        .is_some_and(|plugin| script.path.starts_with(&plugin.data_dir));
    let is_built_later = analysed.is_for_author()
        && analysed
            .anchor_at_root(path)
            .as_deref()
            .is_some_and(is_build_product);
    let is_doubtful = argument.is_guess()
        || is_made_later
        || is_built_later
        || (analysed.step.text.is_in_script_file() && !flow.always_runs);
    let is_checked_at_launch = analysed.is_launched_directly()
        && (script.invocation == ScriptInvocation::Direct || analysed.step.runtime().is_some());
    let finding = finding.with_advice(
        main_checkout_advice(analysed, script).unwrap_or_else(|| advice(analysed, path).into()),
    );
    if is_doubtful {
        return finding.cap_severity(Severity::Warning);
    }
    let needs = if is_checked_at_launch {
        Some(LauncherNeeds::default())
    } else {
        analysed
            .script_path_for_launcher(script)
            .map(LauncherNeeds::needs)
    };
    finding.with_repair(needs.and_then(|needs| analysed.silencing_repair(needs)))
}

/// Whether the step stands after the `||` of one that does start, as in "the project's copy, else mine".
fn is_fallback_copy(analysed: AnalysedStep, script: &Script) -> bool {
    let first = analysed
        .step
        .fallback_of
        .and_then(|index| analysed.analysis.steps[index].script.as_ref());
    first.is_some_and(|first| first.bytes.is_some() && first.name() == script.name())
}

pub(super) fn check_link_as_text(analysed: AnalysedStep) -> Option<Finding> {
    let script = analysed
        .step
        .script
        .as_ref()
        .filter(|script| script.is_link_as_text)?;
    let message = format!(
        "{} is a link, but git has checked it out as a text file, so it does not run.",
        script.name()
    );
    let finding = analysed.finding(&RULE, &analysed.script_argument(script).word.span, message);
    Some(finding.with_advice(
        "Name the link's target in the hook. Or allow links (on Windows: Developer Mode), run \
         `git config core.symlinks true`, and check the file out again.",
    ))
}

/// A path below a folder that another host names to its hooks, and this one does not.
pub(super) fn check_other_hosts_variable(analysed: AnalysedStep) -> Option<Finding> {
    let invocation = &analysed.analysis.invocation;
    if !analysed.is_in_command()
        || (!invocation.substitutes_roots && analysed.hook.plugin().is_none())
    {
        return None;
    }
    let is_unset = |part: &WordPart| {
        analysed
            .analysis
            .unset_reads
            .iter()
            .any(|read| Rc::ptr_eq(&read.text, &analysed.step.text) && read.span == part.span)
    };
    let started = if analysed.step.runtime().is_some() {
        2
    } else {
        1
    };
    let (name, part, rest) = analysed
        .step
        .arguments
        .iter()
        .take(started)
        .find_map(|argument| {
            let [part, next, ..] = &argument.word.parts[..] else {
                return None;
            };
            let WordPartKind::Variable(name, Expansion::Plain) = &part.kind else {
                return None;
            };
            let rest = next.literal().filter(|rest| rest.starts_with('/'))?;
            (ROOTS.contains(&name.as_str()) && is_unset(part)).then_some((name, part, rest))
        })?;
    let message = format!(
        "{} does not set ${name} for this hook, so its script is not found.",
        analysed.context.host.display_name()
    );
    let finding = analysed
        .finding(&RULE, &part.span, message)
        .cap_severity_if(Severity::Warning, !analysed.step.flow.always_runs);
    // A plugin's first root is its own folder.
    if analysed.hook.plugin().is_some()
        && !name.ends_with("_DIR")
        && let Some((root, _)) = invocation.roots.first()
    {
        let own = format!("${{{root}}}");
        return Some(
            finding
                .with_advice(format!("Write {own}."))
                .with_repair(analysed.edit_action([TextEdit::replace(part.span.clone(), own)])),
        );
    }
    let needs = LauncherNeeds::needs(format!("${{{name}}}{rest}"));
    Some(
        finding
            .with_advice("Write the script's full path.")
            .with_repair(analysed.silencing_repair(needs)),
    )
}

fn advice(analysed: AnalysedStep, path: &str) -> &'static str {
    let below_root = analysed.anchor_at_root(path).unwrap_or_else(|| path.into());
    if is_placeholder(path) {
        "This path is a placeholder that an installer should have filled in. Run that installer."
    } else if is_build_product(&below_root) {
        "It looks like the product of a build or install step that has not been run."
    } else if analysed.is_for_author() {
        "Add the script, or correct the path."
    } else if analysed.hook.plugin().is_some() {
        "Install the plugin again. If the file is still missing, tell the plugin's author."
    } else {
        "Correct the path, or remove the hook."
    }
}

/// Undoes UTF-8 that was read as code page 1252 and saved again, if that names a real file.
fn mojibake_repair(analysed: AnalysedStep, script: &Script) -> Option<RepairAction> {
    let decode = |text: &str| {
        let byte = |c: char| {
            CP1252
                .chars()
                .position(|known| known == c)
                .map(|index| 0x80 + index as u8)
                .or(u8::try_from(c).ok())
        };
        String::from_utf8(text.chars().map(byte).collect::<Option<_>>()?)
            .ok()
            .filter(|decoded| decoded != text)
    };
    let span = &analysed.script_argument(script).word.span;
    let path = script.path.to_str().filter(|path| !path.is_ascii())?;
    if !analysed.context.files.is_file(Path::new(&decode(path)?)) {
        return None;
    }
    let decoded = decode(analysed.step.text.slice(span))?;
    analysed.edit_action([TextEdit::replace(span.clone(), decoded)])
}
