//! What Cursor's validator accepts. Whatever it refuses costs the whole file.

use std::rc::Rc;

use hookwright_protocol::HostName;
use hookwright_protocol::keys::entry;
use hookwright_syntax::document::Node;

use crate::hosts::Matcher;
use crate::hosts::handler::{HandlerType, HandlerValidator, is_command_type};
use crate::hosts::reader::{FILE_IS_IGNORED, InventoryReader, OpenedFile, Schema};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookCommand, HookFile, LoadState};

const FAIL_CLOSED: &str = "failClosed";
const LOOP_LIMIT: &str = "loop_limit";
const VERSION: &str = "version";
const HANDLER_TYPES: [HandlerType; 2] = [("command", &["command"]), ("prompt", &["prompt"])];
#[rustfmt::skip]
const IGNORED_FIELDS: [&str; 12] = [
    "args", "if", "shell", "async", "onFailure", "commandWindows", "bash", "powershell", "cwd", "env", "timeoutMs",
    "timeoutSec",
];

/// For a file in Cursor's own format.
pub(super) struct CursorSchema;

/// For the entries that Cursor makes of Claude Code's, whose `args` it joins to the command.
pub(super) struct ConvertedSchema;

impl Schema for CursorSchema {
    fn check_handler(&self, source: &Rc<HookFile>, handler: &Node) -> Vec<ConfigFault> {
        let mut validator = validate(source, handler);
        if validator.faults.is_empty() {
            validator.check_ignored_fields("Cursor", &IGNORED_FIELDS, "seconds");
        }
        validator.faults
    }

    fn parse_command(&self, handler: &Node) -> Option<HookCommand> {
        let command = handler.get(entry::COMMAND)?;
        is_command_type(handler).then(|| HookCommand::from_nodes(command, None, None))?
    }

    fn invalid_entry_rejects_file(&self, _: &str) -> bool {
        true
    }
}

impl Schema for ConvertedSchema {
    fn check_handler(&self, source: &Rc<HookFile>, handler: &Node) -> Vec<ConfigFault> {
        validate(source, handler).faults
    }

    fn parse_command(&self, handler: &Node) -> Option<HookCommand> {
        let args = handler.get(entry::ARGS);
        HookCommand::from_nodes(handler.get(entry::COMMAND)?, args, None)
    }

    fn invalid_entry_rejects_file(&self, _: &str) -> bool {
        true
    }
}

pub(super) fn matcher(text: &str) -> Matcher {
    match text {
        "" | "*" => Matcher::Everything,
        pattern => Matcher::from_javascript_regex(pattern),
    }
}

fn validate<'a>(source: &'a Rc<HookFile>, handler: &'a Node) -> HandlerValidator<'a> {
    let mut validator = HandlerValidator::new(source, handler);
    if handler.get(entry::TYPE).is_some() {
        let advice = "Cursor has the types \"command\" and \"prompt\".";
        validator.check_type(&HANDLER_TYPES, advice);
    } else if handler.get_str(entry::COMMAND).is_none() {
        let (message, advice) = if handler.get(entry::HOOKS).is_some() {
            (
                "This is a group of hooks, as Claude Code has them, and Cursor's own format has none.",
                "Put each hook straight into the event's list, with its own `matcher`.",
            )
        } else {
            (
                "This hook needs `command`, as text.",
                "Add it, or delete the hook.",
            )
        };
        validator.report_invalid(handler, message.into(), advice, None);
    }
    let matcher_node = handler.get(entry::MATCHER);
    validator.check_string(entry::MATCHER, matcher_node);
    if let Some(node) = matcher_node
        && let Some(Matcher::Invalid(cause)) = node.as_str().map(matcher)
    {
        let message = format!("This matcher is not a valid regular expression ({cause}).");
        let advice = "Write names joined by |, such as Read|Write.";
        validator.report_invalid(node, message, advice, None);
    }
    if let Some(node) = handler.get(entry::TIMEOUT)
        && !node.as_number().is_some_and(|seconds| seconds > 0.0)
    {
        let advice = "Write the seconds without quotes, such as 60.";
        let message = "`timeout` is not a number above 0.".into();
        validator.report_invalid(node, message, advice, None);
    }
    if let Some(node) = validator.non_null_field(LOOP_LIMIT)
        && !is_positive_integer(node)
    {
        let message = format!("`{LOOP_LIMIT}` is not a whole number above 0.");
        validator.report_invalid(node, message, "Write null for no limit.", None);
    }
    validator.check_boolean(FAIL_CLOSED);
    validator
}

fn is_positive_integer(node: &Node) -> bool {
    node.as_number()
        .is_some_and(|number| number >= 1.0 && number.fract() == 0.0)
}

/// Reads `{"version": 1, "hooks": {...}}`, which is a whole file or a part of a manifest.
pub(super) fn read_config(reader: &mut InventoryReader<'_>, opened: &OpenedFile, config: &Node) {
    if !config.is_object() {
        return;
    }
    let first = reader.inventory.hooks.len();
    let mut faults = Vec::new();
    match config.get(entry::HOOKS) {
        Some(events) => {
            reader.read_events(opened, events);
            faults.extend(check_version(&opened.file, config));
            faults.extend(check_empty_unknown_keys(reader, &opened.file, events));
        }
        None => {
            let events = HostName::Cursor.spec().events;
            reader.read_hooks_object(opened.clone(), events, FILE_IS_IGNORED);
        }
    }
    let hooks = &mut reader.inventory.hooks[first..];
    let is_rejected = !faults.is_empty() || hooks.iter().any(|hook| hook.known_event().is_none());
    for hook in hooks {
        let hook = Rc::make_mut(hook);
        hook.handler.blocks_on_failure =
            hook.entry.get(FAIL_CLOSED).and_then(Node::as_bool) == Some(true);
    }
    reader.inventory.faults.extend(faults);
    reader.set_load_state(first, LoadState::Rejected, |_| is_rejected);
}

fn check_version(source: &Rc<HookFile>, config: &Node) -> Option<ConfigFault> {
    let (span, fault) = match config.get(VERSION) {
        Some(node) if is_positive_integer(node) => return None,
        Some(node) => (node.span.clone(), "is not a whole number above 0"),
        None => (config.span.start..config.span.start + 1, "is missing"),
    };
    let message = format!("`{VERSION}` {fault}. Because of that, {FILE_IS_IGNORED}.");
    let fault = ConfigFault::at_span(Kind::InvalidEntry, source, &span, message);
    Some(fault.with_advice("Write \"version\": 1 beside `hooks`."))
}

/// A key that is no event and has no hook under it, such as a comment. `unknown-event` reports those that have hooks.
fn check_empty_unknown_keys(
    reader: &InventoryReader<'_>,
    source: &Rc<HookFile>,
    events: &Node,
) -> Option<ConfigFault> {
    let is_reported = |node: &Node| {
        let mut faults = reader.inventory.faults.iter();
        faults.any(|it| it.location.span == node.span && it.location.file == source.document.path)
    };
    let member = events.members().iter().find(|member| {
        HostName::Cursor.spec().event(&member.key).is_none()
            && member.node.items().is_empty()
            && !is_reported(&member.node)
    })?;
    let message = format!(
        "`{}` is none of Cursor's events. Because of that, {FILE_IS_IGNORED}.",
        member.key
    );
    let fault = ConfigFault::at_span(Kind::InvalidEntry, source, &member.key_span, message);
    Some(fault.with_advice("Remove it."))
}
