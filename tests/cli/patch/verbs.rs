//! What the verbs print, and how they exit.

use super::{PYTHON, QUOTED, UNQUOTED, machine, plugin};
use crate::support::{Sandbox, json};

#[test]
fn status_shows_the_source_changes_nothing_and_has_its_json_form() {
    let sandbox = machine();
    let file = plugin(&sandbox, "p", &[UNQUOTED]).join("hooks/hooks.json");
    let before = sandbox.root.snapshot();
    let status = sandbox
        .run(&["status", "claude", "--verbose"])
        .exits(1)
        .prints("error[unquoted-path]: plugin p@market, PreToolUse: ");
    status
        .prints("hooks.json:8:30")
        .prints(&format!("8 |             \"command\": \"{UNQUOTED}\""))
        .prints("^^^^");
    let report = sandbox.status();
    assert_eq!(
        (&report["version"], &report["hooks"]),
        (&json!(1), &json!(1))
    );
    let expected = json!({"rule": "unquoted-path", "severity": "error", "host": "claude", "os": [std::env::consts::OS],
        "file": file, "line": 8, "event": "PreToolUse", "repairable": true});
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(report["findings"][0][key], *value, "{key}");
    }
    before.assert_unchanged();
}

#[test]
fn a_dry_run_shows_the_diff_and_writes_nothing() {
    let sandbox = machine();
    plugin(&sandbox, "p", &[UNQUOTED, PYTHON]).script("a.sh", "#!/bin/sh\r\n");
    let before = sandbox.root.snapshot();
    let dry = sandbox
        .run(&["patch", "--dry-run"])
        .exits(1)
        .prints(&format!("-            \"command\": \"{UNQUOTED}\""));
    assert_eq!(
        dry.stdout.contains("CRLF become LF"),
        cfg!(unix),
        "CRLF breaks bash only on Unix"
    );
    dry.prints("+            \"args\": [\"run\"")
        .prints("nothing was changed");
    before.assert_unchanged();
    let planned = sandbox
        .run(&["patch", "--dry-run", "--format", "json"])
        .json();
    assert_eq!(
        planned["changes"],
        sandbox.run(&["patch", "--format", "json"]).exits(0).json()["changes"]
    );
}

#[test]
fn patch_names_what_starts_running_and_when() {
    let sandbox = machine();
    sandbox.stand_in("npm");
    plugin(&sandbox, "p", &[UNQUOTED, "echo sound", "prettier ."]);
    let id = sandbox.listed()[0]["id"].as_str().unwrap().to_owned();
    let patched = sandbox
        .run(&["patch", "--verbose"])
        .exits(1)
        .prints(&format!("now start running:\n  {id}  {QUOTED}\n\n"));
    let end = "3 hooks: 2 with no fault found, 1 off, 0 broken.\nTo install what is missing: npm install --global prettier\n";
    assert!(patched.prints("/reload-plugins").stdout.ends_with(end));
}

#[test]
fn a_sound_machine_is_not_touched() {
    let sandbox = machine();
    plugin(&sandbox, "p", &[QUOTED]);
    let before = sandbox.root.snapshot();
    sandbox
        .run(&["patch"])
        .exits(0)
        .prints("1 with no fault found");
    before.assert_unchanged();
}

#[test]
fn a_named_rule_is_the_only_one_repaired() {
    let sandbox = machine();
    let plugin = plugin(&sandbox, "p", &[UNQUOTED]);
    plugin.script("a.sh", "\u{feff}#!/bin/sh\n");
    let before = plugin.snapshot();
    sandbox
        .run(&["patch", "--rule", "clrf"])
        .exits(3)
        .complains("`crlf`");
    sandbox.run(&["patch", "--rule", "encoding"]).exits(1);
    assert_eq!(before.changed(), ["a.sh"]);
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let mut sandbox = machine();
    plugin(&sandbox, "p", &[UNQUOTED]);
    let is_coloured = |sandbox: &Sandbox| sandbox.run(&["status"]).stdout.contains('\u{1b}');
    assert!(!is_coloured(&sandbox));
    sandbox.set_env("CLICOLOR_FORCE", "1");
    assert!(is_coloured(&sandbox));
    sandbox.set_env("NO_COLOR", "1");
    assert!(!is_coloured(&sandbox));
}

#[test]
fn status_shows_what_the_launcher_had_to_answer_for() {
    let sandbox = machine();
    plugin(&sandbox, "p", &[QUOTED]);
    sandbox
        .run_with_stdin(
            &["run", "--host", "claude", "--", "python", "gone.py"],
            "{}",
        )
        .exits(0);
    sandbox
        .run(&["status", "--verbose"])
        .prints("the launcher had to answer")
        .prints("gone.py");
}

#[test]
fn every_rule_has_a_page() {
    let sandbox = Sandbox::new();
    for rule in sandbox
        .run(&["explain", "--format", "json"])
        .exits(0)
        .json()["rules"]
        .as_array()
        .unwrap()
    {
        sandbox
            .run(&["explain", rule["rule"].as_str().unwrap()])
            .exits(0)
            .prints("Symptom\n")
            .prints("Cause\n")
            .prints("Repair\n");
    }
    sandbox
        .run(&["explain", "dead-interpeter"])
        .exits(3)
        .complains("`dead-interpreter`");
}

#[test]
fn a_mistake_on_the_command_line_never_exits_2() {
    let sandbox = Sandbox::new();
    sandbox.run(&["repair"]).exits(1);
    sandbox.run(&["status", "--colour"]).exits(3);
    sandbox
        .run(&["status", "windsurf"])
        .exits(3)
        .complains("claude, codex, gemini");
    assert!(
        sandbox.run(&[]).exits(0).json()["systemMessage"]
            .as_str()
            .unwrap()
            .contains("without arguments")
    );
}

/// There are more files than one batch holds, and no temporary file can be renamed into its place.
#[test]
#[cfg(target_os = "linux")] // /dev/shm is the other disk.
fn many_files_are_repaired_and_restored_with_the_state_folder_on_another_disk() {
    let (mut sandbox, elsewhere) = (machine(), tempfile::tempdir_in("/dev/shm").unwrap());
    sandbox.set_env("HOOKWRIGHT_HOME", elsewhere.path());
    for number in 0..40 {
        plugin(&sandbox, &format!("p{number}"), &[UNQUOTED]).chmod("hooks/hooks.json", 0o640);
    }
    let before = sandbox.claude.snapshot();
    sandbox.run(&["patch"]).exits(0);
    let changed = before.changed();
    assert!(
        changed.len() == 40 && changed.iter().all(|name| name.ends_with("hooks.json")),
        "{changed:?}"
    );
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}
