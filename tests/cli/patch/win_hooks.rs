//! Taking over a machine that win-hooks has patched.

use crate::demo_plugin::{entry, release};
use crate::support::{Folder, Sandbox, Value, hooks, json, labels};

const DISPATCH: &str = r#""${CLAUDE_PLUGIN_ROOT}/_hooks/run-hook.cmd""#;

fn root(text: &str) -> String {
    text.replace("R/", "${CLAUDE_PLUGIN_ROOT}/")
}

fn file_of(commands: impl Iterator<Item = String>) -> Value {
    hooks(
        "PreToolUse",
        &commands
            .collect::<Vec<_>>()
            .iter()
            .map(String::as_str)
            .collect::<Vec<_>>(),
    )
}

/// A plugin whose hooks were replaced by these calls of the dispatcher, with these commands in its backup.
fn patched(sandbox: &Sandbox, calls: &[&str], backup: &[&str]) -> Folder {
    let plugin = release(
        sandbox,
        "1.0.0",
        &file_of(
            calls
                .iter()
                .map(|call| format!("{DISPATCH} {}", root(call))),
        ),
    );
    plugin.write("_hooks/run-hook.cmd", ": <<'CMDBLOCK'\nCMDBLOCK\n");
    plugin.write(
        "_hooks/a",
        "#!/bin/bash\nexec bash \"$PLUGIN_ROOT/a.sh\" \"$@\"\n",
    );
    if !backup.is_empty() {
        plugin.write_json(
            "hooks/hooks.json.bak",
            &file_of(backup.iter().map(|command| root(command))),
        );
    }
    plugin
}

