//! This machine: its variables, paths, runtimes and shells, and how a process is started on it.

mod candidates;
mod choice;
mod dialect;
mod environment;
mod files;
mod finder;
mod install_folders;
mod os;
pub mod powershell;
mod probe;
pub mod process;
mod resource_shortage;
mod runtime;
mod search;
mod shebang;
mod shell;
mod text;
mod version;

pub use candidates::{Candidate, CandidateOrigin};
pub use choice::{ProbedCandidate, RuntimeChoice, choose};
pub use dialect::Dialect;
pub use environment::Environment;
pub use files::{
    Identity, git_bash_to_windows_path, may_execute, mode, private_temp_folder, program_name,
    read_head, real_path, set_mode,
};
pub use finder::{ProbeFailure, ResolvedRuntime, RuntimeFinder, RuntimeRequirements};
pub use os::Os;
pub use probe::ProbeRecord;
pub use resource_shortage::is_resource_shortage;
pub use runtime::Runtime;
pub use search::GIT_FOR_WINDOWS_PREFIXES;
pub use shebang::Shebang;
pub use shell::{Shell, posix_quote};
pub use text::{is_unsafe_to_print, sanitize_line};
pub use version::{Version, VersionRange};
