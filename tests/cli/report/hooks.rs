//! What `report` says of hooks: their runs, their times, whose they are and why they fail.

use super::rows::*;
use crate::support::{Sandbox, Value, handlers, hooks, json};

fn hooks_in(sandbox: &Sandbox) -> Vec<Value> {
    report(sandbox, &[])["hooks"].as_array().unwrap().clone()
}

fn rules(hook: &Value) -> Vec<&str> {
    hook["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cause| cause["rule"].as_str().unwrap())
        .collect()
}

#[test]
fn times_are_summed_over_sessions() {
    let runs = |range: std::ops::RangeInclusive<u32>| {
        let infos = |run| json!([{"command": "lint", "durationMs": run * 100}, {"command": "quick", "durationMs": 2}]);
        lines(
            &range
                .map(|run| stop_summary(infos(run)))
                .collect::<Vec<_>>(),
        )
    };
    let sandbox = machine_with(runs(1..=12));
    sandbox
        .claude
        .write("projects/q/other.jsonl", runs(13..=20));
    let hooks = hooks_in(&sandbox);
    assert_eq!(
        ["runs", "median_ms", "p95_ms", "total_ms"].map(|key| &hooks[0][key]),
        [20, 1000, 1900, 21_000]
    );
    assert_eq!([&hooks[0]["slow"], &hooks[1]["slow"]], [true, false]);
    sandbox
        .run(&["report"])
        .exits(0)
        .prints("1.0 s     1.9 s    21.0 s  slow Stop")
        .prints("No hook is recorded as failing");
}

#[test]
fn a_stop_hook_with_a_row_of_its_own_ran_once() {
    let summary = || stop_summary(json!([{"command": "x", "durationMs": 10}]));
    let hooks = hooks_in(&machine_with(lines(&[
        failure("Stop", "x", "broken"),
        summary(),
        summary(),
    ])));
    assert_eq!(
        ["runs", "failed", "total_ms"].map(|key| &hooks[0][key]),
        [2, 1, 20]
    );
}

#[test]
fn a_deliberate_block_is_no_failure_but_a_missing_script_is() {
    let denial = |said: &str| result(&format!("PreToolUse:Bash hook error: {said}"));
    let missing = "[python3 gone.py]: python3: can't open file '/p/gone.py': [Errno 2] No such file or directory\n";
    let hooks = hooks_in(&machine_with(lines(&[
        denial("[guard]: rm: Permission denied"),
        denial(missing),
    ])));
    let counts =
        |hook: &Value| ["blocked", "failed", "blocked_by_accident"].map(|key| hook[key].clone());
    assert_eq!(
        (counts(&hooks[0]), rules(&hooks[0])),
        ([0, 1, 1].map(Value::from), vec!["missing-script"])
    );
    assert_eq!(
        (counts(&hooks[1]), rules(&hooks[1])),
        ([1, 0, 0].map(Value::from), vec![])
    );
}

#[test]
fn only_a_verdict_at_the_edge_of_plain_text_is_bad_output() {
    let printed = |command: &str, text: &str| {
        hook(
            "hook_success",
            "SessionStart",
            json!({"command": command, "content": text}),
        )
    };
    let rows = [
        printed("a", "Welcome!\n{\"decision\": \"block\"}"),
        printed("b", "Print {\"decision\": \"block\"} to block."),
    ];
    let hooks = hooks_in(&machine_with(lines(&rows)));
    assert_eq!(
        [rules(&hooks[0]), rules(&hooks[1])],
        [vec!["bad-output"], vec![]]
    );
}

#[test]
fn a_hook_is_the_same_before_and_after_a_repair() {
    let wrapped = [
        "run",
        "--host",
        "claude",
        "--dialect",
        "sh",
        "-e",
        "echo ~22~24{CLAUDE_PLUGIN_ROOT}/a b~22",
    ];
    let launcher = "/home/Jo Doe/.hookwright/bin/hookwright";
    let sandbox = machine_with(lines(&[
        failure("Stop", "echo ${CLAUDE_PLUGIN_ROOT}/a b", "broken"),
        failure(
            "Stop",
            &format!("{launcher} {}", wrapped.join(" ")),
            "broken",
        ),
    ]));
    sandbox.claude_plugin(
        "tidy",
        &handlers("Stop", [json!({"command": launcher, "args": wrapped})]),
    );
    let hooks = hooks_in(&sandbox);
    assert_eq!((hooks.len(), &hooks[0]["failed"]), (1, &json!(2)));
    assert_eq!(
        [&hooks[0]["command"], &hooks[0]["plugins"][0]],
        ["echo \"${CLAUDE_PLUGIN_ROOT}/a b\"", "tidy@market"]
    );
}

#[test]
fn of_two_plugins_with_one_command_the_failing_one_is_named() {
    let command = "sh \"${CLAUDE_PLUGIN_ROOT}/stop.sh\"";
    let sandbox = Sandbox::new();
    let [_, second] = ["one", "two"].map(|name| {
        let plugin = sandbox.claude_plugin(name, &hooks("Stop", &[command]));
        plugin.script("stop.sh", "#!/bin/sh\ntrue\n")
    });
    let said = format!("{}: 2: it broke", second.display());
    sandbox.claude.write(
        "projects/p/s.jsonl",
        lines(&[failure("Stop", command, &said)]),
    );
    sandbox
        .run(&["report"])
        .exits(0)
        .prints("Stop (plugin two@market): sh ")
        .prints("it broke");
}

#[test]
fn a_block_names_its_plugin_and_an_older_folder_of_it() {
    let blocked = |plugin: &str| {
        let said = format!(
            "[sh /old/{plugin}/0.9/x.sh /old/{plugin}/0.9]: no\n\nThis hook comes from the {plugin}@market plugin."
        );
        user(&format!("Stop hook feedback:\n{said}"))
    };
    let summary = || stop_summary(json!([{"command": "Checking"}]));
    let sandbox = machine_with(lines(&[
        blocked("kept"),
        summary(),
        summary(),
        blocked("gone"),
    ]));
    let command = "sh ${CLAUDE_PLUGIN_ROOT}/x.sh $CLAUDE_PLUGIN_ROOT";
    sandbox.claude_plugin(
        "kept",
        &handlers(
            "Stop",
            [json!({"command": command, "statusMessage": "Checking"})],
        ),
    );
    let found = hooks_in(&sandbox).into_iter().map(|hook| {
        json!([
            hook["command"],
            hook["plugins"],
            hook["runs"],
            hook["blocked"]
        ])
    });
    let gone = "sh /old/gone/0.9/x.sh /old/gone/0.9";
    assert_eq!(
        found.collect::<Value>(),
        json!([
            [command, ["kept@market"], 2, 1],
            [gone, ["gone@market"], 1, 1]
        ])
    );
}

#[test]
fn the_rule_that_finds_the_fault_outranks_a_guess_from_the_message() {
    let command = "sh ${CLAUDE_PLUGIN_ROOT}/stop.sh";
    let sandbox = machine_with(lines(&[failure(
        "Stop",
        command,
        "sh: 0: cannot open /home/Jo: No such file",
    )]));
    sandbox
        .claude_plugin("tidy", &hooks("Stop", &[command]))
        .script("stop.sh", "#!/bin/sh\ntrue\n");
    let before = sandbox.root.snapshot();
    sandbox
        .run(&["report"])
        .exits(0)
        .prints("(plugin tidy@market)")
        .prints("rule unquoted-path")
        .prints("hookwright patch");
    assert_eq!(rules(&hooks_in(&sandbox)[0]), ["unquoted-path"]);
    before.assert_unchanged();

    let id = hooks_in(&sandbox)[0]["origins"][0]["id"].clone();
    sandbox.run(&["patch"]).exits(0);
    sandbox.run(&["report"]).exits(0).prints("repaired since");
    assert_eq!(hooks_in(&sandbox)[0]["origins"][0]["id"], id);
}
