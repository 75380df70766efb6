//! `hookwright trace`.

mod entries;
mod evidence;
mod processes;
mod recording;
mod saving;
mod showing;

use std::thread;
use std::time::Duration;

use crate::support::{Output, Sandbox, Value, hooks};

const DENY: &str = r#"echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"no"}}'"#;

/// A machine whose user has these hooks before a tool call, and traces them with these flags.
fn tracing(commands: &[&str], flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("PreToolUse", commands));
    sandbox.run(&[&["trace", "on"], flags].concat()).exits(0);
    sandbox
}

fn handlers_in(file: &Value) -> Vec<Value> {
    let groups = file["hooks"]["PreToolUse"].as_array().unwrap().iter();
    groups
        .flat_map(|group| group["hooks"].as_array().unwrap().clone())
        .collect()
}

fn user_handlers(sandbox: &Sandbox) -> Vec<Value> {
    handlers_in(&sandbox.claude.read_json("settings.json"))
}

/// Starts each of the user's hooks as Claude Code would, for this shell command.
fn call_tool(sandbox: &Sandbox, shell_command: &str) -> Vec<Output> {
    let handlers = user_handlers(sandbox);
    handlers
        .iter()
        .map(|it| sandbox.start_hook(it, None, shell_command))
        .collect()
}

fn shown(sandbox: &Sandbox) -> Value {
    sandbox.run(&["trace", "--format", "json"]).exits(0).json()
}

fn runs(sandbox: &Sandbox) -> Vec<Value> {
    shown(sandbox)["runs"].as_array().unwrap().clone()
}

fn column(rows: &[Value], key: &str) -> Vec<Value> {
    rows.iter().map(|row| row[key].clone()).collect()
}

#[track_caller]
fn wait_until(is_done: impl Fn() -> bool) {
    for _ in 0..1200 {
        if is_done() {
            return;
        }
        thread::sleep(Duration::from_millis(50));
    }
    panic!("it did not happen within a minute");
}
