//! A guard's exit code 2 that never reaches the host.

mod ignored;

use hookwright_run::machine::Runtime;

use super::{At, Scene, rule};
use crate::finding::{Finding, Severity, Wanted};
use crate::host::Subject;
use crate::trace::Failure;

rule!(
    "lost-exit-code",
    Error,
    "The exit code with which a hook says no does not reach the host"
);

const REFUSALS: [&str; 5] = ["exit 2", "exit(2)", "Exit(2)", "exitCode = 2", "return 2"];

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let heeds_exit_2 = |at: &At| {
        scene
            .host
            .event(&at.hook.event)
            .is_some_and(|event| event.blocks_on_exit_2)
    };
    let steps = scene
        .steps()
        .filter(|at| at.can_block() && heeds_exit_2(at) && !at.step.text.is_script());
    steps
        .filter_map(|at| {
            through_powershell(at)
                .or_else(|| masked(at))
                .or_else(|| through_host(at))
        })
        .chain(ignored::judge(scene))
        .collect()
}

pub(super) fn can_refuse(source: &[u8]) -> bool {
    let source = crate::files::Encoding::of(source).decode(source).0;
    let is_whole = |line: &str, refusal| {
        line.split(refusal)
            .skip(1)
            .any(|rest| !rest.starts_with(char::is_numeric))
    };
    let mut code = source.lines().filter(|line| !is_comment(line.trim_start()));
    code.any(|line| REFUSALS.into_iter().any(|refusal| is_whole(line, refusal)))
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
fn through_powershell(at: At) -> Option<Finding> {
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
        .map(|word| word.meant.as_deref().unwrap_or(""))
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
    let source = at.site.files.read(&at.trace.launch.folder.join(path)).ok();
    if source.as_deref().is_some_and(|source| !can_refuse(source)) {
        return None;
    }
    let message =
        "PowerShell's -Command turns the script's exit code 2 into 1, so its refusal is ignored.";
    let finding = at
        .finding(&RULE, &flag.word.span, message)
        .advise("Start the script with -File instead of -Command.");
    Some(
        finding
            .only(Severity::Warning, source.is_none())
            .repair(at.by_launcher()),
    )
}

fn masked(at: At) -> Option<Finding> {
    let script = at
        .step
        .script
        .as_ref()
        .filter(|_| at.step.flow.failure == Failure::Masked)?;
    let message = format!(
        "{} says no with exit code 2, but the `||` after it turns that into a yes.",
        script.name()
    );
    let finding = at
        .finding(&RULE, &at.step.span, message)
        .advise("If it is meant to block, remove the `||` and what follows.");
    can_refuse(script.bytes.as_deref()?).then(|| finding.only(Severity::Warning, true))
}

/// The host's own `-Command` does the same to whatever the hook starts.
fn through_host(at: At) -> Option<Finding> {
    let is_passed_on = at
        .trace
        .command
        .text
        .to_ascii_lowercase()
        .contains("lastexitcode");
    if !at.trace.launch.loses_exit_2 || at.step.flow.failure != Failure::Fatal || is_passed_on {
        return None;
    }
    let may_refuse = match &at.step.script {
        Some(script) if !script.is_binary() => can_refuse(script.bytes.as_deref()?),
        // There is no reading a native program, but one that is told of each tool call is there to judge it.
        script => {
            let is_native = script.is_some()
                || at
                    .step
                    .program
                    .as_ref()
                    .is_some_and(|it| it.runtime.is_none());
            is_native && at.site.host.event(&at.hook.event)?.subject == Subject::Tool
        }
    };
    let host = at.site.host.title();
    let message = format!(
        "{host} starts this hook through PowerShell, which turns its exit code 2 into 1, so its refusal is ignored."
    );
    let finding = at
        .finding(&RULE, at.first_word(), message)
        .advise("Have the hook print its refusal as JSON, and exit 0.");
    may_refuse.then(|| {
        finding.repair(Some(Wanted {
            block_as_json: true,
            ..Wanted::default()
        }))
    })
}
