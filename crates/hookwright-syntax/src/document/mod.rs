//! A configuration file as a tree that knows where each value stands, so that an edit keeps every other byte.

mod edit;
mod file;
mod frontmatter;
mod json;
mod json_faults;
mod json_tree;
mod layout;
mod limits;
mod list;
mod node;
mod size;
mod syntax;
mod text_edit;
mod toml;

pub use file::Document;
pub use limits::SizeLimitError;
pub use node::{Member, Node, NodeValue};
pub use syntax::{Syntax, SyntaxError};
pub use text_edit::{Excerpt, Location, Span, TextEdit, apply_edits};
