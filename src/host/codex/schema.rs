//! The handlers that Codex accepts. One that it cannot decode costs the whole file.

use std::rc::Rc;

use hookwright_run::machine::Os;

use super::events;
use super::launch::{WINDOWS_KEYS, command_key};
use crate::document::Node;
use crate::hook::{Command, Defect, DefectKind as Kind, Hook, Loading, Source};
use crate::host::handler::{Check, Type, number_in};
use crate::host::reader::{Groups, Reader, Schema};

pub(super) struct Handlers {
    pub os: Os,
}

const TYPES: [Type; 4] = [
    ("command", &["command"]),
    ("mcp_tool", &["server", "tool"]),
    ("prompt", &[]),
    ("agent", &[]),
];
const IGNORED: [&str; 11] = [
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
const NEVER_BLOCKED: [&str; 3] = ["SessionEnd", "PreModelRequest", "PostModelRequest"];

impl Schema for Handlers {
    fn check_handler(&self, source: &Rc<Source>, handler: &Node) -> Vec<Defect> {
        let mut check = Check::new(source, handler);
        check.kind(
            &TYPES,
            "Codex runs hooks whose `type` is \"command\" or \"mcp_tool\".",
        );
        if matches!(handler.text("type"), Some("prompt" | "agent")) {
            return check.defects;
        }
        whole_number(&mut check, "timeout");
        whole_number(&mut check, "additionalContextLimit");
        check.switch("async");
        for key in WINDOWS_KEYS.into_iter().chain(["statusMessage"]) {
            check.text(key, check.given(key));
        }
        check.choice(
            "onFailure",
            check.given("onFailure"),
            ["continue", "block"],
            None,
        );
        if let [Some(one), Some(other)] = WINDOWS_KEYS.map(|key| handler.get(key)) {
            let mend = source
                .document
                .remove(handler, WINDOWS_KEYS[1])
                .filter(|_| one == other);
            let message = "This hook has both `commandWindows` and `command_windows`.";
            check.invalid(other, message.into(), "Keep one of them.", mend);
        }
        check.ignored("Codex", &IGNORED, "seconds");
        check.defects
    }

    fn command(&self, handler: &Node) -> Option<Command> {
        let is_command = handler
            .text("type")
            .is_none_or(|kind| kind.eq_ignore_ascii_case("command"));
        Command::read(
            handler
                .get(command_key(handler, self.os))
                .filter(|_| is_command)?,
            None,
            None,
        )
    }

    fn loses_file(&self, event: &str) -> bool {
        events::find(event).is_some()
    }

    fn groups(&self) -> Groups {
        Groups::Lenient
    }

    fn is_setting(&self, key: &str) -> bool {
        matches!(key, "state" | "managed_dir" | "windows_managed_dir")
    }

    fn refuses_repeats(&self) -> bool {
        true
    }
}

/// Even `30.0` is refused, so it is the text that counts.
fn whole_number(check: &mut Check<'_>, key: &str) {
    let document = &check.source.document;
    let is_whole = |node: &&Node| {
        node.as_number().is_some()
            && !document.text[node.span.clone()].contains(['.', 'e', 'E', '-'])
    };
    if let Some(node) = check.given(key).filter(|node| !is_whole(node)) {
        let mend = number_in(node)
            .filter(|n| *n > 0.0)
            .map(|n| document.replace(node, n.ceil() as u64));
        let advice = "Write it without quotes, a sign or a fraction.";
        check.invalid(
            node,
            format!("`{key}` is not a whole number."),
            advice,
            mend,
        );
    }
}

/// Takes out the well-formed hooks that Codex leaves off its list.
pub(super) fn skip_refused(reader: &mut Reader<'_>, os: Os) {
    for hook in reader
        .inventory
        .hooks
        .iter_mut()
        .filter(|hook| hook.loading == Loading::Loaded)
    {
        let key = command_key(&hook.handler, os);
        let is_blank =
            hook.command.is_some() && hook.handler.text(key).is_some_and(|t| t.trim().is_empty());
        if is_blank && key != "command" {
            // This is how an author says "not on Windows".
            Rc::make_mut(hook).loading = Loading::Dormant;
        } else if let Some((key, message, advice)) = refusal(hook, is_blank) {
            let node = hook.handler.get(key).unwrap_or(&hook.handler);
            let defect =
                Defect::within(Kind::Unstartable, &hook.source, &node.span, message).advise(advice);
            reader.inventory.defects.push(Defect {
                event: Some(hook.event.clone()),
                ..defect
            });
            Rc::make_mut(hook).loading = Loading::Lost;
        }
    }
}

/// The field at fault, the message and the advice.
fn refusal(hook: &Hook, is_blank: bool) -> Option<(&'static str, String, &'static str)> {
    let is_async = hook.handler.get("async").and_then(Node::as_bool) == Some(true);
    let cannot_block = is_async || NEVER_BLOCKED.contains(&hook.event.as_str());
    if matches!(
        (hook.kind(), hook.event.as_str()),
        ("prompt" | "agent", _) | ("mcp_tool", "SessionEnd")
    ) {
        let message = format!(
            "Codex skips a {} hook of type `{}`, so this one never runs.",
            hook.event,
            hook.kind()
        );
        Some(("type", message, "Write it as a command, or delete it."))
    } else if is_blank {
        Some((
            "command",
            "This hook's command is empty, so Codex skips it.".into(),
            "Fill it in, or delete the hook.",
        ))
    } else if cannot_block && hook.handler.text("onFailure") == Some("block") {
        let message = "This hook cannot block, yet `onFailure` asks it to, so Codex skips it.";
        Some(("onFailure", message.into(), "Remove `onFailure`."))
    } else {
        None
    }
}
