//! What a run of `check` is asked to do.

use std::path::PathBuf;

use hookwright_core::target::System;
use hookwright_protocol::HostName;

pub struct CheckOptions {
    pub paths: Vec<PathBuf>,
    /// Empty for those of `hookwright.toml`, or else the usual ones.
    pub systems: Vec<System>,
    /// Empty for those of `hookwright.toml`, or else those that each file is written for.
    pub hosts: Vec<HostName>,
    pub fix_mode: FixMode,
    /// Whether a fix may edit a script's code.
    pub allows_unsafe_fixes: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FixMode {
    Off,
    DryRun,
    Apply,
}
