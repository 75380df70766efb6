//! The tree of a parsed script: statements, simple commands and words.

use std::borrow::Cow;
use std::rc::Rc;

use crate::document::Span;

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
    Branch(Box<Statement>, Vec<Statement>, BranchKind),
    Function(String, Rc<Statement>),
}

#[derive(Debug, Clone)]
pub enum BranchKind {
    /// The first body runs if the condition holds. Each further one is an `elif` or the `else`.
    If {
        has_else: bool,
    },
    /// The patterns of each body, as they are written.
    Case(Vec<Vec<String>>),
    For,
    While,
}

/// The expression of a `[[ ... ]]`. Numbers are indexes of the command's words.
#[derive(Debug, Clone)]
pub enum Test {
    And(Box<Test>, Box<Test>),
    Or(Box<Test>, Box<Test>),
    Not(Box<Test>),
    /// The operator's word. Its operand is the next.
    Unary(usize),
    /// The operator, and the left operand. The right one is the next word.
    Binary(String, usize),
}

/// `NAME=( ... )` or `NAME+=( ... )`.
#[derive(Debug, Clone)]
pub struct ArrayAssignment {
    pub name: String,
    /// Whether it leaves the array with no item.
    pub is_empty: bool,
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
    pub arrays: Vec<ArrayAssignment>,
    pub test: Option<Box<Test>>,
}

#[derive(Debug, Clone)]
pub struct Redirect {
    pub kind: RedirectKind,
    pub target: Word,
    pub form: RedirectForm,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RedirectForm {
    Plain,
    /// The target is another descriptor, as in `>&2`.
    Descriptor,
    /// `&>`
    BothStreams,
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
    /// The construct's name, as it is shown to users.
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

impl ParsedScript {
    pub(super) const PAST_LIMIT: Self = Self {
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
