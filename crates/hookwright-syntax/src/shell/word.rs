//! One shell word, cut into its literal and expanding parts.

use std::borrow::Cow;
use std::rc::Rc;

use brush_parser::ParserOptions;
use brush_parser::word::{
    self, Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource,
};

use super::limits::{self, Allowance};
use super::{Bashism, Statement, backtracking, parse_at};
use crate::document::Span;

/// Of a word with more bytes, or more quotes and expansions, nothing is known: the parser would keep its pieces.
const MAX_BYTES: usize = 64 << 10;
const MAX_SPECIAL_CHARS: usize = 1_000;

#[derive(Debug, Clone)]
pub struct Word {
    pub span: Span,
    pub parts: Rc<[WordPart]>,
}

#[derive(Debug, Clone)]
pub struct WordPart {
    /// Without the quotes around it.
    pub span: Span,
    pub quoting: Quoting,
    pub kind: WordPartKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Bare,
    Single,
    Double,
}

#[derive(Debug, Clone)]
pub enum WordPartKind {
    Text(Rc<str>),
    /// A backslash and this text, which is all that the shell keeps.
    Escape(Rc<str>),
    Home,
    Variable(String, Expansion),
    /// `$(...)`, or a process substitution.
    CommandSubstitution(Rc<Statement>),
    Unknown,
}

#[derive(Debug, Clone)]
pub enum Expansion {
    Plain,
    /// `${NAME:-word}`
    Default(Word),
    /// `${NAME%/*}`
    Dirname,
    Other,
}

impl Word {
    pub fn from_text(span: Span, text: &str) -> Self {
        Self::from_part(span, Quoting::Bare, WordPartKind::Text(text.into()))
    }

    pub(super) fn from_part(span: Span, quoting: Quoting, kind: WordPartKind) -> Self {
        Self {
            span: span.clone(),
            parts: [WordPart {
                span,
                quoting,
                kind,
            }]
            .into(),
        }
    }

    /// The word's value, if nothing in it expands.
    pub fn literal(&self) -> Option<Cow<'_, str>> {
        match &*self.parts {
            [only] => only.literal().map(Cow::from),
            parts => parts.iter().map(WordPart::literal).collect(),
        }
    }
}

impl WordPart {
    pub fn literal(&self) -> Option<&str> {
        match &self.kind {
            WordPartKind::Text(text) | WordPartKind::Escape(text) => Some(text),
            _ => None,
        }
    }
}

/// Cuts up the word `raw`, which starts at `base`.
pub(super) struct WordParser<'a> {
    pub raw: &'a str,
    pub base: usize,
    pub bashisms: &'a mut Vec<Bashism>,
    pub allowance: &'a Allowance,
}

