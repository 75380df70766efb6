//! The real Claude Code.

use super::model::Model;
use super::session::{HookRun, Session};
use super::start::{host_command, model_log};
use super::terminal::Terminal;
use crate::support::{Output, Sandbox, feed, json, json_lines};

/// These tools need no permission, so that only a hook can stop them.
const ALLOWED_TOOLS: &str = "--allowedTools=Bash,PowerShell,Edit,Write,NotebookEdit,Agent,Skill";
pub(super) const HEADLESS: [&str; 5] = [
    "--output-format=stream-json",
    "--verbose",
    "--include-hook-events",
    ALLOWED_TOOLS,
    "-p",
];

pub struct Claude<'a>(pub &'a Sandbox);

impl<'a> Claude<'a> {
    /// One headless turn.
    pub fn turn(&self, model: &Model) -> Session {
        self.turn_with(model, &["hi"])
    }

    /// The same with a prompt of your own, and any flags after it.
    pub fn turn_with(&self, model: &Model, prompt_and_flags: &[&str]) -> Session {
        let output = feed(
            host_command("claude", self.0, model, &[])
                .args(HEADLESS)
                .args(prompt_and_flags),
            "",
        );
        read_stream(output, &model_log(self.0))
    }

    /// A subcommand, such as `plugin list --json`.
    pub fn run(&self, args: &[&str]) -> Output {
        feed(
            host_command("claude", self.0, &Model::default(), &[]).args(args),
            "",
        )
    }

    /// The terminal UI, past its first-run dialogs and waiting at the prompt.
    pub fn terminal(&self, model: &Model) -> Terminal<'a> {
        let sandbox = self.0;
        let answers = json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": {"approved": ["dummy-key"], "rejected": []},
            "projects": {sandbox.project.as_str(): {"hasTrustDialogAccepted": true}},
        });
        sandbox.claude.merge_json(".claude.json", &answers);
        let flags = [ALLOWED_TOOLS, "--permission-mode=default"];
        let terminal = Terminal::open(
            sandbox,
            host_command("claude", sandbox, model, &[]).args(flags),
        );
        terminal.wait_for("❯");
        terminal
    }
}

pub(super) fn read_stream(output: Output, model_log: &str) -> Session {
    let events = json_lines(&output.stdout);
    assert!(
        events.iter().any(|event| event["type"] == "result"),
        "Claude Code ran no turn: {output:?}"
    );
    let responses = events
        .iter()
        .filter(|event| event["subtype"] == "hook_response");
    let hooks = responses
        .map(|response| HookRun::from_record(response, "hook_event"))
        .collect();
    Session::new(output, events, hooks, model_log)
}
