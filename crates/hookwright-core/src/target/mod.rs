//! What the rules may ask about the machine that a hook runs on.

mod answers;
mod described;
mod detours;
mod install;
mod interface;
mod mount;
mod sh;
mod system;
mod this_machine;
mod tool_options;
mod version_managers;

pub use answers::{TargetAnswers, TargetRecorder};
pub use described::{DescribedMachine, is_standard_tool};
pub use install::install_command;
pub use interface::{LauncherHealth, ProgramStatus, Target};
pub use mount::is_on_noexec_mount;
pub use sh::ShImplementation;
pub use system::{System, UnknownSystem};
pub use this_machine::ThisMachine;
pub use tool_options::find_unsupported_option;
