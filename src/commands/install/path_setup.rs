//! Makes `hookwright` a command that the user's shell finds.
//!
//! A small script in a folder of the user's starts the launcher, so an upgrade needs no new one. Windows has such a
//! folder on every PATH. Elsewhere it is `~/.local/bin`, which may need a line in the shell's start-up file.

use std::path::{Path, PathBuf};

use hookwright_core::fs::Files;
use hookwright_core::repair::{AppendedText, Journal, LockedState, WriteError, commit};
use hookwright_protocol::{Os, posix_quote, program_name};
use hookwright_run::runtime::RuntimeFinder;

use crate::commands::local_hooks::LocalContext;

const MARKER: &str = "added by hookwright install";
const LOGIN_FILES: [&str; 3] = [".bash_profile", ".bash_login", ".profile"];

/// The files that put `hookwright` on PATH, each with the text to write or append.
pub struct PathSetup {
    pub scripts: Vec<(PathBuf, String)>,
    pub profile: Option<(PathBuf, String)>,
}

/// `None` when the shell already finds the command.
pub fn plan_path_setup(local: &LocalContext) -> Option<PathSetup> {
    let environment = &local.roots.environment;
    if RuntimeFinder::uncached(environment.clone(), Vec::new())
        .on_path("hookwright")
        .is_some()
    {
        return None;
    }
    let is_on_path = environment.path_entries().contains(&bin_folder(local));
    let shell = program_name(environment.var_str("SHELL").unwrap_or_default());
    let profiles = shell_profiles(local);
    let profile = profiles
        .iter()
        .find(|(name, ..)| *name == shell)
        .or(profiles.last());
    let profile = match profile {
        Some((_, path, line)) if !is_on_path => Some((path.clone(), line.clone())),
        _ => None,
    };
    Some(PathSetup {
        scripts: shim_scripts(local),
        profile,
    })
}

fn bin_folder(local: &LocalContext) -> PathBuf {
    let home = &local.roots.home;
    match Os::CURRENT {
        Os::Windows => {
            let app_data = local
                .roots
                .path_from_variable("LOCALAPPDATA")
                .unwrap_or_else(|| home.join("AppData").join("Local"));
            app_data.join("Microsoft").join("WindowsApps")
        }
        _ => home.join(".local").join("bin"),
    }
}

fn shim_scripts(local: &LocalContext) -> Vec<(PathBuf, String)> {
    let folder = bin_folder(local);
    let launcher = local.state.launcher_path();
    let launcher_text =
        hookwright_core::model::HookInvocation::with_forward_slashes(&launcher, Os::CURRENT);
    let mut scripts = vec![(
        folder.join("hookwright"),
        format!(
            "#!/bin/sh\n# {MARKER}\nexec {} \"$@\"\n",
            posix_quote(&launcher_text)
        ),
    )];
    if Os::CURRENT == Os::Windows {
        // cmd.exe reads a batch file in the console's code page, which may lack the letters of the user's name.
        let from_home = launcher
            .strip_prefix(&local.roots.home)
            .map(|rest| Path::new("%USERPROFILE%").join(rest));
        let text = format!(
            "@rem {MARKER}\r\n@\"{}\" %*\r\n",
            from_home.unwrap_or(launcher).display()
        );
        scripts.push((folder.join("hookwright.cmd"), text));
    }
    scripts
}

/// Each shell's start-up file and its line. The last serves any other shell.
fn shell_profiles(local: &LocalContext) -> Vec<(&'static str, PathBuf, String)> {
    if Os::CURRENT == Os::Windows {
        return Vec::new();
    }
    let home = &local.roots.home;
    let export = export_line();
    let config = local
        .roots
        .path_from_variable("XDG_CONFIG_HOME")
        .unwrap_or_else(|| home.join(".config"));
    vec![
        (
            "zsh",
            local
                .roots
                .path_from_variable("ZDOTDIR")
                .unwrap_or_else(|| home.clone())
                .join(".zshrc"),
            export.clone(),
        ),
        (
            "bash",
            bash_start_up_file(home, Os::CURRENT),
            export.clone(),
        ),
        (
            "fish",
            config.join("fish/conf.d/hookwright.fish"),
            fish_line(),
        ),
        ("sh", home.join(".profile"), export),
    ]
}

/// On macOS a terminal starts bash as a login shell, which reads only the first of these files that is there. Making
/// an earlier one would hide the user's.
fn bash_start_up_file(home: &Path, os: Os) -> PathBuf {
    if os != Os::Macos {
        return home.join(".bashrc");
    }
    let present = LOGIN_FILES
        .iter()
        .map(|name| home.join(name))
        .find(|path| path.exists());
    present.unwrap_or_else(|| home.join(".profile"))
}

