//! `--fast-start` against the real package runners and version managers. The lab has neither asdf nor Volta.

#[path = "../../cli/fast_start/comparison.rs"]
mod comparison;
mod guard;
mod managers;
#[path = "../../cli/fast_start/package_changes.rs"]
mod package_changes;
mod runners;
#[path = "../../cli/fast_start/version_changes.rs"]
mod version_changes;
mod windows;
