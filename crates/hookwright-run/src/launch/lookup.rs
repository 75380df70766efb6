//! Finds the files that a hook names, in every place where its shell would look.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hookwright_protocol::Dialect;

use super::error::PlanError;
use super::hook::ExpandedCommand;
use super::plan::Planner;
use super::roots;
use crate::runtime::{Environment, git_bash_to_windows_path, may_execute};

impl Planner<'_> {
    /// The file that the hook's shell would start for `program`. Relative entries of PATH count, as they do to it.
    pub(super) fn look_up(&self, program: &Path) -> Option<PathBuf> {
        self.look_up_in(self.environment(), program)
    }

    pub(super) fn look_up_in(&self, environment: &Environment, program: &Path) -> Option<PathBuf> {
        if self.is_path(program) {
            return self.program_at(program);
        }
        environment.path_entries().into_iter().find_map(|entry| {
            let folder = match (entry.strip_prefix("~"), environment.shell_home()) {
                (Ok(rest), Some(home)) if self.hook.dialect == Some(Dialect::Bash) => {
                    home.join(rest)
                }
                _ if entry.as_os_str().is_empty() => ".".into(),
                _ => entry,
            };
            self.program_at(&folder.join(program))
        })
    }

    pub(super) fn is_path(&self, program: &Path) -> bool {
        let name = program.to_string_lossy();
        name.contains('/') || (self.on_windows() && name.contains('\\'))
    }

    fn program_at(&self, path: &Path) -> Option<PathBuf> {
        let file = if self.hook.is_for_unix_shell() {
            self.finder.program_for_unix_shell(path)
        } else {
            self.finder.program_at(path)
        };
        file.filter(|file| may_execute(file))
    }

    /// The file behind a program that is not a runtime. One found off PATH gets its folder added.
    pub(super) fn find_program(&mut self, program: &Path) -> Result<PathBuf, PlanError> {
        if let Some(file) = self.look_up(program) {
            return Ok(file);
        }
        if self.is_path(program) {
            return self.require_existing(program);
        }
        let name = program.to_string_lossy();
        if let Some(file) = self.finder.locate(&name) {
            self.finder
                .environment_mut()
                .append_path(file.parent().unwrap_or(&file));
            return Ok(file);
        }
        let is_script = program.extension().is_some()
            && matches!(self.hook.command, Some(ExpandedCommand::ExecForm(_)));
        if is_script {
            self.require_existing(&Path::new(".").join(program))
        } else {
            Err(PlanError::NotInstalled(name.into_owned()))
        }
    }

    /// `file` unless it is certainly not there. A vendored launcher also looks in its own plugin.
    pub(super) fn require_existing(&self, file: &Path) -> Result<PathBuf, PlanError> {
        let is_absent = match file.try_exists() {
            Ok(exists) => !exists && !is_in_archive(file),
            Err(error) => error.kind() == std::io::ErrorKind::InvalidFilename,
        };
        if !is_absent {
            return Ok(file.to_owned());
        }
        let in_plugin = roots::enclosing_plugin_root()
            .map(|root| root.join(file))
            .filter(|file| file.exists());
        in_plugin.ok_or_else(|| PlanError::MissingFile(file.to_owned()))
    }

    /// A path of Git Bash's as a native program must get it.
    pub(super) fn to_native_path(&self, word: &OsString) -> OsString {
        if !self.on_windows() {
            return word.clone();
        }
        let Some(text) = word.to_str() else {
            return word.clone();
        };
        let in_temp = || {
            Some(format!(
                "{}/{}",
                self.environment().var_str("TEMP")?,
                text.strip_prefix("/tmp/")?
            ))
        };
        let converted = match self.hook.dialect {
            Some(Dialect::Sh | Dialect::Bash) => git_bash_to_windows_path(text).or_else(in_temp),
            _ => git_bash_to_windows_path(text).filter(|path| Path::new(path).exists()),
        };
        converted.map_or_else(|| word.clone(), OsString::from)
    }
}

/// Whether the path leads through a file, as it does when Python runs a folder inside a zip file.
fn is_in_archive(file: &Path) -> bool {
    file.ancestors().skip(1).any(Path::is_file)
}
