//! Runs poshtree on a whole script.

use std::rc::Rc;

use poshtree::v2::Node;

use super::translator::Translator;
use crate::code::{ParseError, Program, cached};

/// The parser bounds its own depth. This bounds its memory, and the length of a chain such as `a + b + c`.
const MAX_BYTES: usize = 256 << 10;

pub fn parse(text: &str) -> Rc<Program> {
    cached("powershell", text, || match parse_tree(text) {
        Ok(script) => Program::of_node(Translator::new(text).script(&script)),
        Err(error) => Program::failed(error),
    })
}

pub(super) fn parse_tree(text: &str) -> Result<Node, ParseError> {
    if text.len() > MAX_BYTES {
        return Err(ParseError::Limit("is larger than 256 KB"));
    }
    if let Some(marker) = ParseError::merge_marker(text) {
        return Err(marker);
    }
    let Ok(parsed) = std::panic::catch_unwind(|| poshtree::v2::parse(text)) else {
        return Err(ParseError::Limit("is more than the parser can take"));
    };
    let Some(error) = parsed.errors.first() else {
        return Ok(parsed.script);
    };
    let (span, message) = (error.span.start..error.span.end, error.message.clone());
    // The parser does not know all of the language. A string or bracket that is open at the end is beyond doubt.
    let is_left_open = message.contains("unterminated") || span.start >= text.trim_end().len();
    Err(if is_left_open {
        ParseError::Syntax(span, message)
    } else {
        ParseError::Unsupported(span, message)
    })
}
