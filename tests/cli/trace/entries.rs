//! What `trace on` and `trace off` do to the hosts' files.

use super::{call_tool, column, handlers_in, runs, shown, tracing, user_handlers, wait_until};
use crate::support::{Sandbox, Value, hooks, json, labels};

/// With a layout, escapes and line ends that no writer of JSON would choose.
const ODD_SETTINGS: &str = "{ \"hooks\" : {\r\n\t\"PreToolUse\": [ {\"hooks\": [\r\n\t\t{\"command\":  \"echo caf\\u00e9 \\/ x\", \"type\": \"command\"},\r\n\t\t{\"type\":\"command\",\"args\":[ \"a\" ,\"b\" ],\"command\":\"echo\"}\r\n]}]}}";
const SKILL: &str = "---\nname: s\nhooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: echo  skill # why\n        - type: command\n          command: |\n            echo block\n\n        - command: >-\n            echo folded\n          type: command\n        - {type: command, command: 'echo flow'} # note\n        - type: command\n          command: echo\n          args:\n            - a # b\n---\nText\n";

fn is_traced(handler: &Value) -> bool {
    handler.to_string().contains("--as-is")
}

fn switch(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox
        .run(&[&["trace"], args, &["--format", "json"]].concat())
        .exits(0)
        .json()
}

#[test]
fn every_host_gets_its_very_bytes_back_and_no_hook_looks_different() {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox.claude.write("settings.json", ODD_SETTINGS);
    sandbox.claude.write("skills/s/SKILL.md", SKILL);
    sandbox.local_settings(&hooks("Stop", &["echo local"]));
    sandbox.claude_plugin(
        "demo",
        &hooks("Stop", &["sh ${CLAUDE_PLUGIN_ROOT}/gone.sh"]),
    );
    sandbox.codex_hooks(&hooks("Stop", &["echo codex"]));
    sandbox.gemini_extension("demo", &hooks("AfterAgent", &["echo ${extensionPath}"]));
    sandbox.copilot_hooks(&hooks("Stop", &["echo copilot"]));
    sandbox.copilot_trusts_project();
    let state = || {
        let listed = sandbox.listed();
        (
            column(&listed, "id"),
            column(&listed, "summary"),
            labels(&sandbox.status()),
        )
    };
    let before = state();
    sandbox.run(&["changes"]).exits(0);
    let folders = [
        &sandbox.claude,
        &sandbox.codex,
        &sandbox.gemini,
        &sandbox.copilot,
        &sandbox.project,
    ];
    let snapshots = folders.map(|folder| folder.snapshot());

    let on = switch(&sandbox, &["on"]);
    assert_eq!(
        (on["traced"].as_array().unwrap(), &on["untraced"]),
        (&before.0, &json!([]))
    );
    assert_eq!(state(), before);
    let changes = sandbox.run(&["changes", "--format", "json"]).json();
    assert_eq!(
        ["added", "changed", "removed"].map(|key| changes[key].clone()),
        [json!([]), json!([]), json!([])]
    );
    assert_eq!(switch(&sandbox, &["on"])["files"], json!([]));

    assert_eq!(switch(&sandbox, &["off"])["files"], on["files"]);
    snapshots.iter().for_each(|it| it.assert_unchanged());
    assert_eq!(
        sandbox.home.read_json(".hookwright/journal.json")["files"],
        json!({})
    );
}

