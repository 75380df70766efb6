//! Under a Unix shell: what only bash understands, and what not even bash does.

use hookwright_run::machine::{Dialect, Runtime, posix_quote};

use super::no_unix_shell::looks_like_powershell;
use super::{RULE, by_launcher};
use crate::document::Splice;
use crate::finding::{Action, Finding, Severity, Wanted};
use crate::machine::Sh;
use crate::rules::{At, Run};
use crate::script::Unparsed;
use crate::trace::{Start, Text};

const PROCESS_SUBSTITUTION: &str = "<( ... )";
/// What Busybox 1.35 understands of bash, as the parser names it.
#[rustfmt::skip]
const IN_BUSYBOX: [&str; 11] = [
    "[[ ... ]]", "the `function` keyword", "source", "set -o pipefail", "== in a test", "$'...' quoting",
    "${name:offset}", "${name/old/new}", "&>", "let", PROCESS_SUBSTITUTION,
];

pub(super) fn judge(run: Run) -> Vec<Finding> {
    let inner = run.steps().filter_map(|at| {
        let text = at
            .step
            .inline
            .as_ref()
            .or_else(|| at.step.script.as_ref()?.text.as_ref())?;
        Some((&**text, Some(at)))
    });
    let texts = [(&*run.trace.command, None)]
        .into_iter()
        .chain(inner)
        .filter(|(text, _)| text.is_posix());
    texts
        .filter_map(|(text, reader)| unreadable(run, text).or_else(|| bash_only(run, text, reader)))
        .collect()
}

fn unreadable(run: Run, text: &Text) -> Option<Finding> {
    let Err(Unparsed::Syntax(offset)) = text.parsed.root else {
        return None;
    };
    let place = text.place(run.hook, &(offset..offset));
    if std::ptr::eq(text, &*run.trace.command) && looks_like_powershell(&text.text) {
        let finding = Finding::of_hook(
            &RULE,
            run.hook,
            place,
            "This command is PowerShell, but a Unix shell runs it.",
        );
        let finding = finding.advise("Have PowerShell run it, or write it for a Unix shell.");
        return Some(by_launcher(
            run,
            finding,
            Some(Wanted::dialect(Dialect::Pwsh)),
            Some(Runtime::Pwsh),
        ));
    }
    let message =
        "The shell cannot read this: a quote, bracket or keyword is missing or out of place.";
    let finding =
        Finding::of_hook(&RULE, run.hook, place, message).advise("`bash -n` shows where.");
    // A shell reads a script line by line, so it may leave before it gets there.
    Some(finding.only(Severity::Warning, text.is_script()))
}

fn is_refused(sh: Sh, bashism: &str) -> bool {
    match sh {
        Sh::Bash => false,
        Sh::MacosBash => bashism == PROCESS_SUBSTITUTION,
        Sh::Busybox => !IN_BUSYBOX.contains(&bashism),
        Sh::Dash | Sh::Unknown => true,
    }
}

/// `reader` is the step that has a shell read the text; `None` for the hook's own command.
fn bash_only(run: Run, text: &Text, reader: Option<At>) -> Option<Finding> {
    if text.dialect != Some(Dialect::Sh) {
        return None;
    }
    let sh = run.site.machine.sh();
    let refused = text
        .parsed
        .bashisms
        .iter()
        .filter(|bashism| is_refused(sh, bashism.what));
    let first = refused.min_by_key(|bashism| bashism.span.start)?;
    // A script that asks which shell reads it may start itself again. To macOS's sh the question is about its mode.
    let questions: &[&str] = if matches!(sh, Sh::Bash | Sh::MacosBash) {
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
        Sh::MacosBash => {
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
    let finding = Finding::of_hook(&RULE, run.hook, text.place(run.hook, &first.span), message)
        .advise("Have bash run it.");
    // A sourced file is read by the shell of whatever sources it.
    let mut readers = std::iter::successors(reader, |at| {
        Some(At {
            step: &run.trace.steps[at.step.parent?],
            run,
        })
    });
    let start = |at: &At| at.step.script.as_ref().map(|script| script.start);
    let has_bash = run.site.machine.has_runtime(Runtime::Bash);
    Some(match readers.find(|at| start(at) != Some(Start::Sourced)) {
        Some(_) if !has_bash => finding,
        Some(at) if start(&at) == Some(Start::Direct) => {
            finding.repair(at.put_interpreter_before("bash"))
        }
        Some(at) => finding.repair(at.rename_program("bash")),
        None => by_launcher(
            run,
            finding,
            Some(Wanted::dialect(Dialect::Bash)),
            Some(Runtime::Bash),
        )
        .repair(under_bash(run)),
    })
}

/// For files that must not name the launcher. A value that the host pastes in could end the new quotes, and nobody
/// could read a command that had single quotes or several lines already.
fn under_bash(run: Run) -> Option<Action> {
    let text = &run.trace.command.text;
    let is_pasted_into =
        text.contains("${user_config.") || (run.trace.launch.pastes_roots && text.contains("${"));
    let splice = Splice::replace(0..text.len(), format!("bash -c {}", posix_quote(text)));
    let is_possible = run.site.machine.has_runtime(Runtime::Bash) && !is_pasted_into;
    (is_possible && !text.contains(['\'', '\n'])).then(|| Action::EditCommand(vec![splice]))
}
