//! Runs `brush-parser` on a text within the limits, and caches the result.

use std::cell::RefCell;
use std::panic;
use std::rc::Rc;

use brush_parser::{ParseError, ParserOptions};
use sha2::{Digest, Sha256};

use super::case_patterns::balance_case_patterns;
use super::context::ParseContext;
use super::convert::AstConverter;
use super::limits::{MAX_BYTES, text_exceeds_limits};
use super::tree::{ParsedScript, ShellParseError, Statement};
use crate::cache::Cache;

/// Parses a script. The result is cached, since callers meet the same text many times, and depends on the text alone.
pub fn parse(text: &str) -> Rc<ParsedScript> {
    if text.len() > MAX_BYTES {
        return Rc::new(ParsedScript::PAST_LIMIT);
    }
    // By digest, since the texts themselves would fill the memory.
    thread_local!(static CACHE: RefCell<Cache<[u8; 32], ParsedScript>> = RefCell::default());
    CACHE.with_borrow_mut(|cache| {
        let key = Sha256::digest(text).into();
        if let Some(parsed) = cache.get(&key) {
            return parsed;
        }
        let mut context = ParseContext::default();
        let root = context.parse_at(text, 0);
        let parsed = Rc::new(if context.allowance.is_exceeded() {
            ParsedScript::PAST_LIMIT
        } else {
            ParsedScript {
                root,
                bashisms: context.bashisms,
            }
        });
        cache.insert(key, &parsed, parsed.size());
        parsed
    })
}

/// Calls `build` for the tree of a text that is not shell syntax, unless the text is larger than a script may be.
pub fn build_within_limits(text: &str, build: impl FnOnce() -> ParsedScript) -> Rc<ParsedScript> {
    Rc::new(if text.len() > MAX_BYTES {
        ParsedScript::PAST_LIMIT
    } else {
        build()
    })
}

impl ParseContext {
    /// Parses a whole script, or the inside of a `$(...)` that starts at the offset `base` in one.
    pub fn parse_at(&mut self, text: &str, base: usize) -> Result<Statement, ShellParseError> {
        let outer = self.allowance.enter_level()?;
        let mut result = self.parse_as_written(text, base);
        if let Err(ShellParseError::Syntax(_)) = result
            && let Some(balanced) = balance_case_patterns(text)
        {
            result = self.parse_as_written(&balanced, base);
        }
        self.allowance.return_to(outer);
        result
    }

    fn parse_as_written(&mut self, text: &str, base: usize) -> Result<Statement, ShellParseError> {
        if text_exceeds_limits(text) || !self.allowance.take_steps(text.len()) {
            return Err(ShellParseError::Limit);
        }
        let error_at_end = ShellParseError::Syntax(base + text.len());
        let options = ParserOptions::default();
        let tokenize = || brush_parser::uncached_tokenize_str(text, &options.tokenizer_options());
        let tokens = match panic::catch_unwind(tokenize) {
            Ok(Ok(tokens)) => tokens,
            Ok(Err(_)) => return Err(error_at_end),
            Err(_) => return Err(ShellParseError::Limit),
        };
        if !self.allowance.take_tokens(&tokens) {
            return Err(ShellParseError::Limit);
        }
        let mut converter = AstConverter::new(text, base, self);
        match panic::catch_unwind(move || brush_parser::parse_tokens(&tokens, &options)) {
            Ok(Ok(program)) => Ok(converter.program(&program)),
            Ok(Err(ParseError::ParsingNear(position))) => Err(ShellParseError::Syntax(
                converter.byte_offset(position.index),
            )),
            Ok(Err(_)) => Err(error_at_end),
            Err(_) => Err(ShellParseError::Limit),
        }
    }
}
