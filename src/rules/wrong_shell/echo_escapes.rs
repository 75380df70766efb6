//! `echo "$input" | jq`, in a shell whose `echo` turns the payload's `\n` into a line break.

use std::rc::Rc;

use hookwright_run::machine::{Dialect, Runtime};

use super::RULE;
use crate::document::Splice;
use crate::finding::{Finding, Severity};
use crate::machine::Sh;
use crate::rules::{At, Run};
use crate::script::{Call, PartKind, Quoting, Word};

pub(super) fn judge(run: Run) -> Vec<Finding> {
    let echoes = run.steps().filter(|at| at.step.name() == "echo");
    let mut found: Vec<(At, &str)> = Vec::new();
    for at in echoes.filter(|at| feeds_payload_to_parser(*at)) {
        let is_known = found
            .iter()
            .any(|(it, _)| it.step.span == at.step.span && it.step.text.text == at.step.text.text);
        if let (Some(shell), false) = (expanding_shell(at), is_known) {
            found.push((at, shell));
        }
    }
    // One finding for each text, whose repair takes all the places in it.
    let by_text =
        found.chunk_by(|(one, _), (other, _)| Rc::ptr_eq(&one.step.text, &other.step.text));
    by_text.map(finding).collect()
}

fn finding(places: &[(At, &str)]) -> Finding {
    let (first, shell) = places[0];
    let message = format!(
        "{shell} runs this, and its `echo` turns \\n into a line break. That spoils the JSON of any call with two \
         lines, so the hook misses it."
    );
    let mut splices: Vec<_> = places
        .iter()
        .map(|(at, _)| Splice::replace(at.first_word().clone(), r"printf '%s\n'"))
        .collect();
    splices.sort_by_key(|splice| splice.span.start);
    let finding = first
        .finding(&RULE, first.first_word(), message)
        .advise(r"Write printf '%s\n' for echo.");
    finding
        .only(Severity::Warning, true)
        .repair(first.edit(splices))
}

/// bash's own `echo` leaves a backslash alone, unless it runs as the `sh` of macOS.
fn expanding_shell(at: At) -> Option<&'static str> {
    let machine = at.site.machine;
    if at.is_in_command() && at.trace.launch.is_zsh && at.step.text.is_posix() {
        return Some("zsh");
    }
    let is_sh = at.step.text.dialect == Some(Dialect::Sh);
    (is_sh && matches!(machine.sh(), Sh::Dash | Sh::MacosBash)).then_some("sh")
}

fn feeds_payload_to_parser(at: At) -> bool {
    let text = &at.step.text;
    let [_, argument] = &at.step.arguments[..] else {
        return false;
    };
    let [part] = &argument.word.parts[..] else {
        return false;
    };
    let (PartKind::Variable(name, _), Quoting::Double) = (&part.kind, part.quoting) else {
        return false;
    };
    let Some(next) = at.trace.steps.get(at.index() + 1) else {
        return false;
    };
    let is_piped = Rc::ptr_eq(text, &next.text)
        && text.slice(&(at.step.span.end..next.span.start)).trim() == "|";
    let parses =
        next.name() == "jq" || matches!(next.runtime(), Some(Runtime::Python | Runtime::Node));
    let holds_payload = |call: &&Call| {
        call.assignments
            .iter()
            .any(|(own, value)| own == name && value.as_ref().is_some_and(is_whole_stdin))
    };
    is_piped
        && parses
        && text
            .parsed
            .root
            .as_ref()
            .is_ok_and(|root| root.calls().iter().any(holds_payload))
}

/// `$(cat)`
fn is_whole_stdin(word: &Word) -> bool {
    let [part] = &word.parts[..] else {
        return false;
    };
    let PartKind::Output(statement) = &part.kind else {
        return false;
    };
    statement.calls().first().is_some_and(|call| {
        let is_stdin = |word: &Word| matches!(word.literal().as_deref(), Some("-" | "/dev/stdin"));
        call.name().as_deref() == Some("cat") && call.words[1..].iter().all(is_stdin)
    })
}
