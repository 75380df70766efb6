//! Lets a hook that was written for Claude Code run under another host.
//!
//! A [`Request`] turns the host's payload into those that Claude Code would have sent. A [`Reply`] is what Claude Code
//! would have made of the hook's output, and [`Request::answer`] says that in the host's form.

mod hosts;
mod limits;
mod names;
mod patch;
mod reply;
mod request;
mod table;
mod tool_call;

pub use limits::{Feature, Limit};
pub use names::{
    event_on, event_written_as, field_on, is_supported, limits, mcp_pattern_on, patch_tool,
    sources_on, tools_on,
};
pub use reply::{Reply, ReplyError, tool_refusal};
pub use request::{Request, RequestError};
pub use table::Machine;

use crate::HostName;

/// The host whose hooks can be translated.
pub const WRITTEN_FOR: HostName = HostName::Claude;
