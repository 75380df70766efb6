//! A guard's exit code 2 that never reaches the host.

mod ignored;

use hookwright_protocol::Runtime;

use super::{AnalysedStep, RuleContext, rule};
use crate::analysis::FailureEffect;
use crate::hosts::MatcherSubject;
use crate::model::{Finding, LauncherNeeds, Severity, Unattended};

rule! {
    id: "lost-exit-code",
    severity: Error,
    summary: "The exit code with which a hook says no does not reach the host",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}

const EXIT_2_PATTERNS: [&str; 5] = ["exit 2", "exit(2)", "Exit(2)", "exitCode = 2", "return 2"];

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    let heeds_exit_2 = |at: &AnalysedStep| {
        scene
            .host
            .event(&at.hook.event)
            .is_some_and(|event| event.blocks_on_exit_2)
    };
    let steps = scene
        .steps()
        .filter(|at| at.can_block() && heeds_exit_2(at) && !at.step.text.is_in_script_file());
    steps
        .filter_map(|at| {
            check_powershell_command(at)
                .or_else(|| check_masked_exit(at))
                .or_else(|| check_host_powershell(at))
        })
        .chain(ignored::check(scene))
        .collect()
}

pub(super) fn can_exit_2(source: &[u8]) -> bool {
    let source = hookwright_syntax::encoding::Encoding::detect(source)
        .decode(source)
        .0;
    let is_whole = |line: &str, refusal| {
        line.split(refusal)
            .skip(1)
            .any(|rest| !rest.starts_with(char::is_numeric))
    };
    let mut code = source.lines().filter(|line| !is_comment(line.trim_start()));
    code.any(|line| {
        EXIT_2_PATTERNS
            .into_iter()
            .any(|refusal| is_whole(line, refusal))
    })
}

/// In any language. An arm of a shell's `case`, such as `*) exit 2` or `/*) exit 2`, starts much as a comment does.
fn is_comment(line: &str) -> bool {
    let in_block = line
        .strip_prefix("/**")
        .or(line.strip_prefix("/*"))
        .or(line.strip_prefix('*'));
    let is_prose =
        |rest: &str| rest.starts_with([' ', '\t']) && !rest.trim_start().starts_with([')', '|']);
    line.starts_with('#') || line.starts_with("//") || in_block.is_some_and(is_prose)
}

/// `-Command` ends with 1 for whatever failed inside it.
fn check_powershell_command(at: AnalysedStep) -> Option<Finding> {
    let is_flag =
        |word: &str| word.eq_ignore_ascii_case("-command") || word.eq_ignore_ascii_case("-c");
    let words = at
        .step
        .arguments
        .iter()
        .filter(|_| at.step.runtime() == Some(Runtime::Pwsh));
    let mut words = words.skip_while(|word| !word.text().is_some_and(is_flag));
    let flag = words.next()?;
    let code = words
        .map(|word| word.intended_value.as_deref().unwrap_or(""))
        .collect::<Vec<_>>()
        .join(" ");
    let end = code.to_ascii_lowercase().find(".ps1")? + ".ps1".len();
    if at
        .step
        .text
        .slice(&at.step.span)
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
    let source = at
        .context
        .files
        .read(&at.analysis.launch.working_dir.join(path))
        .ok();
    if source.as_deref().is_some_and(|source| !can_exit_2(source)) {
        return None;
    }
    let message =
        "PowerShell's -Command turns the script's exit code 2 into 1, so its refusal is ignored.";
    let finding = at
        .finding(&RULE, &flag.word.span, message)
        .with_advice("Start the script with -File instead of -Command.");
    Some(
        finding
            .cap_severity_if(Severity::Warning, source.is_none())
            .with_repair(at.launcher_repair()),
    )
}

fn check_masked_exit(at: AnalysedStep) -> Option<Finding> {
    let script = at
        .step
        .script
        .as_ref()
        .filter(|_| at.step.flow.on_failure == FailureEffect::Masked)?;
    let message = format!(
        "{} says no with exit code 2, but the `||` after it turns that into a yes.",
        script.name()
    );
    let finding = at
        .finding(&RULE, &at.step.span, message)
        .with_advice("If it is meant to block, remove the `||` and what follows.");
    can_exit_2(script.bytes.as_deref()?).then(|| finding.cap_severity_if(Severity::Warning, true))
}

/// The host's own `-Command` does the same to whatever the hook starts.
fn check_host_powershell(at: AnalysedStep) -> Option<Finding> {
    let is_passed_on = at
        .analysis
        .command
        .text
        .to_ascii_lowercase()
        .contains("lastexitcode");
    if !at.analysis.launch.loses_exit_2
        || at.step.flow.on_failure != FailureEffect::Fatal
        || is_passed_on
    {
        return None;
    }
    let may_refuse = match &at.step.script {
        Some(script) if !script.is_binary() => can_exit_2(script.bytes.as_deref()?),
        // There is no reading a native program, but one that is told of each tool call is there to judge it.
        script => {
            let is_native = script.is_some()
                || at
                    .step
                    .program
                    .as_ref()
                    .is_some_and(|it| it.runtime.is_none());
            is_native
                && at.context.host.event(&at.hook.event)?.matcher_subject == MatcherSubject::Tool
        }
    };
    let host = at.context.host.display_name();
    let message = format!(
        "{host} starts this hook through PowerShell, which turns its exit code 2 into 1, so its refusal is ignored."
    );
    let finding = at
        .finding(&RULE, at.first_word_span(), message)
        .with_advice("Have the hook print its refusal as JSON, and exit 0.");
    may_refuse.then(|| {
        finding.with_repair(Some(LauncherNeeds {
            block_as_json: true,
            ..LauncherNeeds::default()
        }))
    })
}
