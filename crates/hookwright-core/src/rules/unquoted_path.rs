//! A folder that the shell splits at its spaces, or that the wrong quotes keep from being filled in.

use hookwright_protocol::Dialect;
use hookwright_syntax::document::{Span, TextEdit};
use hookwright_syntax::shell::{Quoting, Word, WordPartKind};

use super::context::{AnalysedStep, RuleContext};
use super::declaration::rule;
use crate::analysis::Argument;
use crate::model::{Finding, Severity, StartFailure, Substitution, Unattended};

rule! {
    id: "unquoted-path",
    severity: Error,
    summary: "A path falls apart at a space, or is quoted so that it is never filled in",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::Loud,
}

/// Splitting changes nothing that matters in their arguments.
const SPLIT_SAFE_COMMANDS: [&str; 4] = ["echo", "[[", ":", "eval"];

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed in context.steps() {
        let step = analysed.step;
        let mut words: Vec<&Argument> = Vec::new();
        if !SPLIT_SAFE_COMMANDS.contains(&step.name()) {
            words.extend(&step.arguments);
        }
        // dash does not split the target of a redirection, but bash refuses one that would split.
        if step.text.dialect != Some(Dialect::Sh) {
            words.extend(step.redirects.iter().map(|(_, target)| target));
        }
        words.retain(|argument| argument.has_suspect_quoting());
        for argument in words {
            findings.extend(check_word_splitting(analysed, argument));
            findings.extend(check_unexpanded_root(analysed, argument));
            findings.extend(check_twice_quoted(analysed, argument));
        }
    }
    findings
}

fn check_word_splitting(analysed: AnalysedStep, argument: &Argument) -> Option<Finding> {
    let text = &analysed.step.text;
    let is_pasted = |index: usize| {
        !text.is_in_script_file()
            && analysed
                .analysis
                .invocation
                .substitution_of(text.slice(&argument.word.parts[index].span))
                == Substitution::ByHost
    };
    let folders: Vec<_> = argument
        .unquoted_folders
        .iter()
        .filter(|(index, _)| text.is_posix() || is_pasted(*index))
        .collect();
    let (_, folder) = folders.first()?;
    // What the host pastes in is read as part of the command, so more than a space can break it.
    let splits = folders.iter().any(|(index, folder)| {
        analysed.context.target.splits_unquoted(folder)
            || (is_pasted(*index) && folder.contains(['\'', '&', ';', '(', ')']))
    });
    if !splits && text.is_in_script_file() {
        return None;
    }
    // Such a word names no file on any machine, so a hook that has users gets by without it.
    if text.slice(&argument.word.span).starts_with("\\\"") {
        let message = "The backslashes make these quotes part of the path, so it is not found.";
        let finding = analysed
            .finding(&RULE, &argument.word.span, message)
            .with_advice("Remove the backslashes.");
        return Some(finding.cap_severity(Severity::Warning));
    }
    let message = if analysed.is_for_author() {
        "This path is not in quotes, so it falls apart for everyone whose folder has a space in its name."
            .into()
    } else if splits {
        let cause = if analysed.context.target.splits_unquoted(folder) {
            "space"
        } else {
            "punctuation"
        };
        format!("This path is not in quotes, so it falls apart at the {cause} in {folder}.")
    } else {
        "This path is not in quotes. It works here, but falls apart where a folder has a space in its name."
            .into()
    };
    let spans = folders
        .iter()
        .map(|(index, _)| span_to_quote(&argument.word, *index));
    let quotes: Vec<_> = spans.flat_map(|span| [span.start, span.end]).collect();
    // Where one stretch ends and the next begins, the quotes would cancel out.
    let quotes = quotes
        .iter()
        .filter(|offset| quotes.iter().filter(|other| other == offset).count() == 1);
    let edit = analysed.edit_action(
        quotes
            .map(|offset| TextEdit::insert(*offset, "\""))
            .collect::<Vec<_>>(),
    );
    let finding = analysed
        .finding(&RULE, &argument.word.span, message)
        .with_advice("Put double quotes around it.");
    Some(
        finding
            .cap_severity_if(Severity::Warning, !splits)
            .with_repair(edit),
    )
}

