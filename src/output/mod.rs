//! What the verbs print: one file per format or subject.

pub mod leak;
pub mod report;
pub mod shell;
mod terminal;
pub mod which;

pub use terminal::*;
