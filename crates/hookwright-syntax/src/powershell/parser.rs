//! Runs poshtree on a whole script.

use std::rc::Rc;

use poshtree::v2::{Node, NodeKind, StringKind};

use super::translator::Translator;
use crate::code::{ParseError, Program, TREE_TO_TEXT, cached};

/// The parser bounds the depth of brackets. This bounds its memory, and the length of a chain such as `a + b + c`.
const MAX_BYTES: usize = 256 << 10;
/// Each `$(` in a string is parsed anew, with no bound on the depth of that.
const MAX_SUBEXPRESSIONS: usize = 500;

pub fn parse(text: &str) -> Rc<Program> {
    cached("powershell", text, || match parse_tree(text) {
        Ok(script) => {
            let mut translator = Translator::new(text);
            let body = translator.script(&script);
            Program {
                newer_syntax: translator.newer_syntax,
                size: text.len() * TREE_TO_TEXT,
                ..Program::of_node(body)
            }
        }
        Err(error) => Program::failed(error),
    })
}

pub(super) fn parse_tree(text: &str) -> Result<Node, ParseError> {
    if text.len() > MAX_BYTES {
        return Err(ParseError::Limit("is larger than 256 KB"));
    }
    if text.matches("$(").count() > MAX_SUBEXPRESSIONS {
        return Err(ParseError::Limit("has more than 500 subexpressions"));
    }
    if let Some(marker) = ParseError::merge_marker(text) {
        return Err(marker);
    }
    // The parser stumbles over an empty `param()` after this attribute.
    let attribute = "[CmdletBinding()]";
    let readable = text.replace(attribute, &" ".repeat(attribute.len()));
    let Ok(parsed) = std::panic::catch_unwind(|| poshtree::v2::parse(&readable)) else {
        return Err(ParseError::Limit("is more than the parser can take"));
    };
    let Some(error) = parsed.errors.first() else {
        return Ok(parsed.script);
    };
    let (span, message) = (error.span.start..error.span.end, error.message.clone());
    // The parser does not know all of the language. A string or bracket that is open at the end is beyond doubt.
    let is_left_open = message.contains("unterminated") || span.start >= text.trim_end().len();
    Err(if is_left_open {
        let start = span
            .start
            .min(text.floor_char_boundary(text.trim_end().len().saturating_sub(1)));
        ParseError::Syntax(
            start..span.end.min(text.trim_end().len()).max(start),
            message,
        )
    } else {
        ParseError::Unsupported(span, message)
    })
}

/// Windows PowerShell reads a file with no byte-order mark in the system's code page, where some bytes of UTF-8 are
/// typographic quotes, and it takes those for quotes. This is the first such character, if they break the script.
pub fn misread_as_quote(text: &str) -> Option<(usize, char)> {
    let quote_in = |character: char| {
        let mut buffer = [0; 4];
        let mut bytes = character.encode_utf8(&mut buffer).bytes();
        bytes.find_map(|byte| match byte {
            0x84 | 0x93 | 0x94 => Some('"'),
            0x82 | 0x91 | 0x92 => Some('\''),
            _ => None,
        })
    };
    if !text.chars().any(|character| quote_in(character).is_some()) {
        return None;
    }
    // The quote ends a string only where it is of that string's kind.
    let mut first = None;
    parse_tree(text).ok()?.walk(&mut |node| {
        let closing = match &node.kind {
            NodeKind::StringLiteral {
                kind: StringKind::Double,
                ..
            } => '"',
            NodeKind::StringLiteral {
                kind: StringKind::Single,
                ..
            } => '\'',
            _ => return,
        };
        let inside = text.get(node.span.start..node.span.end).unwrap_or_default();
        let quotes: Vec<_> = inside
            .char_indices()
            .filter(|(_, character)| quote_in(*character) == Some(closing))
            .collect();
        if quotes.len() % 2 == 1 {
            first.get_or_insert((node.span.start + quotes[0].0, quotes[0].1));
        }
    });
    first
}
