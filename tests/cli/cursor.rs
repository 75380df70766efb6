//! Cursor, which is known only from its documentation and source.

use crate::support::{Folder, Sandbox, Value, hooks, json, labels};

fn machine() -> (Sandbox, Folder) {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    let own = sandbox.home.folder(".cursor");
    (sandbox, own)
}

fn file(event: &str, handler: Value) -> Value {
    json!({"version": 1, "hooks": {event: [handler]}})
}

fn status(sandbox: &Sandbox) -> Value {
    sandbox
        .run(&["status", "cursor", "--format", "json"])
        .json()
}

#[test]
fn its_own_hooks_and_claude_codes_are_listed_under_its_names() {
    let (sandbox, own) = machine();
    own.write_json(
        "hooks.json",
        &file("afterFileEdit", json!({"command": "exit 0"})),
    );
    sandbox.project.write_json(
        ".cursor/hooks.json",
        &file("sessionEnd", json!({"command": "exit 0"})),
    );
    sandbox.user_settings(&hooks("UserPromptSubmit", &["exit 0"]));
    sandbox.user_settings(&hooks("Notification", &["exit 0"]));
    sandbox.claude_plugin("demo", &hooks("Stop", &["exit 0"]));
    let listed = sandbox.run(&["list", "cursor", "--format", "json"]).json();
    let listed = listed["hooks"].as_array().unwrap().iter();
    let mut events: Vec<_> = listed.map(|hook| hook["event"].as_str().unwrap()).collect();
    events.sort_unstable();
    assert_eq!(
        events,
        ["afterFileEdit", "beforeSubmitPrompt", "sessionEnd", "stop"]
    );
}

#[test]
fn each_finding_says_where_it_comes_from() {
    let sound = || json!({"command": "exit 0"});
    #[rustfmt::skip]
    let rows = [
        (json!({"hooks": {"stop": [sound()]}}), "error invalid-entry"),
        (file("PreToolUse", sound()), "error unknown-event"),
        (file("stop", json!({"command": "exit 0", "timeout": "5"})), "error invalid-entry"),
        (file("preToolUse", json!({"command": "exit 0", "matcher": "Bash"})), "error dead-matcher"),
        // The user's hooks start in Cursor's folder, and not in the project.
        (file("stop", json!({"command": "node ./a.js"})), "error missing-script"),
    ];
    for (content, expected) in rows {
        let (sandbox, own) = machine();
        sandbox.stand_in("node");
        sandbox.project.write("a.js", "");
        own.write_json("hooks.json", &content);
        let report = status(&sandbox);
        assert_eq!(labels(&report), [expected], "{content}");
        let finding = report["findings"][0].to_string();
        assert!(finding.contains("documentation and source"), "{finding}");
    }
}

#[cfg(unix)] // CRLF and the exec bit break a script only on Unix.
#[test]
fn a_script_is_repaired_and_no_entry_is_rewritten() {
    let (sandbox, own) = machine();
    own.write("a.sh", "#!/bin/bash\r\nexit 0\r\n");
    sandbox.stand_in("python");
    own.write("a.py", "");
    let entries = json!([{"command": "./a.sh"}, {"command": "python3 a.py"}]);
    own.write_json(
        "hooks.json",
        &json!({"version": 1, "hooks": {"stop": entries}}),
    );
    let before = own.snapshot();
    sandbox.run(&["patch"]).exits(1);
    assert_eq!(before.changed(), ["a.sh"]);
    assert_eq!(labels(&status(&sandbox)), ["error dead-interpreter"]);
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn no_verb_runs_its_hooks_or_adds_one() {
    let (sandbox, own) = machine();
    own.write_json("hooks.json", &file("stop", json!({"command": "exit 0"})));
    let before = own.snapshot();
    sandbox
        .run(&["fire", "stop", "--host", "cursor", "--yes"])
        .exits(3);
    sandbox.run(&["install", "--yes"]);
    before.assert_unchanged();
}

#[test]
fn check_judges_its_file_and_claude_codes_where_there_is_a_sign_of_it() {
    let (sandbox, _) = machine();
    sandbox.project_settings(&hooks("Stop", &["exit 0"]));
    let hosts = || sandbox.run(&["check", "--format", "json"]).json()["hosts"].take();
    assert_eq!(hosts(), json!(["claude"]));
    sandbox.project.write_json(
        ".cursor/hooks.json",
        &file("stop", json!({"command": "node gone.js"})),
    );
    assert_eq!(hosts(), json!(["claude", "cursor"]));
    sandbox.run(&["check"]).exits(1).prints("missing-script");
}
