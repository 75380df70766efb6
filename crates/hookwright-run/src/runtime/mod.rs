//! This machine: its variables, paths, runtimes and shells, and how a process is started on it.

mod candidates;
mod choice;
mod environment;
mod files;
mod finder;
mod install_folders;
pub mod powershell;
mod probe;
mod resource_shortage;
mod search;
mod shebang;
mod shell;
mod text;

pub use candidates::{Candidate, CandidateOrigin};
pub use choice::{ProbedCandidate, RuntimeChoice, choose};
pub use environment::Environment;
pub use files::{
    Identity, git_bash_to_windows_path, may_execute, mode, private_temp_folder, read_head,
    real_path, set_mode,
};
pub use finder::{ProbeFailure, ResolvedRuntime, RuntimeFinder, RuntimeRequirements};
pub use probe::ProbeRecord;
pub use resource_shortage::is_resource_shortage;
pub use search::GIT_FOR_WINDOWS_PREFIXES;
pub use shebang::Shebang;
pub use shell::Shell;
pub use text::{is_unsafe_to_print, sanitize_line};