#[test]
fn the_backup_gives_each_command_back_by_position_and_the_leftovers_go() {
    let sandbox = Sandbox::new();
    let originals = [
        r#"MODE=strict bash -eu "R/a.sh""#,
        r#"bash "R/a.sh" "two words""#,
        r#"bash "R/a.sh" && bash "R/pre/my_run.sh" x"#,
        r#"bash "R/pre/my_run.sh""#,
        r#"bash "R/a.sh" -k key"#,
        r#"bash "R/my hook.sh""#,
    ];
    let plugin = patched(
        &sandbox,
        &[
            "a",
            r#"a two words""#,
            "a x",
            "my-run",
            "key -k key",
            r#"my hook.sh""#,
        ],
        &originals,
    );
    plugin.script("pre/my_run.sh", "#!/bin/bash\n");
    plugin.script("my hook.sh", "#!/bin/bash\n");
    plugin.script(
        "_hooks/orphan",
        "#!/bin/bash\n# win-hooks: disabled\nexit 0\n",
    );
    let (before, backup) = (
        sandbox.claude.snapshot(),
        plugin.read_json("hooks/hooks.json.bak"),
    );
    assert_eq!(labels(&sandbox.status()), ["error foreign-wrapper"; 6]);
    sandbox
        .run(&["patch"])
        .exits(0)
        .prints("6 with no fault found");
    assert_eq!(plugin.read_json("hooks/hooks.json"), backup);
    assert!(!plugin.join("_hooks").exists() && !plugin.join("hooks/hooks.json.bak").exists());
    sandbox
        .run(&["patch"])
        .exits(0)
        .prints("Nothing was changed");
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn with_no_backup_only_a_command_that_was_kept_whole_is_certain() {
    let sandbox = Sandbox::new();
    let plugin = patched(
        &sandbox,
        &["echo-one-two echo one two three", "echo-hi echo hi", "a"],
        &[],
    );
    plugin.write(
        "_hooks/echo-one-two",
        "#!/bin/bash\nif ! command -v echo; then\n  exit 0\nfi\necho one two three\n",
    );
    let map = json!({"echo-hi": {"requires": "echo", "command": "echo hi"}, "a": {"exec": "bash", "target": "a.sh"}});
    plugin.write_json("_hooks/hooks.map.json", &map);
    let before = plugin.snapshot();
    sandbox
        .run(&["patch", "--verbose"])
        .exits(1)
        .prints("Install the plugin demo@market again");
    let commands = [
        "echo one two three".into(),
        "echo hi".into(),
        format!("{DISPATCH} a"),
    ];
    assert_eq!(
        plugin.read_json("hooks/hooks.json"),
        file_of(commands.into_iter())
    );
    assert_eq!(before.changed(), ["hooks/hooks.json"]);
}

#[test]
fn a_stale_backup_or_an_active_win_hooks_changes_nothing() {
    for backup in [
        &[r#"bash "R/a.sh" old"#, r#"bash "R/a.sh""#][..],
        &[r#"bash "R/a.sh" new"#],
        &[r#"bash "R/gone/a.sh" new"#, r#"bash "R/gone/a.sh""#],
    ] {
        let sandbox = Sandbox::new();
        let before = patched(&sandbox, &["a new", "a"], backup).snapshot();
        sandbox
            .run(&["patch", "--verbose"])
            .exits(1)
            .prints("Install the plugin demo@market again");
        before.assert_unchanged();
    }
    let sandbox = Sandbox::new();
    let before = patched(&sandbox, &["a"], &[r#"bash "R/a.sh""#]).snapshot();
    sandbox.claude_plugin("win-hooks", &json!({"hooks": {}}));
    sandbox
        .run(&["patch", "--verbose"])
        .exits(1)
        .prints("Disable or uninstall the plugin win-hooks@market first");
    before.assert_unchanged();
}

#[test]
fn on_codex_the_added_field_and_the_descriptors_go() {
    for prefix in ["", "cmd /c "] {
        let sandbox = Sandbox::new();
        let mut file = hooks("PreToolUse", &["echo hi"]);
        file["hooks"]["PreToolUse"][0]["hooks"][0]["commandWindows"] =
            format!(r#"{prefix}"${{PLUGIN_ROOT}}\_codex_hooks\run-hook.cmd" echo-hi"#).into();
        let plugin = sandbox.codex_plugin("demo", &file);
        for name in [
            "_codex_hooks/run-hook.cmd",
            "_codex_hooks/run.mjs",
            "_codex_hooks/hooks.map.json",
            "hooks/hooks.json.codex-win-hooks.bak",
        ] {
            plugin.write(name, "{}");
        }
        sandbox.run(&["patch"]).prints("approve");
        assert_eq!(
            entry(&plugin),
            json!({"type": "command", "command": "echo hi"})
        );
        assert_eq!(
            (
                plugin.read_dir().unwrap().count(),
                plugin.join("hooks").read_dir().unwrap().count()
            ),
            (2, 1)
        );
    }
}

#[test]
fn an_overwritten_script_needs_a_reinstall_and_an_authors_own_dispatcher_is_no_sign() {
    let sandbox = Sandbox::new();
    let plugin = release(
        &sandbox,
        "1.0.0",
        &hooks(
            "PreToolUse",
            &[&root(r#""R/check""#), &root(r#""R/hooks/run-hook.cmd" a"#)],
        ),
    );
    plugin.script(
        "check",
        "#!/bin/bash\n# win-hooks: disabled - recursive\nexit 0\n",
    );
    plugin.script("hooks/run-hook.cmd", ": <<'CMDBLOCK'\nCMDBLOCK\n");
    assert_eq!(labels(&sandbox.status()), ["error foreign-wrapper"]);
    sandbox
        .run(&["patch", "--verbose"])
        .exits(1)
        .prints("kept no copy");
}

#[test]
fn a_damaged_pattern_in_settings_is_repaired_and_later_edits_stay() {
    let sandbox = Sandbox::new();
    sandbox.claude.write_json(
        "settings.json.winhooks.bak",
        &hooks("Stop", &[r#"grep -E "id:\s+\d""#, r#"grep "no:\s" old"#]),
    );
    sandbox.user_settings(&hooks(
        "Stop",
        &[r#"grep -E "id:/s+/d""#, r#"grep "no:/s" new"#],
    ));
    sandbox.run(&["patch"]).exits(0);
    assert_eq!(
        sandbox.claude.read_json("settings.json"),
        hooks("Stop", &[r#"grep -E "id:\s+\d""#, r#"grep "no:/s" new"#])
    );
}
