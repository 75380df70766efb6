//! The one tree into which JavaScript, TypeScript, Python, PowerShell and jq are all translated.
//!
//! It keeps what decides a hook's input, output and imports. Everything else becomes [`Kind::Unknown`].

mod build;
mod cache;
mod program;
mod tree;
mod walk;

pub(crate) use build::MAX_DEPTH;
pub(crate) use cache::{TREE_TO_TEXT, cached};
pub use program::{NewerSyntax, ParseError, Program};
pub use tree::{
    Argument, Call, Catch, Function, Import, Kind, Name, Node, Operator, Parameter, Try,
};
