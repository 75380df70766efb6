//! The handlers that Gemini CLI accepts. A bad one costs only itself.

use std::rc::Rc;

use crate::document::Node;
use crate::hook::{Command, Defect, DefectKind as Kind, Source};
use crate::host::handler::{Check, Type, number_in};
use crate::host::reader::{Groups, Schema};

pub(super) struct Handlers;

const TYPES: [Type; 1] = [("command", &["command"])];
#[rustfmt::skip]
const IGNORED: [&str; 13] = [
    "args", "if", "shell", "async", "once", "onFailure", "commandWindows", "command_windows", "os", "platform", "cwd",
    "timeoutMs", "matcher",
];

impl Schema for Handlers {
    fn check_handler(&self, source: &Rc<Source>, handler: &Node) -> Vec<Defect> {
        let mut check = Check::new(source, handler);
        check.kind(
            &TYPES,
            "Gemini CLI runs only hooks whose `type` is \"command\".",
        );
        if let Some(node) = handler
            .get("command")
            .filter(|node| node.as_str() == Some(""))
        {
            check.invalid(
                node,
                "This hook's command is empty.".into(),
                "Fill it in, or delete the hook.",
                None,
            );
        }
        // A number in quotes is read as that number. Anything else ends the hook after one millisecond.
        if let Some(node) = check
            .given("timeout")
            .filter(|node| !number_in(node).is_some_and(|n| n > 0.0))
        {
            let message = "`timeout` is not a number above 0, so Gemini CLI ends this hook as soon as it starts.";
            check.report(
                Kind::Unstartable,
                node,
                message.into(),
                "Write the milliseconds, such as 60000.",
                None,
            );
        }
        check.ignored("Gemini CLI", &IGNORED, "milliseconds");
        check.defects
    }

    fn command(&self, handler: &Node) -> Option<Command> {
        let is_command = handler
            .text("type")
            .is_none_or(|kind| kind.eq_ignore_ascii_case("command"));
        Command::read(handler.get("command").filter(|_| is_command)?, None, None)
    }

    fn loses_file(&self, _: &str) -> bool {
        false
    }

    fn groups(&self) -> Groups {
        Groups::Lenient
    }

    fn is_setting(&self, key: &str) -> bool {
        matches!(key, "enabled" | "disabled" | "notifications")
    }
}
