//! What the verbs print: one file per format or subject.

mod diff;
mod explain;
mod findings;
pub mod leak;
mod list;
mod patch;
pub mod report;
pub mod shell;
mod survey;
mod terminal;
pub mod which;

pub use diff::*;
pub use explain::*;
pub use findings::*;
pub use list::*;
pub use patch::*;
pub use survey::*;
pub use terminal::*;
