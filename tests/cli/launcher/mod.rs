//! `run`, `shell`, `which` and the built-in jq, with shell scripts standing in for the runtimes.
#![cfg(unix)]

mod bad_input;
mod commands;
mod differential;
mod gemini;
mod guests;
mod jq;
mod limits;
mod needs;
mod probes;
mod runtimes;
mod shell;
mod supervise;
mod which;

use crate::support::{Folder, Output, PRODUCT, Sandbox, Value, feed, json};

const NEUTRAL: &str = "{\"hookSpecificOutput\":{\"hookEventName\":\"PreToolUse\"}}\n";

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

/// Starts a process that ignores SIGTERM and, if it is left alive, writes to descriptor 3.
const SURVIVOR: &str = "sh -c 'trap \"\" TERM; sleep 60; echo survived >&3'";

/// Runs hookwright with descriptor 3 as a second stdout, so that the call lasts as long as any descendant does.
fn run_to_the_last_descendant(sandbox: &Sandbox, args: &[&str]) -> Output {
    let mut sh = sandbox.command("/bin/sh");
    feed(
        sh.args(["-c", r#"exec "$0" "$@" 3>&1"#, PRODUCT])
            .args(args),
        payload("PreToolUse", "one"),
    )
}

/// A runtime that passes its probe, counts it in `~/probes`, and otherwise prints `tag` and its arguments.
fn runtime(folder: &Folder, name: &str, tag: &str, version: &str) {
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in\n\
         --version) echo {tag} >> \"$HOME/probes\"; echo v{version} ;;\n\
         *-ok*|*\"'ok'\"*) echo {tag} >> \"$HOME/probes\"; echo hookwright-ok {version} ;;\n\
         *) printf {tag}; printf ' <%s>' \"$@\" ;;\nesac\n"
    );
    folder.script(name, script);
}

fn python(folder: &Folder, name: &str) {
    runtime(folder, name, name.rsplit('/').next().unwrap(), "3.12.1");
}

/// What the Microsoft Store's alias does without a terminal.
fn store_alias(sandbox: &Sandbox, name: &str) {
    sandbox
        .bin
        .script(name, "#!/bin/sh\necho alias >> \"$HOME/probes\"\nexit 49\n");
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