#[test]
fn later_edits_and_repairs_stay_and_restore_undoes_all() {
    let sandbox = Sandbox::with_home("Jo Ann");
    let plugin = sandbox.claude_plugin(
        "demo",
        &hooks("PreToolUse", &["sh ${CLAUDE_PLUGIN_ROOT}/a.sh"]),
    );
    plugin.write("a.sh", "echo ran\n");
    sandbox.claude.write(
        "settings.json",
        sandbox.claude.read("settings.json").replacen(
            '{',
            &ODD_SETTINGS.replace("]}]}}", "]}]},"),
            1,
        ),
    );
    let original = sandbox.claude.snapshot();
    let settings = sandbox.claude.read("settings.json");
    let handler = || handlers_in(&plugin.read_json("hooks/hooks.json")).remove(0);

    switch(&sandbox, &["on"]);
    assert_ne!(sandbox.start_hook(&handler(), Some(&plugin), "ls").code, 0);
    sandbox.run(&["patch", "--rule", "unquoted-path"]);
    assert!(is_traced(&handler()));
    sandbox
        .start_hook(&handler(), Some(&plugin), "ls")
        .exits(0)
        .prints("ran");
    let ids = column(&runs(&sandbox), "hook");
    assert_eq!(ids, [ids[0].clone(), ids[0].clone()]);
    let edit = |text: &str| text.replacen('{', "{\"model\": \"m\",", 1);
    sandbox
        .claude
        .write("settings.json", edit(&sandbox.claude.read("settings.json")));

    switch(&sandbox, &["off"]);
    assert!(!is_traced(&handler()));
    sandbox
        .start_hook(&handler(), Some(&plugin), "ls")
        .exits(0)
        .prints("ran");
    assert_eq!(sandbox.claude.read("settings.json"), edit(&settings));

    sandbox.claude.write("settings.json", &settings);
    switch(&sandbox, &["on"]);
    sandbox.run(&["restore"]).exits(0);
    original.assert_unchanged();
    assert_eq!(shown(&sandbox)["tracing"], Value::Null);
}

#[test]
fn identical_hooks_stay_identical_and_what_cannot_be_traced_is_named() {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    let group = |matcher: &str| json!({"matcher": matcher, "hooks": [{"type": "command", "command": "echo twin"}]});
    let prompt = json!({"hooks": [{"type": "prompt", "prompt": "Is it safe?"}]});
    sandbox
        .user_settings(&json!({"hooks": {"PreToolUse": [group("Edit"), group("Bash"), prompt]}}));
    sandbox
        .run(&["trace", "on"])
        .exits(0)
        .prints("records 2 hooks")
        .prints("of the type prompt");
    let traced = user_handlers(&sandbox);
    assert!(is_traced(&traced[0]) && traced[0] == traced[1]);
    sandbox.start_hook(&traced[0], None, "ls");
    assert_eq!(runs(&sandbox)[0]["hook"], sandbox.listed()[1]["id"]);

    let local = sandbox.local_settings(&hooks("PreToolUse", &["echo twin"]));
    sandbox.run(&["heal"]).exits(0);
    assert_eq!(
        handlers_in(&sandbox.root.read_json(local))[0]["args"],
        traced[0]["args"]
    );

    // A project's file cannot name the launcher, so the user's copies of its command must not either.
    sandbox.project_settings(&hooks("PreToolUse", &["echo twin"]));
    sandbox.run(&["heal"]).exits(0);
    assert!(!user_handlers(&sandbox).iter().any(is_traced));
    sandbox
        .run(&["trace"])
        .prints("the same command is in project settings");
}

#[test]
fn tracing_survives_an_update_and_ends_from_any_folder() {
    let mut sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    let local = sandbox.local_settings(&hooks("Stop", &["echo local"]));
    let old = sandbox.claude_plugin("demo", &hooks("PreToolUse", &["echo one"]));
    let originals = [old.folder("hooks").snapshot(), sandbox.project.snapshot()];
    switch(&sandbox, &["on"]);
    let start = |sandbox: &Sandbox, plugin: &crate::support::Folder| {
        let handler = &handlers_in(&plugin.read_json("hooks/hooks.json"))[0];
        sandbox.start_hook(handler, Some(plugin), "ls");
    };
    start(&sandbox, &old);
    let new = sandbox.claude_plugin_version("demo", "2.0.0", &hooks("PreToolUse", &["echo two"]));
    let update = new.snapshot();
    sandbox.run(&["heal", "--changed-only"]).exits(0);
    start(&sandbox, &new);
    assert_eq!(column(&runs(&sandbox), "command"), ["echo one", "echo two"]);

    sandbox.project = sandbox.root.folder("other");
    sandbox.project.folder(".git");
    switch(&sandbox, &["off"]);
    assert!(
        !std::fs::read_to_string(local)
            .unwrap()
            .contains("hookwright")
    );
    originals
        .iter()
        .chain([&update])
        .for_each(|it| it.assert_unchanged());
}

