//! The entries that Copilot CLI accepts, and what a bad one costs.

use std::rc::Rc;

use hookwright_protocol::keys::entry::{
    ARGS, ASYNC, COMMAND, CONDITION, EXEC, HTTP, MATCHER, PROMPT, TYPE, URL,
};
use hookwright_protocol::keys::layout::{HOOKS_FOLDER, LOCAL_SETTINGS, SETTINGS};
use hookwright_protocol::{Event, HostName, Os};
use hookwright_syntax::document::{Member, Node, NodeValue};

use super::command::{self, SHELL_KEYS};
use super::selection::{is_pascal_case, reads_matcher};
use super::{dropped_args, foreign};
use crate::hosts::handler::{HandlerType, HandlerValidator, is_command_type, lenient_number};
use crate::hosts::reader::Schema;
use crate::model::{
    ConfigFault, ConfigFaultKind as Kind, Declaration, HookCommand, HookFile, SourceKind,
};

pub(super) struct CopilotSchema {
    pub os: Os,
}

const HANDLER_TYPES: [HandlerType; 3] = [(COMMAND, &[]), (HTTP, &[URL]), (PROMPT, &[PROMPT])];
const IGNORED_FIELDS: [&str; 4] = ["commandWindows", "os", "platform", "timeoutMs"];
/// Claude Code's fields without which a hook runs otherwise than its author meant, each with what then happens.
const CLAUDE_FIELDS: [(&str, &str); 2] = [
    (CONDITION, "runs for every call that its matcher finds"),
    (ASYNC, "is waited for, and its answer counts"),
];

impl Schema for CopilotSchema {
    fn check_handler(&self, source: &Rc<HookFile>, handler: &Node) -> Vec<ConfigFault> {
        let mut validator = HandlerValidator::new(source, handler);
        if handler.get(TYPE).is_some() {
            validator.check_type(&HANDLER_TYPES, &type_advice());
        }
        if is_command_type(handler) {
            check_command_fields(&mut validator, self.os);
            check_unexpanded_paths(&mut validator);
        }
        check_timeouts(&mut validator);
        check_ignored_fields(&mut validator);
        let mut faults = validator.faults;
        faults.extend(dropped_args::check(source, handler, self.os));
        faults.extend(foreign::check_copy(source, handler, self.os));
        faults
    }

    /// What stands under an unknown event is not looked at.
    fn check_declaration(&self, declaration: &Declaration) -> Vec<ConfigFault> {
        let Some(event) = HostName::Copilot.spec().event(&declaration.event) else {
            return Vec::new();
        };
        let mut validator = HandlerValidator::new(&declaration.file, &declaration.entry);
        check_matcher(&mut validator, declaration, event);
        check_type_at(&mut validator, event);
        let mut faults = validator.faults;
        faults.extend(self.check_handler(&declaration.file, &declaration.entry));
        faults
    }

    fn parse_command(&self, handler: &Node) -> Option<HookCommand> {
        if !is_command_type(handler) {
            return None;
        }
        command::parse(handler, self.os)
    }

    fn invalid_entry_rejects_file(&self, event: &str) -> bool {
        HostName::Copilot.spec().event(event).is_some()
    }

    fn fault_rejects_file(&self, source: &HookFile, event: &Member) -> bool {
        let is_strict = if event.node.is_array() {
            !is_in_hooks_folder(source)
        } else {
            !is_pascal_case(&event.key)
        };
        is_strict && self.invalid_entry_rejects_file(&event.key)
    }

    fn accepts_groups_among_handlers(&self) -> bool {
        true
    }
}

/// Only in a file of a `hooks` folder does a bad entry cost no more than itself.
fn is_in_hooks_folder(source: &HookFile) -> bool {
    let path = &source.document.path;
    let is_settings = (path.ends_with(SETTINGS) || path.ends_with(LOCAL_SETTINGS))
        && !path.parent().is_some_and(|up| up.ends_with(HOOKS_FOLDER));
    let kind = source.hook_source.kind;
    !is_settings && kind != SourceKind::Plugin && kind != SourceKind::Agent
}

fn type_advice() -> String {
    format!(
        "Copilot CLI knows the types \"{COMMAND}\" and \"{HTTP}\", and \"{PROMPT}\" when a session starts. Move any other to a file that it does not read."
    )
}

fn check_matcher(validator: &mut HandlerValidator<'_>, declaration: &Declaration, event: &Event) {
    let Some(matcher) = declaration
        .matcher
        .as_ref()
        .filter(|_| reads_matcher(event))
    else {
        return;
    };
    validator.check_string(MATCHER, Some(matcher));
    if matcher.as_str() != Some("") {
        return;
    }
    let groups = declaration.event_map.get(event.name);
    let mut holders = groups
        .map_or(&[][..], Node::items)
        .iter()
        .chain([&declaration.entry]);
    let holder = holders.find(|node| {
        node.get(MATCHER)
            .is_some_and(|own| own.span == matcher.span)
    });
    let edit = holder.and_then(|holder| declaration.document().remove_member(holder, MATCHER));
    validator.report_invalid(
        matcher,
        "Copilot CLI does not accept an empty `matcher`.".into(),
        "Remove it. On every host, a hook with no matcher runs for everything.",
        edit,
    );
}

