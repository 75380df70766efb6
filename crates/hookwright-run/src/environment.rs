//! An operating system and its variables, as a value.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

use hookwright_protocol::Os;

use crate::intercept::is_intercept_script;

/// The variables that a program sees.
#[derive(Clone, PartialEq, Eq)]
pub struct Environment {
    os: Os,
    variables: Vec<(OsString, OsString)>,
}

impl Environment {
    /// This process's own variables, but for one that names hookwright's own script. That script has no bearing on
    /// what runs from here, and taking it for somebody's start-up file would cost each hook a shell.
    pub fn current() -> Environment {
        let is_foreign =
            |(_, value): &(OsString, OsString)| !value.to_str().is_some_and(is_intercept_script);
        Environment {
            os: Os::CURRENT,
            variables: std::env::vars_os().filter(is_foreign).collect(),
        }
    }

    /// An environment with only these variables, as for a described target.
    pub fn new(os: Os, variables: &[(&str, &str)]) -> Environment {
        Environment {
            os,
            variables: variables
                .iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        }
    }

    pub fn os(&self) -> Os {
        self.os
    }

    /// The value of `name`. An empty variable counts as unset.
    pub fn var(&self, name: &str) -> Option<&OsStr> {
        let value = &self.variables[self.position(name.as_ref())?].1;
        (!value.is_empty()).then_some(value)
    }

    /// The value of `name`, if it is set and is Unicode.
    pub fn var_str(&self, name: &str) -> Option<&str> {
        self.var(name)?.to_str()
    }

    pub fn variables(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.variables
            .iter()
            .map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    pub fn set(&mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) {
        let name = name.as_ref();
        let value = value.as_ref().to_owned();
        match self.position(name) {
            Some(index) => self.variables[index].1 = value,
            None => self.variables.push((name.to_owned(), value)),
        }
    }

    pub fn unset(&mut self, name: &str) {
        if let Some(index) = self.position(name.as_ref()) {
            self.variables.remove(index);
        }
    }

    /// The user's folder. On Windows the hosts go by `USERPROFILE`, whatever Git Bash put in `HOME`.
    pub fn home(&self) -> Option<PathBuf> {
        if self.os == Os::Windows
            && let Some(profile) = self.var("USERPROFILE")
        {
            return Some(profile.into());
        }
        self.var("HOME").map(PathBuf::from)
    }

    /// What `~` and `$HOME` are to a Unix shell. Git Bash prefers a roaming home to the profile.
    pub fn shell_home(&self) -> Option<PathBuf> {
        if let Some(home) = self.var("HOME") {
            return Some(home.into());
        }
        if self.os != Os::Windows {
            return None;
        }
        let roaming = self
            .var_str("HOMEPATH")
            .map(|path| [self.var_str("HOMEDRIVE").unwrap_or_default(), path].concat());
        let is_usable =
            |home: &String| Path::new(home).is_dir() && !home.to_lowercase().ends_with("system32");
        roaming
            .filter(is_usable)
            .map(PathBuf::from)
            .or_else(|| self.home())
    }

    /// The entries of PATH in order, relative ones included. Windows allows quotes around an entry.
    pub fn path_entries(&self) -> Vec<PathBuf> {
        let Some(path) = self.var("PATH") else {
            return Vec::new();
        };
        if self.os == Os::CURRENT {
            return std::env::split_paths(path).collect();
        }
        path.to_string_lossy()
            .split(self.path_separator())
            .map(|entry| entry.trim_matches('"').into())
            .collect()
    }

    /// Puts `folder` on PATH ahead of all others.
    pub fn prepend_path(&mut self, folder: &Path) {
        let path = self.var("PATH").map(OsStr::to_owned);
        self.set_path(
            [Some(folder.as_os_str()), path.as_deref()]
                .into_iter()
                .flatten(),
        );
    }

    /// Puts `folder` at the end of a list of folders such as `PYTHONPATH`.
    pub fn append_to_list(&mut self, name: &str, folder: &Path) {
        let mut list = self.var(name).unwrap_or_default().to_owned();
        if !list.is_empty() {
            list.push(self.path_separator());
        }
        list.push(folder);
        self.set(name, list);
    }

    /// Puts `folder` at the end of PATH, where it hides nothing, unless it is there already.
    pub fn append_path(&mut self, folder: &Path) {
        if !self.path_entries().iter().any(|entry| entry == folder) {
            let path = self.var("PATH").map(OsStr::to_owned);
            self.set_path(
                [path.as_deref(), Some(folder.as_os_str())]
                    .into_iter()
                    .flatten(),
            );
        }
    }

    /// Takes the entries off PATH that `is_kept` does not pick. With none to take, PATH keeps every byte.
    pub fn retain_path(&mut self, is_kept: impl Fn(&Path) -> bool) {
        let entries = self.path_entries();
        let kept: Vec<_> = entries.iter().filter(|entry| is_kept(entry)).collect();
        if kept.len() < entries.len() {
            self.set_path(kept.iter().map(|entry| entry.as_os_str()));
        }
    }

    /// These variables without what an `npx`, a `uvx` or an active virtual environment around hookwright
    /// put on PATH: the host does not see those folders.
    pub fn without_package_runner_paths(&self) -> Environment {
        let mut cleaned = self.clone();
        cleaned.retain_path(|entry| !self.is_from_package_runner(entry));
        cleaned.unset("VIRTUAL_ENV");
        cleaned
    }

    fn is_from_package_runner(&self, entry: &Path) -> bool {
        let slashed = |path: &OsStr| {
            path.to_string_lossy()
                .replace('\\', "/")
                .trim_end_matches('/')
                .to_owned()
        };
        let entry = slashed(entry.as_os_str());
        let under_npm = self
            .var("npm_execpath")
            .or(self.var("npm_command"))
            .is_some();
        let from_npm = entry.ends_with("node_modules/.bin") || entry.ends_with("/node-gyp-bin");
        let from_cache = ["/_npx/", "/archive-v0/", "/environments-v2/"]
            .iter()
            .any(|part| entry.contains(part));
        let from_venv = self.var("VIRTUAL_ENV").is_some_and(|venv| {
            matches!(
                entry.strip_prefix(&slashed(venv)),
                Some("/bin" | "/Scripts")
            )
        });
        (under_npm && from_npm) || from_cache || from_venv
    }

    fn set_path<'a>(&mut self, entries: impl Iterator<Item = &'a OsStr>) {
        let path = entries
            .collect::<Vec<_>>()
            .join(OsStr::new(self.path_separator()));
        self.set("PATH", path);
    }

