//! The real GitHub Copilot CLI.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::model::Model;
use super::session::{HookRun, Session, text_in};
use super::start::{host_command, model_log};
use crate::support::{Folder, Output, Sandbox, Value, feed, json, json_lines};

/// A GPT model is given `apply_patch` in place of `create` and `edit`.
const GPT_MODEL: [(&str, &str); 3] = [
    ("COPILOT_PROVIDER_TYPE", "openai"),
    ("COPILOT_PROVIDER_WIRE_API", "responses"),
    ("COPILOT_MODEL", "gpt-5.4"),
];

pub struct Copilot<'a>(pub &'a Sandbox);

impl Copilot<'_> {
    /// One headless turn in a trusted project. `output` is what its user sees, and `events` its `events.jsonl`.
    /// That has one record for each event, however many hooks ran, and names the event in camelCase.
    pub fn turn(&self, model: &Model) -> Session {
        self.turn_with(model, &[])
    }

    /// The same with more flags, such as `--plugin-dir`.
    pub fn turn_with(&self, model: &Model, flags: &[&str]) -> Session {
        self.headless(model, "hi", flags, &[])
    }

    /// One turn with a prompt of your own.
    pub fn ask(&self, model: &Model, prompt: &str) -> Session {
        self.headless(model, prompt, &[], &[])
    }

    /// One turn with a model that edits files with `Reply::tool("apply_patch", TEXT)`.
    pub fn turn_with_patches(&self, model: &Model) -> Session {
        self.headless(model, "hi", &[], &GPT_MODEL)
    }

    /// A subcommand, such as `plugin list`.
    pub fn run(&self, args: &[&str]) -> Output {
        feed(
            host_command("copilot", self.0, &Model::default(), &[]).args(args),
            "",
        )
    }

    /// Has Copilot CLI install a plugin in Claude Code's layout, with `hooks` as its `hooks/hooks.json`. Returns the
    /// copy that runs.
    pub fn install_plugin(&self, name: &str, hooks: &Value) -> Folder {
        let source = self.0.root.folder("plugin-sources").folder(name);
        source.write_json(
            ".claude-plugin/plugin.json",
            &json!({"name": name, "version": "1.0.0"}),
        );
        source.write_json("hooks/hooks.json", hooks);
        self.run(&["plugin", "install", source.as_str()]).exits(0);
        Folder::new(self.0.copilot.join("installed-plugins/_direct").join(name))
    }

    /// Records that the user trusts the project, as the terminal UI does after asking.
    pub(super) fn trust_project(&self) {
        let text = std::fs::read_to_string(self.0.copilot.join("config.json")).unwrap_or_default();
        let lines = text.lines().filter(|line| !line.starts_with("//"));
        let mut config = serde_json::from_str(&lines.collect::<String>()).unwrap_or(json!({}));
        config["trustedFolders"] = json!([self.0.project.as_str()]);
        self.0.copilot.write_json("config.json", &config);
    }

    fn headless(
        &self,
        model: &Model,
        prompt: &str,
        flags: &[&str],
        variables: &[(&str, &str)],
    ) -> Session {
        let earlier = self.records();
        let mut command = host_command("copilot", self.0, model, variables);
        command
            .args(flags)
            .args(["--allow-all-tools", "--trust-folder", "-p", prompt]);
        let output = feed(&mut command, "");
        let records = self.records();
        let new = records.difference(&earlier);
        let events: String = new.map(|file| self.0.root.read(file)).collect();
        read_events(output, &events, &model_log(self.0))
    }

    /// The `events.jsonl` of every session so far.
    fn records(&self) -> BTreeSet<PathBuf> {
        let sessions = self.0.copilot.join("session-state").read_dir();
        let folders = sessions.into_iter().flatten().flatten();
        folders
            .map(|folder| folder.path().join("events.jsonl"))
            .filter(|file| file.exists())
            .collect()
    }
}

pub(super) fn read_events(output: Output, events: &str, model_log: &str) -> Session {
    let events = json_lines(events);
    let ends = events.iter().filter(|event| event["type"] == "hook.end");
    let hooks = ends.map(|end| hook_run(&end["data"])).collect();
    Session::new(output, events, hooks, model_log)
}

/// Only a failure has an exit code on record. Its whole message stands as stderr.
fn hook_run(record: &Value) -> HookRun {
    let message = text_in(&record["error"]["message"]);
    let code = message
        .split_once("failed with code ")
        .and_then(|(_, rest)| rest.lines().next()?.parse().ok());
    HookRun {
        event: text_in(&record["hookType"]),
        code,
        stdout: String::new(),
        stderr: message,
        record: record.clone(),
    }
}
