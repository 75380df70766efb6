//! Parses a filter with jaq's parser, and corrects where that reads the text otherwise than jq.

use jaq_core::load::lex::{Lexer, StrPart, Tok, Token};
use jaq_core::load::parse::{BinaryOp, Def, Parser, Term};
use jaq_core::ops::Math;

use super::json::parse_unicode_escape;

pub(super) type Filter<'a> = Term<&'a str>;

/// A construct that jaq would run otherwise than jq, and that cannot be rewritten.
#[derive(Debug, thiserror::Error)]
pub(super) enum UnsupportedSyntax {
    #[error("a row of assignments with no parentheses")]
    ChainedAssignments,
    #[error("a row of comparisons with no parentheses")]
    ChainedComparisons,
    #[error("a `break` out of a `try`")]
    BreakOutOfTry,
}

/// `code` without the forms that jaq's lexer lacks: a surrogate pair in a string, and a number such as `.5`.
/// `None` if it has `?//`, which jaq would take for `?` and `//`.
pub(super) fn normalise_for_jaq(code: &str) -> Option<String> {
    let mut normalised = String::new();
    let mut rest = code;
    // For each interpolation that is open, how many parentheses are open in it.
    let mut depths = Vec::new();
    let mut in_string = false;
    while let Some(c) = rest.chars().next() {
        let mut taken = c.len_utf8();
        let after = &rest[taken..];
        match (in_string, c, depths.last_mut()) {
            (_, '"', _) => in_string = !in_string,
            (true, '\\', _) if after.starts_with('(') => {
                depths.push(0);
                in_string = false;
                taken = 2;
            }
            (true, '\\', _) => {
                match after
                    .strip_prefix('u')
                    .map(|digits| parse_unicode_escape(digits.as_bytes()))
                {
                    Some(Ok((decoded, left))) if !decoded.is_ascii() => {
                        normalised.push(decoded);
                        rest = &rest[rest.len() - left.len()..];
                        continue;
                    }
                    _ => taken += after.chars().next().map_or(0, char::len_utf8),
                }
            }
            (false, '?', _) if after.starts_with("//") => return None,
            (false, '#', _) => taken = rest.find('\n').unwrap_or(rest.len()),
            (false, '(', Some(depth)) => *depth += 1,
            (false, ')', Some(0)) => in_string = depths.pop().is_some(),
            (false, ')', Some(depth)) => *depth -= 1,
            (false, '.', _) if after.starts_with(|next: char| next.is_ascii_digit()) => {
                let follows_word = normalised
                    .ends_with(|last: char| last.is_alphanumeric() || "_.$".contains(last));
                if !follows_word {
                    normalised.push('0');
                }
            }
            _ => {}
        }
        normalised.push_str(&rest[..taken]);
        rest = &rest[taken..];
    }
    Some(normalised)
}

/// Each filter in parentheses comes out as `. | FILTER`, which keeps [`apply_jq_precedence`] from reaching into it.
pub(super) fn parse(code: &str) -> Option<Filter<'_>> {
    Parser::new(&tokens(code)?)
        .parse(|parser| parser.term())
        .ok()
}

pub(super) fn parse_definitions(code: &str) -> Option<Vec<Def<&str>>> {
    Parser::new(&tokens(code)?)
        .parse(|parser| parser.defs())
        .ok()
}

fn tokens(code: &str) -> Option<Vec<Token<&str>>> {
    let mut tokens = Lexer::new(code).lex().ok()?;
    mark_parentheses(&mut tokens);
    Some(tokens)
}

fn mark_parentheses(tokens: &mut [Token<&str>]) {
    for index in 0..tokens.len() {
        let holds_parameters = index >= 2 && tokens[index - 2].0 == "def";
        match &mut tokens[index] {
            Token(text, Tok::Block(inner)) => {
                mark_parentheses(inner);
                if text.starts_with('(') && !holds_parameters {
                    inner.splice(..0, [Token(".", Tok::Sym), Token("|", Tok::Sym)]);
                }
            }
            Token(_, Tok::Str(parts)) => {
                for part in parts {
                    if let StrPart::Term(inner) = part {
                        mark_parentheses(std::slice::from_mut(inner));
                    }
                }
            }
            _ => {}
        }
    }
}

/// Gives the top of `filter` jq's precedence. jaq binds `%` tighter than `*` and `/`, and `//` tighter than `=`.
pub(super) fn apply_jq_precedence(filter: Filter<'_>) -> Result<Filter<'_>, UnsupportedSyntax> {
    let Term::BinOp(left, operator, right) = filter else {
        return Ok(filter);
    };
    Ok(match (*left, operator, *right) {
        (
            a,
            first @ BinaryOp::Math(Math::Mul | Math::Div),
            Term::BinOp(b, second @ BinaryOp::Math(Math::Rem), c),
        ) => binary_op(binary_op(a, first, *b), second, *c),
        (a, operator, Term::BinOp(b, BinaryOp::Alt, c)) if is_assignment(&operator) => {
            binary_op(binary_op(a, operator, *b), BinaryOp::Alt, *c)
        }
        (Term::BinOp(a, BinaryOp::Alt, b), operator, c) if is_assignment(&operator) => {
            binary_op(*a, BinaryOp::Alt, binary_op(*b, operator, c))
        }
        (_, operator, Term::BinOp(_, next, _))
            if is_assignment(&operator) && is_assignment(&next) =>
        {
            return Err(UnsupportedSyntax::ChainedAssignments);
        }
        (Term::BinOp(_, BinaryOp::Cmp(_), _), BinaryOp::Cmp(_), _)
        | (_, BinaryOp::Cmp(_), Term::BinOp(_, BinaryOp::Cmp(_), _)) => {
            return Err(UnsupportedSyntax::ChainedComparisons);
        }
        (left, operator, right) => binary_op(left, operator, right),
    })
}

fn is_assignment(operator: &BinaryOp<&str>) -> bool {
    matches!(
        operator,
        BinaryOp::Assign | BinaryOp::Update | BinaryOp::UpdateMath(_) | BinaryOp::UpdateAlt
    )
}

pub(super) fn binary_op<'a>(
    left: Filter<'a>,
    operator: BinaryOp<&'a str>,
    right: Filter<'a>,
) -> Filter<'a> {
    Term::BinOp(left.into(), operator, right.into())
}