    fn path_separator(&self) -> &'static str {
        if self.os == Os::Windows { ";" } else { ":" }
    }

    fn position(&self, name: &OsStr) -> Option<usize> {
        let ignore_case = self.os == Os::Windows;
        self.variables.iter().position(|(known, _)| {
            known == name || (ignore_case && known.eq_ignore_ascii_case(name))
        })
    }
}

/// Hooks inherit API keys, so no value is ever printed.
impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Environment")
            .field("os", &self.os)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_ignore_case_on_windows_only_and_empty_is_unset() {
        let variables = [("Path", "x"), ("EMPTY", "")];
        assert_eq!(
            Environment::new(Os::Windows, &variables).var_str("PATH"),
            Some("x")
        );
        assert_eq!(
            Environment::new(Os::Linux, &variables).var_str("PATH"),
            None
        );
        assert_eq!(
            Environment::new(Os::Linux, &variables).var_str("EMPTY"),
            None
        );
    }

    #[test]
    fn git_bash_takes_home_then_a_roaming_folder_that_exists_then_the_profile() {
        let drive = tempfile::tempdir().unwrap();
        std::fs::create_dir(drive.path().join("jo")).unwrap();
        let mut environment = Environment::new(
            Os::Windows,
            &[("USERPROFILE", "profile"), ("HOMEPATH", "/gone")],
        );
        environment.set("HOMEDRIVE", drive.path());
        assert_eq!(environment.shell_home(), Some("profile".into()));
        environment.set("HOMEPATH", "/jo");
        assert_eq!(environment.shell_home(), Some(drive.path().join("jo")));
        environment.set("HOME", "own");
        assert_eq!(
            (environment.shell_home(), environment.home()),
            (Some("own".into()), Some("profile".into()))
        );
    }

    #[test]
    fn the_folders_of_package_runners_are_taken_off_path() {
        let path = "/h/.npm/_npx/1/node_modules/.bin:/p/node_modules/.bin:/p/.venv/bin:\
                    /h/.cache/uv/archive-v0/x/bin:/p/.venv2/bin:/usr/bin";
        let variables = [
            ("PATH", path),
            ("VIRTUAL_ENV", "/p/.venv"),
            ("npm_command", "exec"),
        ];
        let cleaned = Environment::new(Os::Linux, &variables).without_package_runner_paths();
        assert_eq!(cleaned.var_str("PATH"), Some("/p/.venv2/bin:/usr/bin"));
    }
}
