//! What a host and a hook say to each other. Nothing here reads a file or starts a process.

#![forbid(unsafe_code)]

pub mod answer;
mod dialect;
mod event;
mod hosts;
pub mod intent;
pub mod keys;
mod lenient_json;
pub mod mistaken_fields;
mod os;
pub mod payload;
mod program;
mod quote;
mod runtime;
mod shell;
mod spec;
pub mod translate;
pub mod unnamed_answer;
mod variable;
mod version;
pub mod wrapped;

pub use dialect::{Dialect, UnknownDialect};
pub use event::{Event, EventKind, MatcherSubject, RefusalForm};
pub use hosts::{
    HostName, UnknownHost, UnmeasuredHost, all_specs, all_variables, event_kind, event_of_any_host,
    exported_names,
};
pub use os::Os;
pub use program::{first_word, program_name};
pub use quote::{posix_quote, quote, quote_pasted_value};
pub use runtime::Runtime;
pub use shell::{ShellContext, ShellSpec, UnixShell, WindowsShell, login_shell_name};
pub use spec::{
    EntrySchema, FolderSpec, HostSpec, Nesting, NoticeForm, PayloadSpec, PowerShellTool, ToolSpec,
    WorkingDirPolicy,
};
pub use variable::{Meaning, Pasting, Variable};
pub use version::{InvalidRange, Version, VersionRange};
