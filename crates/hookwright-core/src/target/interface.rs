//! The questions that every target answers, and the types of its answers.

use std::path::{Path, PathBuf};

use hookwright_protocol::{Dialect, Os, Runtime, Version, VersionRange};
use hookwright_run::launch::fast_start::Detour;

use super::sh::ShImplementation;
use super::system::System;

/// Whether a program that a hook names would start.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ProgramStatus {
    Works,
    /// The name leads to this file, which fails for this reason.
    Broken(PathBuf, String),
    /// It is installed here, where the host does not look.
    OffPath(PathBuf),
    Absent,
    /// There is no telling, so nothing is reported.
    Unknown,
}

impl ProgramStatus {
    pub fn is_fault(&self) -> bool {
        !matches!(self, Self::Works | Self::Unknown)
    }
}

/// The state of the copy of hookwright that wrapped hooks start.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LauncherHealth {
    Healthy,
    Missing,
    Damaged,
    Outdated(String),
}

/// A machine that hooks run on: this one, or a described one.
pub trait Target {
    /// The name that findings give it in their `os` field.
    fn name(&self) -> &'static str;

    fn os(&self) -> Os;

    /// The kind of machine that a described target stands for. `None` for this machine.
    fn system(&self) -> Option<System> {
        None
    }

    /// Whether the real machines that it stands for may have programs and settings that it lacks.
    fn is_approximate(&self) -> bool {
        false
    }

    /// A variable of the environment that hooks get.
    fn variable(&self, name: &str) -> Option<String>;

    /// Looks a program up by its bare name or absolute path, as this shell would, or as a start with no shell would.
    fn program_status(&self, name: &str, shell: Option<Dialect>) -> ProgramStatus;

    /// Whether this bare name is found only through a version manager, on a PATH that the host may not have.
    fn is_only_in_terminal(&self, _name: &str) -> bool {
        false
    }

    /// The package runners and shims that the launcher could skip, if a hook ran these words in this folder.
    fn skippable_detours(&self, _words: &[String], _folder: &Path) -> Vec<Detour> {
        Vec::new()
    }

    /// Whether the launcher would find an interpreter that works, or one that could not be probed.
    fn has_runtime(&self, runtime: Runtime) -> bool;

    /// Whether the launcher would find a Python within this range of versions.
    fn has_python(&self, _versions: &VersionRange) -> bool {
        false
    }

    /// The version of the Python or node that this name starts, if it is known.
    fn runtime_version(&self, name: &str) -> Option<Version>;

    /// The folders from which the Python of this name imports, if they are known.
    fn python_search_path(&self, _name: &str) -> Option<Vec<PathBuf>> {
        None
    }

    /// The same for the Python that the launcher takes within this range of versions.
    fn python_search_path_within(&self, _versions: &VersionRange) -> Option<Vec<PathBuf>> {
        None
    }

    /// Whether the hosts find Git for Windows' bash.
    fn has_git_bash(&self) -> bool;

    /// Which shell `/bin/sh` is.
    fn sh(&self) -> ShImplementation;

    /// Whether a shell splits this folder's path into several words when it is not quoted.
    fn splits_unquoted(&self, folder: &str) -> bool;

    /// Where an absolute path of that machine can be looked at, if anywhere.
    fn local_path(&self, absolute: &str) -> Option<PathBuf>;

    /// Where the copy of hookwright that wrapped hooks start belongs.
    fn launcher_path(&self) -> Option<PathBuf>;

    fn launcher_health(&self) -> LauncherHealth;

    /// Judges from now on as if the launcher had been copied into place.
    fn assume_launcher_installed(&self) {}
}
