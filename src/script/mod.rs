//! A shell command or script, parsed into the small tree that the rules need. Spans count bytes.

mod calls;
mod convert;
mod nesting;
mod newer_bash;
mod plain;
pub mod python;
mod word;

use std::borrow::Cow;
use std::cell::RefCell;
use std::panic;
use std::rc::Rc;

use brush_parser::{ParseError, ParserOptions};
use foldhash::HashMap;
pub use newer_bash::needs_bash_4;
pub use word::{Expansion, Part, PartKind, Quoting, Word};

use crate::document::Span;

#[derive(Debug, Clone)]
pub enum Statement {
    Call(Call),
    Sequence(Vec<Statement>),
    /// Statements joined by `&&` and `||`.
    Chain(Box<Statement>, Vec<(Link, Statement)>),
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
pub enum Link {
    And,
    Or,
}

/// A simple command. `[[ ... ]]` and the head of a `for` or `case` are calls of `[[`, which splits no word.
#[derive(Debug, Clone, Default)]
pub struct Call {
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
pub enum Unparsed {
    /// bash would refuse it too, at this offset.
    Syntax(usize),
    /// It is past the parser's limits, so nothing is known about it.
    Limit,
}

#[derive(Debug)]
pub struct Parsed {
    pub root: Result<Statement, Unparsed>,
    pub bashisms: Vec<Bashism>,
}

/// Remembers its answers: a text is met again for each hook that runs it and after each round of repairs.
pub fn parse(text: &str) -> Rc<Parsed> {
    thread_local!(static KNOWN: RefCell<HashMap<String, Rc<Parsed>>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        if let Some(parsed) = known.get(text) {
            return parsed.clone();
        }
        let mut bashisms = Vec::new();
        let root = parse_at(text, 0, &mut bashisms);
        known.entry(text.into()).or_insert(Rc::new(Parsed { root, bashisms })).clone()
    })
}

/// Parses a text that starts at `base` in a larger one.
fn parse_at(text: &str, base: usize, bashisms: &mut Vec<Bashism>) -> Result<Statement, Unparsed> {
    if nesting::is_too_much(text) {
        return Err(Unparsed::Limit);
    }
    let mut converter = convert::Converter::new(text, base, bashisms);
    let options = ParserOptions::default();
    let program = panic::catch_unwind(|| {
        let tokens = brush_parser::uncached_tokenize_str(text, &options.tokenizer_options());
        let tokens = tokens.map_err(|_| Some(usize::MAX))?;
        if nesting::are_too_many(&tokens) {
            return Err(None);
        }
        let parsed =
            nesting::in_time(tokens, |tokens| brush_parser::parse_tokens(tokens, &ParserOptions::default()));
        parsed.ok_or(None)?.map_err(|error| match error {
            ParseError::ParsingNear(position) => Some(position.index),
            _ => Some(usize::MAX),
        })
    });
    match program.unwrap_or(Err(None)) {
        Ok(program) => Ok(converter.program(&program)),
        Err(Some(index)) => Err(Unparsed::Syntax(converter.offset(index))),
        Err(None) => Err(Unparsed::Limit),
    }
}

impl Statement {
    /// The call that this is, if it is nothing more.
    pub fn as_call(&self) -> Option<&Call> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }
}

impl Call {
    /// The first word, if it is plain text.
    pub fn name(&self) -> Option<Cow<'_, str>> {
        self.words.first()?.literal()
    }
}
