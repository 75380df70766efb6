//! One start of a program, with all that a runner or a shim would go by.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hookwright_protocol::Os;

use super::reading::{Certain, file_name};
use crate::runtime::{Environment, may_execute, real_path};

#[derive(Debug, Clone)]
pub struct Start {
    pub program: PathBuf,
    /// What the program is told that it was called, where that is not its path.
    pub arg0: Option<OsString>,
    pub args: Vec<OsString>,
    pub environment: Environment,
    /// The working directory, with its links resolved.
    pub folder: PathBuf,
}

impl Start {
    /// What a shell in `folder` would start for `name`, if it finds that on PATH.
    pub fn by_name(
        name: &str,
        args: Vec<OsString>,
        environment: Environment,
        folder: PathBuf,
    ) -> Option<Start> {
        let mut start = Start {
            program: PathBuf::new(),
            arg0: Some(name.into()),
            args,
            environment,
            folder,
        };
        start.program = start.look_up(name)?;
        Some(start)
    }

    /// The start of another program, in the same folder and with the same variables.
    pub(super) fn next(&self, program: PathBuf, args: &[OsString]) -> Start {
        Start {
            program,
            arg0: None,
            args: args.to_vec(),
            environment: self.environment.clone(),
            folder: self.folder.clone(),
        }
    }

    pub(super) fn name(&self) -> &str {
        file_name(&self.program)
    }

    pub(super) fn on_windows(&self) -> bool {
        self.environment.os() == Os::Windows
    }

    /// The first program of this name on PATH.
    pub(super) fn look_up(&self, name: &str) -> Option<PathBuf> {
        self.all_on_path(name).next()
    }

    pub(super) fn all_on_path(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let endings: &[&str] = if self.on_windows() {
            &[".exe", ".cmd"]
        } else {
            &[""]
        };
        let folders = self.environment.path_entries().into_iter();
        folders
            .flat_map(move |entry| {
                let folder = self.folder.join(entry);
                endings
                    .iter()
                    .map(move |ending| folder.join(format!("{name}{ending}")))
            })
            .filter(|file| may_execute(file))
    }

    /// Puts these folders at the front of PATH, in this order.
    pub(super) fn prepend_path(&mut self, folders: &[PathBuf]) {
        for folder in folders.iter().rev() {
            self.environment.prepend_path(folder);
        }
    }

    /// The working directory as a shell names it, which may be through a link.
    pub(super) fn shell_folder(&self) -> PathBuf {
        let inherited = self.environment.var("PWD").map(Path::new);
        let is_right = |pwd: &&Path| {
            pwd.is_absolute() && (*pwd == self.folder || real_path(pwd) == self.folder)
        };
        inherited
            .filter(is_right)
            .unwrap_or(&self.folder)
            .to_owned()
    }

    /// Sets `PWD`, as a shell on the way would have.
    pub(super) fn set_pwd(&mut self) {
        if !self.on_windows() {
            let folder = self.shell_folder();
            self.environment.set("PWD", folder);
        }
    }

    pub(super) fn home(&self) -> Certain<PathBuf> {
        self.environment.home().ok_or("there is no home folder")
    }

    /// The folder that `variable` names, or else this one in the home.
    pub(super) fn configured_folder(&self, variable: &str, in_home: &str) -> Certain<PathBuf> {
        match self.environment.var(variable).map(Path::new) {
            Some(folder) if folder.is_absolute() => Ok(folder.components().collect()),
            Some(_) => Err("a variable names a relative folder"),
            None => Ok(self.home()?.join(in_home)),
        }
    }

    /// Whether a variable that starts with `prefix` is set, other than the `known` ones.
    pub(super) fn has_unknown_variable(&self, prefix: &str, known: &[&str]) -> bool {
        self.environment.variables().any(|(name, _)| {
            let name = name.to_string_lossy();
            name.starts_with(prefix) && !known.contains(&&*name)
        })
    }
}
