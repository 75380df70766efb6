//! Where Codex keeps the user's own files.

use std::path::PathBuf;

use crate::hosts::SearchRoots;

pub(super) fn config_dir(roots: &SearchRoots) -> PathBuf {
    roots
        .path_from_variable("CODEX_HOME")
        .unwrap_or_else(|| roots.home.join(".codex"))
}
