//! The files that `install` makes beside its hooks: the skill, and what turns a folder into a plugin.

use std::path::{Path, PathBuf};

use anyhow::bail;
use hookwright_core::fs::{Files, ReadError};
use hookwright_core::hosts::InstallPaths;
use hookwright_core::repair::Journal;
use hookwright_core::rules;
use hookwright_protocol::{Os, posix_quote};
use serde_json::json;

/// Tells these files from a user's own of the same name.
const MARKER: &str = "Written by `hookwright install`, and removed by `hookwright uninstall`.";

fn skill_text(launcher: &Path) -> String {
    let launcher = launcher.to_string_lossy();
    let quoted = match Os::CURRENT {
        Os::Windows => format!("\"{}\"", launcher.replace('\\', "/")),
        _ => posix_quote(&launcher),
    };
    let rules: Vec<_> = rules::all()
        .map(|rule| format!("- `{}`: {}", rule.id, rule.summary))
        .collect();
    let text = include_str!("skill.md")
        .replace("{MARK}", MARKER)
        .replace("{RULES}", &rules.join("\n"));
    text.replace("{LAUNCHER}", &quoted)
}

fn generated_files(install_paths: &InstallPaths, launcher: &Path) -> Vec<(PathBuf, String)> {
    let manifest = json!({
        "name": "hookwright",
        "version": env!("CARGO_PKG_VERSION"),
        "description": format!("{}. {MARKER}", env!("CARGO_PKG_DESCRIPTION")),
    });
    // They name paths of this machine, so a repository of dotfiles must not pick them up.
    let mut folders = install_paths
        .skill
        .ancestors()
        .filter(|folder| folder.ends_with("hookwright"));
    let folder = folders.find(|folder| {
        install_paths
            .manifest
            .as_ref()
            .is_none_or(|manifest| manifest.starts_with(folder))
    });
    let mut files = vec![(install_paths.skill.clone(), skill_text(launcher))];
    files.extend(folder.map(|folder| (folder.join(".gitignore"), format!("# {MARKER}\n*\n"))));
    files.extend(
        install_paths
            .manifest
            .clone()
            .map(|path| (path, format!("{manifest:#}\n"))),
    );
    files
}

fn has_marker(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, MARKER.as_bytes()).is_some()
}

/// Stages the files, or none of them if a file of the user's has one of their names.
pub(super) fn stage_creation(
    files: &Files,
    install_paths: &InstallPaths,
    launcher: &Path,
) -> anyhow::Result<()> {
    let generated = generated_files(install_paths, launcher);
    for (path, _) in &generated {
        match files.read(path) {
            Ok(bytes) if !has_marker(&bytes) => {
                bail!(
                    "{} is not hookwright's. Move it away, and try again",
                    path.display()
                )
            }
            Err(cause) if cause != ReadError::Missing => {
                bail!("cannot read {}: {cause}", path.display())
            }
            _ => {}
        }
    }
    for (path, text) in generated {
        let _ = files.stage_file(&path, text.into());
    }
    Ok(())
}

/// Stages the removal of the files. The manifest stays while the plugin holds hooks that the user added.
pub fn stage_removal(
    files: &Files,
    journal: &Journal,
    install_paths: &InstallPaths,
    config_folder: &Path,
) {
    let is_needed = |path: &PathBuf| {
        install_paths.manifest.as_ref() == Some(path) && files.exists(&install_paths.hooks_file)
    };
    for (path, _) in generated_files(install_paths, Path::new(""))
        .iter()
        .filter(|(path, _)| !is_needed(path))
    {
        if files.read(path).is_ok_and(|bytes| has_marker(&bytes)) {
            files.stage_removal(
                path,
                journal.folder_to_keep(&files.real_path(path), &files.real_path(config_folder)),
            );
        }
    }
}
