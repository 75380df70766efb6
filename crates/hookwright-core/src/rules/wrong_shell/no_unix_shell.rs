//! A command for a Unix shell, where PowerShell or cmd.exe runs it or Git Bash is missing.

use hookwright_protocol::keys::variable::GIT_BASH_PATH;
use hookwright_protocol::{Dialect, Os, Runtime};
use hookwright_syntax::document::{Span, TextEdit};
use hookwright_syntax::powershell::looks_like_powershell;
use hookwright_syntax::shell::{Expansion, Quoting, Word, WordPartKind};

use super::launcher_repair::{script_runtime, with_launcher_repair};
use super::rule::RULE;
use crate::analysis::ScriptInvocation;
use crate::model::{Finding, LauncherNeeds, RepairAction, Substitution};
use crate::rules::context::{AnalysedHook, AnalysedStep};
use crate::rules::shared::script_start::cannot_start;

/// PowerShell has none of these, or means something else by them.
#[rustfmt::skip]
const UNIX_COMMANDS: [&str; 20] = [
    "[", "[[", "test", "export", "source", "exec", "command", "true", "false", "read", "printf", "sh", "bash", "env",
    "grep", "sed", "awk", "xargs", "tr", "touch",
];

pub(super) fn check(analysed_hook: AnalysedHook) -> Option<Finding> {
    match analysed_hook.analysis.command.dialect? {
        Dialect::Sh | Dialect::Bash => check_git_bash(analysed_hook),
        Dialect::Cmd => check_under_windows_shell(analysed_hook, "cmd.exe"),
        Dialect::Pwsh => check_under_windows_shell(analysed_hook, "PowerShell"),
    }
}

/// What the launcher would need to run the command as a Unix shell reads it.
fn needed_runtime(analysed_hook: AnalysedHook) -> Option<Runtime> {
    let Some(first) = analysed_hook.analysis.steps.first() else {
        return Some(Runtime::Bash);
    };
    if !analysed_hook.runs_without_shell(Dialect::Bash) {
        return Some(Runtime::Bash);
    }
    first
        .script
        .as_ref()
        .and_then(script_runtime)
        .filter(|runtime| *runtime == Runtime::Bash)
}

fn check_git_bash(analysed_hook: AnalysedHook) -> Option<Finding> {
    let target = analysed_hook.context.target;
    if target.os() != Os::Windows || target.has_git_bash() {
        return None;
    }
    let message = format!(
        "This hook needs Git Bash, and {} does not find it.",
        analysed_hook.context.host.display_name()
    );
    let finding = analysed_hook.command_finding(
        &RULE,
        &(0..analysed_hook.analysis.command.text.len()),
        message,
    );
    let finding = finding.with_advice(format!(
        "If Git for Windows is installed, set {GIT_BASH_PATH} to its bin\\bash.exe."
    ));
    Some(with_launcher_repair(
        analysed_hook,
        finding,
        Some(LauncherNeeds::default()),
        needed_runtime(analysed_hook),
    ))
}

fn check_under_windows_shell(analysed_hook: AnalysedHook, shell: &str) -> Option<Finding> {
    let text = &analysed_hook.analysis.command.text;
    let is_powershell = analysed_hook.analysis.command.dialect == Some(Dialect::Pwsh);
    if is_powershell && let Some(finding) = analysed_hook.steps().find_map(check_early_expansion) {
        return Some(finding);
    }
    let is_native = looks_like_powershell(text) || text.trim_start().starts_with('&');
    let is_path_first = is_powershell && starts_with_value(analysed_hook);
    let (span, why) = if is_path_first {
        (
            analysed_hook
                .steps()
                .next()
                .map_or(0..1, |analysed| analysed.first_word_span().clone()),
            "takes a path at the start for mere text, and runs nothing",
        )
    } else {
        analysed_hook
            .steps()
            .filter(AnalysedStep::is_in_command)
            .find_map(|analysed| find_unix_syntax(analysed, is_native))?
    };
    let finding = analysed_hook.command_finding(
        &RULE,
        &span,
        format!("{shell} runs this hook here, and it {why}."),
    );
    let is_for_powershell =
        is_native || analysed_hook.hook.command.as_ref()?.shell == Some(Dialect::Pwsh);
    let script = analysed_hook
        .steps()
        .next()
        .and_then(|analysed| Some((analysed, analysed.step.script.as_ref()?)));
    if is_path_first
        && is_for_powershell
        && script.is_none_or(|(analysed, script)| !cannot_start(analysed, script))
    {
        let call = RepairAction::EditCommand(vec![TextEdit::insert(0, "& ")]);
        return Some(
            finding
                .with_advice("Put `& ` before it.")
                .with_repair(text.starts_with(['"', '\'']).then_some(call)),
        );
    }
    // A Unix shell would eat the backslashes of a command that was written for Windows.
    let keeps_dialect = is_native
        || (text.contains('\\')
            && analysed_hook.runs_without_shell(analysed_hook.analysis.invocation.dialect));
    let needs = if keeps_dialect {
        analysed_hook.steps().next()?.launcher_repair()
    } else {
        Some(LauncherNeeds::dialect(Dialect::Bash))
    };
    let finding =
        finding.with_advice("Name the interpreter first, with the path in double quotes after it.");
    Some(with_launcher_repair(
        analysed_hook,
        finding,
        needs,
        needed_runtime(analysed_hook),
    ))
}

