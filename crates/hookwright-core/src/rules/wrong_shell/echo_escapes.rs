//! `echo "$input" | jq`, in a shell whose `echo` turns the payload's `\n` into a line break.

use std::rc::Rc;

use hookwright_protocol::{Dialect, Runtime};
use hookwright_syntax::document::TextEdit;
use hookwright_syntax::shell::{Quoting, SimpleCommand, Word, WordPartKind};

use super::rule::RULE;
use crate::model::{Finding, Severity};
use crate::rules::context::{AnalysedHook, AnalysedStep};
use crate::target::ShImplementation;

pub(super) fn check(analysed_hook: AnalysedHook) -> Vec<Finding> {
    let echoes = analysed_hook
        .steps()
        .filter(|analysed| analysed.step.name() == "echo");
    let mut found: Vec<(AnalysedStep, &str)> = Vec::new();
    for analysed in echoes.filter(|analysed| feeds_payload_to_parser(*analysed)) {
        let is_known = found.iter().any(|(known, _)| {
            known.step.span == analysed.step.span && known.step.text.text == analysed.step.text.text
        });
        if !is_known && let Some(shell) = shell_expanding_escapes(analysed) {
            found.push((analysed, shell));
        }
    }
    // One finding for each text, whose repair takes all the places in it.
    let by_text =
        found.chunk_by(|(one, _), (other, _)| Rc::ptr_eq(&one.step.text, &other.step.text));
    by_text.map(echo_finding).collect()
}

fn echo_finding(echoes: &[(AnalysedStep, &str)]) -> Finding {
    let (first, shell) = echoes[0];
    let message = format!(
        "{shell} runs this, and its `echo` turns \\n into a line break. That spoils the JSON of any call with two \
         lines, so the hook misses it."
    );
    let mut edits: Vec<_> = echoes
        .iter()
        .map(|(analysed, _)| {
            TextEdit::replace(analysed.first_word_span().clone(), r"printf '%s\n'")
        })
        .collect();
    edits.sort_by_key(|edit| edit.span.start);
    let finding = first
        .finding(&RULE, first.first_word_span(), message)
        .with_advice(r"Write printf '%s\n' for echo.");
    finding
        .cap_severity(Severity::Warning)
        .with_repair(first.edit_action(edits))
}

/// bash's own `echo` leaves a backslash alone, unless it runs as the `sh` of macOS.
fn shell_expanding_escapes(analysed: AnalysedStep) -> Option<&'static str> {
    let target = analysed.context.target;
    if analysed.is_in_command()
        && analysed.analysis.invocation.is_zsh
        && analysed.step.text.is_posix()
    {
        return Some("zsh");
    }
    let is_sh = analysed.step.text.dialect == Some(Dialect::Sh);
    (is_sh
        && matches!(
            target.sh(),
            ShImplementation::Dash | ShImplementation::MacosBash
        ))
    .then_some("sh")
}

fn feeds_payload_to_parser(analysed: AnalysedStep) -> bool {
    let text = &analysed.step.text;
    let [_, argument] = &analysed.step.arguments[..] else {
        return false;
    };
    let [part] = &argument.word.parts[..] else {
        return false;
    };
    let (WordPartKind::Variable(name, _), Quoting::Double) = (&part.kind, part.quoting) else {
        return false;
    };
    let Some(next) = analysed.analysis.steps.get(analysed.index() + 1) else {
        return false;
    };
    let is_piped = Rc::ptr_eq(text, &next.text)
        && text
            .slice(&(analysed.step.span.end..next.span.start))
            .trim()
            == "|";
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