#[test]
fn it_ends_by_itself_at_the_next_hook() {
    let sandbox = tracing(&["echo ran"], &["--for", "1h", "--payloads"]);
    call_tool(&sandbox, "ls");
    let until = shown(&sandbox)["tracing"]["until"]
        .as_str()
        .unwrap()
        .parse::<jiff::Timestamp>();
    let left = until
        .unwrap()
        .duration_since(jiff::Timestamp::now())
        .as_mins();
    assert!((50..=60).contains(&left), "{left}");

    sandbox
        .home
        .merge_json(".hookwright/trace/on.json", &json!({"until": 1}));
    call_tool(&sandbox, "ls").remove(0).exits(0).prints("ran");
    wait_until(|| sandbox.home.read_json(".hookwright/traced.json")["files"] == json!({}));
    assert_eq!(user_handlers(&sandbox)[0]["command"], "echo ran");
    assert_eq!(column(&runs(&sandbox), "has_payload"), [false]);
    for bad in ["soon", "0s", "-1h"] {
        sandbox
            .run(&["trace", "on", &format!("--for={bad}")])
            .exits(3)
            .complains("such as 30m");
    }
}

// The sandbox approves a hook by its `command`, and on Windows the launcher goes into another field.
#[cfg(unix)]
#[test]
fn an_approval_is_spent_only_after_asking() {
    let sandbox = Sandbox::new();
    sandbox.codex_hooks(&crate::support::handlers(
        "Stop",
        [json!({"command": "exit 0", "timeout": 5})],
    ));
    sandbox.codex_approves_stop_hook();
    let approved = sandbox.codex.snapshot();
    let original = sandbox.codex.read("hooks.json");
    assert_eq!(switch(&sandbox, &["on"])["traced"], json!([]));
    sandbox.run(&["heal"]).exits(0);
    approved.assert_unchanged();

    sandbox
        .run(&["trace", "on", "--yes"])
        .exits(0)
        .prints("Codex skips 1 hook until you approve");
    assert_eq!(labels(&sandbox.status()), ["error unapproved"]);
    sandbox.codex.remove("config.toml");
    sandbox.codex_approves_stop_hook();
    let approved = sandbox.codex.snapshot();
    sandbox
        .home
        .merge_json(".hookwright/trace/on.json", &json!({"until": 1}));
    sandbox.run(&["heal"]).exits(0);
    approved.assert_unchanged();

    sandbox
        .run(&["trace", "off"])
        .exits(0)
        .prints("Codex skips 1 hook until you approve");
    assert_eq!(sandbox.codex.read("hooks.json"), original);
}

#[test]
fn a_lost_or_damaged_journal_keeps_no_hook_traced() {
    let sandbox = tracing(&["echo ran"], &[]);
    sandbox
        .home
        .write(".hookwright/traced.json", "{\"version\":1,\"fil");
    sandbox
        .run(&["trace", "off"])
        .exits(0)
        .prints("traced.json is damaged");
    assert_eq!(
        sandbox.claude.read_json("settings.json"),
        hooks("PreToolUse", &["echo ran"])
    );

    switch(&sandbox, &["on"]);
    sandbox.home.remove(".hookwright");
    assert_eq!(labels(&sandbox.status()), ["error stale-launcher"]);
    switch(&sandbox, &["off"]);
    assert_eq!(
        sandbox.claude.read_json("settings.json"),
        hooks("PreToolUse", &["echo ran"])
    );
}

#[test]
fn settings_that_have_become_shared_are_put_back_too() {
    let sandbox = tracing(&["echo ran"], &[]);
    sandbox
        .claude
        .folder(".git")
        .write("index", "unreadable, so every file counts as tracked");
    sandbox
        .run(&["trace", "on"])
        .prints("is shared with other machines");
    assert_eq!(user_handlers(&sandbox)[0]["command"], "echo ran");
}
