//! The handlers that Codex accepts. One that it cannot decode costs the whole file.

use std::rc::Rc;

use hookwright_protocol::Os;
use hookwright_syntax::document::Node;

use super::events;
use super::launch::{WINDOWS_KEYS, command_key};
use crate::hosts::handler::{HandlerType, HandlerValidator, is_command_type, lenient_number};
use crate::hosts::reader::{GroupStrictness, InventoryReader, Schema};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, Hook, HookCommand, HookFile, LoadState};

pub(super) struct CodexSchema {
    pub os: Os,
}

const HANDLER_TYPES: [HandlerType; 4] = [
    ("command", &["command"]),
    ("mcp_tool", &["server", "tool"]),
    ("prompt", &[]),
    ("agent", &[]),
];
const IGNORED_FIELDS: [&str; 11] = [
    "args",
    "if",
    "shell",
    "once",
    "os",
    "platform",
    "env",
    "cwd",
    "timeoutMs",
    "timeoutSec",
    "matcher",
];
/// The events on which `onFailure: "block"` is refused.
const UNBLOCKABLE_EVENTS: [&str; 3] = ["SessionEnd", "PreModelRequest", "PostModelRequest"];

impl Schema for CodexSchema {
    fn check_handler(&self, source: &Rc<HookFile>, handler: &Node) -> Vec<ConfigFault> {
        let mut validator = HandlerValidator::new(source, handler);
        validator.check_type(
            &HANDLER_TYPES,
            "Codex runs hooks whose `type` is \"command\" or \"mcp_tool\".",
        );
        if matches!(handler.get_str("type"), Some("prompt" | "agent")) {
            return validator.faults;
        }
        check_whole_number(&mut validator, "timeout");
        check_whole_number(&mut validator, "additionalContextLimit");
        validator.check_boolean("async");
        for key in WINDOWS_KEYS.into_iter().chain(["statusMessage"]) {
            validator.check_string(key, validator.non_null_field(key));
        }
        validator.check_one_of(
            "onFailure",
            validator.non_null_field("onFailure"),
            ["continue", "block"],
            None,
        );
        if let [Some(one), Some(other)] = WINDOWS_KEYS.map(|key| handler.get(key)) {
            let edit = if one == other {
                source.document.remove_member(handler, WINDOWS_KEYS[1])
            } else {
                None
            };
            let message = "This hook has both `commandWindows` and `command_windows`.";
            validator.report_invalid(other, message.into(), "Keep one of them.", edit);
        }
        validator.check_ignored_fields("Codex", &IGNORED_FIELDS, "seconds");
        validator.faults
    }

    fn parse_command(&self, handler: &Node) -> Option<HookCommand> {
        if !is_command_type(handler) {
            return None;
        }
        HookCommand::from_nodes(handler.get(command_key(handler, self.os))?, None, None)
    }

    fn invalid_entry_rejects_file(&self, event: &str) -> bool {
        events::find(event).is_some()
    }

    fn group_strictness(&self) -> GroupStrictness {
        GroupStrictness::Lenient
    }

    fn is_setting(&self, key: &str) -> bool {
        matches!(key, "state" | "managed_dir" | "windows_managed_dir")
    }

    fn rejects_duplicate_keys(&self) -> bool {
        true
    }
}

/// Even `30.0` is refused, so it is the text that counts.
fn check_whole_number(validator: &mut HandlerValidator<'_>, key: &str) {
    let document = &validator.file.document;
    let is_whole = |node: &&Node| {
        node.as_number().is_some()
            && !document.text[node.span.clone()].contains(['.', 'e', 'E', '-'])
    };
    if let Some(node) = validator.non_null_field(key).filter(|node| !is_whole(node)) {
        let edit = lenient_number(node)
            .filter(|n| *n > 0.0)
            .map(|n| document.replace(node, n.ceil() as u64));
        let advice = "Write it without quotes, a sign or a fraction.";
        validator.report_invalid(
            node,
            format!("`{key}` is not a whole number."),
            advice,
            edit,
        );
    }
}

/// Takes out the well-formed hooks that Codex leaves off its list.
pub(super) fn mark_skipped_hooks(reader: &mut InventoryReader<'_>, os: Os) {
    for hook in reader
        .inventory
        .hooks
        .iter_mut()
        .filter(|hook| hook.load_state == LoadState::Loaded)
    {
        let key = command_key(&hook.entry, os);
        let is_blank = hook.command.is_some()
            && hook
                .entry
                .get_str(key)
                .is_some_and(|text| text.trim().is_empty());
        if is_blank && key != "command" {
            // This is how an author says "not on Windows".
            Rc::make_mut(hook).load_state = LoadState::Disabled;
        } else if let Some((key, message, advice)) = skip_reason(hook, is_blank) {
            let node = hook.entry.get(key).unwrap_or(&hook.entry);
            let fault = ConfigFault::at_span(Kind::Unstartable, &hook.file, &node.span, message)
                .with_advice(advice);
            reader.inventory.faults.push(ConfigFault {
                event: Some(hook.event.clone()),
                ..fault
            });
            Rc::make_mut(hook).load_state = LoadState::Rejected;
        }
    }
}

/// The field at fault, the message and the advice.
fn skip_reason(hook: &Hook, is_blank: bool) -> Option<(&'static str, String, &'static str)> {
    let cannot_block = hook.is_async() || UNBLOCKABLE_EVENTS.contains(&hook.event.as_str());
    if matches!(
        (hook.handler_type(), hook.event.as_str()),
        ("prompt" | "agent", _) | ("mcp_tool", "SessionEnd")
    ) {
        let message = format!(
            "Codex skips a {} hook of type `{}`, so this one never runs.",
            hook.event,
            hook.handler_type()
        );
        Some(("type", message, "Write it as a command, or delete it."))
    } else if is_blank {
        Some((
            "command",
            "This hook's command is empty, so Codex skips it.".into(),
            "Fill it in, or delete the hook.",
        ))
    } else if cannot_block && hook.handler.blocks_on_failure {
        let message = "This hook cannot block, yet `onFailure` asks it to, so Codex skips it.";
        Some(("onFailure", message.into(), "Remove `onFailure`."))
    } else {
        None
    }
}
