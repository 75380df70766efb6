//! Parses Python with Ruff's parser, and translates it into the common tree.

mod edit;
mod expression;
mod metadata;
mod nesting;
mod parser;
mod standard_library;
mod statement;
mod translator;

pub use edit::insert_if_before;
pub use parser::parse;
pub use standard_library::{is_standard_module, is_unix_only, minor_that_adds, minors_with_module};
