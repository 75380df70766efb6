//! A shell command or script, parsed into the small tree that the rules need. Spans count bytes.

mod backtracking;
mod calls;
mod case_patterns;
mod convert;
mod limits;
mod newer_bash;
mod size;
mod word;

use std::borrow::Cow;
use std::cell::RefCell;
use std::panic;
use std::rc::Rc;

use brush_parser::{ParseError, ParserOptions};
use sha2::{Digest, Sha256};

use self::limits::Allowance;
use crate::cache::Cache;
use crate::document::Span;

pub use limits::STACK_BYTES;
pub use newer_bash::bash_3_alternative;
pub use word::{Expansion, Quoting, Word, WordPart, WordPartKind};

#[derive(Debug, Clone)]
pub enum Statement {
    Call(SimpleCommand),
    Sequence(Vec<Statement>),
    /// Statements joined by `&&` and `||`.
    Chain(Box<Statement>, Vec<(ChainOperator, Statement)>),
    Pipeline(Vec<Statement>),
    Not(Box<Statement>),
    Background(Box<Statement>),
    Subshell(Box<Statement>),
    Redirected(Box<Statement>, Vec<Redirect>),
    /// An `if`, a `case` or a loop: a condition, and the bodies that may run after it.
    Branch(Box<Statement>, Vec<Statement>),
    Function(String, Rc<Statement>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChainOperator {
    And,
    Or,
}

/// A simple command. `[[ ... ]]` and the head of a `for` or `case` are calls of `[[`, which splits no word.
#[derive(Debug, Clone, Default)]
pub struct SimpleCommand {
    pub span: Span,
    /// Also those of `export` and its like. `None` is a value that is not one word: an array, a loop's.
    pub assignments: Vec<(String, Option<Word>)>,
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug, Clone)]
pub struct Redirect {
    pub kind: RedirectKind,
    pub target: Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RedirectKind {
    Read,
    /// Of this descriptor, to a file or another descriptor.
    Write(i32),
    /// A here-document or here-string.
    Here,
}

/// Syntax that bash has and a plain `sh` has not.
#[derive(Debug, Clone)]
pub struct Bashism {
    pub span: Span,
    pub what: &'static str,
}

#[derive(Debug, Clone)]
pub enum ShellParseError {
    /// bash would refuse it too, at this offset.
    Syntax(usize),
    /// It is past the parser's limits, so nothing is known about it.
    Limit,
}

#[derive(Debug)]
pub struct ParsedScript {
    pub root: Result<Statement, ShellParseError>,
    pub bashisms: Vec<Bashism>,
}

/// Remembers its answers: a text is met again for each hook that runs it and after each round of repairs.
pub fn parse(text: &str) -> Rc<ParsedScript> {
    if text.len() > limits::MAX_BYTES {
        return Rc::new(ParsedScript::PAST_LIMIT);
    }
    // By digest, since the texts themselves would fill the memory.
    thread_local!(static KNOWN: RefCell<Cache<[u8; 32], ParsedScript>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        let key = Sha256::digest(text).into();
        if let Some(parsed) = known.get(&key) {
            return parsed;
        }
        let (mut bashisms, allowance) = (Vec::new(), Allowance::default());
        let root = parse_at(text, 0, &mut bashisms, &allowance);
        let parsed = Rc::new(if allowance.is_exceeded() {
            ParsedScript::PAST_LIMIT
        } else {
            ParsedScript { root, bashisms }
        });
        known.insert(key, &parsed, parsed.size());
        parsed
    })
}

/// The tree that `make` gives for a text which no shell reads, such as the words of an exec-form hook.
pub fn build_within_limits(text: &str, make: impl FnOnce() -> ParsedScript) -> Rc<ParsedScript> {
    Rc::new(if text.len() > limits::MAX_BYTES {
        ParsedScript::PAST_LIMIT
    } else {
        make()
    })
}

/// Parses a text that starts at `base` in a larger one.
fn parse_at(
    text: &str,
    base: usize,
    bashisms: &mut Vec<Bashism>,
    allowance: &Allowance,
) -> Result<Statement, ShellParseError> {
    allowance.one_level_down(|| match parse_as_written(text, base, bashisms, allowance) {
        refused @ Err(ShellParseError::Syntax(_)) => {
            match case_patterns::balance_case_patterns(text) {
                Some(balanced) => parse_as_written(&balanced, base, bashisms, allowance),
                None => refused,
            }
        }
        other => other,
    })
}

fn parse_as_written(
    text: &str,
    base: usize,
    bashisms: &mut Vec<Bashism>,
    allowance: &Allowance,
) -> Result<Statement, ShellParseError> {
    if limits::text_exceeds_limits(text) || !allowance.take_steps(text.len()) {
        return Err(ShellParseError::Limit);
    }
    let mut converter = convert::AstConverter::new(text, base, bashisms, allowance);
    let options = ParserOptions::default();
    let tokens = match panic::catch_unwind(|| {
        brush_parser::uncached_tokenize_str(text, &options.tokenizer_options())
    }) {
        Ok(Ok(tokens)) => tokens,
        Ok(Err(_)) => return Err(ShellParseError::Syntax(converter.byte_offset(usize::MAX))),
        Err(_) => return Err(ShellParseError::Limit),
    };
    if !allowance.take_tokens(&tokens) {
        return Err(ShellParseError::Limit);
    }
    match panic::catch_unwind(move || brush_parser::parse_tokens(&tokens, &options)) {
        Ok(Ok(program)) => Ok(converter.program(&program)),
        Ok(Err(ParseError::ParsingNear(position))) => Err(ShellParseError::Syntax(
            converter.byte_offset(position.index),
        )),
        Ok(Err(_)) => Err(ShellParseError::Syntax(converter.byte_offset(usize::MAX))),
        Err(_) => Err(ShellParseError::Limit),
    }
}

impl ParsedScript {
    const PAST_LIMIT: Self = Self {
        root: Err(ShellParseError::Limit),
        bashisms: Vec::new(),
    };
}

impl Statement {
    /// The call that this is, if it is nothing more.
    pub fn as_call(&self) -> Option<&SimpleCommand> {
        if let Self::Call(call) = self {
            Some(call)
        } else {
            None
        }
    }
}

impl SimpleCommand {
    /// The first word, if it is plain text.
    pub fn name(&self) -> Option<Cow<'_, str>> {
        self.words.first()?.literal()
    }
}
