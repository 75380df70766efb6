//! What the verbs print: one file per format or subject.

mod terminal;

pub use terminal::*;
