//! Analyses that several rules need. They are here so that no rule calls another.

pub mod answers;
pub mod decisions;
mod essential_calls;
mod essential_steps;
pub mod event_name;
pub mod exit_code;
pub mod foreign_wrapper;
pub mod inherited_list;
pub mod interpreter;
pub mod interpreter_chain;
pub mod other_host;
pub mod program_cause;
pub mod relative_script;
pub mod script_start;
pub mod terminal_path;
