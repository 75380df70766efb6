//! This machine: its variables, paths, runtimes and shells, and how a process is started on it.

mod candidates;
mod choice;
mod dialect;
mod environment;
mod files;
mod finder;
mod folders;
mod os;
pub mod powershell;
mod probe;
pub mod process;
mod runtime;
mod search;
mod shebang;
mod shell;
mod shortage;
mod text;
mod version;

pub use candidates::{Candidate, Origin};
pub use choice::{Choice, Trial, choose};
pub use dialect::Dialect;
pub use environment::Environment;
pub use files::{
    Identity, base_name, drive_form, may_execute, mode, private_temp_folder, read_head, real_path,
    set_mode,
};
pub use finder::{Finder, Found, Unfit, Wanted};
pub use os::Os;
pub use probe::Probe;
pub use runtime::Runtime;
pub use search::GIT_BUILDS;
pub use shebang::Shebang;
pub use shell::{Shell, posix_quote};
pub use shortage::is_shortage;
pub use text::{is_unsafe, on_one_line};
pub use version::{Version, VersionRange};
