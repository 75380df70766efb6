//! Under a Unix shell: what only bash understands, and what not even bash does.

use hookwright_protocol::{Dialect, Runtime, posix_quote};
use hookwright_syntax::document::TextEdit;
use hookwright_syntax::shell::ShellParseError;

use super::no_unix_shell::looks_like_powershell;
use super::{RULE, with_launcher_repair};
use crate::analysis::{ScriptInvocation, ShellSource};
use crate::model::{Finding, LauncherNeeds, RepairAction, Severity};
use crate::rules::{AnalysedHook, AnalysedStep};
use crate::target::ShImplementation;

const PROCESS_SUBSTITUTION: &str = "<( ... )";
/// What Busybox 1.35 understands of bash, as the parser names it.
#[rustfmt::skip]
const BUSYBOX_BASHISMS: [&str; 11] = [
    "[[ ... ]]", "the `function` keyword", "source", "set -o pipefail", "== in a test", "$'...' quoting",
    "${name:offset}", "${name/old/new}", "&>", "let", PROCESS_SUBSTITUTION,
];

pub(super) fn check(run: AnalysedHook) -> Vec<Finding> {
    let inner = run.steps().filter_map(|at| {
        let text = at
            .step
            .inline_code
            .as_ref()
            .or_else(|| at.step.script.as_ref()?.text.as_ref())?;
        Some((&**text, Some(at)))
    });
    let texts = [(&*run.analysis.command, None)]
        .into_iter()
        .chain(inner)
        .filter(|(text, _)| text.is_posix());
    texts
        .filter_map(|(text, reader)| {
            check_syntax_error(run, text).or_else(|| check_bashisms(run, text, reader))
        })
        .collect()
}

fn check_syntax_error(run: AnalysedHook, text: &ShellSource) -> Option<Finding> {
    let Err(ShellParseError::Syntax(offset)) = text.parsed.root else {
        return None;
    };
    let place = text.location(run.hook, &(offset..offset));
    if std::ptr::eq(text, &*run.analysis.command) && looks_like_powershell(&text.text) {
        let finding = Finding::for_hook(
            &RULE,
            run.hook,
            place,
            "This command is PowerShell, but a Unix shell runs it.",
        );
        let finding = finding.with_advice("Have PowerShell run it, or write it for a Unix shell.");
        return Some(with_launcher_repair(
            run,
            finding,
            Some(LauncherNeeds::dialect(Dialect::Pwsh)),
            Some(Runtime::Pwsh),
        ));
    }
    let message =
        "The shell cannot read this: a quote, bracket or keyword is missing or out of place.";
    let finding =
        Finding::for_hook(&RULE, run.hook, place, message).with_advice("`bash -n` shows where.");
    // A shell reads a script line by line, so it may leave before it gets there.
    Some(finding.cap_severity_if(Severity::Warning, text.is_in_script_file()))
}

fn is_unsupported_by(sh: ShImplementation, bashism: &str) -> bool {
    match sh {
        ShImplementation::Bash => false,
        ShImplementation::MacosBash => bashism == PROCESS_SUBSTITUTION,
        ShImplementation::Busybox => !BUSYBOX_BASHISMS.contains(&bashism),
        ShImplementation::Dash | ShImplementation::Unknown => true,
    }
}

/// `reader` is the step that has a shell read the text; `None` for the hook's own command.
fn check_bashisms(
    run: AnalysedHook,
    text: &ShellSource,
    reader: Option<AnalysedStep>,
) -> Option<Finding> {
    if text.dialect != Some(Dialect::Sh) {
        return None;
    }
    let sh = run.context.target.sh();
    let refused = text
        .parsed
        .bashisms
        .iter()
        .filter(|bashism| is_unsupported_by(sh, bashism.what));
    let first = refused.min_by_key(|bashism| bashism.span.start)?;
    // A script that asks which shell reads it may start itself again. To macOS's sh the question is about its mode.
    let questions: &[&str] = if matches!(sh, ShImplementation::Bash | ShImplementation::MacosBash) {
        &["+o posix", "POSIXLY_CORRECT", "SHELLOPTS"]
    } else {
        &["BASH_VERSION"]
    };
    if questions
        .iter()
        .any(|question| text.text.contains(question))
    {
        return None;
    }
    let message = match sh {
        ShImplementation::MacosBash => {
            format!(
                "This uses {}, which macOS's bash refuses when it is started as sh.",
                first.what
            )
        }
        _ => format!(
            "This uses {}, which only bash understands, but the simpler sh runs it.",
            first.what
        ),
    };
    let finding = Finding::for_hook(
        &RULE,
        run.hook,
        text.location(run.hook, &first.span),
        message,
    )
    .with_advice("Have bash run it.");
    // A sourced file is read by the shell of whatever sources it.
    let mut readers = std::iter::successors(reader, |at| {
        Some(AnalysedStep {
            step: &run.analysis.steps[at.step.parent?],
            analysed_hook: run,
        })
    });
    let start = |at: &AnalysedStep| at.step.script.as_ref().map(|script| script.invocation);
    let has_bash = run.context.target.has_runtime(Runtime::Bash);
    Some(
        match readers.find(|at| start(at) != Some(ScriptInvocation::Sourced)) {
            Some(_) if !has_bash => finding,
            Some(at) if start(&at) == Some(ScriptInvocation::Direct) => {
                finding.with_repair(at.put_interpreter_before("bash"))
            }
            Some(at) => finding.with_repair(at.rename_program("bash")),
            None => with_launcher_repair(
                run,
                finding,
                Some(LauncherNeeds::dialect(Dialect::Bash)),
                Some(Runtime::Bash),
            )
            .with_repair(wrap_in_bash_repair(run)),
        },
    )
}

/// For files that must not name the launcher. A value that the host pastes in could end the new quotes, and nobody
/// could read a command that had single quotes or several lines already.
fn wrap_in_bash_repair(run: AnalysedHook) -> Option<RepairAction> {
    let text = &run.analysis.command.text;
    let is_pasted_into = text.contains("${user_config.")
        || (run.analysis.launch.substitutes_roots && text.contains("${"));
    let splice = TextEdit::replace(0..text.len(), format!("bash -c {}", posix_quote(text)));
    let is_possible = run.context.target.has_runtime(Runtime::Bash) && !is_pasted_into;
    (is_possible && !text.contains(['\'', '\n'])).then(|| RepairAction::EditCommand(vec![splice]))
}
