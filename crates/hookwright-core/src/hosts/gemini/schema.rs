//! The handlers that Gemini CLI accepts. A bad one costs only itself.

use std::rc::Rc;

use hookwright_syntax::document::Node;

use crate::hosts::handler::{HandlerType, HandlerValidator, is_command_type, lenient_number};
use crate::hosts::reader::{GroupStrictness, Schema};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookCommand, HookFile};

pub(super) struct GeminiSchema;

const HANDLER_TYPES: [HandlerType; 1] = [("command", &["command"])];
#[rustfmt::skip]
const IGNORED_FIELDS: [&str; 13] = [
    "args", "if", "shell", "async", "once", "onFailure", "commandWindows", "command_windows", "os", "platform", "cwd",
    "timeoutMs", "matcher",
];

impl Schema for GeminiSchema {
    fn check_handler(&self, source: &Rc<HookFile>, handler: &Node) -> Vec<ConfigFault> {
        let mut validator = HandlerValidator::new(source, handler);
        validator.check_type(
            &HANDLER_TYPES,
            "Gemini CLI runs only hooks whose `type` is \"command\".",
        );
        if let Some(node) = handler
            .get("command")
            .filter(|node| node.as_str() == Some(""))
        {
            validator.report_invalid(
                node,
                "This hook's command is empty.".into(),
                "Fill it in, or delete the hook.",
                None,
            );
        }
        // A number in quotes is read as that number. Anything else ends the hook after one millisecond.
        if let Some(node) = validator
            .non_null_field("timeout")
            .filter(|node| !lenient_number(node).is_some_and(|n| n > 0.0))
        {
            let message = "`timeout` is not a number above 0, so Gemini CLI ends this hook as soon as it starts.";
            validator.report(
                Kind::Unstartable,
                node,
                message.into(),
                "Write the milliseconds, such as 60000.",
                None,
            );
        }
        validator.check_ignored_fields("Gemini CLI", &IGNORED_FIELDS, "milliseconds");
        validator.faults
    }

    fn parse_command(&self, handler: &Node) -> Option<HookCommand> {
        if !is_command_type(handler) {
            return None;
        }
        HookCommand::from_nodes(handler.get("command")?, None, None)
    }

    fn invalid_entry_rejects_file(&self, _: &str) -> bool {
        false
    }

    fn group_strictness(&self) -> GroupStrictness {
        GroupStrictness::Lenient
    }

    fn is_setting(&self, key: &str) -> bool {
        matches!(key, "enabled" | "disabled" | "notifications")
    }
}
