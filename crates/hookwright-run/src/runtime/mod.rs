//! Finds the programs, runtimes and shells of this machine.

mod candidate;
mod candidates;
mod choice;

mod finder;
mod install_folders;
mod outcome;
pub mod powershell;
mod probe;
mod probe_record;
mod python_path;
mod resource_shortage;
mod search;
mod shebang;
mod shell;
mod shell_options;
mod text;

pub use crate::environment::Environment;
pub use crate::files::{
    Identity, git_bash_to_windows_path, may_execute, mode, read_head, real_path, set_mode,
};
pub use candidate::{Candidate, CandidateOrigin};
pub(crate) use choice::choose;
pub use choice::{ProbedCandidate, RuntimeChoice};
pub use finder::RuntimeFinder;
pub use outcome::{ProbeFailure, ResolvedRuntime, RuntimeRequirements};
pub use probe_record::ProbeRecord;
pub use python_path::python_search_path;
pub use resource_shortage::is_resource_shortage;
pub use search::GIT_FOR_WINDOWS_PREFIXES;
pub use shebang::Shebang;
pub use shell::{Shell, ShellError};
pub use shell_options::ShellOptions;
pub use text::{is_unsafe_to_print, sanitize_line};
