//! Claude Code's hooks as Cursor loads them: converted into entries of its own, each at its place in the file.

use hookwright_protocol::keys::entry;
use hookwright_syntax::document::{Member, Node, NodeValue};

use super::schema::ConvertedSchema;
use crate::hosts::reader::{InventoryReader, OpenedFile};

/// Claude Code's name and Cursor's. It passes over all other events.
const EVENTS: [(&str, &str); 8] = [
    ("PreToolUse", "preToolUse"),
    ("PostToolUse", "postToolUse"),
    ("UserPromptSubmit", "beforeSubmitPrompt"),
    ("Stop", "stop"),
    ("SubagentStop", "subagentStop"),
    ("SessionStart", "sessionStart"),
    ("SessionEnd", "sessionEnd"),
    ("PreCompact", "preCompact"),
];
/// The events whose matchers are kept.
const TOOL_EVENTS: [&str; 2] = ["PreToolUse", "PostToolUse"];
/// The tools that Cursor calls otherwise.
const RENAMED_TOOLS: [(&str, &str); 2] = [("Bash", "Shell"), ("Edit", "Write")];
const DROPPED_TOOL: &str = "Glob";

pub(super) fn event_for(claude_event: &str) -> Option<&'static str> {
    let found = EVENTS.iter().find(|(name, _)| *name == claude_event);
    found.map(|(_, own)| *own)
}

pub(super) fn renamed_tool(claude_tool: &str) -> Option<&'static str> {
    let found = RENAMED_TOOLS.iter().find(|(name, _)| *name == claude_tool);
    found.map(|(_, own)| *own)
}

/// Whether a plugin's events are in Claude Code's format. Cursor goes by the first entry that shows either format.
pub(super) fn is_claude_format(events: &Node) -> bool {
    let members = events.members().iter();
    let mut first_entries = members.filter_map(|event| event.node.items().first());
    let has_group = first_entries.find_map(|first| {
        let is_group = first.get(entry::HOOKS).is_some_and(Node::is_array);
        let is_hook = [entry::COMMAND, entry::PROMPT, entry::TYPE]
            .iter()
            .any(|key| first.get(key).is_some());
        (is_group || is_hook).then_some(is_group)
    });
    has_group == Some(true)
}

pub(super) fn read_events(reader: &mut InventoryReader<'_>, opened: &OpenedFile, events: &Node) {
    let own_schema = std::mem::replace(&mut reader.schema, &ConvertedSchema);
    reader.read_events(opened, &convert_events(events));
    reader.schema = own_schema;
}

fn convert_events(events: &Node) -> Node {
    let convert = |event: &Member| {
        let groups = event.node.items().iter();
        let entries = groups.flat_map(|group| convert_group(&event.key, group));
        Some(Member {
            key: event_for(&event.key)?.into(),
            key_span: event.key_span.clone(),
            node: with_value(&event.node, NodeValue::Array(entries.collect())),
        })
    };
    let members = events.members().iter().filter_map(convert);
    with_value(events, NodeValue::Object(members.collect()))
}

fn convert_group(event: &str, group: &Node) -> Vec<Node> {
    let mut matcher = None;
    if TOOL_EVENTS.contains(&event)
        && let Some(member) = group.member(entry::MATCHER)
        && let Some(text) = member.node.as_str()
    {
        let Some(converted) = convert_matcher(text) else {
            return Vec::new();
        };
        matcher = Some(Member {
            node: with_value(&member.node, NodeValue::String(converted.into())),
            ..member.clone()
        });
    }
    let handlers = group.get(entry::HOOKS).map_or(&[][..], Node::items);
    handlers
        .iter()
        .filter_map(|handler| convert_handler(handler, matcher.clone()))
        .collect()
}

/// `None` if no tool is left, and then the group's hooks are dropped.
fn convert_matcher(text: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in text.split('|').map(str::trim) {
        let server_and_tool = name
            .strip_prefix("mcp__")
            .and_then(|it| it.split_once("__"));
        let converted = match server_and_tool {
            Some((_, tool)) => format!("MCP:{tool}"),
            None => renamed_tool(name).unwrap_or(name).to_owned(),
        };
        if name != DROPPED_TOOL && names.last() != Some(&converted) {
            names.push(converted);
        }
    }
    (!names.is_empty()).then(|| names.join("|"))
}

/// `None` for a handler that has nothing which Cursor can run.
fn convert_handler(handler: &Node, matcher: Option<Member>) -> Option<Node> {
    let is_prompt = handler.get_str(entry::TYPE) == Some(entry::PROMPT);
    let (needed, kept) = if is_prompt {
        (entry::PROMPT, [entry::TYPE, entry::PROMPT, entry::TIMEOUT])
    } else {
        (
            entry::COMMAND,
            [entry::COMMAND, entry::ARGS, entry::TIMEOUT],
        )
    };
    let has_bad_args = handler
        .get(entry::ARGS)
        .is_some_and(|args| args.as_strings().is_none());
    if has_bad_args || handler.get_str(needed).is_none_or(str::is_empty) {
        return None;
    }
    let fields = kept.iter().filter_map(|key| handler.member(key)).cloned();
    let members = fields.chain(matcher).collect();
    Some(with_value(handler, NodeValue::Object(members)))
}

fn with_value(place: &Node, value: NodeValue) -> Node {
    Node {
        span: place.span.clone(),
        value,
    }
}

#[cfg(test)]
mod tests {
    use super::convert_matcher;

    #[test]
    fn only_whole_names_in_a_matcher_are_converted() {
        for (written, converted) in [
            ("Bash", Some("Shell")),
            ("Edit|Write|Glob", Some("Write")),
            ("mcp__git__log__all", Some("MCP:log__all")),
            ("mcp__.*", Some("mcp__.*")),
            ("^Bash$", Some("^Bash$")),
            ("", Some("")),
            ("Glob", None),
        ] {
            assert_eq!(convert_matcher(written).as_deref(), converted, "{written}");
        }
    }
}
