//! Which version of Claude Code is installed, told without starting it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookwright_protocol::Version;
use hookwright_run::runtime::RuntimeFinder;

use crate::fs::{Files, read_at_most};
use crate::hosts::SearchRoots;

const FIRST_WITH_EXEC_FORM: &str = "2.1.139";
const FIRST_WITH_SHARED_LOCAL_SETTINGS: &str = "2.1.211";
/// The lists of installed packages of apt and apk, with the keys of a package's name and version.
const PACKAGE_LISTS: [(&str, &str, &str); 2] = [
    ("/var/lib/dpkg/status", "Package: ", "Version: "),
    ("/lib/apk/db/installed", "P:", "V:"),
];
/// The first message of a transcript lies within this much of it.
const TRANSCRIPT_HEAD_BYTES: u64 = 256 << 10;

/// A version that cannot be told counts as current.
pub(super) struct ClaudeVersion(Option<Version>);

impl ClaudeVersion {
    /// Homebrew, WinGet and the Linux package managers do not let the program update itself, so it can be old.
    pub fn detect(roots: &SearchRoots, files: &Files) -> Self {
        let command =
            RuntimeFinder::uncached(roots.environment.clone(), Vec::new()).on_path("claude");
        Self(command.and_then(|command| {
            let program = files.real_path(&command);
            from_path(&program)
                .or_else(|| from_npm(&command, &program, files))
                .or_else(|| from_package_list(&program, roots, files))
                .or_else(|| from_transcript(&program, roots, files))
        }))
    }

    pub fn has_exec_form(&self) -> bool {
        self.is_at_least(FIRST_WITH_EXEC_FORM)
    }

    /// Whether it reads the `settings.local.json` of a repository's main checkout from everywhere in the repository.
    pub fn shares_local_settings(&self) -> bool {
        self.is_at_least(FIRST_WITH_SHARED_LOCAL_SETTINGS)
    }

    fn is_at_least(&self, first: &str) -> bool {
        self.0
            .as_ref()
            .is_none_or(|version| *version >= Version::find_in(first))
    }
}

fn parse(text: &str) -> Option<Version> {
    Some(Version::find_in(text)).filter(|version| version.major().is_some())
}

/// The native installer links to `versions/VERSION`, and Homebrew to `Caskroom/CASK/VERSION/claude`.
fn from_path(program: &Path) -> Option<Version> {
    let is_named_by_version = |path: &&Path| {
        let is_in_cask = path
            .ancestors()
            .nth(2)
            .is_some_and(|casks| casks.ends_with("Caskroom"));
        is_in_cask
            || (*path == program && path.parent().is_some_and(|all| all.ends_with("versions")))
    };
    parse(
        program
            .ancestors()
            .find(is_named_by_version)?
            .file_name()?
            .to_str()?,
    )
}

fn from_npm(command: &Path, program: &Path, files: &Files) -> Option<Version> {
    let beside_windows_shim = command
        .with_file_name("node_modules")
        .join("@anthropic-ai")
        .join("claude-code");
    program
        .ancestors()
        .skip(1)
        .take(2)
        .chain([beside_windows_shim.as_path()])
        .find_map(|folder| {
            let package = files.document(&folder.join("package.json")).ok()?;
            let root = package.root.as_ref().filter(|root| {
                root.get_str("name")
                    .is_some_and(|name| name.starts_with("@anthropic-ai/claude-code"))
            })?;
            Some(Version::find_in(root.get_str("version")?))
        })
}

fn from_package_list(program: &Path, roots: &SearchRoots, files: &Files) -> Option<Version> {
    if program != files.real_path(&roots.system_path("/usr/bin/claude")) {
        return None;
    }
    PACKAGE_LISTS
        .into_iter()
        .find_map(|(list, name_key, version_key)| {
            let bytes = files.read(&roots.system_path(list)).ok()?;
            let text = String::from_utf8_lossy(&bytes);
            let is_name = |line: &str| line.strip_prefix(name_key) == Some("claude-code");
            let package = text
                .split("\n\n")
                .find(|package| package.lines().any(is_name))?;
            let version = package
                .lines()
                .find_map(|line| line.strip_prefix(version_key))?;
            parse(
                version
                    .split_once(':')
                    .map_or(version, |(_epoch, rest)| rest),
            )
        })
}

/// WinGet and dnf leave no version that is cheap to read. The latest session names it, if it is younger than the program.
fn from_transcript(program: &Path, roots: &SearchRoots, files: &Files) -> Option<Version> {
    let modified = |path: &PathBuf| path.metadata().and_then(|found| found.modified()).ok();
    let projects = files.list(&super::folders::config_dir(roots).join("projects"));
    let sessions = files.list(projects.iter().max_by_key(|project| modified(project))?);
    let sessions = sessions
        .iter()
        .filter(|path| path.extension().is_some_and(|ending| ending == "jsonl"));
    let latest = sessions
        .filter(|path| files.is_file(path))
        .max_by_key(|path| modified(path))?;
    if modified(latest)? < installed_at(program)? {
        return None;
    }
    let head = read_at_most(latest, TRANSCRIPT_HEAD_BYTES).ok()?;
    head.split(|byte| *byte == b'\n').find_map(|line| {
        let row: serde_json::Value = serde_json::from_slice(line).ok()?;
        // The desktop app and the editors' extensions bring a copy of their own.
        let is_this_program = row["entrypoint"]
            .as_str()
            .is_none_or(|name| matches!(name, "cli" | "sdk-cli"));
        if is_this_program {
            parse(row["version"].as_str()?)
        } else {
            None
        }
    })
}

/// A package manager gives the program the time of its build as that of its last change.
fn installed_at(program: &Path) -> Option<SystemTime> {
    let found = program.metadata().ok()?;
    found.modified().ok().max(found.created().ok())
}
