//! Codex's app-server, spoken to in JSON lines.

use std::fs::File;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use super::session::{HookRun, Session, text_in};
use super::start::model_log;
use crate::support::{Output, Sandbox, Value, json};

const STDERR: &str = "run/app-server.stderr";

pub struct CodexServer<'a> {
    sandbox: &'a Sandbox,
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
    notifications: Vec<Value>,
    last_id: u64,
}

impl<'a> CodexServer<'a> {
    pub(super) fn start(sandbox: &'a Sandbox, command: &mut Command) -> Self {
        let stderr = File::create(sandbox.root.join(STDERR)).unwrap();
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr)
            .spawn()
            .unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut server = Self {
            sandbox,
            process,
            lines,
            notifications: Vec::new(),
            last_id: 0,
        };
        server.call(
            "initialize",
            json!({"clientInfo": {"name": "hookwright-lab", "version": "0"}}),
        );
        server.send(&json!({"method": "initialized"}));
        server
    }

    /// Codex's own list for the project: `hooks`, each with its `trustStatus`, and `warnings`.
    pub fn hooks(&mut self) -> Value {
        self.call(
            "hooks/list",
            json!({"cwds": [self.sandbox.spell(&self.sandbox.project)]}),
        )["data"][0]
            .take()
    }

    /// Starts a thread and gives its id. With `{}` as `config`, only approved hooks run.
    pub fn start_thread(&mut self, config: Value) -> String {
        let started = self.call(
            "thread/start",
            json!({"cwd": self.sandbox.project.as_str(), "config": config}),
        );
        text_in(&started["thread"]["id"])
    }

    /// Runs one turn. The hooks and events are that turn's; the requests are all since the server started.
    pub fn turn(&mut self, thread: &str, prompt: &str) -> Session {
        self.call(
            "turn/start",
            json!({"threadId": thread, "input": [{"type": "text", "text": prompt}]}),
        );
        let ends_turn = |event: &Value| {
            event["method"] == "turn/completed" && event["params"]["threadId"] == thread
        };
        while !self.notifications.iter().any(ends_turn) {
            self.receive();
        }
        let events = std::mem::take(&mut self.notifications);
        let completed = events
            .iter()
            .filter(|event| event["method"] == "hook/completed");
        let hooks = completed
            .map(|event| HookRun::from_codex(&event["params"]["run"]))
            .collect();
        let stderr = self.sandbox.root.read(STDERR);
        let output = Output {
            code: 0,
            stdout: String::new(),
            stderr,
            stdout_bytes: Vec::new(),
        };
        Session::new(output, events, hooks, &model_log(self.sandbox))
    }

    /// Any request, and its result.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(&json!({"id": self.last_id, "method": method, "params": params}));
        loop {
            let mut message = self.receive();
            if message["method"].is_null() && message["id"] == self.last_id {
                assert!(
                    message["error"].is_null(),
                    "Codex refused {method}: {message}"
                );
                return message["result"].take();
            }
        }
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn receive(&mut self) -> Value {
        let Some(Ok(line)) = self.lines.next() else {
            panic!(
                "Codex's app-server ended: {}",
                self.sandbox.root.read(STDERR)
            );
        };
        let message: Value = serde_json::from_str(&line).unwrap();
        if !message["method"].is_null() {
            // A request for approval: nobody is here to say yes.
            if !message["id"].is_null() {
                self.send(&json!({"id": message["id"], "result": {"decision": "decline"}}));
            }
            self.notifications.push(message.clone());
        }
        message
    }
}

impl Drop for CodexServer<'_> {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.lines.by_ref().map_while(Result::ok).for_each(drop);
        let _ = self.process.wait();
    }
}

impl HookRun {
    /// Codex reports a `status` and its own messages, which stand as stderr here, but not the hook's streams.
    pub(super) fn from_codex(run: &Value) -> Self {
        let mut event = text_in(&run["eventName"]);
        event[..1].make_ascii_uppercase();
        let entries = run["entries"].as_array().into_iter().flatten();
        let stderr = entries
            .map(|entry| text_in(&entry["text"]))
            .collect::<Vec<_>>()
            .join("\n");
        let failure = || {
            stderr
                .split("exited with code ")
                .nth(1)?
                .split(|c: char| !c.is_ascii_digit())
                .next()?
                .parse()
                .ok()
        };
        let code = if run["status"] == "completed" {
            Some(0)
        } else {
            failure()
        };
        Self {
            event,
            code,
            stdout: String::new(),
            stderr,
            record: run.clone(),
        }
    }
}
