//! What a host does when an event happens: the payload that it builds, the hooks that it chooses, how it starts
//! them, and what it makes of their answers. `tests/hosts/conformance/` holds each host's part to the real program.

mod answer;
mod host_runtime;
mod mistake;
mod output;
pub(super) mod process;
mod samples;
mod session_dirs;

pub use answer::{Answer, HookExit, Verdict, combine};
pub use hookwright_protocol::EventKind;
pub use host_runtime::{HostRuntime, RunLimits};
pub use mistake::{Mistake, context_form, find_mistake, how_to_refuse, reads_reason_from_stderr};
pub(super) use output::{FieldType, WrongFieldType, check_fields, diagnose_unparsed_json};
pub use process::{CannotStart, Variables, append_quoted_args};
pub use samples::{SamplePayloads, ToolKeys, merge};
pub use session_dirs::{PluginCopy, SESSION_ID, SessionDirs};
