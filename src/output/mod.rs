//! What the verbs print: one file per format or subject.

mod cause;
pub mod check;
mod command_name;
mod diff;
mod evidence;
mod explain;
mod findings;
pub mod github;
pub mod harness;
pub mod heal;
pub mod install;
pub mod leak;
mod list;
mod patch;
pub mod port;
pub mod report;
pub mod sarif;
pub mod screen;
pub mod shell;
mod shorten;
mod snippet;
mod status;
mod terminal;
mod unmeasured;
pub mod vendor;
pub mod which;
mod wrap;

pub use command_name::with_command_name;
pub use diff::*;
pub use explain::{rule_index_text, rule_json, rule_text};
pub use findings::{display_path, finding_json};
pub use list::*;
pub use patch::*;
pub use snippet::render_findings;
pub use status::*;
pub use terminal::*;
