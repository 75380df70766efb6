//! Settings, versions and types of handler that decide whether a hook runs.

use super::{listed, machine, says};
use crate::support::{Sandbox, Value, handlers, hooks, json, labels};

fn guard(matcher: &str) -> Value {
    let mut guard = hooks("PreToolUse", &["exit 2"]);
    guard["hooks"]["PreToolUse"][0]["matcher"] = matcher.into();
    guard
}

fn check(sandbox: &Sandbox, os: &str) -> Vec<String> {
    labels(
        &sandbox
            .run(&["check", ".", "--os", os, "--format", "json"])
            .json(),
    )
}

#[test]
fn the_powershell_tool_goes_round_a_guard_for_bash() {
    let mut sandbox = machine();
    sandbox.project_settings(&guard("Bash"));
    let by_default: &[&str] = if cfg!(windows) {
        &["warning dead-matcher"]
    } else {
        &[]
    };
    assert_eq!(labels(&sandbox.status()), by_default);
    assert!(check(&sandbox, "linux").is_empty());
    assert_eq!(check(&sandbox, "windows"), ["warning dead-matcher"]);

    sandbox.set_env("CLAUDE_CODE_USE_POWERSHELL_TOOL", "1");
    sandbox
        .run(&["status", "--verbose"])
        .exits(0)
        .prints("warning[dead-matcher]")
        .prints("Bash|PowerShell");
    sandbox.project_settings(&guard("Bash|PowerShell"));
    assert!(labels(&sandbox.status()).is_empty());
    sandbox.project_settings(&handlers(
        "PreToolUse",
        [json!({"command": "exit 2", "if": "Bash(rm *)"})],
    ));
    assert_eq!(labels(&sandbox.status()), ["warning dead-matcher"]);

    sandbox.project_settings(&json!({"env": {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "0"}}));
    assert!(labels(&sandbox.status()).is_empty());
    assert!(check(&sandbox, "windows").is_empty());
}

#[test]
fn a_plugin_that_managed_settings_enable_counts_as_managed() {
    let sandbox = machine();
    let managed = sandbox.managed_folder();
    sandbox.claude_plugin("vetted", &says("vetted"));
    sandbox.claude_plugin("mine", &says("mine"));
    let policy = json!({"allowManagedHooksOnly": true, "enabledPlugins": {"vetted@market": true}});
    managed.write_json("managed-settings.json", &policy);
    managed.write_json(
        "managed-settings.d/later.json",
        &json!({"disableAllHooks": false}),
    );
    assert_eq!(
        listed(&sandbox),
        ["plugin mine disabled", "plugin vetted works"]
    );
    managed.write_json(
        "managed-settings.d/later.json",
        &json!({"disableAllHooks": true}),
    );
    assert_eq!(
        listed(&sandbox),
        ["plugin mine disabled", "plugin vetted disabled"]
    );
}

#[test]
fn the_version_of_an_install_that_does_not_update_itself_is_found() {
    // Each puts `claude` on PATH.
    type Install = fn(&Sandbox, &str);
    #[cfg(unix)]
    let homebrew: Install = |sandbox, version| {
        let program = sandbox.root.script(
            format!("brew/Caskroom/claude-code@latest/{version}/claude"),
            "#!/bin/sh\n",
        );
        sandbox.bin.symlink("claude", program);
    };
    #[cfg(unix)]
    let apt: Install = |sandbox, version| {
        let list = format!(
            "Package: bash\nVersion: 5.2\n\nPackage: claude-code\nVersion: {version}-1\n\n"
        );
        sandbox.system.write("var/lib/dpkg/status", list);
        sandbox.bin.symlink(
            "claude",
            sandbox.system.script("usr/bin/claude", "#!/bin/sh\n"),
        );
    };
    let winget: Install = |sandbox, version| {
        sandbox.bin.program("claude", "#!/bin/sh\n");
        let rows = format!(
            "{}\n{}\n",
            json!({"type": "summary"}),
            json!({"type": "user", "version": version})
        );
        sandbox.claude.write("projects/p/s.jsonl", rows);
    };
    let installs = [
        #[cfg(unix)]
        homebrew,
        #[cfg(unix)]
        apt,
        winget,
    ];
    for install in installs {
        for (version, expected) in [("2.1.90", &["error ignored-field"][..]), ("2.1.139", &[])] {
            let sandbox = machine();
            install(&sandbox, version);
            sandbox.user_settings(&handlers(
                "Stop",
                [json!({"command": "node", "args": ["-v"]})],
            ));
            assert_eq!(labels(&sandbox.status()), expected, "{version}");
        }
    }
}

