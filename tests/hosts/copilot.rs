//! Repairs, healing, the guards and `report`, under the real Copilot CLI.

use crate::lab::{AnyHost, Copilot, Model, Reply};
use crate::support::{Folder, PRODUCT, Sandbox, feed, hooks, json, labels, leaked_call};

const HOST: AnyHost = AnyHost::Copilot;

fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["python3", "jq", "git"]);
    feed(&mut sandbox.sh("git init -q"), "").exits(0);
    sandbox.copilot_trusts_project();
    sandbox
}

fn install_five_hooks(plugin: &Folder) {
    let mut entries = plugin.five_hooks("${CLAUDE_PLUGIN_ROOT}");
    // This empty matcher loses the whole file.
    entries["hooks"]["PostToolUse"] =
        json!([{"matcher": "", "hooks": [{"type": "command", "command": "true"}]}]);
    plugin.write_json("hooks/hooks.json", &entries);
}

fn may_write_secret(sandbox: &Sandbox) -> bool {
    Copilot(sandbox).turn(&Model::new([HOST.writes(sandbox, "secret.txt")]));
    let is_written = sandbox.project.join("secret.txt").exists();
    sandbox.project.remove("secret.txt");
    is_written
}

#[test]
fn a_plugin_of_claude_codes_works_once_it_is_patched() {
    let sandbox = machine();
    let plugin = Copilot(&sandbox).install_plugin("five", &json!({"hooks": {}}));
    install_five_hooks(&plugin);
    let before = plugin.snapshot();
    assert!(may_write_secret(&sandbox));

    sandbox.run(&["patch"]).exits(0);
    assert_eq!(labels(&sandbox.status()), [""; 0]);
    HOST.assert_five_hooks_work(&sandbox);

    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn a_projects_local_hooks_work_on_both_hosts_once_they_are_patched() {
    let sandbox = machine();
    sandbox.claude.folder("");
    let scripts = sandbox.project.folder(".claude/hooks");
    sandbox.local_settings(&scripts.five_hooks("$CLAUDE_PROJECT_DIR/.claude/hooks"));
    sandbox.run(&["patch"]).exits(0);
    HOST.assert_five_hooks_work(&sandbox);
    AnyHost::Claude.assert_five_hooks_work(&sandbox);
}

#[test]
fn a_teams_file_guards_get_the_path_and_the_repository_stays_as_it_is() {
    let in_shell = "jq -r .tool_input.file_path | grep -q secret && exit 2; exit 0";
    let in_python = r#"python3 "$CLAUDE_PROJECT_DIR/file.py""#;
    // At first the one lets everything through, and the other nothing.
    for (guard, lets_through) in [(in_shell, true), (in_python, false)] {
        let sandbox = machine();
        sandbox.project.five_hooks("");
        let mut settings = hooks("PreToolUse", &[guard]);
        settings["hooks"]["PreToolUse"][0]["matcher"] = "Edit|Write".into();
        sandbox.project_settings(&settings);
        let written = || {
            let names = ["secret.txt", "notes.txt"];
            Copilot(&sandbox).turn(&Model::new(names.map(|name| HOST.writes(&sandbox, name))));
            names.map(|name| std::fs::remove_file(sandbox.project.join(name)).is_ok())
        };
        assert_eq!(written(), [lets_through; 2], "{guard}");

        let project = sandbox.project.snapshot();
        sandbox.run(&["patch"]);
        project.assert_unchanged();
        assert_eq!(written(), [false, true], "{guard}");
    }
}

#[test]
fn a_hook_that_cannot_start_no_longer_locks_its_user_out() {
    let sandbox = machine();
    sandbox.bin.remove_program("python3");
    let python = crate::support::find_tool("python3").unwrap();
    sandbox.bin.symlink("python", python);
    sandbox.home.write(
        "guard.py",
        "import json, sys\nif 'forbidden' in json.load(sys.stdin)['toolArgs']['command']:\n    sys.exit(2)\n",
    );
    let guard = json!({"type": "command", "bash": r#"python3 "$HOME/guard.py""#});
    sandbox.copilot_hooks(&json!({"version": 1, "hooks": {"preToolUse": [guard]}}));
    let model = Model::new([
        Reply::shell("touch forbidden"),
        Reply::shell("touch allowed"),
    ]);
    let blocked = || {
        let calls = Copilot(&sandbox).turn(&model).tools();
        Vec::from_iter(calls.iter().map(|call| call.blocked))
    };
    assert_eq!(blocked(), [true, true]);
    let report = sandbox.run(&["report", "--format", "json"]).json();
    assert!(
        report["hooks"]
            .to_string()
            .contains("python3: command not found"),
        "{report:#}"
    );

    sandbox.run(&["patch"]).exits(0);
    assert_eq!(blocked(), [true, false]);
}

#[test]
fn an_update_is_healed_at_the_start_of_a_session() {
    let sandbox = machine();
    let plugin = Copilot(&sandbox).install_plugin("five", &json!({"hooks": {}}));
    sandbox.run(&["install", "copilot"]).exits(0);
    install_five_hooks(&plugin);

    let session = Copilot(&sandbox).turn(&Model::default());
    let shown = format!("{}{}", session.output.stdout, session.output.stderr);
    assert!(shown.contains("6 repaired"), "{:?}", session.output);
    assert_eq!(sandbox.status()["healing"]["copilot"], "working");
    assert!(!may_write_secret(&sandbox));
}

#[test]
fn the_stop_guard_rescues_a_turn_and_the_fence_holds() {
    let sandbox = machine();
    sandbox
        .run(&["install", "copilot", "--guard", "on"])
        .exits(0);
    sandbox
        .project
        .write("scope.toml", "protected = ['secret.txt']\n");
    let fence = format!("'{PRODUCT}' guard write-scope --policy scope.toml");
    sandbox.copilot_hooks(&hooks("preToolUse", &[&fence]));
    let model = Model::new([
        Reply::text(&leaked_call()),
        HOST.writes(&sandbox, "secret.txt"),
        HOST.writes(&sandbox, "notes.txt"),
    ]);
    let session = Copilot(&sandbox).turn(&model);
    assert!(session.model_saw("written out as text"), "{session:?}");
    let exist = ["secret.txt", "notes.txt"].map(|name| sandbox.project.join(name).exists());
    assert_eq!(exist, [false, true], "{session:?}");
}
