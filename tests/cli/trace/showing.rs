//! The timeline, from records with known times.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::{call_tool, column, shown, tracing};
use crate::support::{Sandbox, Value, hooks, json};

const START: u64 = 1_700_000_000_000_000;

/// A machine with three hooks of two owners, which have run for two tool calls.
fn recorded() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("TZ", "UTC0");
    sandbox.user_settings(&hooks(
        "PreToolUse",
        &["echo why >&2; exit 2", "echo \u{1b}[31mred"],
    ));
    let plugin = sandbox.claude_plugin("demo", &hooks("PreToolUse", &["true slow"]));
    sandbox.run(&["trace", "on"]).exits(0);
    call_tool(&sandbox, "ls");
    let handler = &super::handlers_in(&plugin.read_json("hooks/hooks.json"))[0];
    sandbox.start_hook(handler, Some(&plugin), "ls");
    sandbox.run(&["trace", "off"]).exits(0);

    let mut real = crate::support::json_lines(
        &sandbox
            .home
            .read(".hookwright/trace/runs.jsonl")
            .replace("\n\n", "\n")[1..],
    );
    real.retain(|record| !record["end"].is_null());
    let mut log = String::new();
    for (hook, call, start_ms, ms) in [
        (0, "a", 0, 100),
        (1, "a", 0, 20),
        (2, "a", 100, 700),
        (2, "b", 5000, 400),
    ] {
        let mut record = real[hook].clone();
        record["call"] = call.into();
        record["start"] = (START + start_ms * 1000).into();
        record["micros"] = (ms * 1000).into();
        log += &format!("{record}\n");
    }
    sandbox.home.write(".hookwright/trace/runs.jsonl", log);
    sandbox
}

#[test]
fn each_format_shows_who_was_slow_and_who_refused() {
    let sandbox = recorded();
    insta::assert_snapshot!(sandbox.run(&["trace"]).exits(0).stdout);

    let all = shown(&sandbox);
    let runs = all["runs"].as_array().unwrap();
    assert_eq!(column(runs, "ms"), [100, 20, 700, 400]);
    assert_eq!(column(runs, "waited_for"), [false, false, true, true]);
    let waits = &all["tool_call_wait"];
    assert_eq!([&waits["calls"], &waits["ms"]], [2, 600]);
    assert_eq!(
        column(waits["owners"].as_array().unwrap(), "waited_ms"),
        [550, 50]
    );

    let filtered = |flags: &[&str]| {
        let shown = sandbox
            .run(&[&["trace", "--format", "json"], flags].concat())
            .json();
        column(shown["runs"].as_array().unwrap(), "ms")
    };
    assert_eq!(filtered(&["--blocked"]), [100]);
    assert_eq!(filtered(&["--last", "1"]), [400]);
    assert_eq!(filtered(&["codex"]), [0; 0]);

    let chrome = sandbox.run(&["trace", "--format", "chrome"]).json();
    let mut slices = chrome["traceEvents"].as_array().unwrap().clone();
    slices.retain(|row| row["ph"] == "X");
    assert_eq!(column(&slices, "name"), column(runs, "hook"));
    assert_eq!(column(&slices, "tid"), [1, 2, 3, 3]);
    assert_eq!(
        [&slices[2]["ts"], &slices[2]["dur"]],
        [START + 100_000, 700_000]
    );
}

#[test]
fn follow_prints_each_run_once_and_ends_with_tracing() {
    let sandbox = tracing(&["exit 2"], &[]);
    call_tool(&sandbox, "ls");
    let mut follower = sandbox.hookwright(&["trace", "--follow", "--format", "json"]);
    let mut follower = follower.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut next = || {
        lines
            .next()
            .map(|line| line.unwrap().parse::<Value>().unwrap())
    };
    let first = next().unwrap();
    call_tool(&sandbox, "ls");
    let second = next().unwrap();
    assert_eq!([&first["verdict"], &second["verdict"]], ["block"; 2]);
    assert_ne!(first["run"], second["run"]);
    sandbox.run(&["trace", "off"]).exits(0);
    assert_eq!(next(), None);
    assert!(follower.wait().unwrap().success());
}

#[test]
fn fire_names_the_hook_behind_its_verdict() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("PreToolUse", &["true", "echo why >&2; exit 2"]));
    let id = sandbox.listed()[1]["id"].clone();
    let fire = ["fire", "PreToolUse", "--yes", "--format"];
    sandbox
        .run(&[&fire[..], &["text"]].concat())
        .prints(&format!("Decided by {}: echo why", id.as_str().unwrap()));
    assert_eq!(
        sandbox.run(&[&fire[..], &["json"]].concat()).json()["decided_by"],
        json!([id])
    );
}