#[test]
fn a_session_from_before_an_upgrade_says_nothing_of_the_version() {
    let sandbox = machine();
    let transcript = sandbox
        .claude
        .write("projects/p/s.jsonl", "{\"version\": \"2.1.90\"}\n");
    std::fs::File::options()
        .write(true)
        .open(transcript)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    sandbox.bin.program("claude", "#!/bin/sh\n");
    sandbox.user_settings(&handlers(
        "Stop",
        [json!({"command": "node", "args": ["-v"]})],
    ));
    sandbox.run(&["status"]).exits(0);
}

#[test]
fn a_type_of_handler_that_its_event_refuses_is_an_invalid_entry() {
    let cases = [
        ("SessionStart", "prompt", "error"),
        ("SubagentStart", "agent", "error"),
        ("PermissionRequest", "agent", "error"),
        ("Setup", "http", "error"),
        ("SessionStart", "mcp_tool", "warning"),
        ("Stop", "prompt", ""),
        ("PermissionRequest", "prompt", ""),
        ("SessionEnd", "http", ""),
    ];
    for (event, kind, severity) in cases {
        let sandbox = machine();
        let handler = json!({"type": kind, "prompt": "x", "url": "http://127.0.0.1:1/", "server": "s", "tool": "t"});
        sandbox.project_settings(&handlers(event, [handler]));
        let expected = if severity.is_empty() {
            String::new()
        } else {
            format!("{severity} invalid-entry")
        };
        assert_eq!(
            labels(&sandbox.status()).join(", "),
            expected,
            "{kind} on {event}"
        );
        assert_eq!(
            check(&sandbox, "linux").join(", "),
            expected,
            "{kind} on {event}"
        );
    }
}

#[test]
fn a_switch_among_geminis_events_is_reported_and_removed_on_request() {
    let sandbox = machine();
    let sound = hooks("AfterTool", &["echo a"]);
    sandbox.gemini_settings(&json!({"hooks": {"enabled": true}}));
    sandbox.gemini_settings(&sound);
    assert_eq!(labels(&sandbox.status()), ["warning invalid-entry"]);
    assert_eq!(listed(&sandbox), ["user a works"]);
    sandbox.run(&["patch", "--rule", "invalid-entry"]).exits(0);
    assert_eq!(sandbox.gemini.read_json("settings.json"), sound);

    // Whoever wrote `false` meant something, which only they can put right.
    sandbox.gemini_settings(&json!({"hooks": {"enabled": false}}));
    sandbox
        .run(&["patch", "--rule", "invalid-entry", "--verbose"])
        .prints("Nothing was changed")
        .prints("hooksConfig");
}

#[test]
fn exit_2_is_a_lost_refusal_on_claude_codes_permission_request_alone() {
    let sandbox = machine();
    sandbox.project.folder(".git");
    sandbox
        .project
        .write(".gitattributes", "* text=auto eol=lf\n");
    sandbox.project.write("a.sh", "echo no >&2\nexit 2\n");
    let command = r#"sh "$CLAUDE_PROJECT_DIR/a.sh""#;
    sandbox.project_settings(&hooks("PermissionRequest", &[command]));
    assert_eq!(labels(&sandbox.status()), ["error lost-exit-code"]);
    assert_eq!(check(&sandbox, "linux"), ["error lost-exit-code"]);
    sandbox.project_settings(&hooks("PreToolUse", &[command]));
    assert_eq!(labels(&sandbox.status()), ["warning lost-exit-code"]);

    let deny = json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}});
    sandbox
        .project
        .write("a.sh", format!("echo '{deny}'\nexit 2\n"));
    sandbox.project.write_json(
        ".codex/hooks.json",
        &hooks("PermissionRequest", &["echo no >&2; exit 2"]),
    );
    assert!(check(&sandbox, "linux").is_empty());
}
