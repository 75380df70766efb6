//! What Copilot CLI loads, and what is wrong with it.

use super::{found, machine};
use crate::support::{Sandbox, Value, hooks, json, labels};

fn says(word: &str) -> Value {
    json!({"version": 1, "hooks": {"sessionEnd": [{"command": format!("echo {word}")}]}})
}

#[test]
fn every_place_that_it_reads_is_listed_and_no_other() {
    let sandbox = machine();
    let claudes = |word: &str| hooks("SessionEnd", &[&format!("echo {word}")]);
    sandbox
        .copilot
        .write_json("hooks/deep/a.json", &says("user"));
    sandbox
        .copilot
        .write_json("settings.json", &says("settings"));
    sandbox
        .project
        .write_json(".github/hooks/a.json", &says("github"));
    sandbox.project_settings(&claudes("project"));
    sandbox.local_settings(&claudes("local"));
    sandbox
        .project
        .write_json(".github/copilot/settings.json", &says("repository"));
    sandbox.copilot_plugin("demo", &claudes("plugin"));
    sandbox.user_settings(&claudes("unread"));
    for name in [".hidden.json", "a.jsonc", "a.json.bak"] {
        sandbox
            .project
            .folder(".github/hooks")
            .write_json(name, &says("unread"));
    }
    let listed = sandbox.run(&["list", "copilot", "--format", "json"]).json();
    let listed = listed["hooks"].as_array().unwrap().iter();
    let mut words: Vec<_> = listed
        .map(|it| &it["summary"].as_str().unwrap()[5..])
        .collect();
    words.sort_unstable();
    assert_eq!(
        words.join(" "),
        "github local plugin project repository settings user"
    );
}

#[test]
fn each_fault_of_an_entry_is_found() {
    #[rustfmt::skip]
    let rows = [
        ("preToolUse", json!({"command": "exit 0", "matcher": "bash|powershell"}), ""),
        ("PreToolUse", json!({"command": "exit 0", "matcher": "Bash"}), ""),
        ("preToolUse", json!({"command": "exit 0", "matcher": "Bash"}), "error dead-matcher"),
        ("preToolUse", json!({"command": "exit 0", "matcher": ""}), "error invalid-entry"),
        ("preToolUse", json!({"command": "exit 0", "timeoutSec": "5"}), "error invalid-entry"),
        ("preToolUse", json!({"timeoutSec": 5}), "error invalid-entry"),
        ("beforeTool", json!({"command": "exit 0"}), "error unknown-event"),
        ("preToolUse", json!({"exec": "no-such-program"}), "error missing-tool"),
    ];
    for (event, handler, expected) in rows {
        let sandbox = machine();
        sandbox.copilot_hooks(&json!({"version": 1, "hooks": {event: [handler]}}));
        assert_eq!(found(&sandbox), expected, "{event} {handler}");
    }
}

#[test]
fn a_variable_after_exec_is_filled_in_only_for_a_plugin() {
    let sandbox = machine();
    sandbox.stand_in("node");
    sandbox.project.write("a.js", "");
    let file = json!({"hooks": {"preToolUse": [{"exec": "node", "args": ["${COPILOT_PROJECT_DIR}/a.js"]}]}});
    sandbox.copilot_plugin("demo", &file);
    assert_eq!(found(&sandbox), "");
    sandbox.copilot_plugin("demo", &json!({"hooks": {}}));
    sandbox.copilot_hooks(&file);
    assert_eq!(found(&sandbox), "error invalid-entry");
}

#[cfg(unix)] // The exec bit.
#[test]
fn a_script_needs_no_exec_bit_where_the_host_sets_it() {
    for (command, expected) in [
        ("./a.sh", ""),
        ("cd . && ./a.sh", "error not-executable"),
        (r#""$COPILOT_PROJECT_DIR/a.sh""#, "error not-executable"),
    ] {
        let sandbox = machine();
        sandbox.project.write("a.sh", "#!/bin/bash\n");
        sandbox.copilot_hooks(&json!({"hooks": {"sessionEnd": [{"bash": command}]}}));
        assert_eq!(found(&sandbox), expected, "{command}");
    }
}

#[test]
fn a_projects_hooks_wait_for_trust() {
    let sandbox = machine();
    sandbox
        .project
        .write_json(".github/hooks/a.json", &says("a"));
    assert_eq!(found(&sandbox), "");
    sandbox
        .copilot
        .write("config.json", "// Managed automatically.\n{}");
    assert_eq!(found(&sandbox), "error unapproved");
}

#[test]
fn claude_codes_file_is_judged_for_copilot_only_where_there_is_a_sign_of_it() {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox.project_settings(&hooks("SessionStart", &["echo hint"]));
    let checked = |flags: &[&str]| {
        let report = sandbox.run(&[&["check", "--format", "json"], flags].concat());
        labels(&report.json()).join(", ")
    };
    assert_eq!(checked(&[]), "");
    assert_eq!(checked(&["--host", "copilot"]), "error untranslated");
    sandbox.project.write(".github/copilot-instructions.md", "");
    assert_eq!(checked(&[]), "error untranslated");
    assert_eq!(checked(&["--host", "claude"]), "");

    assert_eq!(labels(&sandbox.status()), [""; 0]);
    sandbox.copilot_trusts_project();
    assert_eq!(labels(&sandbox.status()), ["error untranslated"]);
}