impl WordParser<'_> {
    pub fn word(mut self, quoting: Quoting) -> Word {
        let span = self.base..self.base + self.raw.len();
        let marks = self.raw.matches(['$', '`', '\'', '"', '\\', '~']).count();
        if marks == 0 {
            return Word::from_part(span, quoting, WordPartKind::Text(self.raw.into()));
        }
        // Such as a whole program after `python -c`. It is one piece, however much it holds.
        let is_one_quotation = self.raw.starts_with('\'')
            && self.raw.ends_with('\'')
            && self.raw.matches('\'').count() == 2;
        let is_too_large = self.raw.len() > MAX_BYTES
            || marks > MAX_SPECIAL_CHARS
            || limits::may_nest_too_deep(self.raw);
        if (is_too_large && !is_one_quotation)
            || !self.allowance.take_steps(backtracking::of_word(self.raw))
        {
            return Word::from_part(span, quoting, WordPartKind::Unknown);
        }
        let pieces = std::panic::catch_unwind(|| word::parse(self.raw, &ParserOptions::default()));
        let Ok(Ok(pieces)) = pieces else {
            return Word::from_part(span, quoting, WordPartKind::Unknown);
        };
        Word {
            span,
            parts: self.parts(pieces, quoting).into(),
        }
    }

    pub fn here_document(mut self) -> Word {
        let span = self.base..self.base + self.raw.len();
        if limits::may_nest_too_deep(self.raw)
            || !self
                .allowance
                .take_steps(backtracking::of_here_document(self.raw))
        {
            return Word::from_part(span, Quoting::Double, WordPartKind::Unknown);
        }
        let pieces =
            std::panic::catch_unwind(|| word::parse_heredoc(self.raw, &ParserOptions::default()));
        let parts = self.parts(
            pieces.ok().and_then(Result::ok).unwrap_or_default(),
            Quoting::Double,
        );
        Word {
            span,
            parts: parts.into(),
        }
    }

    fn parts(&mut self, pieces: Vec<WordPieceWithSource>, quoting: Quoting) -> Vec<WordPart> {
        let mut parts = Vec::new();
        for WordPieceWithSource {
            piece,
            start_index,
            end_index,
        } in pieces
        {
            let span = self.base + start_index..self.base + end_index;
            let kind = match piece {
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    parts.extend(self.parts(inner, Quoting::Double));
                    continue;
                }
                WordPiece::SingleQuotedText(text) => {
                    let span = span.start + 1..span.end - 1;
                    parts.push(WordPart {
                        span,
                        quoting: Quoting::Single,
                        kind: WordPartKind::Text(text.into()),
                    });
                    continue;
                }
                WordPiece::Text(text) => WordPartKind::Text(text.into()),
                WordPiece::EscapeSequence(text) => {
                    WordPartKind::Escape(text[1..].replace('\n', "").into())
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => WordPartKind::Home,
                WordPiece::ParameterExpansion(expression) => {
                    self.variable(&expression, &span, quoting)
                }
                WordPiece::CommandSubstitution(text) => {
                    self.command_substitution(&text, span.start + 2)
                }
                WordPiece::BackquotedCommandSubstitution(text) => {
                    self.command_substitution(&text, span.start + 1)
                }
                WordPiece::AnsiCQuotedText(_) => {
                    self.bashisms.push(Bashism {
                        span: span.clone(),
                        what: "$'...' quoting",
                    });
                    WordPartKind::Unknown
                }
                WordPiece::TildeExpansion(_) | WordPiece::ArithmeticExpression(_) => {
                    WordPartKind::Unknown
                }
            };
            parts.push(WordPart {
                span,
                quoting,
                kind,
            });
        }
        parts
    }

    /// Backquotes lose their escapes on the way, and then the inner spans would not fit.
    fn command_substitution(&mut self, text: &str, start: usize) -> WordPartKind {
        let is_verbatim = self
            .raw
            .get(start - self.base..)
            .is_some_and(|rest| rest.starts_with(text));
        let statement = is_verbatim
            .then(|| parse_at(text, start, self.bashisms, self.allowance).ok())
            .flatten();
        statement.map_or(WordPartKind::Unknown, |statement| {
            WordPartKind::CommandSubstitution(statement.into())
        })
    }

    fn variable(
        &mut self,
        expression: &ParameterExpr,
        span: &Span,
        quoting: Quoting,
    ) -> WordPartKind {
        use ParameterExpr as E;
        let (parameter, expansion, bashism) = match expression {
            E::Parameter {
                parameter,
                indirect: true,
            } => (parameter, Expansion::Other, Some("${!name}")),
            E::Parameter { parameter, .. } | E::IndicateErrorIfNullOrUnset { parameter, .. } => {
                (parameter, Expansion::Plain, None)
            }
            E::UseDefaultValues {
                parameter,
                default_value,
                ..
            }
            | E::AssignDefaultValues {
                parameter,
                default_value,
                ..
            } => {
                let raw = default_value.as_deref().unwrap_or_default();
                let base = (span.end - 1).saturating_sub(raw.len());
                (
                    parameter,
                    Expansion::Default(
                        WordParser {
                            raw,
                            base,
                            bashisms: self.bashisms,
                            allowance: self.allowance,
                        }
                        .word(quoting),
                    ),
                    None,
                )
            }
            E::RemoveSmallestSuffixPattern {
                parameter,
                pattern: Some(pattern),
                ..
            } if pattern == "/*" => (parameter, Expansion::Dirname, None),
            E::UseAlternativeValue { parameter, .. }
            | E::ParameterLength { parameter, .. }
            | E::RemoveSmallestSuffixPattern { parameter, .. }
            | E::RemoveLargestSuffixPattern { parameter, .. }
            | E::RemoveSmallestPrefixPattern { parameter, .. }
            | E::RemoveLargestPrefixPattern { parameter, .. } => {
                (parameter, Expansion::Other, None)
            }
            E::Substring { parameter, .. } => (parameter, Expansion::Other, Some("${name:offset}")),
            E::ReplaceSubstring { parameter, .. } => {
                (parameter, Expansion::Other, Some("${name/old/new}"))
            }
            E::Transform { parameter, .. } => {
                (parameter, Expansion::Other, Some("${name@operator}"))
            }
            E::UppercaseFirstChar { parameter, .. }
            | E::UppercasePattern { parameter, .. }
            | E::LowercaseFirstChar { parameter, .. }
            | E::LowercasePattern { parameter, .. } => {
                (parameter, Expansion::Other, Some("${name^^} or ${name,,}"))
            }
            E::VariableNames { .. } | E::MemberKeys { .. } => {
                self.bashisms.push(Bashism {
                    span: span.clone(),
                    what: "${!name[@]}",
                });
                return WordPartKind::Unknown;
            }
        };
        let (name, is_array) = match parameter {
            Parameter::Named(name) => (name.clone(), false),
            Parameter::Positional(number) => (number.to_string(), false),
            Parameter::Special(SpecialParameter::ShellName) => ("0".into(), false),
            Parameter::Special(special) => (special.to_string(), false),
            Parameter::NamedWithIndex { name, .. } if name == "BASH_SOURCE" => (name.clone(), true),
            Parameter::NamedWithIndex { name, .. }
            | Parameter::NamedWithAllIndices { name, .. } => (format!("{name}[]"), true),
        };
        let is_from_end =
            matches!(parameter, Parameter::NamedWithIndex { index, .. } if index.starts_with('-'));
        let bashism = bashism
            .or(is_from_end.then_some("${array[-1]}"))
            .or(is_array.then_some("an array"));
        self.bashisms.extend(bashism.map(|what| Bashism {
            span: span.clone(),
            what,
        }));
        WordPartKind::Variable(name, expansion)
    }
}
