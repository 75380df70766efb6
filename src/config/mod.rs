//! `hookwright.toml`: what an author tells hookwright about a plugin, a project or a repository.

mod check;
mod file;
mod glob;
mod requirement;
mod source;
mod test;
mod waiver;

pub use check::CheckSection;
pub use file::{Config, FILE_NAME};
pub use requirement::Requirement;
pub use test::ContractLevel;
pub use waiver::{Waivers, hook_contains};