fn has_marker(files: &Files, path: &Path) -> bool {
    files
        .read(path)
        .is_ok_and(|bytes| memchr::memmem::find(&bytes, MARKER.as_bytes()).is_some())
}

pub fn add_to_path(local: &LocalContext, setup: &PathSetup) -> anyhow::Result<()> {
    let locked = LockedState::lock(&local.state)?;
    let files = Files::default();
    let mut journal = local.open_journal(&locked)?;
    for (path, text) in &setup.scripts {
        let is_free = path.symlink_metadata().is_err() || has_marker(&files, path);
        anyhow::ensure!(is_free, "{} is in the way", path.display());
        let _ = files.stage_file(path, text.clone().into());
        files.stage_mode(path, 0o755);
    }
    if let Some((path, line)) = &setup.profile
        && !has_marker(&files, path)
    {
        let old_length = files.read(path).map(|bytes| bytes.len());
        anyhow::ensure!(
            !files.is_read_only(path) && files.stage_appended_line(path, line),
            "cannot add a line to {}",
            path.display()
        );
        let bytes = files.read(path).unwrap_or_default();
        let text =
            String::from_utf8_lossy(&bytes[*old_length.as_ref().unwrap_or(&0)..]).into_owned();
        journal.profiles.insert(
            files.real_path(path),
            AppendedText {
                text,
                is_new_file: old_length.is_err(),
            },
        );
    }
    files.group_atomically(files.changes().keys().map(PathBuf::as_path));
    for path in files.changes().keys() {
        journal.record_empty_folder(path);
    }
    journal.save(&locked)?;
    match commit(&locked.writer, &files.changes()).first() {
        Some(write_error) => {
            anyhow::bail!(
                "cannot write {}: {}",
                write_error.path.display(),
                write_error.cause
            )
        }
        None => Ok(()),
    }
}

pub fn remove_from_path(
    local: &LocalContext,
    locked: &LockedState,
    journal: &mut Journal,
) -> Vec<WriteError> {
    let files = Files::default();
    let home = files.real_path(&local.roots.home);
    let outermost = if Os::CURRENT == Os::Windows {
        files.real_path(&bin_folder(local))
    } else {
        home.clone()
    };
    let remove = |path: &Path| {
        files.stage_removal(
            path,
            journal.folder_to_keep(&files.real_path(path), &outermost),
        )
    };
    for (path, _) in shim_scripts(local)
        .iter()
        .filter(|(path, _)| has_marker(&files, path))
    {
        remove(path);
    }
    let usual = shell_profiles(local)
        .into_iter()
        .map(|(_, path, _)| path)
        .chain(LOGIN_FILES.map(|name| home.join(name)));
    for path in usual.chain(journal.profiles.keys().cloned()) {
        if !has_marker(&files, &path) {
            continue;
        }
        let appended = journal.profiles.get(&files.real_path(&path));
        let rest = without_our_line(&files.read(&path).unwrap_or_default(), appended);
        if rest.is_empty()
            && !path.is_symlink()
            && appended.is_none_or(|appended| appended.is_new_file)
        {
            remove(&path);
        } else {
            files.stage_bytes(&path, rest);
        }
    }
    let write_errors = commit(&locked.writer, &files.changes());
    journal.profiles.retain(|path, _| {
        write_errors
            .iter()
            .any(|write_error| write_error.path == *path)
    });
    write_errors
}

/// The line feed that ended the user's last line goes too, unless they have written more since.
fn without_our_line(bytes: &[u8], appended: Option<&AppendedText>) -> Vec<u8> {
    let bytes = appended
        .and_then(|appended| bytes.strip_suffix(appended.text.as_bytes()))
        .unwrap_or(bytes);
    let is_ours = |line: &[u8]| {
        [export_line(), fish_line()]
            .iter()
            .any(|own| line.trim_ascii() == own.as_bytes())
    };
    bytes
        .split_inclusive(|byte| *byte == b'\n')
        .filter(|line| !is_ours(line))
        .collect::<Vec<_>>()
        .concat()
}

fn export_line() -> String {
    format!("export PATH=\"$PATH:$HOME/.local/bin\" # {MARKER}")
}

fn fish_line() -> String {
    format!("set -gx PATH $PATH $HOME/.local/bin # {MARKER}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_macos_the_line_goes_where_a_login_bash_reads_and_hides_no_file() {
        let home = tempfile::tempdir().unwrap();
        let chosen = |os| bash_start_up_file(home.path(), os);
        assert_eq!(chosen(Os::Macos), home.path().join(".profile"));
        for name in [".profile", ".bash_login", ".bash_profile"] {
            std::fs::write(home.path().join(name), "").unwrap();
            assert_eq!(chosen(Os::Macos), home.path().join(name));
        }
        assert_eq!(chosen(Os::Linux), home.path().join(".bashrc"));
    }
}
