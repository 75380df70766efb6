//! One Claude Code process that takes prompt after prompt, which is ten times as fast as a start for each.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use super::claude::{Claude, HEADLESS, read_stream};
use super::model::Model;
use super::session::Session;
use super::start::{host_command, model_log};
use crate::support::{Output, Sandbox, Value, json};

pub struct Conversation<'a> {
    sandbox: &'a Sandbox,
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl<'a> Claude<'a> {
    pub fn conversation(&self, model: &Model) -> Conversation<'a> {
        let mut command = host_command("claude", self.0, model, &[]);
        command
            .env("RUN_TIMEOUT", "900")
            .args(HEADLESS)
            .arg("--input-format=stream-json");
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        Conversation {
            sandbox: self.0,
            process,
            lines,
        }
    }
}

impl Conversation<'_> {
    /// Sends each prompt or slash command in turn. The session holds what happened since the last call.
    pub fn say(&mut self, prompts: &[&str]) -> Session {
        let mut stdout = String::new();
        for prompt in prompts {
            let message = json!({"type": "user", "message": {"role": "user", "content": prompt}});
            writeln!(self.process.stdin.as_mut().unwrap(), "{message}").unwrap();
            loop {
                let line = self
                    .lines
                    .next()
                    .expect("Claude Code ended before its answer")
                    .unwrap();
                stdout += &format!("{line}\n");
                if serde_json::from_str::<Value>(&line).is_ok_and(|event| event["type"] == "result")
                {
                    break;
                }
            }
        }
        let log = model_log(self.sandbox);
        self.sandbox.root.write("run/requests.jsonl", "");
        read_stream(
            Output {
                code: 0,
                stdout,
                stderr: String::new(),
                stdout_bytes: Vec::new(),
            },
            &log,
        )
    }
}

impl Drop for Conversation<'_> {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.lines.by_ref().map_while(Result::ok).for_each(drop);
        let _ = self.process.wait();
    }
}
