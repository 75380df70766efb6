//! `patch --rule slow-start`, and what `patch`, `heal` and `restore` make of that repair.

use crate::demo_plugin::{entry, release};
use crate::support::{Folder, Sandbox, Value, handlers, hooks, json, labels};

const COMMAND: &str = "npx guard --strict";
const SLOW_START: [&str; 3] = ["patch", "--rule", "slow-start"];

/// A project with the tool `guard`, which refuses. Its `npx` says that it ran, and refuses too.
fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox.bin.program("npx", "#!/bin/sh\necho npx\nexit 2\n");
    let bin = sandbox.project.folder("node_modules/.bin");
    bin.script("guard", "#!/bin/sh\necho guard \"$@\"\nexit 2\n");
    bin.write("guard.cmd", "@echo guard %*\r\n@exit /b 2\r\n");
    sandbox
}

fn plugin_at(sandbox: &Sandbox, version: &str) -> Folder {
    release(sandbox, version, &hooks("PreToolUse", &[COMMAND]))
}

/// What the handler prints as it refuses.
#[track_caller]
fn refusal(sandbox: &Sandbox, handler: &Value) -> String {
    let output = sandbox.start_hook(handler, None, "ls").exits(2);
    output.stdout.trim().to_owned()
}

#[test]
fn the_repair_is_made_only_on_request_and_is_undone() {
    let sandbox = machine();
    let plugin = plugin_at(&sandbox, "1.0.0");
    let before = plugin.snapshot();
    assert_eq!(labels(&sandbox.status()), ["warning slow-start"]);
    sandbox.run(&["patch"]).exits(0);
    sandbox.run(&["heal"]).exits(0);
    before.assert_unchanged();
    assert_eq!(refusal(&sandbox, &entry(&plugin)), "npx");

    sandbox.run(&SLOW_START).exits(0);
    assert_eq!(refusal(&sandbox, &entry(&plugin)), "guard --strict");
    assert_eq!(labels(&sandbox.status()), [""; 0]);

    sandbox.project.remove("node_modules");
    assert_eq!(refusal(&sandbox, &entry(&plugin)), "npx");

    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn heal_makes_it_again_after_an_update_until_it_is_restored() {
    let sandbox = machine();
    plugin_at(&sandbox, "1.0.0");
    sandbox.run(&SLOW_START).exits(0);
    let updated = plugin_at(&sandbox, "1.1.0");
    sandbox.run(&["heal"]).exits(0);
    assert_eq!(refusal(&sandbox, &entry(&updated)), "guard --strict");

    sandbox.run(&["restore"]).exits(0);
    let updated = plugin_at(&sandbox, "1.2.0");
    sandbox.run(&["heal"]).exits(0);
    assert_eq!(entry(&updated)["command"], COMMAND);
}

#[test]
fn heal_makes_it_again_once_the_tool_is_back() {
    let sandbox = machine();
    plugin_at(&sandbox, "1.0.0");
    sandbox.run(&SLOW_START).exits(0);
    let (modules, aside) = (
        sandbox.project.join("node_modules"),
        sandbox.root.join("aside"),
    );
    std::fs::rename(&modules, &aside).unwrap();
    let updated = plugin_at(&sandbox, "1.1.0");
    sandbox.run(&["heal"]).exits(0);
    assert_eq!(entry(&updated)["command"], COMMAND);

    std::fs::rename(&aside, &modules).unwrap();
    sandbox.run(&["heal"]).exits(0);
    assert_eq!(refusal(&sandbox, &entry(&updated)), "guard --strict");
}

// The sandbox starts an intercepted hook only as Claude Code does on Unix.
#[cfg(unix)]
#[test]
fn a_projects_hook_is_served_with_no_change_to_its_file() {
    let sandbox = machine();
    let command = r#"cd "$CLAUDE_PROJECT_DIR" && npx guard --strict"#;
    sandbox.project_settings(&hooks("PreToolUse", &[command]));
    let shared = sandbox.project.read(".claude/settings.json");
    sandbox.run(&SLOW_START).exits(0);
    assert_eq!(sandbox.project.read(".claude/settings.json"), shared);
    assert_eq!(
        refusal(&sandbox, &json!({"command": command})),
        "guard --strict"
    );
    assert_eq!(labels(&sandbox.status()), [""; 0]);
}

#[test]
fn nobody_is_warned_who_would_not_gain() {
    let sandbox = machine();
    let in_background = handlers("PostToolUse", [json!({"command": COMMAND, "async": true})]);
    release(&sandbox, "1.0.0", &in_background);
    assert_eq!(labels(&sandbox.status()), [""; 0]);

    // An author's users have other machines.
    sandbox.project_settings(&hooks("PreToolUse", &[COMMAND]));
    let checked = sandbox.run(&["check", ".", "--format", "json"]).json();
    assert!(!labels(&checked).contains(&"warning slow-start".into()));
}

#[test]
fn on_windows_npx_gets_the_arguments_that_cmd_would_change() {
    let sandbox = machine();
    let output = sandbox.run(&["run", "--fast-start", "--", "npx", "guard", "100%"]);
    let expected = if cfg!(windows) { "npx" } else { "guard 100%" };
    assert_eq!(output.exits(2).stdout.trim(), expected);
}
