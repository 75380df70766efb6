//! A command or script that the analysis reads, and how its spans and edits map back to the file that holds it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::Dialect;
use hookwright_protocol::wrapped::OriginalCommand;
use hookwright_syntax::document::{Location, Span, TextEdit};
use hookwright_syntax::encoding::{Encoding, without_carriage_returns};
use hookwright_syntax::shell::{self, ParsedScript, Quoting, Word, WordPart, WordPartKind};

use super::command_text::{normalize_to_posix, parse_exec_form, parse_powershell};
use crate::fs::intern_text;
use crate::model::{Hook, HookInvocation, RepairAction};

#[derive(Debug)]
pub struct ShellSource {
    origin: SourceOrigin,
    pub text: Rc<str>,
    /// The shell that reads it. `None` for the words of an exec-form hook.
    pub dialect: Option<Dialect>,
    pub parsed: Rc<ParsedScript>,
    /// PowerShell runs it, and it was meant for PowerShell.
    pub is_written_in_powershell: bool,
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
    pub(super) fn from_command(command: &OriginalCommand, invocation: &HookInvocation) -> Self {
        let dialect = invocation.dialect;
        let mut is_written_in_powershell = false;
        let (text, dialect, parsed) = match command {
            OriginalCommand::ShellForm(text) => {
                let calls = parse_powershell(text, invocation);
                is_written_in_powershell = calls.is_some();
                let parsed = match calls {
                    Some(calls) => Rc::new(calls),
                    None => shell::parse(&normalize_to_posix(text, invocation)),
                };
                (text.clone(), Some(dialect), parsed)
            }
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
            is_written_in_powershell,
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
            is_written_in_powershell: false,
        }
    }

    /// The code in the argument of `bash -c`. What the outer shell expands is kept as written, since the inner shell
    /// splits it just the same.
    pub(super) fn from_word(
        outer: &Rc<ShellSource>,
        word: &Word,
        dialect: Dialect,
    ) -> Option<Self> {
        let mut text = String::new();
        let mut pieces = Vec::new();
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
            is_written_in_powershell: false,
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

    /// Joins words, with a separator at the end, for insertion before another word of this text.
    pub fn format_prefix_words(&self, words: &[&str]) -> String {
        let separator = if self.dialect.is_some() { " " } else { "\0" };
        words.join(separator) + separator
    }

    pub fn location(&self, hook: &Hook, span: &Span) -> Location {
        match (&self.origin, &hook.command) {
            (SourceOrigin::File { path, .. }, _) => {
                Location::new(path.clone(), self.text.clone(), span.clone())
            }
            (SourceOrigin::Inline { outer, pieces }, _) => {
                let to_outer = |offset, is_end| {
                    to_outer_offset(pieces, offset, is_end).map_or(0, |(offset, _)| offset)
                };
                outer.location(
                    hook,
                    &(to_outer(span.start, false)..to_outer(span.end, true)),
                )
            }
            (SourceOrigin::Command, Some(command)) if command.outer_wrapper().is_none() => {
                // The words of an exec-form command are joined by NUL, and each has a node of its own.
                let before = match self.dialect {
                    None => self.text.get(..span.start).unwrap_or_default(),
                    Some(_) => "",
                };
                let word_start = before.rfind('\0').map_or(0, |offset| offset + 1);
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
                    .map_or(&hook.entry, |command| {
                        command.args.as_ref().unwrap_or(&command.node)
                    })
                    .span,
            ),
        }
    }

    /// The action that makes these edits, if they can be made for certain.
    pub fn edit_action(&self, edits: Vec<TextEdit>) -> Option<RepairAction> {
        match &self.origin {
            SourceOrigin::Command => Some(RepairAction::EditCommand(edits)),
            SourceOrigin::File { path, is_clean } => {
                is_clean.then(|| RepairAction::EditScript(path.clone(), edits))
            }
            SourceOrigin::Inline { outer, pieces } => {
                let to_outer_edit = |edit: &TextEdit| {
                    let (start, quoting) = to_outer_offset(pieces, edit.span.start, false)?;
                    let (end, end_quoting) =
                        to_outer_offset(pieces, edit.span.end, !edit.span.is_empty())?;
                    let text = match quoting {
                        _ if quoting != end_quoting => return None,
                        _ if outer.dialect.is_none() => edit.text.clone(),
                        Quoting::Single if !edit.text.contains('\'') => edit.text.clone(),
                        Quoting::Double if !edit.text.contains(['\\', '`']) => {
                            edit.text.replace('"', "\\\"")
                        }
                        _ => return None,
                    };
                    Some(TextEdit::replace(start..end, text))
                };
                outer.edit_action(edits.iter().map(to_outer_edit).collect::<Option<_>>()?)
            }
        }
    }
}

/// An offset of an inline text as one of the outer text, with the quoting there.
fn to_outer_offset(
    pieces: &[(Span, WordPart)],
    offset: usize,
    is_end: bool,
) -> Option<(usize, Quoting)> {
    let holds =
        |(inner, _): &&(Span, WordPart)| offset < inner.end || (is_end && offset == inner.end);
    let (inner, part) = pieces.iter().find(holds).or(pieces.last())?;
    let offset = if offset >= inner.end {
        part.span.end
    } else {
        part.span.start + (offset - inner.start)
    };
    Some((offset, part.quoting))
}