/// `powershell -Command "$r = ..."` under PowerShell, which fills in `$r` before the inner one can set it.
fn check_early_expansion(analysed: AnalysedStep) -> Option<Finding> {
    if !analysed.is_in_command() || analysed.step.runtime() != Some(Runtime::Pwsh) {
        return None;
    }
    let part = analysed
        .step
        .arguments
        .iter()
        .flat_map(|argument| argument.word.parts.windows(2))
        .find_map(|pair| {
            let is_assigned = pair[1]
                .literal()
                .is_some_and(|rest| rest.trim_start().starts_with('='));
            (matches!(pair[0].kind, WordPartKind::Variable(..))
                && pair[0].quoting == Quoting::Double
                && is_assigned)
                .then_some(&pair[0])
        })?;
    let message = "PowerShell runs this hook here, and it fills in this variable before the inner PowerShell can set it.";
    let finding = analysed
        .finding(&RULE, &part.span, message)
        .with_advice("Write the commands themselves, with no `powershell -Command`.");
    Some(finding)
}

/// A quoted text or a variable, which to PowerShell is a value and not a command.
fn starts_with_value(analysed_hook: AnalysedHook) -> bool {
    let text = analysed_hook.analysis.command.text.trim_start();
    let is_root = text.starts_with("${") && !analysed_hook.analysis.invocation.substitutes_roots;
    let is_root = is_root
        || analysed_hook
            .analysis
            .invocation
            .quoted_roots
            .iter()
            .any(|name| text.starts_with(&format!("${name}")));
    let is_call = analysed_hook
        .analysis
        .steps
        .first()
        .is_some_and(|step| step.program.is_some() || step.script.is_some());
    let is_quoted =
        text.starts_with(['"', '\'']) && !analysed_hook.analysis.invocation.calls_quoted_program;
    (is_quoted || is_root) && is_call
}

/// Something in a step that works only in a Unix shell.
fn find_unix_syntax(analysed: AnalysedStep, is_native: bool) -> Option<(Span, &'static str)> {
    let step = analysed.step;
    if step.script.as_ref().is_some_and(|script| {
        script.invocation == ScriptInvocation::Direct && cannot_start(analysed, script)
    }) {
        return Some((
            analysed.first_word_span().clone(),
            "cannot start this kind of script",
        ));
    }
    let is_unix_word = UNIX_COMMANDS.contains(&step.name())
        && step
            .program
            .as_ref()
            .is_none_or(|program| program.status.is_fault());
    let targets = step.redirects.iter().map(|(_, target)| target);
    let mut words = step
        .arguments
        .iter()
        .chain(targets.clone())
        .map(|argument| &argument.word);
    if is_native {
        None
    } else if has_assignment(analysed) {
        Some((step.span.clone(), "does not set variables this way"))
    } else if is_unix_word
        || (step.name() == "."
            && step
                .script
                .as_ref()
                .is_some_and(|script| !script.name().ends_with(".ps1")))
    {
        Some((
            analysed.first_word_span().clone(),
            "does not have this command of Unix shells",
        ))
    } else if let Some(null) = targets
        .into_iter()
        .find(|target| target.text() == Some("/dev/null"))
    {
        (analysed.context.target.os() == Os::Windows)
            .then(|| (null.word.span.clone(), "has no /dev/null"))
    } else {
        words.find_map(|word| Some((word.span.clone(), why_word_is_misread(analysed, word)?)))
    }
}

fn has_assignment(analysed: AnalysedStep) -> bool {
    let first = analysed
        .step
        .text
        .slice(&analysed.step.span)
        .split_whitespace()
        .next()
        .unwrap_or_default();
    first
        .split_once('=')
        .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

fn why_word_is_misread(analysed: AnalysedStep, word: &Word) -> Option<&'static str> {
    let is_root = |name: &str| {
        analysed
            .analysis
            .invocation
            .roots
            .iter()
            .any(|(root, _)| *root == name)
    };
    let is_unfilled = word.parts.iter().any(|part| match &part.kind {
        WordPartKind::Variable(name, Expansion::Plain) => {
            let invocation = &analysed.analysis.invocation;
            let written = analysed.step.text.slice(&part.span);
            match invocation.substitution_of(written) {
                Substitution::ByHost => false,
                // The host's own quotes end the word, or become part of it.
                Substitution::ByHostQuoted => word.parts.len() > 1 || part.quoting != Quoting::Bare,
                // A host that pastes nothing turns `${ROOT}` into PowerShell's own spelling.
                Substitution::ByShell => {
                    is_root(name) && (invocation.substitutes_roots || !written.ends_with('}'))
                }
            }
        }
        WordPartKind::Variable(..) => true,
        _ => false,
    });
    let is_split = matches!(&word.parts[..], [first, .., last] if first.quoting != Quoting::Bare && last.quoting == Quoting::Bare);
    if is_unfilled {
        Some("does not fill in a variable that is written this way")
    } else if is_split {
        Some("ends a word at its closing quote")
    } else {
        None
    }
}
