//! The handlers that Claude Code accepts.

use std::rc::Rc;

use hookwright_run::machine::Dialect;

use super::roots;
use crate::document::{Node, Value};
use crate::hook::{Command, Defect, DefectKind as Kind, Source};
use crate::host::handler::{Check, Type};
use crate::host::reader::Schema;
use crate::script::{self, Statement};

pub(super) struct Handlers {
    pub has_exec_form: bool,
}

const TYPES: [Type; 5] = [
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
const SWITCHES: [&str; 3] = ["async", "once", "asyncRewake"];
const IGNORED: [&str; 8] = [
    "commandWindows",
    "command_windows",
    "os",
    "platform",
    "env",
    "cwd",
    "timeoutMs",
    "matcher",
];

impl Schema for Handlers {
    fn check_handler(&self, source: &Rc<Source>, handler: &Node) -> Vec<Defect> {
        let mut check = Check::new(source, handler);
        check.kind(
            &TYPES,
            "`type` must be \"command\", \"http\", \"mcp_tool\", \"prompt\" or \"agent\".",
        );
        fields(&mut check);
        ignored_fields(&mut check, self.has_exec_form);
        program(&mut check);
        check.defects
    }

    fn command(&self, handler: &Node) -> Option<Command> {
        let shell = match handler.text("shell") {
            Some("bash") => Some(Dialect::Bash),
            Some("powershell") => Some(Dialect::Pwsh),
            _ => None,
        };
        let is_command = handler
            .text("type")
            .is_none_or(|kind| kind.eq_ignore_ascii_case("command"));
        Command::read(
            handler.get("command").filter(|_| is_command)?,
            handler.get("args"),
            shell,
        )
    }

    fn loses_file(&self, event: &str) -> bool {
        matches!(event, "PreToolUse" | "PermissionRequest")
    }
}

fn fields(check: &mut Check<'_>) {
    let (document, handler) = (&check.source.document, check.handler);
    if let Some(node) = handler
        .get("timeout")
        .filter(|node| !node.as_number().is_some_and(|seconds| seconds > 0.0))
    {
        let seconds = node
            .as_str()
            .and_then(|text| text.trim().parse::<f64>().ok())
            .filter(|n| n.is_finite() && *n > 0.0);
        let mend = seconds.map(|n| {
            document.replace(
                node,
                Node {
                    span: 0..0,
                    value: Value::Number(n),
                }
                .to_json(),
            )
        });
        check.invalid(
            node,
            "`timeout` is not a number above 0.".into(),
            "Write the seconds without quotes.",
            mend,
        );
    }
    SWITCHES.into_iter().for_each(|key| check.switch(key));
    TEXT_FIELDS
        .into_iter()
        .for_each(|key| check.text(key, handler.get(key)));
    let shell = handler.get("shell");
    let mend = shell
        .filter(|node| node.as_str() == Some("pwsh"))
        .map(|node| document.replace(node, "powershell"));
    check.choice("shell", shell, ["bash", "powershell"], mend);
    check.choice(
        "onFailure",
        handler.get("onFailure"),
        ["continue", "block"],
        None,
    );
    if let Some(node) = handler
        .get("args")
        .filter(|node| node.as_strings().is_none())
    {
        check.invalid(
            node,
            "`args` is not a list of texts.".into(),
            "Put each argument in quotes, inside [ ].",
            None,
        );
    }
}

fn ignored_fields(check: &mut Check<'_>, has_exec_form: bool) {
    check.ignored("Claude Code", &IGNORED, "seconds");
    if let Some(member) = check.handler.member("args").filter(|_| !has_exec_form) {
        let message = "This version of Claude Code ignores `args`, so the program starts without its arguments.";
        let defect = Defect::within(
            Kind::IgnoredArguments,
            check.source,
            &member.key_span,
            message,
        );
        check
            .defects
            .push(defect.advise("Update Claude Code to 2.1.139 or later."));
    }
}

/// What the host accepts as an entry and then cannot start.
fn program(check: &mut Check<'_>) {
    let (Some(node), Some(command)) = (check.handler.get("command"), check.handler.text("command"))
    else {
        return;
    };
    let args = check.handler.get("args").and_then(Node::as_strings);
    let names =
        |name: &str| command.contains(name) || args.iter().flatten().any(|arg| arg.contains(name));
    if let Some(name) = roots::refused_placeholder(check.source, names) {
        let (message, advice) = if check.source.holder.origin.is_settings() {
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
        check.report(Kind::Unstartable, node, message, advice, None);
    }
    let first_word = command.split_once(' ').map(|(first, _)| first);
    let (Some(args), Some(_)) = (
        args,
        first_word.filter(|first| !first.contains(['/', '\\', '$'])),
    ) else {
        return;
    };
    let message = "With `args`, `command` must be the program alone. No program has this whole name, so the hook cannot start.";
    let document = &check.source.document;
    let mends = split(command).into_iter().flat_map(|words| {
        [
            document.replace(node, words[0].as_str()),
            document.set(check.handler, "args", [&words[1..], &args].concat(), ""),
        ]
    });
    let defect = Defect::within(Kind::Unstartable, check.source, &node.span, message);
    check.defects.push(
        defect
            .advise("Move everything after the program's name into `args`.")
            .mend(mends),
    );
}

/// The words of a command line in which nothing expands but the host's own placeholders.
fn split(command: &str) -> Option<Vec<String>> {
    let parsed = script::parse(command);
    let call = parsed.root.as_ref().ok().and_then(Statement::as_call)?;
    let spell = |part: &script::Part| match &part.kind {
        script::PartKind::Text(text) => Some(text.to_string()),
        script::PartKind::Variable(name, script::Expansion::Plain)
            if name.starts_with("CLAUDE_P") =>
        {
            Some(format!("${{{name}}}"))
        }
        _ => None,
    };
    let is_plain =
        call.assignments.is_empty() && call.redirects.is_empty() && !call.words.is_empty();
    is_plain.then(|| {
        call.words
            .iter()
            .map(|word| word.parts.iter().map(spell).collect())
            .collect()
    })?
}