fn check_type_at(validator: &mut HandlerValidator<'_>, event: &Event) {
    let handler = validator.handler;
    let Some(node) = handler.get(TYPE) else {
        return;
    };
    if node.as_str() == Some(PROMPT) && !event.name.eq_ignore_ascii_case("sessionStart") {
        let message = format!(
            "Copilot CLI has no hook of type `prompt` on {}.",
            event.name
        );
        validator.report_invalid(node, message, &type_advice(), None);
    }
    if node.as_str() == Some(HTTP)
        && event.blocks_on_failure
        && let Some(url) = handler.get(URL)
        && url.as_str().is_some_and(|url| url.starts_with("http://"))
    {
        let message = format!(
            "On {}, Copilot CLI accepts only an address with https.",
            event.name
        );
        validator.report_invalid(url, message, "Use https.", None);
    }
}

fn check_command_fields(validator: &mut HandlerValidator<'_>, os: Os) {
    let handler = validator.handler;
    for key in SHELL_KEYS.into_iter().chain([EXEC, "cwd"]) {
        validator.check_string(key, handler.get(key));
    }
    if let Some(node) = handler.get(ARGS).filter(|node| node.as_strings().is_none()) {
        let advice = "Put each argument in quotes, inside [ ].";
        validator.report_invalid(node, "`args` is not a list of texts.".into(), advice, None);
    }
    let is_text = |member: &Member| member.node.as_str().is_some();
    if let Some(node) = handler.get("env")
        && !(node.is_object() && node.members().iter().all(is_text))
    {
        let advice = r#"Write it as {"NAME": "value"}."#;
        validator.report_invalid(
            node,
            "`env` is not an object of texts.".into(),
            advice,
            None,
        );
    }
    let shell_key = SHELL_KEYS.iter().find(|key| handler.get(key).is_some());
    let advice = "Give it `bash` and `powershell`, or `command`, or else `exec`.";
    match (shell_key, handler.get(EXEC)) {
        (None, None) => {
            validator.report_invalid(handler, "This hook has no command.".into(), advice, None);
        }
        (Some(key), Some(exec)) => {
            let message = format!("This hook has both `exec` and `{key}`.");
            validator.report_invalid(exec, message, "Keep one of the two.", None);
        }
        (Some(_), None) if command::shell_key(handler, os).is_none() => {
            let message = "This hook has no command for this system, and Copilot CLI takes that for a failure.";
            validator.report(Kind::Unstartable, handler, message.into(), advice, None);
        }
        _ => {}
    }
}

/// With `exec` there is no shell, and only in a plugin does Copilot CLI fill a variable in by itself.
fn check_unexpanded_paths(validator: &mut HandlerValidator<'_>) {
    let handler = validator.handler;
    let Some(exec) = handler.get(EXEC) else {
        return;
    };
    if validator.file.hook_source.plugin.is_some() {
        return;
    }
    let args = handler.get(ARGS).map_or(&[][..], Node::items);
    for node in [exec].into_iter().chain(args) {
        let word = node.as_str().unwrap_or_default();
        let Some((variable, _)) = word.split_once('/') else {
            continue;
        };
        let name = variable.trim_matches(['$', '{', '}']);
        if variable.starts_with('$') && HostName::Copilot.spec().variable(name).is_some() {
            let message = format!(
                "Copilot CLI does not fill `{variable}` in here, so the file is not found."
            );
            let advice = "Write the path from the project's root, where the hook starts.";
            validator.report(Kind::Unstartable, node, message, advice, None);
        }
    }
}

fn check_timeouts(validator: &mut HandlerValidator<'_>) {
    for key in HostName::Copilot.spec().entry.timeout_keys {
        let Some(node) = validator.handler.get(key) else {
            continue;
        };
        if node.as_number().is_some_and(|seconds| seconds > 0.0) {
            continue;
        }
        let seconds = lenient_number(node).filter(|seconds| *seconds > 0.0);
        let edit = seconds.map(|seconds| {
            let number = Node {
                span: 0..0,
                value: NodeValue::Number(seconds),
            };
            validator.file.document.replace(node, number.to_json())
        });
        let message = format!("`{key}` is not a number above 0.");
        validator.report_invalid(node, message, "Write the seconds without quotes.", edit);
    }
}

fn check_ignored_fields(validator: &mut HandlerValidator<'_>) {
    validator.check_ignored_fields("Copilot CLI", &IGNORED_FIELDS, "seconds");
    for (key, effect) in CLAUDE_FIELDS {
        if let Some(member) = validator.handler.member(key)
            && member.node.as_bool() != Some(false)
        {
            let message = format!("Copilot CLI ignores `{key}`, so this hook {effect}.");
            let fault = ConfigFault::at_span(
                Kind::IgnoredField,
                validator.file,
                &member.key_span,
                message,
            );
            let advice = "Make the command itself do what the field was meant to do.";
            validator.faults.push(fault.with_advice(advice));
        }
    }
}
