//! How Claude Code tells that a folder is a plugin.

use std::path::Path;

use crate::fs::Files;
use crate::hosts::package_layout::join_normalized;

pub(super) const MANIFEST: &str = ".claude-plugin/plugin.json";

/// Ends the id of a plugin that lies among the skills, where others have their marketplace.
pub(super) const SKILLS_DIR_SUFFIX: &str = "@skills-dir";

pub(super) fn has_manifest(files: &Files, root: &Path) -> bool {
    files.exists(&join_normalized(root, MANIFEST))
}
