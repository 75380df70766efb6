//! Everything in which hosts differ: where hooks live, how they are chosen and started, how an entry is written.

pub mod claude;
pub mod codex;
mod command_form;
pub mod copilot;
pub mod cursor;
mod folder_walk;
pub mod gemini;
mod handler;
mod host;
mod install_paths;
mod invocation;
mod matcher;
pub(crate) mod package_layout;
mod port_layout;
mod reader;
mod roster;
pub mod runtime;
mod search_roots;
mod subfolder;
pub mod transcript;
mod translated;
pub(crate) mod variable_file;
mod worktree;

pub use claude::stop_guard;
pub use command_form::CommandForm;
pub use hookwright_protocol::{Event, MatcherSubject};
pub use host::{Host, HostContext, HostWriter, ShellPrefix, UnsupportedHandler};
pub use install_paths::InstallPaths;
pub use invocation::PluginFolders;
pub use matcher::Matcher;
pub use package_layout::join_normalized;
pub use port_layout::PortLayout;
pub use roster::{HOSTS, host, measured_hosts};
pub use search_roots::{SearchRoots, ancestors_below_home, find_project_root};
