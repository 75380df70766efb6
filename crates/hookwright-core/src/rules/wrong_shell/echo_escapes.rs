//! `echo "$input" | jq`, in a shell whose `echo` turns the payload's `\n` into a line break.

use std::rc::Rc;

use hookwright_protocol::{Dialect, Runtime};
use hookwright_syntax::document::TextEdit;
use hookwright_syntax::shell::{Quoting, SimpleCommand, Word, WordPartKind};

use super::RULE;
use crate::model::{Finding, Severity};
use crate::rules::{AnalysedHook, AnalysedStep};
use crate::target::ShImplementation;

pub(super) fn check(run: AnalysedHook) -> Vec<Finding> {
    let echoes = run.steps().filter(|at| at.step.name() == "echo");
    let mut found: Vec<(AnalysedStep, &str)> = Vec::new();
    for at in echoes.filter(|at| feeds_payload_to_parser(*at)) {
        let is_known = found
            .iter()
            .any(|(it, _)| it.step.span == at.step.span && it.step.text.text == at.step.text.text);
        if let (Some(shell), false) = (shell_expanding_escapes(at), is_known) {
            found.push((at, shell));
        }
    }
    // One finding for each text, whose repair takes all the places in it.
    let by_text =
        found.chunk_by(|(one, _), (other, _)| Rc::ptr_eq(&one.step.text, &other.step.text));
    by_text.map(echo_finding).collect()
}

fn echo_finding(places: &[(AnalysedStep, &str)]) -> Finding {
    let (first, shell) = places[0];
    let message = format!(
        "{shell} runs this, and its `echo` turns \\n into a line break. That spoils the JSON of any call with two \
         lines, so the hook misses it."
    );
    let mut splices: Vec<_> = places
        .iter()
        .map(|(at, _)| TextEdit::replace(at.first_word_span().clone(), r"printf '%s\n'"))
        .collect();
    splices.sort_by_key(|splice| splice.span.start);
    let finding = first
        .finding(&RULE, first.first_word_span(), message)
        .with_advice(r"Write printf '%s\n' for echo.");
    finding
        .cap_severity_if(Severity::Warning, true)
        .with_repair(first.edit_action(splices))
}

/// bash's own `echo` leaves a backslash alone, unless it runs as the `sh` of macOS.
fn shell_expanding_escapes(at: AnalysedStep) -> Option<&'static str> {
    let machine = at.context.target;
    if at.is_in_command() && at.analysis.launch.is_zsh && at.step.text.is_posix() {
        return Some("zsh");
    }
    let is_sh = at.step.text.dialect == Some(Dialect::Sh);
    (is_sh
        && matches!(
            machine.sh(),
            ShImplementation::Dash | ShImplementation::MacosBash
        ))
    .then_some("sh")
}

fn feeds_payload_to_parser(at: AnalysedStep) -> bool {
    let text = &at.step.text;
    let [_, argument] = &at.step.arguments[..] else {
        return false;
    };
    let [part] = &argument.word.parts[..] else {
        return false;
    };
    let (WordPartKind::Variable(name, _), Quoting::Double) = (&part.kind, part.quoting) else {
        return false;
    };
    let Some(next) = at.analysis.steps.get(at.index() + 1) else {
        return false;
    };
    let is_piped = Rc::ptr_eq(text, &next.text)
        && text.slice(&(at.step.span.end..next.span.start)).trim() == "|";
    let parses =
        next.name() == "jq" || matches!(next.runtime(), Some(Runtime::Python | Runtime::Node));
    let holds_payload = |call: &&SimpleCommand| {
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
    let WordPartKind::CommandSubstitution(statement) = &part.kind else {
        return false;
    };
    statement.calls().first().is_some_and(|call| {
        let is_stdin = |word: &Word| matches!(word.literal().as_deref(), Some("-" | "/dev/stdin"));
        call.name().as_deref() == Some("cat") && call.words[1..].iter().all(is_stdin)
    })
}
