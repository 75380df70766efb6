//! Makes `hookwright` a command that the user's shell finds.
//!
//! A small script in a folder of the user's starts the launcher, so an upgrade needs no new one. Windows has such a
//! folder on every PATH. Elsewhere it is `~/.local/bin`, which may need a line in the shell's start-up file.

use std::path::{Path, PathBuf};

use hookwright_run::machine::{Finder, Os, base_name, posix_quote};

use super::Here;
use crate::files::Files;
use crate::repair::{Refusal, Store, commit};

const MARK: &str = "added by hookwright install";

/// What would be written.
pub struct Offer {
    pub scripts: Vec<(PathBuf, String)>,
    pub profile: Option<(PathBuf, String)>,
}

/// `None` when the shell already finds the command.
pub fn path_offer(here: &Here) -> Option<Offer> {
    let environment = &here.places.environment;
    if Finder::fresh(environment.clone(), Vec::new()).on_path("hookwright").is_some() {
        return None;
    }
    let is_on_path = environment.path().contains(&folder(here));
    let shell = base_name(environment.text("SHELL").unwrap_or_default());
    let profiles = profiles(here);
    let profile = profiles.iter().find(|(name, ..)| *name == shell).or(profiles.last());
    let profile = profile.filter(|_| !is_on_path).map(|(_, path, line)| (path.clone(), line.clone()));
    Some(Offer { scripts: scripts(here), profile })
}

fn folder(here: &Here) -> PathBuf {
    let home = &here.places.home;
    match Os::CURRENT {
        Os::Windows => {
            let local =
                here.places.folder("LOCALAPPDATA").unwrap_or_else(|| home.join("AppData").join("Local"));
            local.join("Microsoft").join("WindowsApps")
        }
        _ => home.join(".local").join("bin"),
    }
}

fn scripts(here: &Here) -> Vec<(PathBuf, String)> {
    let (folder, launcher) = (folder(here), here.state.launcher());
    let spelt = crate::hook::Launch::spell(&launcher, Os::CURRENT);
    let mut scripts = vec![(
        folder.join("hookwright"),
        format!("#!/bin/sh\n# {MARK}\nexec {} \"$@\"\n", posix_quote(&spelt)),
    )];
    if Os::CURRENT == Os::Windows {
        // cmd.exe reads a batch file in the console's code page, which may lack the letters of the user's name.
        let from_home =
            launcher.strip_prefix(&here.places.home).map(|rest| Path::new("%USERPROFILE%").join(rest));
        let text = format!("@rem {MARK}\r\n@\"{}\" %*\r\n", from_home.unwrap_or(launcher).display());
        scripts.push((folder.join("hookwright.cmd"), text));
    }
    scripts
}

/// Each shell's start-up file and its line. The last serves any other shell.
fn profiles(here: &Here) -> Vec<(&'static str, PathBuf, String)> {
    let (home, export) = (&here.places.home, format!("export PATH=\"$PATH:$HOME/.local/bin\" # {MARK}"));
    let bash = if Os::CURRENT == Os::Macos { ".bash_profile" } else { ".bashrc" };
    let all = vec![
        ("zsh", here.places.folder("ZDOTDIR").unwrap_or_else(|| home.clone()).join(".zshrc"), export.clone()),
        ("bash", home.join(bash), export.clone()),
        (
            "fish",
            home.join(".config/fish/conf.d/hookwright.fish"),
            format!("set -gx PATH $PATH $HOME/.local/bin # {MARK}"),
        ),
        ("sh", home.join(".profile"), export),
    ];
    if Os::CURRENT == Os::Windows { Vec::new() } else { all }
}

fn is_marked(files: &Files, path: &Path) -> bool {
    files.read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, MARK.as_bytes()).is_some())
}

pub fn put_on_path(here: &Here, offer: &Offer) -> anyhow::Result<()> {
    let (store, files) = (Store::lock(&here.state)?, Files::default());
    for (path, text) in &offer.scripts {
        let is_free = path.symlink_metadata().is_err() || is_marked(&files, path);
        anyhow::ensure!(is_free, "{} is in the way", path.display());
        let _ = files.stage_file(path, text.clone().into());
        files.stage_mode(path, 0o755);
    }
    if let Some((path, line)) = offer.profile.as_ref().filter(|(path, _)| !is_marked(&files, path)) {
        anyhow::ensure!(
            !files.is_read_only(path) && files.stage_line(path, line),
            "cannot add a line to {}",
            path.display()
        );
    }
    match commit(&store.writer, &files.changes()).first() {
        Some(refusal) => anyhow::bail!("cannot write {}: {}", refusal.path.display(), refusal.cause),
        None => Ok(()),
    }
}

pub(super) fn take_off_path(here: &Here, store: &Store) -> Vec<Refusal> {
    let (files, home) = (Files::default(), &here.places.home);
    let kept = if Os::CURRENT == Os::Windows { folder(here) } else { home.clone() };
    for (path, _) in scripts(here).iter().filter(|(path, _)| is_marked(&files, path)) {
        files.stage_removal(path, &kept);
    }
    for (_, path, line) in profiles(here).iter().filter(|(_, path, _)| is_marked(&files, path)) {
        let bytes = files.read(path).unwrap_or_default();
        let lines =
            bytes.split_inclusive(|byte| *byte == b'\n').filter(|own| own.trim_ascii() != line.as_bytes());
        match lines.collect::<Vec<_>>().concat() {
            rest if rest.is_empty() && !path.is_symlink() => files.stage_removal(path, home),
            rest => files.stage_bytes(path, rest),
        };
    }
    commit(&store.writer, &files.changes())
}
