//! A shell text met on the way, and how a span or an edit of it maps back to the file that holds it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::Dialect;
use hookwright_protocol::wrapped::OriginalCommand;
use hookwright_syntax::document::{Location, Span, TextEdit};
use hookwright_syntax::encoding::{Encoding, without_carriage_returns};
use hookwright_syntax::shell::{
    self, ParsedScript, Quoting, SimpleCommand, Statement, Word, WordPart, WordPartKind,
};

use crate::fs::intern_text;
use crate::model::{Hook, HookInvocation, RepairAction};

#[derive(Debug)]
pub struct ShellSource {
    origin: SourceOrigin,
    pub text: Rc<str>,
    /// The shell that reads it. `None` for the words of an exec-form hook.
    pub dialect: Option<Dialect>,
    pub parsed: Rc<ParsedScript>,
}

#[derive(Debug)]
enum SourceOrigin {
    Command,
    /// Spans fit the file only if it needed no cleaning of BOM or CRLF.
    File {
        path: PathBuf,
        is_clean: bool,
    },
    /// The argument of `bash -c`, put together from these parts of a word of the outer text.
    Inline {
        outer: Rc<ShellSource>,
        pieces: Vec<(Span, WordPart)>,
    },
}

impl ShellSource {
    pub(super) fn from_command(target: &OriginalCommand, launch: &HookInvocation) -> Self {
        let dialect = launch.dialect;
        let (text, dialect, parsed) = match target {
            OriginalCommand::ShellForm(text) => (
                text.clone(),
                Some(dialect),
                shell::parse(&normalize_to_posix(text, launch)),
            ),
            OriginalCommand::ExecForm(words) => {
                let text = words.join("\0");
                let parsed = shell::build_within_limits(&text, || parse_exec_form(words));
                (text, None, parsed)
            }
        };
        Self {
            origin: SourceOrigin::Command,
            text: text.into(),
            dialect,
            parsed,
        }
    }

    pub(super) fn from_file(path: &Path, bytes: &[u8], dialect: Dialect) -> Self {
        let mut text = Encoding::detect(bytes).decode(bytes).0;
        if text.contains('\r') {
            text = String::from_utf8_lossy(&without_carriage_returns(text.as_bytes())).into_owned();
        }
        let origin = SourceOrigin::File {
            path: path.to_owned(),
            is_clean: text.as_bytes() == bytes,
        };
        Self {
            origin,
            parsed: shell::parse(&text),
            text: intern_text(&text),
            dialect: Some(dialect),
        }
    }

    /// What the outer shell expands is kept as written: the inner one then splits it just the same.
    pub(super) fn from_word(
        outer: &Rc<ShellSource>,
        word: &Word,
        dialect: Dialect,
    ) -> Option<Self> {
        let (mut text, mut pieces) = (String::new(), Vec::new());
        for part in word.parts.iter() {
            let start = text.len();
            text += match &part.kind {
                WordPartKind::Unknown | WordPartKind::CommandSubstitution(_) => return None,
                _ => part.literal().or(outer.text.get(part.span.clone()))?,
            };
            pieces.push((start..text.len(), part.clone()));
        }
        let origin = SourceOrigin::Inline {
            outer: outer.clone(),
            pieces,
        };
        Some(Self {
            origin,
            parsed: shell::parse(&text),
            text: intern_text(&text),
            dialect: Some(dialect),
        })
    }

    /// Whether it is, or stands in, a script file and not the hook's own command.
    pub fn is_in_script_file(&self) -> bool {
        self.file().is_some()
    }

    /// The script file that it is, or stands in.
    pub fn file(&self) -> Option<&Path> {
        match &self.origin {
            SourceOrigin::Command => None,
            SourceOrigin::File { path, .. } => Some(path),
            SourceOrigin::Inline { outer, .. } => outer.file(),
        }
    }

    /// About how much memory it takes, with its tree.
    pub(super) fn size(&self) -> usize {
        self.text.len() + self.parsed.size()
    }

    pub fn is_posix(&self) -> bool {
        matches!(self.dialect, Some(Dialect::Sh | Dialect::Bash))
    }

    /// Whether something outside has already expanded the variable at this span, so that quotes do not stop it.
    pub fn is_expanded_outside(&self, span: &Span) -> bool {
        let SourceOrigin::Inline { pieces, .. } = &self.origin else {
            return false;
        };
        pieces.iter().any(|(inner, part)| {
            part.literal().is_none() && inner.start < span.end && span.start < inner.end
        })
    }

    pub fn slice(&self, span: &Span) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    /// Words to put before another word.
    pub fn format_prefix_words(&self, words: &[&str]) -> String {
        let separator = if self.dialect.is_some() { " " } else { "\0" };
        words.join(separator) + separator
    }

