//! The model: the hooks that a host has, where each is declared, what it runs, and what is wrong with it.

mod bindings;
mod command;
mod declaration;
mod finding;
mod handler;
mod hook;
mod inventory;
mod launcher_needs;
mod owner;
mod repair;
mod rule;
mod source;
mod variable_file;

pub use bindings::Bindings;
pub use command::{
    ADD_PATH_ARGS, BuiltInHook, BuiltInKind, HookCommand, HookInvocation, Substitution, Wrapper,
};
pub use declaration::Declaration;
pub use finding::Finding;
pub use handler::{Handler, HandlerKind};
pub use hook::{Approval, Hook, LoadState, is_written_by_install};
pub use hookwright_protocol::WorkingDirPolicy;
pub use inventory::{ConfigFault, ConfigFaultKind, Inventory};
pub use launcher_needs::LauncherNeeds;
pub use owner::Owner;
pub use repair::{Repair, RepairAction};
pub use rule::{InSharedFile, Rule, Severity, StartFailure, Superseded, Unattended};
pub use source::{HookFile, HookSource, Plugin, SourceKind};
pub use variable_file::VariableFile;
