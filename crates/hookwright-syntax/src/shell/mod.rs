//! Parses a shell command or script into a small tree. Spans count bytes.

mod backtracking;
mod calls;
mod case_patterns;
mod context;
mod convert;
mod convert_call;
mod limits;
mod newer_bash;
mod parser;
mod size;
mod tree;
mod word_parser;

pub use limits::STACK_BYTES;
pub use newer_bash::bash_3_alternative;
pub use parser::{build_within_limits, parse};
pub use tree::{
    ArrayAssignment, Bashism, BranchKind, ChainOperator, Expansion, ParsedScript, Quoting,
    Redirect, RedirectForm, RedirectKind, ShellParseError, SimpleCommand, Statement, Test, Word,
    WordPart, WordPartKind,
};