/// An expansion with the plain text that follows it, up to any pattern, which quotes would switch off.
fn span_to_quote(word: &Word, index: usize) -> Span {
    let part = &word.parts[index];
    let next = word.parts.get(index + 1);
    let plain = match next.map(|next| (&next.kind, next.quoting)) {
        Some((WordPartKind::Text(text), Quoting::Bare)) => {
            text.find(['*', '?', '[', '{', '$']).unwrap_or(text.len())
        }
        _ => 0,
    };
    part.span.start..part.span.end + plain
}

fn check_unexpanded_root(analysed: AnalysedStep, argument: &Argument) -> Option<Finding> {
    if analysed.step.inline_code.is_some() {
        return None;
    }
    let (span, name) = argument.unexpanded_roots.first()?;
    let is_script = analysed
        .step
        .script
        .as_ref()
        .is_some_and(|script| std::ptr::eq(analysed.script_argument(script), argument));
    if !is_script
        && !analysed
            .context
            .files
            .exists(argument.intended_value.as_deref()?.as_ref())
    {
        return None;
    }
    let text = &analysed.step.text;
    let word = &argument.word;
    let (why, advice, edits) = if text.dialect.is_none() {
        (
            "With `args` only the form in braces is filled in",
            "Add the braces.",
            vec![TextEdit::replace(span.clone(), format!("${{{name}}}"))],
        )
    } else {
        let rest = text.slice(&(span.end..word.span.end));
        let edits = if word.parts.len() == 1 && !rest.contains(['"', '$', '`', '\\']) {
            [word.span.start, word.span.end - 1]
                .map(|offset| TextEdit::replace(offset..offset + 1, "\""))
                .into()
        } else {
            vec![
                TextEdit::insert(span.start, "'\""),
                TextEdit::insert(span.end, "\"'"),
            ]
        };
        (
            "Nothing is filled in between single quotes",
            "Use double quotes.",
            edits,
        )
    };
    let message = format!(
        "{why}, so the hook looks for a folder that is really called {}.",
        text.slice(span)
    );
    Some(
        analysed
            .finding(&RULE, &word.span, message)
            .with_advice(advice)
            .with_repair(analysed.edit_action(edits)),
    )
}

/// Braces keep the host from pasting the folder in, and leave it to the shell.
fn check_twice_quoted(analysed: AnalysedStep, argument: &Argument) -> Option<Finding> {
    let text = &analysed.step.text;
    if !text.is_posix() {
        return None;
    }
    // The shell that is handed this text takes the host's quotes off again.
    let is_code = analysed.step.inline_code.is_some() || analysed.step.name() == "eval";
    let (span, _, folder) = argument
        .twice_quoted_roots
        .iter()
        .find(|(_, quoting, _)| !is_code || *quoting == Quoting::Single)?;
    let breaks = analysed.context.target.splits_unquoted(folder)
        || folder.contains(|c| "'\"!#$&()*,:;<=>?@[]^`{|}".contains(c));
    let written = text.slice(span);
    let host = analysed.context.host.display_name();
    let outcome = if breaks {
        format!("spoil the path {folder}")
    } else {
        "spoil it where a folder has a space in its name".into()
    };
    let message =
        format!("{host} puts quotes of its own around {written}. With these, they {outcome}.");
    let braced = format!("${{{}}}", written.trim_start_matches('$'));
    let finding = analysed
        .finding(&RULE, &argument.word.span, message)
        .with_advice(format!("Write \"{braced}\", with the braces."));
    Some(
        finding
            .cap_severity_if(Severity::Warning, !breaks)
            .with_repair(analysed.edit_action([TextEdit::replace(span.clone(), braced)])),
    )
}
