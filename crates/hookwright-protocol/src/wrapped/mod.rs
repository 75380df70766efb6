//! The frozen form of a wrapped hook: how it is written, and how it is read back.

mod args;
mod command;
mod error;
mod escape;
mod shell_line;
#[cfg(test)]
mod tests;

pub use args::{LATER_OPTIONS, ParsedRunArgs, is_package_name, parse_timeout};
pub use command::{
    LauncherOptions, OnFailure, OriginalCommand, SuppliedProgram, UNNAMED_EXTENSION,
    WrappedCommand, is_launcher,
};
pub use error::ArgumentError;
pub use escape::{escape, unescape};
pub use shell_line::{SH_SUFFIX_IN_BASH, hookwright_command_line, parse_hookwright_command_line};
