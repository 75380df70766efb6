//! Under a Unix shell: what only bash understands, and what not even bash does.

use hookwright_protocol::keys::entry::USER_CONFIG_PREFIX;
use hookwright_protocol::{Dialect, Runtime, posix_quote};
use hookwright_syntax::code::ParseError;
use hookwright_syntax::document::TextEdit;
use hookwright_syntax::powershell::looks_like_powershell;
use hookwright_syntax::shell::ShellParseError;

use super::launcher_repair::with_launcher_repair;
use super::rule::RULE;
use crate::analysis::{ScriptInvocation, ShellSource};
use crate::model::{Finding, LauncherNeeds, RepairAction, Severity};
use crate::rules::context::{AnalysedHook, AnalysedStep};
use crate::target::ShImplementation;

const PROCESS_SUBSTITUTION: &str = "<( ... )";
/// What Busybox 1.35 understands of bash, as the parser names it.
#[rustfmt::skip]
const BUSYBOX_BASHISMS: [&str; 11] = [
    "[[ ... ]]", "the `function` keyword", "source", "set -o pipefail", "== in a test", "$'...' quoting",
    "${name:offset}", "${name/old/new}", "&>", "let", PROCESS_SUBSTITUTION,
];

pub(super) fn check(analysed_hook: AnalysedHook) -> Vec<Finding> {
    let inner = analysed_hook.steps().filter_map(|analysed| {
        let text = analysed
            .step
            .inline_code
            .as_ref()
            .or_else(|| analysed.step.script.as_ref()?.text.as_ref())?;
        Some((&**text, Some(analysed)))
    });
    let texts = [(&*analysed_hook.analysis.command, None)]
        .into_iter()
        .chain(inner)
        .filter(|(text, _)| text.is_posix());
    texts
        .filter_map(|(text, reader)| {
            check_syntax_error(analysed_hook, text)
                .or_else(|| check_bashisms(analysed_hook, text, reader))
        })
        .collect()
}

fn check_syntax_error(analysed_hook: AnalysedHook, text: &ShellSource) -> Option<Finding> {
    let Err(ShellParseError::Syntax(offset)) = text.parsed.root else {
        return None;
    };
    if let Some(ParseError::Syntax(span, why)) = ParseError::merge_marker(&text.text) {
        let message = format!(
            "The shell cannot read this script: {why}. It stops here with exit code 2, which a host takes for a no."
        );
        let finding = Finding::for_hook(
            &RULE,
            analysed_hook.hook,
            text.location(analysed_hook.hook, &span),
            message,
        );
        return Some(
            finding.with_advice("Keep one side of the merge, and remove the marker lines."),
        );
    }
    let location = text.location(analysed_hook.hook, &(offset..offset));
    if std::ptr::eq(text, &*analysed_hook.analysis.command) && looks_like_powershell(&text.text) {
        let finding = Finding::for_hook(
            &RULE,
            analysed_hook.hook,
            location,
            "This command is PowerShell, but a Unix shell runs it.",
        );
        let finding = finding.with_advice("Have PowerShell run it, or write it for a Unix shell.");
        return Some(with_launcher_repair(
            analysed_hook,
            finding,
            Some(LauncherNeeds::dialect(Dialect::Pwsh)),
            Some(Runtime::Pwsh),
        ));
    }
    let message =
        "The shell cannot read this: a quote, bracket or keyword is missing or out of place.";
    let finding = Finding::for_hook(&RULE, analysed_hook.hook, location, message)
        .with_advice("`bash -n` shows where.");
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
    analysed_hook: AnalysedHook,
    text: &ShellSource,
    reader: Option<AnalysedStep>,
) -> Option<Finding> {
    if text.dialect != Some(Dialect::Sh) {
        return None;
    }
    let sh = analysed_hook.context.target.sh();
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
        analysed_hook.hook,
        text.location(analysed_hook.hook, &first.span),
        message,
    )
    .with_advice("Have bash run it.");
    // A sourced file is read by the shell of whatever sources it.
    let mut readers = std::iter::successors(reader, |analysed| {
        Some(AnalysedStep {
            step: &analysed_hook.analysis.steps[analysed.step.parent?],
            analysed_hook,
        })
    });
    let invocation = |analysed: &AnalysedStep| {
        analysed
            .step
            .script
            .as_ref()
            .map(|script| script.invocation)
    };
    let has_bash = analysed_hook.context.target.has_runtime(Runtime::Bash);
    Some(
        match readers.find(|analysed| invocation(analysed) != Some(ScriptInvocation::Sourced)) {
            Some(_) if !has_bash => finding,
            Some(analysed) if invocation(&analysed) == Some(ScriptInvocation::Direct) => {
                finding.with_repair(analysed.put_interpreter_before("bash"))
            }
            Some(analysed) => finding.with_repair(analysed.rename_program("bash")),
            None => with_launcher_repair(
                analysed_hook,
                finding,
                Some(LauncherNeeds::dialect(Dialect::Bash)),
                Some(Runtime::Bash),
            )
            .with_repair(wrap_in_bash_repair(analysed_hook)),
        },
    )
}

/// For files that must not name the launcher. A value that the host pastes in could end the new quotes, and nobody
/// could read a command that had single quotes or several lines already.
fn wrap_in_bash_repair(analysed_hook: AnalysedHook) -> Option<RepairAction> {
    let text = &analysed_hook.analysis.command.text;
    let is_pasted_into = text.contains(USER_CONFIG_PREFIX)
        || (analysed_hook.analysis.invocation.substitutes_roots && text.contains("${"));
    let edit = TextEdit::replace(0..text.len(), format!("bash -c {}", posix_quote(text)));
    let is_possible = analysed_hook.context.target.has_runtime(Runtime::Bash) && !is_pasted_into;
    (is_possible && !text.contains(['\'', '\n'])).then(|| RepairAction::EditCommand(vec![edit]))
}
