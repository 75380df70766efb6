//! An exit code 2 that PowerShell or a `||` turns into another.

use hookwright_protocol::Runtime;

use super::rule::RULE;
use crate::analysis::FailureEffect;
use crate::hosts::MatcherSubject;
use crate::model::{Finding, LauncherNeeds, Severity};
use crate::rules::context::{AnalysedHook, AnalysedStep};
use crate::rules::shared::exit_code::can_exit_2;

pub(super) fn check(analysed_hook: AnalysedHook) -> Vec<Finding> {
    let event = analysed_hook.hook.known_event();
    if !analysed_hook.can_block() || !event.is_some_and(|event| event.blocks_on_exit_2) {
        return Vec::new();
    }
    let steps = analysed_hook
        .steps()
        .filter(|analysed| !analysed.step.text.is_in_script_file());
    steps
        .filter_map(|analysed| {
            check_powershell_command(analysed)
                .or_else(|| check_masked_exit(analysed))
                .or_else(|| check_host_powershell(analysed))
        })
        .collect()
}

/// `-Command` ends with 1 for whatever failed inside it.
fn check_powershell_command(analysed: AnalysedStep) -> Option<Finding> {
    let is_flag =
        |word: &str| word.eq_ignore_ascii_case("-command") || word.eq_ignore_ascii_case("-c");
    if analysed.step.runtime() != Some(Runtime::Pwsh) {
        return None;
    }
    let mut words = analysed
        .step
        .arguments
        .iter()
        .skip_while(|word| !word.text().is_some_and(is_flag));
    let flag = words.next()?;
    let code = words
        .map(|word| word.intended_value.as_deref().unwrap_or(""))
        .collect::<Vec<_>>()
        .join(" ");
    let end = code.to_ascii_lowercase().find(".ps1")? + ".ps1".len();
    if analysed
        .step
        .text
        .slice(&analysed.step.span)
        .to_ascii_lowercase()
        .contains("lastexitcode")
    {
        return None;
    }
    let path = code[..end]
        .rsplit(['\'', '"', '&'])
        .next()?
        .trim()
        .trim_start_matches(". ");
    let source = analysed
        .context
        .files
        .read(&analysed.analysis.invocation.working_dir.join(path))
        .ok();
    if source.as_deref().is_some_and(|source| !can_exit_2(source)) {
        return None;
    }
    let message =
        "PowerShell's -Command turns the script's exit code 2 into 1, so its refusal is ignored.";
    let finding = analysed
        .finding(&RULE, &flag.word.span, message)
        .with_advice("Start the script with -File instead of -Command.");
    Some(
        finding
            .cap_severity_if(Severity::Warning, source.is_none())
            .with_repair(analysed.launcher_repair()),
    )
}

fn check_masked_exit(analysed: AnalysedStep) -> Option<Finding> {
    let script = analysed.step.script.as_ref()?;
    if analysed.step.flow.on_failure != FailureEffect::Masked
        || !can_exit_2(script.bytes.as_deref()?)
    {
        return None;
    }
    let message = format!(
        "{} says no with exit code 2, but the `||` after it turns that into a yes.",
        script.name()
    );
    let finding = analysed
        .finding(&RULE, &analysed.step.span, message)
        .with_advice("If it is meant to block, remove the `||` and what follows.");
    Some(finding.cap_severity(Severity::Warning))
}

/// A host that starts the hook with PowerShell's `-Command` gets 1 for whatever failed in it.
fn check_host_powershell(analysed: AnalysedStep) -> Option<Finding> {
    let is_passed_on = analysed
        .analysis
        .command
        .text
        .to_ascii_lowercase()
        .contains("lastexitcode");
    if !analysed.analysis.invocation.loses_exit_2
        || analysed.step.flow.on_failure != FailureEffect::Fatal
        || is_passed_on
    {
        return None;
    }
    let may_refuse = match &analysed.step.script {
        Some(script) if !script.is_binary() => can_exit_2(script.bytes.as_deref()?),
        // There is no reading a native program, but one that is told of each tool call is there to judge it.
        script => {
            let is_native = script.is_some()
                || analysed
                    .step
                    .program
                    .as_ref()
                    .is_some_and(|program| program.runtime.is_none());
            is_native
                && analysed
                    .context
                    .host
                    .event(&analysed.hook.event)?
                    .matcher_subject
                    == MatcherSubject::Tool
        }
    };
    if !may_refuse {
        return None;
    }
    let host = analysed.context.host.display_name();
    let message = format!(
        "{host} starts this hook through PowerShell, which turns its exit code 2 into 1, so its refusal is ignored."
    );
    let finding = analysed
        .finding(&RULE, analysed.first_word_span(), message)
        .with_advice("Have the hook print its refusal as JSON, and exit 0.");
    Some(finding.with_repair(Some(LauncherNeeds {
        block_as_json: true,
        ..LauncherNeeds::default()
    })))
}
