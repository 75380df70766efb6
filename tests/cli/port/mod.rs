//! `port`. The real hosts run its entries in `tests/hosts/port.rs`.

mod bad_input;
mod entries;
mod upkeep;

use crate::support::{Sandbox, Value, json};

const HOSTS: [&str; 3] = ["codex", "gemini", "copilot"];

/// One group on `event`, with one handler.
fn group(event: &str, matcher: &str, mut handler: Value) -> Value {
    if handler.get("type").is_none() {
        handler["type"] = "command".into();
    }
    json!({"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}})
}

fn guard(text: &str) -> Value {
    group("PreToolUse", "Bash", json!({"command": text}))
}

fn port(sandbox: &Sandbox, args: &[&str]) -> Value {
    let output = sandbox.run(&[&["port", "--format", "json"], args].concat());
    assert!(output.code <= 1, "{output:?}");
    output.json()
}

fn hooks_of(sandbox: &Sandbox, host: &str) -> Vec<Value> {
    let listed = sandbox.listed().into_iter();
    listed.filter(|hook| hook["host"] == host).collect()
}

/// The commands that a host's hooks start.
fn commands(sandbox: &Sandbox, host: &str) -> Value {
    let hooks = hooks_of(sandbox, host).into_iter();
    hooks.map(|mut hook| hook["summary"].take()).collect()
}
