//! Follows a hook's command, without running it, into the programs it starts and the scripts it runs or sources.
//!
//! What cannot be known without running something is left unknown, and the rules say nothing about it.
//! Every limit applies to one hook, so that no hook changes the analysis of another.

mod analyser;
mod argument;
pub mod behaviour;
mod builtin;
mod call;
mod command_text;
mod control_flow;
mod descend;
mod expand;
mod interpreter;
mod locate;
mod memory_budget;
mod programs;
mod result;
mod shell_source;
mod shell_state;
mod step;
mod stray_output;
mod variables;
mod walk;

pub use argument::Argument;
pub use behaviour::Unread;
pub use control_flow::{ControlFlow, FailureEffect};
pub use interpreter::Language;
pub use locate::is_link_as_text;
pub use programs::{is_os_specific_tool, is_runtime};
pub use result::{Analysis, VariableRead};
pub use shell_source::ShellSource;
pub use step::{ResolvedProgram, Script, ScriptInvocation, Step};
pub use stray_output::StrayOutput;
pub use walk::analyse;
