//! Parses JavaScript and TypeScript with oxc, and translates them into the common tree.

mod expression;
mod modules;
mod nesting;
mod parser;
mod statement;
mod target;
mod translator;

pub use parser::{Flavour, parse};
