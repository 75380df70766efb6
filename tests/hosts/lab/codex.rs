//! The real Codex.

use std::process::Command;

use super::codex_server::CodexServer;
use super::model::Model;
use super::session::{HookRun, Session};
use super::start::{host_command, model_log};
use crate::support::{Folder, Output, Sandbox, Value, feed, json};

/// Tools need no approval, so that only a hook can stop them.
pub(super) const UNATTENDED: [&str; 4] = [
    "-c",
    "approval_policy=never",
    "-c",
    "sandbox_mode=danger-full-access",
];
pub(super) const EXEC: [&str; 2] = ["exec", "--skip-git-repo-check"];
pub(super) const AS_IF_APPROVED: [&str; 2] = ["--dangerously-bypass-hook-trust", "hi"];

pub struct Codex<'a>(pub &'a Sandbox);

impl<'a> Codex<'a> {
    /// One turn through the app-server, with every hook run as if approved. It reports the most about each hook.
    pub fn turn(&self, model: &Model) -> Session {
        let mut server = self.server(model);
        let thread = server.start_thread(json!({"bypass_hook_trust": true}));
        server.turn(&thread, "hi")
    }

    /// Codex's own list for the project: `hooks`, each with its `trustStatus`, and `warnings`.
    pub fn list(&self) -> Value {
        self.server(&Model::default()).hooks()
    }

    /// The app-server, for several turns or for a thread that needs approved hooks.
    pub fn server(&self, model: &Model) -> CodexServer<'a> {
        CodexServer::start(self.0, self.command(model).arg("app-server"))
    }

    /// One `codex exec`, with every hook run as if approved. It reports only a status word per hook.
    pub fn exec(&self, model: &Model) -> Session {
        self.exec_with(model, &AS_IF_APPROVED)
    }

    /// `codex exec` with flags and a prompt of your own. With none of the former, only approved hooks run.
    pub fn exec_with(&self, model: &Model, args: &[&str]) -> Session {
        let output = feed(self.command(model).args(EXEC).args(args), "");
        read_exec(output, &model_log(self.0))
    }

    /// A subcommand, such as `plugin list --json`.
    pub fn run(&self, args: &[&str]) -> Output {
        feed(self.command(&Model::default()).args(args), "")
    }

    /// Has Codex install `NAME@NAME-market` 1.0.0, with `hooks` as its `hooks/hooks.json`.
    /// Returns the folder in the cache, which is the one that runs.
    pub fn install_plugin(&self, name: &str, hooks: &Value) -> Folder {
        let market = format!("{name}-market");
        let source = self.0.root.folder(&market);
        let entry = json!({"name": name, "source": {"source": "local", "path": "./plugin"}});
        source.write_json(
            ".agents/plugins/marketplace.json",
            &json!({"name": market, "plugins": [entry]}),
        );
        source.write_json(
            "plugin/.codex-plugin/plugin.json",
            &json!({"name": name, "version": "1.0.0"}),
        );
        source.write_json("plugin/hooks/hooks.json", hooks);
        self.run(&["plugin", "marketplace", "add", source.as_str()])
            .exits(0);
        let added = self
            .run(&["plugin", "add", &format!("{name}@{market}"), "--json"])
            .exits(0)
            .json();
        Folder::new(added["installedPath"].as_str().unwrap())
    }

    fn command(&self, model: &Model) -> Command {
        // Codex refuses a CODEX_HOME that does not exist.
        self.0.codex.folder("");
        let mut command = host_command("codex", self.0, model, &[]);
        command.args(UNATTENDED);
        command
    }
}

/// Reads lines such as `hook: PreToolUse Blocked`.
pub(super) fn read_exec(output: Output, model_log: &str) -> Session {
    assert!(
        output.stderr.contains("session id:"),
        "Codex ran no turn: {output:?}"
    );
    let ended = output
        .stderr
        .lines()
        .filter_map(|line| line.strip_prefix("hook: ")?.split_once(' '));
    let hooks = ended
        .map(|(event, status)| {
            HookRun::from_codex(&json!({"eventName": event, "status": status.to_lowercase()}))
        })
        .collect();
    Session::new(output, Vec::new(), hooks, model_log)
}
