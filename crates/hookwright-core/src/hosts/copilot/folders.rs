//! Where Copilot CLI keeps its files.

use std::path::{Path, PathBuf};

use hookwright_protocol::Os;

use crate::fs::Files;
use crate::hosts::SearchRoots;
use crate::hosts::folder_walk::find_below;

/// The record that Copilot CLI writes itself, with the installed plugins and the trusted folders.
pub(super) const RECORD: &str = "config.json";
pub(super) const INSTALLED_PLUGINS: &str = "installed-plugins";

pub(super) fn config_dir(roots: &SearchRoots) -> PathBuf {
    roots
        .path_from_variable("COPILOT_HOME")
        .unwrap_or_else(|| roots.home.join(".copilot"))
}

pub(super) fn policy_dir(roots: &SearchRoots) -> PathBuf {
    let folder = roots.system_path(match roots.environment.os() {
        Os::Linux | Os::Macos => "/etc/github-copilot",
        Os::Windows => r"C:\ProgramData\GitHub\Copilot",
    });
    folder.join("policy.d")
}

/// The root of the repository, or else the folder in which it starts.
pub(super) fn project_dir(roots: &SearchRoots) -> &PathBuf {
    roots.repository.as_ref().unwrap_or(&roots.start_dir)
}

/// The files at any depth of a folder whose names end in `suffix` and do not start with a dot.
pub(super) fn files_below(files: &Files, folder: &Path, suffix: &str) -> Vec<PathBuf> {
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    let is_hidden = |path: &Path| name(path).starts_with('.');
    let is_wanted = |path: &Path| name(path).ends_with(suffix) && !files.is_folder(path);
    find_below(files, folder, is_hidden, is_wanted)
}
