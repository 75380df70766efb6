//! One Copilot CLI process that holds session after session, each in a fraction of the time that a start takes.
//!
//! It speaks the Agent Client Protocol, in JSON lines.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use super::copilot::{Copilot, read_events};
use super::model::Model;
use super::session::{Session, text_in};
use super::start::{host_command, model_log};
use crate::support::{Output, Sandbox, Value, json};

pub struct CopilotServer<'a> {
    sandbox: &'a Sandbox,
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
    /// The text that the user has been shown, a line for each message.
    shown: String,
    last_id: u64,
}

impl<'a> Copilot<'a> {
    pub fn server(&self, model: &Model) -> CopilotServer<'a> {
        self.trust_project();
        let mut command = host_command("copilot", self.0, model, &[]);
        let mut process = command
            .env("RUN_TIMEOUT", "900")
            .args(["--acp", "--allow-all-tools"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut server = CopilotServer {
            sandbox: self.0,
            process,
            lines,
            shown: String::new(),
            last_id: 0,
        };
        server.call(
            "initialize",
            json!({"protocolVersion": 1, "clientCapabilities": {}}),
        );
        server
    }
}

impl CopilotServer<'_> {
    /// A new session of one turn, which reads the hooks anew. Its stdout is the text that the user is shown, without
    /// a hook's `progress` lines.
    pub fn turn(&mut self, prompt: &str) -> Session {
        self.sandbox.root.write("run/requests.jsonl", "");
        let project = self.sandbox.project.as_str();
        let started = self.call("session/new", json!({"cwd": project, "mcpServers": []}));
        let id = text_in(&started["result"]["sessionId"]);
        assert!(!id.is_empty(), "Copilot CLI started no session: {started}");
        let answer = self.call(
            "session/prompt",
            json!({"sessionId": id, "prompt": [{"type": "text", "text": prompt}]}),
        );
        self.call("session/close", json!({"sessionId": id}));
        let output = Output {
            code: i32::from(answer["result"].is_null()),
            stdout: std::mem::take(&mut self.shown),
            stderr: text_in(&answer["error"]),
            stdout_bytes: Vec::new(),
        };
        let folder = &self.sandbox.copilot;
        let events = folder.read(format!("session-state/{id}/events.jsonl"));
        read_events(output, &events, &model_log(self.sandbox))
    }

    /// Sends a request, and gives the whole answer.
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        loop {
            let line = self.lines.next().expect("Copilot CLI ended").unwrap();
            let message: Value = serde_json::from_str(&line).unwrap();
            let update = &message["params"]["update"];
            if message["method"].is_null() {
                return message;
            } else if !message["id"].is_null() {
                // A request for approval: nobody is here to say yes.
                let result = json!({"outcome": {"outcome": "cancelled"}});
                self.send(json!({"id": message["id"], "result": result}));
            } else if update["sessionUpdate"] == "agent_message_chunk" {
                self.shown += &format!("{}\n", text_in(&update["content"]["text"]));
            }
        }
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.process.stdin.as_mut().unwrap(), "{message}").unwrap();
    }
}

impl Drop for CopilotServer<'_> {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.lines.by_ref().map_while(Result::ok).for_each(drop);
        let _ = self.process.wait();
    }
}
