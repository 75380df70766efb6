//! Parses PowerShell with poshtree, and translates it into the common tree.
//!
//! PowerShell ignores case, so the names of variables, commands and methods are put in lower case.

mod command;
mod expression;
mod parser;
mod statement;
mod strings;
mod translator;

pub use parser::parse;
