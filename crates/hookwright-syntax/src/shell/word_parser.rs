//! Cuts one shell word into its literal and expanding parts.

use brush_parser::ParserOptions;
use brush_parser::word::{
    self, Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource,
};

use super::context::ParseContext;
use super::tree::{Expansion, Quoting, Word, WordPart, WordPartKind};
use super::{backtracking, limits};
use crate::document::Span;

/// Of a word with more bytes, or more quotes and expansions, nothing is known: the parser would keep its pieces.
const MAX_BYTES: usize = 64 << 10;
const MAX_SPECIAL_CHARS: usize = 1_000;

/// Cuts up the word `raw`, which starts at `base`.
pub(super) struct WordParser<'a> {
    pub raw: &'a str,
    pub base: usize,
    pub context: &'a mut ParseContext,
}

impl WordParser<'_> {
    pub fn word(mut self, quoting: Quoting) -> Word {
        let span = self.base..self.base + self.raw.len();
        let special_chars = self.raw.matches(['$', '`', '\'', '"', '\\', '~']).count();
        if special_chars == 0 {
            return Word::from_part(span, quoting, WordPartKind::Text(self.raw.into()));
        }
        // Such as a whole program after `python -c`. It is one piece, however much it holds.
        let is_one_quotation = self.raw.starts_with('\'')
            && self.raw.ends_with('\'')
            && self.raw.matches('\'').count() == 2;
        let is_too_large = self.raw.len() > MAX_BYTES
            || special_chars > MAX_SPECIAL_CHARS
            || limits::may_nest_too_deep(self.raw);
        if (is_too_large && !is_one_quotation)
            || !self
                .context
                .allowance
                .take_steps(backtracking::steps_for_word(self.raw))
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
                .context
                .allowance
                .take_steps(backtracking::steps_for_here_document(self.raw))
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
                    self.context.record_bashism(span.clone(), "$'...' quoting");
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

    /// Unknown where the parser has removed escapes, as it does in backquotes, since the inner spans would not fit.
    fn command_substitution(&mut self, text: &str, start: usize) -> WordPartKind {
        let is_verbatim = self
            .raw
            .get(start - self.base..)
            .is_some_and(|rest| rest.starts_with(text));
        if is_verbatim && let Ok(statement) = self.context.parse_at(text, start) {
            WordPartKind::CommandSubstitution(statement.into())
        } else {
            WordPartKind::Unknown
        }
    }

    fn variable(
        &mut self,
        expression: &ParameterExpr,
        span: &Span,
        quoting: Quoting,
    ) -> WordPartKind {
        use ParameterExpr as Expr;
        let (parameter, expansion, bashism) = match expression {
            Expr::Parameter {
                parameter,
                indirect: true,
            } => (parameter, Expansion::Other, Some("${!name}")),
            Expr::Parameter { parameter, .. }
            | Expr::IndicateErrorIfNullOrUnset { parameter, .. } => {
                (parameter, Expansion::Plain, None)
            }
            Expr::UseDefaultValues {
                parameter,
                default_value,
                ..
            }
            | Expr::AssignDefaultValues {
                parameter,
                default_value,
                ..
            } => {
                let raw = default_value.as_deref().unwrap_or_default();
                let base = (span.end - 1).saturating_sub(raw.len());
                let parser = WordParser {
                    raw,
                    base,
                    context: self.context,
                };
                (parameter, Expansion::Default(parser.word(quoting)), None)
            }
            Expr::RemoveSmallestSuffixPattern {
                parameter,
                pattern: Some(pattern),
                ..
            } if pattern == "/*" => (parameter, Expansion::Dirname, None),
            // A path names the same with a slash at its end.
            Expr::RemoveSmallestSuffixPattern {
                parameter,
                pattern: Some(pattern),
                ..
            } if pattern == "/" => (parameter, Expansion::Plain, None),
            Expr::UseAlternativeValue { parameter, .. }
            | Expr::ParameterLength { parameter, .. }
            | Expr::RemoveSmallestSuffixPattern { parameter, .. }
            | Expr::RemoveLargestSuffixPattern { parameter, .. }
            | Expr::RemoveSmallestPrefixPattern { parameter, .. }
            | Expr::RemoveLargestPrefixPattern { parameter, .. } => {
                (parameter, Expansion::Other, None)
            }
            Expr::Substring { parameter, .. } => {
                (parameter, Expansion::Other, Some("${name:offset}"))
            }
            Expr::ReplaceSubstring { parameter, .. } => {
                (parameter, Expansion::Other, Some("${name/old/new}"))
            }
            Expr::Transform { parameter, .. } => {
                (parameter, Expansion::Other, Some("${name@operator}"))
            }
            Expr::UppercaseFirstChar { parameter, .. }
            | Expr::UppercasePattern { parameter, .. }
            | Expr::LowercaseFirstChar { parameter, .. }
            | Expr::LowercasePattern { parameter, .. } => {
                (parameter, Expansion::Other, Some("${name^^} or ${name,,}"))
            }
            Expr::VariableNames { .. } | Expr::MemberKeys { .. } => {
                self.context.record_bashism(span.clone(), "${!name[@]}");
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
        if let Some(what) = bashism {
            self.context.record_bashism(span.clone(), what);
        } else if is_from_end {
            self.context.record_bashism(span.clone(), "${array[-1]}");
        } else if is_array {
            self.context.record_bashism(span.clone(), "an array");
        }
        WordPartKind::Variable(name, expansion)
    }
}
