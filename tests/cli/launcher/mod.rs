//! `run`, `shell`, `which` and the built-in jq, with stubs standing in for the runtimes.

mod bad_input;
mod bridges;
mod commands;
mod compatible_hosts;
mod differential;
mod event_name;
mod gemini;
mod jq;
mod limits;
mod needs;
mod probes;
mod python;
mod runtimes;
mod shell;
mod supervise;
pub mod survivor;
mod translate;
mod which;
mod wider_matcher;

use crate::support::{Folder, Output, Sandbox, Value, exe, feed, json, native, path_list, slashed};

const NEUTRAL: &str = "{\"hookSpecificOutput\":{\"hookEventName\":\"PreToolUse\"}}\n";

/// Where pyenv puts a Python, below the home.
const PYENV: &str = if cfg!(windows) {
    ".pyenv/pyenv-win/versions/3.12.1"
} else {
    ".pyenv/versions/3.12.1/bin"
};
/// Where nvm puts a node, below the home.
const NVM: &str = if cfg!(windows) {
    "AppData/Roaming/nvm/v20.1.0"
} else {
    ".nvm/versions/node/v20.1.0/bin"
};

fn payload(event: &str, session: &str) -> String {
    format!(
        "{}\n",
        json!({"session_id": session, "hook_event_name": event})
    )
}

/// `hookwright run` before a tool call.
fn run(sandbox: &Sandbox, args: &[&str]) -> Output {
    sandbox.run_with_stdin(&[&["run"], args].concat(), payload("PreToolUse", "one"))
}

/// `hookwright run` with options and a text for sh.
fn run_text(sandbox: &Sandbox, options: &str, text: &str) -> Output {
    let options: Vec<_> = options.split_whitespace().collect();
    run(
        sandbox,
        &[&options[..], &["--dialect", "sh", "-c", text]].concat(),
    )
}

/// A runtime whose tag is its file name.
fn python(folder: &Folder, name: &str) {
    folder.runtime(name, name.rsplit('/').next().unwrap(), "3.12.1");
}

/// What the Microsoft Store's alias does without a terminal.
fn store_alias(sandbox: &Sandbox, name: &str) {
    sandbox
        .bin
        .program(name, "#!/bin/sh\necho alias >> \"$HOME/probes\"\nexit 49\n");
}

/// Asserts the neutral answer with a notice, and gives the notice.
#[track_caller]
fn notice(output: Output) -> String {
    let output = output.exits(0);
    let answer = output.json();
    assert_eq!(output.stderr, "");
    assert_eq!(
        answer["hookSpecificOutput"],
        json!({"hookEventName": "PreToolUse"}),
        "{output:?}"
    );
    assert_eq!(answer.as_object().unwrap().len(), 2, "{output:?}");
    answer["systemMessage"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_notice(output: Output, part: &str) {
    let notice = notice(output);
    assert!(notice.contains(part), "expected {part:?} in {notice:?}");
}

fn records(sandbox: &Sandbox) -> Vec<Value> {
    let folder = Folder::new(sandbox.home.join(".hookwright/failures"));
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .map(|entry| folder.read_json(entry.unwrap().file_name()))
        .collect()
}

fn wait_for(sandbox: &Sandbox, file: &str) {
    let appears = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        sandbox.project.join(file).exists()
    };
    assert!((0..3000).any(appears), "{file} never appeared");
}
