//! Entries that name the launcher: a repair's are unwrapped, and the user's own stay.

use crate::demo_plugin::state;
use crate::support::{Sandbox, Value, handlers, hooks, json};

#[test]
fn an_entry_in_an_older_form_is_written_afresh_and_still_undone() {
    let sandbox = Sandbox::new();
    let name = sandbox.local_settings(&hooks("Stop", &["jq .a"]));
    let original = sandbox.project.read_json(&name);
    sandbox.run(&["patch"]).exits(0);
    let (repaired, mut older) = (
        sandbox.project.read_json(&name),
        sandbox.project.read_json(&name),
    );
    older["hooks"]["Stop"][0]["hooks"][0]
        .as_object_mut()
        .unwrap()
        .retain(|key, _| key != "bash" && key != "powershell");
    sandbox.project.write_json(&name, &older);
    sandbox
        .run(&["status", "--verbose"])
        .prints("without its arguments");
    sandbox.run(&["patch"]).exits(0);
    assert_eq!(sandbox.project.read_json(&name), repaired);
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(sandbox.project.read_json(&name), original);
}

#[test]
fn with_no_journal_a_codex_entry_is_unwrapped_whatever_the_accounts_shell() {
    for shell in ["/bin/bash", "/bin/zsh"] {
        let mut sandbox = Sandbox::new();
        sandbox.set_env("SHELL", shell);
        sandbox.codex_hooks(&hooks("Stop", &["jq ."]));
        let original = sandbox.codex.snapshot();
        sandbox.run(&["patch"]);
        assert_eq!(original.changed(), ["hooks.json"]);
        state(&sandbox).remove("");
        sandbox.run(&["restore"]).exits(0);
        original.assert_unchanged();
    }
}

fn own_entry(sandbox: &Sandbox, options: &[&str]) -> Value {
    let args = [&["run", "--host", "claude"], options].concat();
    json!({"command": sandbox.launcher(), "args": args})
}

#[test]
fn a_launcher_entry_that_the_user_wrote_comes_back_as_they_wrote_it() {
    let forms: [&[&str]; 5] = [
        &[
            "--timeout",
            "5",
            "--on-failure",
            "block",
            "--",
            "bash",
            "-c",
            "jq .",
        ],
        &["--on-failure", "block", "--", "true"],
        &["--dialect", "sh", "--timeout", "5", "-e", "true"],
        &["-c", "jq ."],
        &["--", "bash", "-c", "jq -r ."],
    ];
    let sandbox = Sandbox::new();
    sandbox.user_settings(&handlers(
        "PreToolUse",
        forms.map(|options| own_entry(&sandbox, options)),
    ));
    let original = sandbox.claude.snapshot();
    sandbox.run(&["patch"]).exits(0);
    assert_eq!(
        sandbox
            .claude
            .read("settings.json")
            .matches("--supply")
            .count(),
        3
    );
    for _ in 0..2 {
        sandbox
            .run(&["uninstall"])
            .exits(0)
            .prints("no repair wrote that entry")
            .prints("Keep ");
        original.assert_unchanged();
    }

    sandbox.user_settings(&handlers(
        "PreToolUse",
        forms[..4]
            .iter()
            .map(|options| own_entry(&sandbox, options)),
    ));
    let original = sandbox.claude.snapshot();
    state(&sandbox).remove("");
    sandbox.run(&["restore"]).exits(0);
    original.assert_unchanged();
}

#[test]
fn the_journal_tells_a_users_entry_from_a_repairs_of_the_same_form() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("Stop", &["jq .a"]));
    sandbox.run(&["patch"]).exits(0);
    let own = handlers(
        "PreToolUse",
        [own_entry(
            &sandbox,
            &["--dialect", "sh", "--needs", "grep", "-e", "true"],
        )],
    );
    sandbox.user_settings(&own);
    sandbox.run(&["heal"]).exits(0);
    let id = sandbox.listed()[1]["id"].as_str().unwrap().to_owned();
    for args in [&["disable", &id][..], &["enable", &id], &["restore"]] {
        sandbox.run(args).exits(0);
    }
    let mut expected = hooks("Stop", &["jq .a"]);
    expected["hooks"]["PreToolUse"] = own["hooks"]["PreToolUse"].clone();
    assert_eq!(sandbox.claude.read_json("settings.json"), expected);
}

#[test]
fn a_repairs_entry_is_unwrapped_after_an_edit_of_it_or_a_new_journal() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("Stop", &["jq .a"]));
    sandbox.run(&["patch"]).exits(0);
    sandbox.claude.write(
        "settings.json",
        sandbox
            .claude
            .read("settings.json")
            .replace("jq .a", "jq .b"),
    );
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(
        sandbox.claude.read_json("settings.json"),
        hooks("Stop", &["jq .b"])
    );

    sandbox.run(&["patch"]).exits(0);
    state(&sandbox).remove("");
    sandbox.run(&["patch"]).exits(0);
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(
        sandbox.claude.read_json("settings.json"),
        hooks("Stop", &["jq .b"])
    );
}

#[test]
fn uninstall_leaves_a_call_of_hookwright_that_the_user_wrote() {
    let sandbox = Sandbox::new();
    let call = json!({"command": sandbox.launcher(), "args": ["heal", "--announce"]});
    sandbox.user_settings(&handlers("SessionStart", [call]));
    sandbox.claude.folder("skills");
    let original = sandbox.claude.snapshot();
    sandbox.run(&["install"]).exits(0);
    sandbox.run(&["uninstall"]).exits(0);
    original.assert_unchanged();
}
