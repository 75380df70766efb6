//! Where Claude Code keeps the user's own files.

use std::path::PathBuf;

use crate::hosts::SearchRoots;

pub(super) fn config_dir(roots: &SearchRoots) -> PathBuf {
    roots
        .path_from_variable("CLAUDE_CONFIG_DIR")
        .unwrap_or_else(|| roots.home.join(".claude"))
}
