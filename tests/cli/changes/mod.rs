//! `changes`, and the line with which `heal --announce` tells of a new hook.

mod announcing;
mod bad_input;
mod listing;
mod own_repairs;
mod scopes;

use crate::support::{Sandbox, Value};

const RECORD: &str = ".hookwright/seen-hooks.json";
const NOTHING: [&str; 0] = [];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox
}

pub fn look(sandbox: &Sandbox) -> Value {
    sandbox
        .run(&["changes", "--format", "json"])
        .exits(0)
        .json()
}

/// Each change as "added OWNER COMMAND".
pub fn lines(report: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for kind in ["added", "changed", "removed"] {
        for hook in report[kind].as_array().unwrap() {
            let [owner, command] = ["owner", "command"].map(|key| hook[key].as_str().unwrap());
            lines.push(format!("{kind} {owner} {command}"));
        }
    }
    lines
}

fn changes(sandbox: &Sandbox) -> Vec<String> {
    lines(&look(sandbox))
}

pub fn start_session(sandbox: &Sandbox) -> String {
    let output = sandbox.run(&["heal", "--announce", "--from", "claude"]);
    let answer = output.exits(0).json();
    answer["systemMessage"].as_str().unwrap().into()
}
