//! Reads what a hook would do: what it imports, reads, prints and exits with. Nothing is run.
//!
//! The reader follows the hook's command into its scripts, in any language, with values that may be partly unknown.
//! It knows the hook's event, arguments and system, so it passes over code that is meant for others. Where a
//! condition cannot be decided it follows both sides, and joins what they did. It takes each optional variable of the
//! environment to be unset.

mod code;
mod command_line;
mod comparison;
mod facts;
mod flow;
mod giving_up;
mod imports;
mod input;
mod json;
mod lacking;
mod library;
mod output;
mod place;
mod printed;
mod process;
mod reader;
mod record;
mod shell;
mod start;
mod store;
mod text;
mod value;
mod work;

pub use facts::{
    Behaviour, Ending, Fact, FactKind, Handling, ImportFault, Loss, Output, Print, Reach, Stream,
    Unread,
};
pub use imports::{is_installed_in, is_known_package};
pub use json::quote_holes;
pub use place::{Place, SourceLanguage};
pub use start::read_behaviour;
pub use text::{HOLE, has_holes, is_hole};
