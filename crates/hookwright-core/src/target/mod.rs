//! What the rules may ask about the machine that a hook runs on.

mod described;
mod install;
mod mount;
mod sh;
mod system;
mod this_machine;
mod tool_options;

use std::path::PathBuf;

use hookwright_protocol::{Dialect, Os, Runtime};

pub use described::DescribedMachine;
pub use install::install_command;
pub use mount::is_on_noexec_mount;
pub use sh::ShImplementation;
pub use system::System;
pub use this_machine::ThisMachine;
pub use tool_options::find_unsupported_option;

/// What becomes of a program that a hook names.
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

/// The state of the launcher's lasting copy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LauncherHealth {
    Healthy,
    Missing,
    Damaged,
    Outdated(String),
}

pub trait Target {
    /// As findings name it in `os`.
    fn name(&self) -> &'static str;

    fn os(&self) -> Os;

    /// What it stands for, when it is not this machine but one that an author's users may have.
    fn system(&self) -> Option<System> {
        None
    }

    /// Whether the real machines that it stands for may have programs and settings that it lacks.
    fn is_approximate(&self) -> bool {
        false
    }

    /// A variable of the environment that hooks get.
    fn variable(&self, name: &str) -> Option<String>;

    /// A bare name or an absolute path, as started by this shell, or by none.
    fn program_status(&self, name: &str, shell: Option<Dialect>) -> ProgramStatus;

    /// Whether the launcher would find one that works, or one that could not be tried.
    fn has_runtime(&self, runtime: Runtime) -> bool;

    /// Whether the hosts find Git for Windows' bash.
    fn has_git_bash(&self) -> bool;

    /// Which shell `/bin/sh` is.
    fn sh(&self) -> ShImplementation;

    /// Whether this folder's name falls apart in a shell when it is not quoted.
    fn splits_unquoted(&self, folder: &str) -> bool;

    /// Where an absolute path of that machine can be looked at, if anywhere.
    fn local_path(&self, absolute: &str) -> Option<PathBuf>;

    /// The launcher's lasting place.
    fn launcher_path(&self) -> Option<PathBuf>;

    fn launcher_health(&self) -> LauncherHealth;

    /// Judges from now on as if the launcher had been copied into place.
    fn assume_launcher_installed(&self) {}
}
