//! Prepares a hook's own command for the shell parser, whichever shell runs it, or none.

use hookwright_protocol::Dialect;
use hookwright_protocol::keys::entry::USER_CONFIG_PREFIX;
use hookwright_syntax::document::Span;
use hookwright_syntax::powershell::{looks_like_powershell, parse_calls};
use hookwright_syntax::shell::{
    Expansion, ParsedScript, Quoting, SimpleCommand, Statement, Word, WordPart, WordPartKind,
};

use crate::model::HookInvocation;

/// The calls of a command that PowerShell runs, if it was written for PowerShell. One that was written for a Unix shell
/// is read as its author meant it, so that it can be repaired.
pub(super) fn parse_powershell(text: &str, invocation: &HookInvocation) -> Option<ParsedScript> {
    let is_native = looks_like_powershell(text) || text.trim_start().starts_with('&');
    if invocation.dialect != Dialect::Pwsh || !is_native {
        return None;
    }
    parse_calls(&without_placeholders(text, invocation).replace('\\', "/"))
}

/// Rewrites the host's placeholders that no shell could read, and keeps every offset.
fn without_placeholders(text: &str, invocation: &HookInvocation) -> String {
    // A shell allows no dot in the name of a variable.
    let mut text = text.replace(USER_CONFIG_PREFIX, &USER_CONFIG_PREFIX.replace('.', "_"));
    for separator in &invocation.separators {
        text = text.replace(separator, &"/".repeat(separator.len()));
    }
    text
}

/// Rewrites a command so that a POSIX parser can read it, and keeps every offset. That covers the host's
/// placeholders, the backslashes of Windows' shells, and the variables of cmd.exe.
pub(super) fn normalize_to_posix(text: &str, invocation: &HookInvocation) -> String {
    let mut text = without_placeholders(text, invocation);
    // Where a Unix shell is given PowerShell's call operator, the rest still names the hook's script.
    if let Some(offset) = text
        .find('&')
        .filter(|offset| text[..*offset].trim().is_empty())
    {
        text.replace_range(offset..=offset, " ");
    }
    if invocation.dialect == Dialect::Cmd {
        text = rewrite_cmd_variables(&text);
    }
    match invocation.dialect {
        Dialect::Sh | Dialect::Bash => text,
        Dialect::Pwsh | Dialect::Cmd => text.replace('\\', "/"),
    }
}

/// Rewrites cmd.exe's `%NAME%` as `$NAME/` before a separator, and elsewhere as a variable of which nothing is known.
fn rewrite_cmd_variables(text: &str) -> String {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let Some((before, after)) = text.split_once('%') else {
        return text.into();
    };
    let mut rewritten = before.to_owned();
    let mut pieces = after.split('%');
    while let Some(piece) = pieces.next() {
        let rest = if is_name(piece) { pieces.next() } else { None };
        rewritten += &match rest {
            Some(rest) if rest.starts_with(['/', '\\']) => format!("${piece}/{rest}"),
            Some(rest) => format!("${piece}_{rest}"),
            None => format!("%{piece}"),
        };
    }
    rewritten
}

/// Builds the tree of an exec-form command. No shell reads it, but the host pastes in `${NAME}`.
pub(super) fn parse_exec_form(arguments: &[String]) -> ParsedScript {
    let mut words = Vec::new();
    let mut start = 0;
    for argument in arguments {
        let mut parts = Vec::new();
        let mut done = 0;
        let mut push = |span: Span, kind| {
            parts.push(WordPart {
                span: start + span.start..start + span.end,
                quoting: Quoting::Double,
                kind,
            });
        };
        for (open, _) in argument.match_indices("${") {
            if open < done {
                continue;
            }
            let Some(length) = argument[open..].find('}') else {
                continue;
            };
            let close = open + length;
            if done < open {
                push(done..open, WordPartKind::Text(argument[done..open].into()));
            }
            push(
                open..close + 1,
                WordPartKind::Variable(argument[open + 2..close].into(), Expansion::Plain),
            );
            done = close + 1;
        }
        push(
            done..argument.len(),
            WordPartKind::Text(argument[done..].into()),
        );
        words.push(Word {
            span: start..start + argument.len(),
            parts: parts.into(),
        });
        start += argument.len() + 1;
    }
    let call = SimpleCommand {
        span: 0..start.saturating_sub(1),
        words,
        ..SimpleCommand::default()
    };
    ParsedScript {
        root: Ok(Statement::Call(call)),
        bashisms: Vec::new(),
    }
}
