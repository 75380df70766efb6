//! An answer that lacks only `hookEventName`.

use super::{Case, QUOTED, assert_cases, entry, labels_of, machine, plugin, plugin_with};
use crate::support::{Folder, Sandbox, handlers, hooks, json, labels};

const DENIES: &str = r#"echo '{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"no"}}'"#;
const ALLOWS: &str = r#"echo '{"hookSpecificOutput":{"permissionDecision":"allow"}}'"#;
const REWRITES: &str = r#"echo '{"hookSpecificOutput":{"updatedInput":{"command":"ls"}}}'"#;
const INFORMS: &str = r#"echo '{"hookSpecificOutput":{"additionalContext":"hint"}}'"#;

fn install(sandbox: &Sandbox, script: &str) -> Folder {
    let plugin = plugin(sandbox, "guard", &[QUOTED]);
    plugin.script("a.sh", script);
    plugin
}

#[test]
fn only_an_answer_that_grants_nothing_is_repaired() {
    let both = format!("if grep -q force; then\n{DENIES}\nelse\n{ALLOWS}\nfi\n");
    let left = Case {
        command: r#"bash "R/a.sh""#,
        found: "error bad-output",
        left: "error bad-output",
        ..Case::default()
    };
    let repaired = Case {
        becomes: r#"[--add-event-name] bash "R/a.sh""#,
        left: "",
        ..left
    };
    assert_cases(
        &machine(),
        &[
            Case {
                files: &[("a.sh", DENIES)],
                ..repaired
            },
            Case {
                files: &[("a.sh", INFORMS)],
                ..repaired
            },
            Case {
                files: &[("a.sh", ALLOWS)],
                ..left
            },
            Case {
                files: &[("a.sh", REWRITES)],
                ..left
            },
            Case {
                files: &[("a.sh", &both)],
                found: "error bad-output, error bad-output",
                left: "error bad-output",
                ..repaired
            },
        ],
    );
}

#[test]
fn heal_makes_the_refusal_count() {
    let sandbox = machine();
    let plugin = install(&sandbox, DENIES);
    sandbox.run(&["heal"]).exits(0);
    let file = plugin.read_json("hooks/hooks.json");
    let answer = sandbox
        .start_hook(entry(&file), Some(&plugin), "ls")
        .exits(0)
        .json();
    assert_eq!(
        answer["hookSpecificOutput"],
        json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no"})
    );
}

#[test]
fn patch_says_why_it_leaves_an_allow() {
    let sandbox = machine();
    install(&sandbox, ALLOWS);
    sandbox
        .run(&["patch", "--format", "json"])
        .exits(1)
        .prints("could allow or change an action");
}

#[test]
fn a_stop_hook_is_repaired_only_if_it_can_let_go() {
    let sandbox = machine();
    plugin_with(&sandbox, "endless", &hooks("Stop", &[QUOTED])).script("a.sh", INFORMS);
    plugin_with(&sandbox, "once", &hooks("Stop", &[QUOTED])).script(
        "a.sh",
        format!("grep -q '\"stop_hook_active\":true' && exit 0\n{INFORMS}\n"),
    );
    assert_eq!(labels(&sandbox.status()), ["error bad-output"; 2]);
    let report = sandbox.run(&["patch", "--format", "json"]).exits(1).json();
    assert_eq!(labels_of(&report, "endless@market"), "error bad-output");
    assert_eq!(labels_of(&report, "once@market"), "");
}

#[test]
fn an_event_that_takes_no_specific_output_is_not_repaired() {
    let sandbox = machine();
    let plugin = plugin_with(&sandbox, "compact", &hooks("PreCompact", &[QUOTED]));
    plugin.script("a.sh", INFORMS);
    let before = plugin.snapshot();
    assert_eq!(
        labels(&sandbox.run(&["patch", "--format", "json"]).exits(1).json()),
        ["error bad-output"]
    );
    before.assert_unchanged();
}

#[test]
fn a_launcher_that_may_be_older_does_not_get_the_option() {
    let sandbox = machine();
    let other = sandbox.bin.program("hookwright-run", "#!/bin/sh\n");
    for launcher in [
        "${CLAUDE_PLUGIN_ROOT}/libexec/hookwright-run",
        other.to_str().unwrap(),
    ] {
        let args = [
            "run",
            "--host",
            "claude",
            "--",
            "bash",
            "${CLAUDE_PLUGIN_ROOT}/a.sh",
        ];
        let declared = handlers("PreToolUse", [json!({"command": launcher, "args": args})]);
        let plugin = plugin_with(&sandbox, "vendored", &declared);
        plugin.script("a.sh", DENIES);
        plugin.program("libexec/hookwright-run", "#!/bin/sh\n");
        sandbox.run(&["patch"]).exits(0);
        let file = plugin.read_json("hooks/hooks.json");
        assert_eq!(entry(&file)["command"], sandbox.spell(sandbox.launcher()));
        assert!(
            entry(&file)["args"]
                .to_string()
                .contains("--add-event-name")
        );
    }
}

#[test]
fn vendor_refuses_a_release_that_lacks_the_option() {
    let sandbox = Sandbox::new();
    let (project, release) = (&sandbox.project, sandbox.root.folder("release"));
    project.write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    project.write_json("hooks/hooks.json", &hooks("PreToolUse", &[QUOTED]));
    project.script("a.sh", DENIES);
    let vendor = || sandbox.run(&["vendor", ".", "--from", release.as_str()]);

    let before = project.snapshot();
    release.write("hookwright-run-linux-x64", "--block-as-json");
    vendor().exits(3).complains("needs --add-event-name");
    before.assert_unchanged();

    release.write(
        "hookwright-run-linux-x64",
        sandbox.run(&["run", "--help"]).stdout,
    );
    vendor().prints("pointed at it");
    assert!(
        project
            .read("hooks/hooks.json")
            .contains("--add-event-name")
    );
}
