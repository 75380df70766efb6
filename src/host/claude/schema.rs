//! The handlers that Claude Code accepts.

use std::rc::Rc;

use hookwright_run::machine::Dialect;

use crate::document::{Node, Splice, Value};
use crate::hook::{Command, Defect, DefectKind as Kind, Source};
use crate::host::reader::Schema;
use crate::script::{self, Statement};

pub(super) struct Handlers {
    pub has_exec_form: bool,
}

/// Each handler type, with the text fields that it must have.
const TYPES: [(&str, &[&str]); 5] = [
    ("command", &["command"]),
    ("http", &["url"]),
    ("mcp_tool", &["server", "tool"]),
    ("prompt", &["prompt"]),
    ("agent", &["prompt"]),
];
const TEXT_FIELDS: [&str; 5] = ["if", "statusMessage", "rewakeMessage", "rewakeSummary", "model"];
const SWITCHES: [&str; 3] = ["async", "once", "asyncRewake"];
const CHOICES: [(&str, [&str; 2]); 2] =
    [("shell", ["bash", "powershell"]), ("onFailure", ["continue", "block"])];
/// Fields that other hosts have, or that authors expect.
const IGNORED: [&str; 8] =
    ["commandWindows", "command_windows", "os", "platform", "env", "cwd", "timeoutMs", "matcher"];

impl Schema for Handlers {
    fn check_handler(&self, source: &Rc<Source>, handler: &Node) -> Vec<Defect> {
        let mut check = Check { source, handler, defects: Vec::new() };
        check.kind();
        check.fields();
        check.ignored_fields(self.has_exec_form);
        check.program();
        check.defects
    }

    fn command(&self, handler: &Node) -> Option<Command> {
        let shell = match handler.text("shell") {
            Some("bash") => Some(Dialect::Bash),
            Some("powershell") => Some(Dialect::Pwsh),
            _ => None,
        };
        let is_command = handler.text("type").is_none_or(|kind| kind.eq_ignore_ascii_case("command"));
        Command::read(handler.get("command").filter(|_| is_command)?, handler.get("args"), shell)
    }

    fn loses_file(&self, event: &str) -> bool {
        matches!(event, "PreToolUse" | "PermissionRequest")
    }
}

struct Check<'a> {
    source: &'a Rc<Source>,
    handler: &'a Node,
    defects: Vec<Defect>,
}