    pub fn location(&self, hook: &Hook, span: &Span) -> Location {
        match (&self.origin, &hook.command) {
            (SourceOrigin::File { path, .. }, _) => Location {
                file: path.clone(),
                text: self.text.clone(),
                span: span.clone(),
            },
            (SourceOrigin::Inline { outer, pieces }, _) => {
                let outward =
                    |at, is_end| to_outer_offset(pieces, at, is_end).map_or(0, |(at, _)| at);
                outer.location(hook, &(outward(span.start, false)..outward(span.end, true)))
            }
            (SourceOrigin::Command, Some(command)) if command.wrapper.is_none() => {
                let before = self
                    .text
                    .get(..span.start)
                    .filter(|_| self.dialect.is_none())
                    .unwrap_or_default();
                let word_start = before.rfind('\0').map_or(0, |at| at + 1);
                let mut words = std::iter::once(&command.node)
                    .chain(command.args.iter().flat_map(|args| args.items()));
                let node = words
                    .nth(before.matches('\0').count())
                    .unwrap_or(&command.node);
                hook.location(&hook.document().span_in_string(
                    node,
                    &(span.start - word_start..span.end.max(span.start) - word_start),
                ))
            }
            (SourceOrigin::Command, command) => hook.location(
                &command
                    .as_ref()
                    .map_or(&hook.handler, |c| c.args.as_ref().unwrap_or(&c.node))
                    .span,
            ),
        }
    }

    /// The action that makes these edits, if they can be made for certain.
    pub fn edit_action(&self, splices: Vec<TextEdit>) -> Option<RepairAction> {
        match &self.origin {
            SourceOrigin::Command => Some(RepairAction::EditCommand(splices)),
            SourceOrigin::File { path, is_clean } => {
                is_clean.then(|| RepairAction::EditScript(path.clone(), splices))
            }
            SourceOrigin::Inline { outer, pieces } => {
                let lift = |splice: &TextEdit| {
                    let (start, quoting) = to_outer_offset(pieces, splice.span.start, false)?;
                    let (end, end_quoting) =
                        to_outer_offset(pieces, splice.span.end, !splice.span.is_empty())?;
                    let text = match quoting {
                        _ if quoting != end_quoting => return None,
                        _ if outer.dialect.is_none() => splice.text.clone(),
                        Quoting::Single if !splice.text.contains('\'') => splice.text.clone(),
                        Quoting::Double if !splice.text.contains(['\\', '`']) => {
                            splice.text.replace('"', "\\\"")
                        }
                        _ => return None,
                    };
                    Some(TextEdit::replace(start..end, text))
                };
                outer.edit_action(splices.iter().map(lift).collect::<Option<_>>()?)
            }
        }
    }
}

/// An offset of an inline text as one of the outer text, with the quoting there.
fn to_outer_offset(
    pieces: &[(Span, WordPart)],
    at: usize,
    is_end: bool,
) -> Option<(usize, Quoting)> {
    let holds = |(inner, _): &&(Span, WordPart)| at < inner.end || (is_end && at == inner.end);
    let (inner, part) = pieces.iter().find(holds).or(pieces.last())?;
    let offset = if at >= inner.end {
        part.span.end
    } else {
        part.span.start + (at - inner.start)
    };
    Some((offset, part.quoting))
}

/// Blanks, at the same length, what the host takes out before a shell sees it, and the call operator of PowerShell.
fn normalize_to_posix(text: &str, launch: &HookInvocation) -> String {
    let mut text = match text.contains("${user_config.") {
        true => text.replace("${user_config.", "${user_config_"),
        false => text.to_owned(),
    };
    if let Some(at) = text.find('&').filter(|at| text[..*at].trim().is_empty()) {
        text.replace_range(at..=at, " ");
    }
    for separator in &launch.separators {
        text = text.replace(separator, &"/".repeat(separator.len()));
    }
    if launch.dialect == Dialect::Cmd {
        text = rewrite_cmd_variables(&text);
    }
    match launch.dialect {
        Dialect::Sh | Dialect::Bash => text,
        Dialect::Pwsh | Dialect::Cmd => text.replace('\\', "/").replace("${env:", "${____"),
    }
}

/// cmd.exe's `%NAME%` as `$NAME/` before a separator, and elsewhere as a variable of which nothing is known.
fn rewrite_cmd_variables(text: &str) -> String {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let Some((before, after)) = text.split_once('%') else {
        return text.into();
    };
    let (mut spelt, mut pieces) = (before.to_owned(), after.split('%').peekable());
    while let Some(piece) = pieces.next() {
        spelt += &match pieces.next_if(|_| is_name(piece)) {
            Some(rest) if rest.starts_with(['/', '\\']) => format!("${piece}/{rest}"),
            Some(rest) => format!("${piece}_{rest}"),
            None => format!("%{piece}"),
        };
    }
    spelt
}

/// Exec form has no shell, but the host pastes in `${NAME}`.
fn parse_exec_form(arguments: &[String]) -> ParsedScript {
    let (mut words, mut start) = (Vec::new(), 0);
    for argument in arguments {
        let (mut parts, mut done) = (Vec::new(), 0);
        let mut push = |span: Span, kind| {
            parts.push(WordPart {
                span: start + span.start..start + span.end,
                quoting: Quoting::Double,
                kind,
            });
        };
        for (open, _) in argument.match_indices("${") {
            let Some(close) = argument[open..]
                .find('}')
                .map(|length| open + length)
                .filter(|_| open >= done)
            else {
                continue;
            };
            if done < open {
                push(done..open, WordPartKind::Text(argument[done..open].into()));
            }
            push(
                open..close + 1,
                WordPartKind::Variable(argument[open + 2..close].into(), shell::Expansion::Plain),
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
