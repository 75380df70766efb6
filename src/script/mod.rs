//! A shell command or script, parsed into the small tree that the rules need. Spans count bytes.

mod calls;
mod case_patterns;
mod convert;
mod nesting;
mod newer_bash;
mod plain;
pub mod python;
mod size;
mod word;

use std::borrow::Cow;
use std::cell::RefCell;
use std::hash::BuildHasher;
use std::panic;
use std::rc::Rc;

use brush_parser::{ParseError, ParserOptions};
use foldhash::HashMap;
pub use newer_bash::needs_bash_4;
pub use word::{Expansion, Part, PartKind, Quoting, Word};

use crate::document::Span;
use crate::files::budget::{Cached, has_room};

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

/// How much larger than its text the tree of a real script is.
const USUAL_BYTES_PER_BYTE: usize = 16;

/// Remembers its answers: a text is met again for each hook that runs it and after each round of repairs.
pub fn parse(text: &str) -> Rc<Parsed> {
    /// By two hashes, since the texts themselves would fill the memory.
    type Known = HashMap<(u64, u64), Cached<Parsed>>;
    thread_local!(static KNOWN: RefCell<Known> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        let key = (known.hasher().hash_one(text), known.hasher().hash_one((text.len(), text)));
        if let Some(parsed) = known.get(&key).and_then(Cached::get) {
            return parsed;
        }
        if !has_room(USUAL_BYTES_PER_BYTE * text.len()) {
            return Rc::new(Parsed { root: Err(Unparsed::Limit), bashisms: Vec::new() });
        }
        let mut bashisms = Vec::new();
        let root = parse_at(text, 0, &mut bashisms);
        let size = root.as_ref().map_or(0, Statement::size) + bashisms.capacity() * size_of::<Bashism>();
        let parsed = Rc::new(Parsed { root, bashisms });
        known.insert(key, Cached::new(&parsed, size));
        parsed
    })
}

/// The tree that `make` gives for a text which no shell reads, such as the words of an exec-form hook.
pub fn within_limits(text: &str, make: impl FnOnce() -> Parsed) -> Rc<Parsed> {
    if text.len() > nesting::MAX_BYTES || !has_room(USUAL_BYTES_PER_BYTE * text.len()) {
        return Rc::new(Parsed { root: Err(Unparsed::Limit), bashisms: Vec::new() });
    }
    let parsed = Rc::new(make());
    Cached::new(&parsed, parsed.root.as_ref().map_or(0, Statement::size));
    parsed
}

/// Parses a text that starts at `base` in a larger one.
fn parse_at(text: &str, base: usize, bashisms: &mut Vec<Bashism>) -> Result<Statement, Unparsed> {
    match parse_as_written(text, base, bashisms) {
        refused @ Err(Unparsed::Syntax(_)) => match case_patterns::balanced(text) {
            Some(balanced) => parse_as_written(&balanced, base, bashisms),
            None => refused,
        },
        other => other,
    }
}

fn parse_as_written(text: &str, base: usize, bashisms: &mut Vec<Bashism>) -> Result<Statement, Unparsed> {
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
