//! The fields of a hook's entry, as one host reads them.

use std::time::Duration;

use hookwright_protocol::EntrySchema;
use hookwright_protocol::keys::entry;
use hookwright_syntax::document::Node;

#[derive(Debug, Clone)]
pub struct Handler {
    pub kind: HandlerKind,
    /// `None` where the host's default applies.
    pub timeout: Option<Duration>,
    /// It runs in the background, and so decides nothing.
    pub is_async: bool,
    /// The entry asks that a failure of the hook blocks.
    pub blocks_on_failure: bool,
}

/// What a host does to run a hook. An entry says so in its `type`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HandlerKind {
    Command,
    Http,
    McpTool,
    Prompt,
    Agent,
    Unknown,
}

impl Handler {
    pub fn read(node: &Node, schema: &EntrySchema) -> Self {
        let kind = match node.get_str(entry::TYPE) {
            None | Some(entry::COMMAND) => HandlerKind::Command,
            Some(entry::HTTP) => HandlerKind::Http,
            Some(entry::MCP_TOOL) => HandlerKind::McpTool,
            Some(entry::PROMPT) => HandlerKind::Prompt,
            Some(entry::AGENT) => HandlerKind::Agent,
            Some(_) => HandlerKind::Unknown,
        };
        let timeout = schema
            .timeout_keys
            .iter()
            .find_map(|key| node.get(key))
            .and_then(Node::as_number)
            .map(|count| {
                let seconds = count.max(0.0) * schema.timeout_unit.as_secs_f64();
                Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
            });
        Self {
            kind,
            timeout,
            is_async: schema.has_async
                && node.get(entry::ASYNC).and_then(Node::as_bool) == Some(true),
            blocks_on_failure: schema.has_on_failure
                && node.get_str(entry::ON_FAILURE) == Some("block"),
        }
    }
}
