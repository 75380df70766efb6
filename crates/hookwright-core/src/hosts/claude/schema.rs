//! The handlers that Claude Code accepts.

use std::rc::Rc;

use hookwright_protocol::Dialect;
use hookwright_syntax::document::{Node, NodeValue};
use hookwright_syntax::shell::{self, Statement};

use super::roots;
use crate::hosts::handler::{HandlerType, HandlerValidator, is_command_type};
use crate::hosts::reader::Schema;
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookCommand, HookFile};

pub(super) struct ClaudeSchema {
    pub has_exec_form: bool,
}

const HANDLER_TYPES: [HandlerType; 5] = [
    ("command", &["command"]),
    ("http", &["url"]),
    ("mcp_tool", &["server", "tool"]),
    ("prompt", &["prompt"]),
    ("agent", &["prompt"]),
];
const TEXT_FIELDS: [&str; 5] = [
    "if",
    "statusMessage",
    "rewakeMessage",
    "rewakeSummary",
    "model",
];
const BOOLEAN_FIELDS: [&str; 3] = ["async", "once", "asyncRewake"];
const IGNORED_FIELDS: [&str; 8] = [
    "commandWindows",
    "command_windows",
    "os",
    "platform",
    "env",
    "cwd",
    "timeoutMs",
    "matcher",
];

impl Schema for ClaudeSchema {
    fn check_handler(&self, source: &Rc<HookFile>, handler: &Node) -> Vec<ConfigFault> {
        let mut validator = HandlerValidator::new(source, handler);
        validator.check_type(
            &HANDLER_TYPES,
            "`type` must be \"command\", \"http\", \"mcp_tool\", \"prompt\" or \"agent\".",
        );
        check_field_types(&mut validator);
        check_ignored_fields(&mut validator, self.has_exec_form);
        check_startable(&mut validator);
        validator.faults
    }

    fn parse_command(&self, handler: &Node) -> Option<HookCommand> {
        let shell = match handler.get_str("shell") {
            Some("bash") => Some(Dialect::Bash),
            Some("powershell") => Some(Dialect::Pwsh),
            _ => None,
        };
        if !is_command_type(handler) {
            return None;
        }
        HookCommand::from_nodes(handler.get("command")?, handler.get("args"), shell)
    }

    fn invalid_entry_rejects_file(&self, event: &str) -> bool {
        matches!(event, "PreToolUse" | "PermissionRequest")
    }
}

fn check_field_types(validator: &mut HandlerValidator<'_>) {
    let document = &validator.file.document;
    let handler = validator.handler;
    if let Some(node) = handler
        .get("timeout")
        .filter(|node| !node.as_number().is_some_and(|seconds| seconds > 0.0))
    {
        let seconds = node
            .as_str()
            .and_then(|text| text.trim().parse::<f64>().ok())
            .filter(|n| n.is_finite() && *n > 0.0);
        let edit = seconds.map(|n| {
            document.replace(
                node,
                Node {
                    span: 0..0,
                    value: NodeValue::Number(n),
                }
                .to_json(),
            )
        });
        validator.report_invalid(
            node,
            "`timeout` is not a number above 0.".into(),
            "Write the seconds without quotes.",
            edit,
        );
    }
    for key in BOOLEAN_FIELDS {
        validator.check_boolean(key);
    }
    for key in TEXT_FIELDS {
        validator.check_string(key, handler.get(key));
    }
    let shell = handler.get("shell");
    let edit = shell
        .filter(|node| node.as_str() == Some("pwsh"))
        .map(|node| document.replace(node, "powershell"));
    validator.check_one_of("shell", shell, ["bash", "powershell"], edit);
    validator.check_one_of(
        "onFailure",
        handler.get("onFailure"),
        ["continue", "block"],
        None,
    );
    if let Some(node) = handler
        .get("args")
        .filter(|node| node.as_strings().is_none())
    {
        validator.report_invalid(
            node,
            "`args` is not a list of texts.".into(),
            "Put each argument in quotes, inside [ ].",
            None,
        );
    }
}

fn check_ignored_fields(validator: &mut HandlerValidator<'_>, has_exec_form: bool) {
    validator.check_ignored_fields("Claude Code", &IGNORED_FIELDS, "seconds");
    if !has_exec_form && let Some(member) = validator.handler.member("args") {
        let message = "This version of Claude Code ignores `args`, so the program starts without its arguments.";
        let fault = ConfigFault::at_span(
            Kind::IgnoredArguments,
            validator.file,
            &member.key_span,
            message,
        );
        validator
            .faults
            .push(fault.with_advice("Update Claude Code to 2.1.139 or later."));
    }
}

/// What the host accepts as an entry and then cannot start.
fn check_startable(validator: &mut HandlerValidator<'_>) {
    let (Some(node), Some(command)) = (
        validator.handler.get("command"),
        validator.handler.get_str("command"),
    ) else {
        return;
    };
    let args = validator.handler.get("args").and_then(Node::as_strings);
    let names =
        |name: &str| command.contains(name) || args.iter().flatten().any(|arg| arg.contains(name));
    if let Some(name) = roots::refused_placeholder(validator.file, names) {
        let (message, advice) = if validator.file.hook_source.kind.is_settings() {
            (
                "This hook is in settings but names a plugin's folder, so Claude Code refuses to run it."
                    .into(),
                "Install the plugin that it came from, or write the script's full path.",
            )
        } else {
            (
                format!("A hook in this file gets no {name}, so Claude Code refuses to run it."),
                "Write the full path, or move the hook into a plugin's hooks/hooks.json.",
            )
        };
        validator.report(Kind::Unstartable, node, message, advice, None);
    }
    let first_word = command.split_once(' ').map(|(first, _)| first);
    let (Some(args), Some(_)) = (
        args,
        first_word.filter(|first| !first.contains(['/', '\\', '$'])),
    ) else {
        return;
    };
    let message = "With `args`, `command` must be the program alone. No program has this whole name, so the hook cannot start.";
    let document = &validator.file.document;
    let edits = split_literal_words(command).into_iter().flat_map(|words| {
        [
            document.replace(node, words[0].as_str()),
            document.set_member(validator.handler, "args", [&words[1..], &args].concat(), ""),
        ]
    });
    let fault = ConfigFault::at_span(Kind::Unstartable, validator.file, &node.span, message);
    validator.faults.push(
        fault
            .with_advice("Move everything after the program's name into `args`.")
            .with_edits(edits),
    );
}

/// The words of a command line in which nothing expands but the host's own placeholders.
fn split_literal_words(command: &str) -> Option<Vec<String>> {
    let parsed = shell::parse(command);
    let call = parsed.root.as_ref().ok().and_then(Statement::as_call)?;
    let spell = |part: &shell::WordPart| match &part.kind {
        shell::WordPartKind::Text(text) => Some(text.to_string()),
        shell::WordPartKind::Variable(name, shell::Expansion::Plain)
            if name.starts_with("CLAUDE_P") =>
        {
            Some(format!("${{{name}}}"))
        }
        _ => None,
    };
    let is_plain =
        call.assignments.is_empty() && call.redirects.is_empty() && !call.words.is_empty();
    if !is_plain {
        return None;
    }

    call.words
        .iter()
        .map(|word| word.parts.iter().map(spell).collect())
        .collect()
}
