//! A guard for `Bash` that the PowerShell tool goes round.

use crate::support::{Sandbox, json, labels};

const SWITCH: &str = "CLAUDE_CODE_USE_POWERSHELL_TOOL";
const REFUSES: &str = "grep -q force && exit 2";
const APPROVES: &str =
    r#"echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}'"#;

#[test]
fn the_matcher_is_widened_on_request_where_that_helps_and_grants_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env(SWITCH, "1");
    let command = |text: &str| json!({"type": "command", "command": text});
    let rows = [
        (
            "Bash",
            vec![command(REFUSES), command("exit 2")],
            "Bash|PowerShell",
        ),
        (
            "^(Bash|Edit)$",
            vec![command("true")],
            "^(Bash|Edit)$|PowerShell",
        ),
        (
            "Bash",
            vec![command("grep -q push && exit 2"), command(APPROVES)],
            "Bash",
        ),
        ("Bash", vec![command("grep -q Bash && exit 2")], "Bash"),
        (
            "Bash",
            vec![json!({"type": "command", "command": "exit 0", "if": "Bash(git *)"})],
            "Bash",
        ),
        (
            "Bash",
            vec![json!({"type": "prompt", "prompt": "Is this safe?"})],
            "Bash",
        ),
    ];
    let groups: Vec<_> = rows
        .iter()
        .map(|(matcher, handlers, _)| json!({"matcher": matcher, "hooks": handlers}))
        .collect();
    sandbox.user_settings(&json!({"hooks": {"PreToolUse": groups}}));
    let before = sandbox.claude.snapshot();

    sandbox.run(&["patch"]).exits(0);
    before.assert_unchanged();

    sandbox.run(&["patch", "--rule", "dead-matcher"]).exits(0);
    let settings = sandbox.claude.read_json("settings.json");
    for (number, (_, handlers, expected)) in rows.iter().enumerate() {
        assert_eq!(
            settings["hooks"]["PreToolUse"][number]["matcher"], *expected,
            "{handlers:?}"
        );
    }
    assert_eq!(labels(&sandbox.status()), ["warning dead-matcher"; 5]);

    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn heal_does_not_widen_a_matcher_that_patch_only_corrected() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env(SWITCH, "1");
    let group = json!({"matcher": "bash", "hooks": [{"type": "command", "command": "exit 2"}]});
    let plugin = sandbox.claude_plugin("guard", &json!({"hooks": {"PreToolUse": [group]}}));
    sandbox.run(&["patch"]).exits(0);
    sandbox.run(&["heal"]).exits(0);
    let file = plugin.read_json("hooks/hooks.json");
    assert_eq!(file["hooks"]["PreToolUse"][0]["matcher"], "Bash");
}
