//! The files that `install` makes beside its hooks: the skill, and what turns a folder into a plugin.

use std::path::{Path, PathBuf};

use anyhow::bail;
use hookwright_run::machine::{Os, posix_quote};
use serde_json::json;

use crate::files::{Files, Unreadable};
use crate::host::Lodging;
use crate::repair::Journal;
use crate::rules;

/// Tells these files from a user's own of the same name.
const MARK: &str = "Written by `hookwright install`, and removed by `hookwright uninstall`.";

fn skill(launcher: &Path) -> String {
    let launcher = launcher.to_string_lossy();
    let quoted = match Os::CURRENT {
        Os::Windows => format!("\"{}\"", launcher.replace('\\', "/")),
        _ => posix_quote(&launcher),
    };
    let rules: Vec<_> = rules::all()
        .map(|rule| format!("- `{}`: {}", rule.id, rule.summary))
        .collect();
    let text = include_str!("skill.md")
        .replace("{MARK}", MARK)
        .replace("{RULES}", &rules.join("\n"));
    text.replace("{LAUNCHER}", &quoted)
}

fn all(lodging: &Lodging, launcher: &Path) -> Vec<(PathBuf, String)> {
    let manifest = json!({
        "name": "hookwright",
        "version": env!("CARGO_PKG_VERSION"),
        "description": format!("{}. {MARK}", env!("CARGO_PKG_DESCRIPTION")),
    });
    // They name paths of this machine, so a repository of dotfiles must not pick them up.
    let mut folders = lodging
        .skill
        .ancestors()
        .filter(|folder| folder.ends_with("hookwright"));
    let folder = folders.find(|folder| {
        lodging
            .manifest
            .as_ref()
            .is_none_or(|it| it.starts_with(folder))
    });
    let mut files = vec![(lodging.skill.clone(), skill(launcher))];
    files.extend(folder.map(|folder| (folder.join(".gitignore"), format!("# {MARK}\n*\n"))));
    files.extend(
        lodging
            .manifest
            .clone()
            .map(|path| (path, format!("{manifest:#}\n"))),
    );
    files
}

fn is_marked(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, MARK.as_bytes()).is_some()
}

/// Stages none if one of them is in the way.
pub(super) fn stage(files: &Files, lodging: &Lodging, launcher: &Path) -> anyhow::Result<()> {
    let own = all(lodging, launcher);
    for (path, _) in &own {
        match files.read(path) {
            Ok(bytes) if !is_marked(&bytes) => {
                bail!(
                    "{} is not hookwright's. Move it away, and try again",
                    path.display()
                )
            }
            Err(cause) if cause != Unreadable::Missing => {
                bail!("cannot read {}: {cause}", path.display())
            }
            _ => {}
        }
    }
    own.into_iter()
        .for_each(|(path, text)| _ = files.stage_file(&path, text.into()));
    Ok(())
}

/// The manifest stays while the plugin holds hooks that the user added.
pub(super) fn stage_removal(
    files: &Files,
    journal: &Journal,
    lodging: &Lodging,
    config_folder: &Path,
) {
    let is_needed = |path: &PathBuf| {
        lodging.manifest.as_ref() == Some(path) && files.exists(&lodging.hooks_file)
    };
    for (path, _) in all(lodging, Path::new(""))
        .iter()
        .filter(|(path, _)| !is_needed(path))
    {
        if files.read(path).is_ok_and(|bytes| is_marked(&bytes)) {
            files.stage_removal(
                path,
                journal.kept_above(&files.real(path), &files.real(config_folder)),
            );
        }
    }
}
