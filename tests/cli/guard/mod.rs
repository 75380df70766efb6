//! The built-in guards, given the payloads and transcripts that hosts give them.

mod drop_in;
mod retries;
mod stop;
mod write_scope;

use std::fs::File;
use std::io::Write;

use crate::support::{Output, Sandbox, Value, json, json_lines, leaked_call};

/// A session of Claude Code whose turn is ending.
struct Session {
    sandbox: Sandbox,
}

impl Session {
    fn new(rows: &[Value]) -> Self {
        let session = Self {
            sandbox: Sandbox::new(),
        };
        session.add(rows);
        session
    }

    fn add(&self, rows: &[Value]) {
        self.add_bytes(
            rows.iter()
                .map(|row| format!("{row}\n"))
                .collect::<String>(),
        );
    }

    fn add_bytes(&self, bytes: impl AsRef<[u8]>) {
        let mut file = File::options()
            .append(true)
            .create(true)
            .open(self.transcript())
            .unwrap();
        file.write_all(bytes.as_ref()).unwrap();
    }

    fn transcript(&self) -> String {
        self.sandbox
            .spell(self.sandbox.root.join("transcript.jsonl"))
    }

    /// A Stop payload with these keys added.
    fn payload(&self, keys: &Value) -> String {
        let mut payload = json!({
            "session_id": "abc", "transcript_path": self.transcript(), "hook_event_name": "Stop",
            "stop_hook_active": false,
        });
        payload
            .as_object_mut()
            .unwrap()
            .extend(keys.as_object().unwrap().clone());
        payload.to_string()
    }

    fn stop(&self, flags: &[&str], keys: &Value) -> Output {
        self.sandbox
            .run_with_stdin(&[&["guard", "stop"], flags].concat(), self.payload(keys))
            .exits(0)
    }

    fn blocks(&self, keys: &Value) -> bool {
        is_block(&self.stop(&[], keys))
    }

    fn log(&self) -> Vec<Value> {
        json_lines(&self.sandbox.home.read(".claude/stop-guard.log"))
    }

    fn logged(&self, key: &str) -> Vec<Value> {
        self.log().iter().map(|line| line[key].clone()).collect()
    }
}

/// Anything but silence or a block fails the test.
#[track_caller]
fn is_block(output: &Output) -> bool {
    assert_eq!((output.code, output.stderr.as_str()), (0, ""), "{output:?}");
    if !output.stdout.is_empty() {
        assert_eq!(output.json()["decision"], "block");
        assert!(
            output.json()["reason"]
                .as_str()
                .unwrap()
                .starts_with("hookwright: "),
            "{output:?}"
        );
    }
    !output.stdout.is_empty()
}

fn says(message: &str) -> Value {
    json!({"last_assistant_message": message})
}

fn user(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

fn feedback() -> Value {
    user("Stop hook feedback:\ngo on")
}

fn tool_result() -> Value {
    json!({"type": "user", "message": {"content": [{"type": "tool_result", "content": "ok"}]}})
}

fn assistant(id: &str, block: Value) -> Value {
    json!({"type": "assistant", "message": {"id": id, "content": [block], "stop_reason": "end_turn"}})
}

fn text(id: &str, text: &str) -> Value {
    assistant(id, json!({"type": "text", "text": text}))
}

fn leak(id: &str) -> Value {
    text(id, &leaked_call())
}
