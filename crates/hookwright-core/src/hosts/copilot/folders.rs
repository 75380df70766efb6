//! Where Copilot CLI keeps its files.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use hookwright_protocol::Os;

use crate::fs::Files;
use crate::hosts::SearchRoots;

/// The record that Copilot CLI writes itself, with the installed plugins and the trusted folders.
pub(super) const RECORD: &str = "config.json";
pub(super) const INSTALLED_PLUGINS: &str = "installed-plugins";

/// How many folders are searched below one of hooks. A link there can lead to the whole disk.
const MAX_FOLDERS: usize = 500;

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
    let mut found = Vec::new();
    let mut waiting = vec![folder.to_owned()];
    let mut seen = HashSet::default();
    seen.insert(files.real_path(folder));
    while let Some(folder) = waiting.pop() {
        for path in files.list(&folder).iter() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with('.') {
                continue;
            }
            if !files.is_folder(path) {
                found.extend(name.ends_with(suffix).then(|| path.clone()));
            } else if seen.len() < MAX_FOLDERS && seen.insert(files.real_path(path)) {
                waiting.push(path.clone());
            }
        }
    }
    found
}