impl Check<'_> {
    fn invalid(&mut self, node: &Node, message: String, advice: &str, mend: Option<Splice>) {
        self.defects.push(
            Defect::within(Kind::InvalidEntry, self.source, &node.span, message).advise(advice).mend(mend),
        );
    }

    fn kind(&mut self) {
        let (document, handler) = (&self.source.document, self.handler);
        let advice = "`type` must be \"command\", \"http\", \"mcp_tool\", \"prompt\" or \"agent\".";
        let Some(node) = handler.get("type") else {
            let is_command = handler.text("command").is_some() && handler.get("prompt").is_none();
            let mend = is_command.then(|| document.set(handler, "type", "command", ""));
            return self.invalid(handler, "This hook has no `type`.".into(), advice, mend);
        };
        let written = node.as_str().unwrap_or_default();
        match TYPES.iter().find(|(name, _)| name.eq_ignore_ascii_case(written)) {
            Some((name, required)) if *name == written => {
                for field in required.iter().filter(|field| handler.text(field).is_none()) {
                    let message = format!("A hook of type `{name}` needs `{field}`, as text.");
                    self.invalid(
                        handler.get(field).unwrap_or(handler),
                        message,
                        "Add it, or delete the hook.",
                        None,
                    );
                }
            }
            near => {
                let mend = near.map(|(name, _)| document.replace(node, *name));
                self.invalid(node, format!("`{}` is not a type of hook.", node.to_json()), advice, mend);
            }
        }
    }

    fn fields(&mut self) {
        let (document, handler) = (&self.source.document, self.handler);
        let field = |key: &'static str| handler.get(key).map(|node| (key, node));
        if let Some(node) =
            handler.get("timeout").filter(|node| !node.as_number().is_some_and(|seconds| seconds > 0.0))
        {
            let seconds = node
                .as_str()
                .and_then(|text| text.trim().parse::<f64>().ok())
                .filter(|n| n.is_finite() && *n > 0.0);
            let mend = seconds
                .map(|n| document.replace(node, Node { span: 0..0, value: Value::Number(n) }.to_json()));
            self.invalid(
                node,
                "`timeout` is not a number above 0.".into(),
                "Write the seconds without quotes.",
                mend,
            );
        }
        for (key, node) in SWITCHES.into_iter().filter_map(field).filter(|(_, node)| node.as_bool().is_none())
        {
            let mend = node
                .as_str()
                .and_then(|text| text.parse::<bool>().ok())
                .map(|value| document.replace(node, value));
            self.invalid(
                node,
                format!("`{key}` is {}.", node.describe()),
                "Write true or false, without quotes.",
                mend,
            );
        }
        for (key, node) in
            TEXT_FIELDS.into_iter().filter_map(field).filter(|(_, node)| node.as_str().is_none())
        {
            self.invalid(
                node,
                format!("`{key}` is {} where text belongs.", node.describe()),
                "Write it as text.",
                None,
            );
        }
        for (key, allowed) in CHOICES {
            let is_allowed = |node: &&Node| node.as_str().is_some_and(|text| allowed.contains(&text));
            if let Some(node) = handler.get(key).filter(|node| !is_allowed(node)) {
                let advice = format!("`{key}` must be \"{}\" or \"{}\".", allowed[0], allowed[1]);
                let mend = (key == "shell" && node.as_str() == Some("pwsh"))
                    .then(|| document.replace(node, "powershell"));
                self.invalid(node, format!("`{key}` cannot be {}.", node.to_json()), &advice, mend);
            }
        }
        if let Some(node) = handler.get("args").filter(|node| node.as_strings().is_none()) {
            self.invalid(
                node,
                "`args` is not a list of texts.".into(),
                "Put each argument in quotes, inside [ ].",
                None,
            );
        }
    }

    fn ignored_fields(&mut self, has_exec_form: bool) {
        for member in IGNORED.into_iter().filter_map(|key| self.handler.member(key)) {
            let message = format!("Claude Code does not know `{}` in a hook, and ignores it.", member.key);
            let advice = match member.key.as_str() {
                "matcher" => "Move it up, beside the `hooks` list.",
                "timeoutMs" => "Use `timeout`, in seconds.",
                _ => "Make `command` itself do what the field was meant to do.",
            };
            self.defects.push(
                Defect::within(Kind::IgnoredField, self.source, &member.key_span, message).advise(advice),
            );
        }
        if let Some(member) = self.handler.member("args").filter(|_| !has_exec_form) {
            let message =
                "This version of Claude Code ignores `args`, so the program starts without its arguments.";
            let defect = Defect::within(Kind::IgnoredArguments, self.source, &member.key_span, message);
            self.defects.push(defect.advise("Update Claude Code to 2.1.139 or later."));
        }
    }

    /// What the host accepts as an entry and then cannot start.
    fn program(&mut self) {
        let (Some(node), Some(command)) = (self.handler.get("command"), self.handler.text("command")) else {
            return;
        };
        let args = self.handler.get("args").and_then(Node::as_strings);
        let names_plugin = |text: &String| {
            ["${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_DATA}"].iter().any(|name| text.contains(name))
        };
        if self.source.holder.origin.is_settings()
            && args.iter().flatten().chain([&command.into()]).any(names_plugin)
        {
            let message =
                "This hook is in settings but names a plugin's folder, so Claude Code refuses to run it.";
            let defect = Defect::within(Kind::Unstartable, self.source, &node.span, message);
            self.defects.push(
                defect.advise("Install the plugin that it came from, or write the script's full path."),
            );
        }
        let first_word = command.split_once(' ').map(|(first, _)| first);
        let (Some(args), Some(_)) = (args, first_word.filter(|first| !first.contains(['/', '\\', '$'])))
        else {
            return;
        };
        let message = "With `args`, `command` must be the program alone. No program has this whole name, so the hook cannot start.";
        let document = &self.source.document;
        let mends = split(command).into_iter().flat_map(|words| {
            [
                document.replace(node, words[0].as_str()),
                document.set(self.handler, "args", [&words[1..], &args].concat(), ""),
            ]
        });
        let defect = Defect::within(Kind::Unstartable, self.source, &node.span, message);
        self.defects.push(defect.advise("Move everything after the program's name into `args`.").mend(mends));
    }
}

/// The words of a command line in which nothing expands but the host's own placeholders.
fn split(command: &str) -> Option<Vec<String>> {
    let parsed = script::parse(command);
    let call = parsed.root.as_ref().ok().and_then(Statement::as_call)?;
    let spell = |part: &script::Part| match &part.kind {
        script::PartKind::Text(text) => Some(text.clone()),
        script::PartKind::Variable(name, script::Expansion::Plain) if name.starts_with("CLAUDE_P") => {
            Some(format!("${{{name}}}"))
        }
        _ => None,
    };
    let is_plain = call.assignments.is_empty() && call.redirects.is_empty() && !call.words.is_empty();
    is_plain.then(|| call.words.iter().map(|word| word.parts.iter().map(spell).collect()).collect())?
}
