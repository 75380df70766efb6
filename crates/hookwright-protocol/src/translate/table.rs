//! The table that says how one host's words correspond to Claude Code's.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::limits::Limit;
use super::reply::Reply;
use crate::Event;

pub(super) type Fields = Map<String, Value>;

/// What a translation may need to know beyond the payload.
pub trait Machine {
    fn home(&self) -> Option<PathBuf>;

    fn variable(&self, name: &str) -> Option<String>;

    /// A small file's text, or the end of a large one's.
    fn read_end(&self, file: &Path) -> Option<String>;

    /// The same for a file that its host writes late. `None` if it has not become complete within a short time.
    fn read_end_when(&self, file: &Path, is_complete: &dyn Fn(&str) -> bool) -> Option<String>;
}

pub(super) struct Translation {
    /// Claude Code's event and the host's. Where the host has several spellings, the first is the one to write.
    pub events: &'static [(&'static str, &'static str)],
    /// Claude Code's source of a session and the host's.
    pub sources: &'static [(&'static str, &'static str)],
    pub tools: &'static [ToolMapping],
    /// The names under which a patch arrives. A matcher finds it by the first.
    pub patch_tools: &'static [&'static str],
    /// Every path that the host may take this spelling of a file tool's path for. The likeliest comes first.
    pub path_readings: fn(&str) -> Vec<String>,
    /// Gives a payload of this event of Claude Code's the keys that Claude Code uses, with a tool's result as text
    /// in `tool_response`. False where Claude Code would run no hook.
    pub adapt_payload: fn(&str, &mut Fields, &dyn Machine) -> bool,
    /// The host's pattern for what follows `mcp__` in a pattern of Claude Code's.
    pub mcp_pattern: fn(&str) -> String,
    /// Says a reply that needs nothing in `limits`. A plain refusal and the messages for the user are said elsewhere.
    pub write_answer: fn(&Event, &Reply) -> Fields,
    /// The keys of an answer that only this host knows.
    pub own_answer_keys: &'static [&'static str],
    /// Each limit, with Claude Code's events at which it holds.
    pub limits: &'static [(&'static [&'static str], Limit)],
}

/// One of the host's tools that Claude Code has too.
pub(super) struct ToolMapping {
    /// Claude Code's name.
    pub name: &'static str,
    /// The names under which the host's calls arrive. A matcher finds them by the first.
    pub host_names: &'static [&'static str],
    /// The input's fields that are named otherwise: Claude Code's name and the host's.
    pub fields: &'static [(&'static str, &'static str)],
}

impl ToolMapping {
    pub(super) const fn new(
        name: &'static str,
        host_names: &'static [&'static str],
        fields: &'static [(&'static str, &'static str)],
    ) -> Self {
        Self {
            name,
            host_names,
            fields,
        }
    }
}

/// Moves a field to another key, if it is there.
pub(super) fn rename(fields: &mut Fields, from: &str, to: &str) {
    if let Some(value) = fields.remove(from) {
        fields.insert(to.into(), value);
    }
}

pub(super) fn text<'a>(fields: &'a Fields, key: &str) -> Option<&'a str> {
    fields.get(key)?.as_str()
}

/// The fields of a JSON object. Any other value has none.
pub(super) fn fields_of(value: Value) -> Fields {
    match value {
        Value::Object(fields) => fields,
        _ => Fields::new(),
    }
}
