//! What the rules may ask about the machine that a hook runs on.

mod described;
mod install;
mod mount;
mod options;
mod probed;
mod sh;
mod system;

use std::path::PathBuf;

pub use described::Described;
use hookwright_run::machine::{Dialect, Os, Runtime};
pub use install::install_command;
pub use mount::is_on_noexec_mount;
pub use options::refused_option;
pub use probed::Probed;
pub use sh::Sh;
pub use system::System;

/// What becomes of a program that a hook names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Presence {
    Works,
    /// The name leads to this file, which fails for this reason.
    Dead(PathBuf, String),
    /// It is installed here, where the host does not look.
    OffPath(PathBuf),
    Absent,
    /// There is no telling, so nothing is reported.
    Unknown,
}

impl Presence {
    pub fn is_fault(&self) -> bool {
        !matches!(self, Self::Works | Self::Unknown)
    }
}

/// The state of the launcher's lasting copy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LauncherHealth {
    Sound,
    Missing,
    Damaged,
    Older(String),
}

pub trait Machine {
    /// As findings name it in `os`.
    fn name(&self) -> &'static str;

    fn os(&self) -> Os;

    /// What it stands for, when it is not this machine but one that an author's users may have.
    fn system(&self) -> Option<System> {
        None
    }

    /// Whether the real machines that it stands for may have programs and settings that it lacks.
    fn may_differ(&self) -> bool {
        false
    }

    /// A variable of the environment that hooks get.
    fn variable(&self, name: &str) -> Option<String>;

    /// A bare name or an absolute path, as started by this shell, or by none.
    fn program(&self, name: &str, shell: Option<Dialect>) -> Presence;

    /// Whether the launcher would find one that works, or one that could not be tried.
    fn has_runtime(&self, runtime: Runtime) -> bool;

    /// Whether the hosts find Git for Windows' bash.
    fn has_git_bash(&self) -> bool;

    /// Which shell `/bin/sh` is.
    fn sh(&self) -> Sh;

    /// Whether this folder's name falls apart in a shell when it is not quoted.
    fn splits(&self, folder: &str) -> bool;

    /// Where an absolute path of that machine can be looked at, if anywhere.
    fn path(&self, absolute: &str) -> Option<PathBuf>;

    /// The launcher's lasting place.
    fn launcher(&self) -> Option<PathBuf>;

    fn launcher_health(&self) -> LauncherHealth;

    /// Judges from now on as if the launcher had been copied into place.
    fn expect_launcher(&self) {}
}
