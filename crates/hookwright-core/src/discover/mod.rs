//! Finds what an author has at hand: plugins, marketplaces, projects and single hooks files.
//!
//! Each is read as one host would load it, going by that host's `PackageLayout`. This machine's own settings are not read.

mod detect_host;
mod find;
mod flat_file;
mod foreign;
mod ignore_stack;
mod installed_name;
mod layouts;
mod marketplace;
mod other_readers;
mod package;
mod removal;
mod select;
mod user_settings;
mod walk;

pub use crate::hosts::package_layout::{Package, PackageKind};
pub use find::{FoundPackages, find};
pub use removal::removes_hook;
pub use user_settings::HostFolders;
