//! Which hooks are ported, and as what.

use super::{HOSTS, commands, group, guard, hooks_of, port};
use crate::support::{Sandbox, hooks, json};

#[test]
fn events_matchers_and_time_outs_get_the_hosts_names_and_units() {
    let sandbox = Sandbox::new();
    let handler = json!({"command": "exit 0", "timeout": 7});
    sandbox.user_settings(&group("PreToolUse", "Bash|Write|mcp__git__.*", handler));
    for (host, event, timeout, matched, missed) in [
        (
            "codex",
            "PreToolUse",
            7,
            "Bash apply_patch mcp__git__log",
            "view_image mcp__web__get",
        ),
        (
            "gemini",
            "BeforeTool",
            7000,
            "run_shell_command write_file mcp_git_log",
            "replace mcp_web_get",
        ),
        (
            "copilot",
            "PreToolUse",
            7,
            "Bash Write Edit git-log",
            "Read web-get",
        ),
    ] {
        let file = port(&sandbox, &[host])["file"].take();
        let entries = sandbox.root.read_json(file.as_str().unwrap());
        let group = &entries["hooks"][event][0];
        assert_eq!(group["hooks"][0]["timeout"], timeout, "{entries:#}");
        let matcher = format!("^(?:{})$", group["matcher"].as_str().unwrap());
        let matcher = regex::Regex::new(&matcher).unwrap();
        assert!(
            matched.split(' ').all(|tool| matcher.is_match(tool)),
            "{matcher}"
        );
        assert!(
            !missed.split(' ').any(|tool| matcher.is_match(tool)),
            "{matcher}"
        );
    }
}

#[cfg(unix)] // On Windows the host starts PowerShell. `tests/hosts/port.rs` has that.
#[test]
fn a_ported_guard_refuses_under_fire_and_has_no_fault() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&guard("grep -q push && echo why >&2 && exit 2; exit 0"));
    for (host, event) in [("gemini", "BeforeTool"), ("copilot", "PreToolUse")] {
        port(&sandbox, &[host]);
        for (command, verdict) in [("git push", "block"), ("ls", "allow")] {
            let input = json!({"command": command}).to_string();
            let args = [
                "fire", event, "--host", host, "--yes", "--input", &input, "--format", "json",
            ];
            let fired = sandbox.run(&args).json();
            assert_eq!(fired["verdict"] == "block", verdict == "block", "{fired:#}");
        }
        let status = sandbox.run(&["status", host, "--format", "json"]).json();
        assert_eq!(crate::support::labels(&status), [""; 0]);
    }
}

#[test]
fn a_dry_run_writes_nothing_and_a_second_run_adds_nothing() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&guard("exit 2"));
    for host in HOSTS {
        let before = sandbox.home.snapshot();
        sandbox
            .run(&["port", host, "--dry-run"])
            .exits(0)
            .prints("would port")
            .prints("--written-for claude");
        before.assert_unchanged();

        assert_eq!(port(&sandbox, &[host])["ported"][0]["state"], "added");
        let ported = sandbox.home.snapshot();
        assert_eq!(port(&sandbox, &[host])["ported"][0]["state"], "unchanged");
        ported.assert_unchanged();
    }
    assert_eq!(hooks_of(&sandbox, "codex")[0]["approval"], "missing");
}

#[test]
fn each_hook_that_cannot_be_ported_gets_a_line_with_the_reason() {
    let plain = || json!({"command": "true"});
    #[rustfmt::skip]
    let rows = [
        ("gemini", group("SubagentStop", "", plain()), "has no event like SubagentStop"),
        ("codex", group("Stop", "", json!({"type": "prompt", "prompt": "Done?"})), "only a command"),
        ("copilot", group("PreToolUse", "", json!({"command": "true", "if": "Bash(git *)"})), "does not obey `if`"),
        ("copilot", group("Stop", "", json!({"command": "true", "async": true})), "would wait for it"),
        ("codex", group("PreToolUse", "Glob", plain()), "Glob"),
    ];
    for (host, settings, reason) in rows {
        let sandbox = Sandbox::new();
        sandbox.user_settings(&settings);
        let before = sandbox.home.snapshot();
        sandbox.run(&["port", host]).exits(0).prints(reason);
        let id = sandbox.listed()[0]["id"].take();
        sandbox.run(&["port", host, id.as_str().unwrap()]).exits(1);
        before.assert_unchanged();
    }
}

#[test]
fn a_limit_is_reported_unless_the_hooks_code_has_no_use_for_it() {
    let asks = r#"echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}'"#;
    for (text, is_reported) in [(asks, true), ("./unread", true), ("exit 2", false)] {
        let sandbox = Sandbox::new();
        sandbox.user_settings(&guard(text));
        let losses = port(&sandbox, &["codex"])["ported"][0]["losses"].to_string();
        assert_eq!(
            losses.contains("lets no hook ask the user"),
            is_reported,
            "{text}"
        );
    }
}

#[cfg(unix)] // On Windows the host starts PowerShell. `tests/hosts/port.rs` has that.
#[test]
fn only_the_users_own_hooks_are_ported_unless_others_are_named() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("Stop", &["echo user"]));
    sandbox.project_settings(&hooks("Stop", &["echo project"]));
    let text = r#"cat "${CLAUDE_PLUGIN_ROOT}/hint""#;
    let plugin = sandbox.claude_plugin("demo", &hooks("SessionStart", &[text]));
    plugin.write("hint", "from the plugin");
    port(&sandbox, &["gemini"]);
    assert_eq!(commands(&sandbox, "gemini"), json!(["echo user"]));

    sandbox
        .run(&["port", "gemini", "project"])
        .exits(1)
        .prints("it belongs to this project");
    port(&sandbox, &["gemini", "demo"]);
    sandbox
        .run(&["fire", "SessionStart", "--host", "gemini", "--yes"])
        .prints("from the plugin");
}

#[test]
fn no_hook_is_made_to_run_twice() {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    // Claude Code runs two identical hooks as one.
    sandbox.user_settings(&hooks("Stop", &["echo a", "echo a", "echo b"]));
    sandbox.codex_hooks(&hooks("Stop", &["echo b"]));
    let report = port(&sandbox, &["codex"]);
    assert_eq!(commands(&sandbox, "codex"), json!(["echo b", "echo a"]));
    assert_eq!(report["not_ported"][0]["running"], true);

    let entries = hooks("SessionStart", &["echo c"]);
    sandbox.claude_plugin("demo", &entries);
    sandbox.copilot_plugin("demo", &entries);
    sandbox
        .run(&["port", "copilot", "demo"])
        .exits(0)
        .prints("already runs it");
    assert_eq!(commands(&sandbox, "copilot"), json!(["echo c"]));
}

#[test]
fn a_copy_under_the_events_other_spelling_runs_already() {
    for (spelling, is_running) in [("agentStop", true), ("subagentStop", false)] {
        let sandbox = Sandbox::new();
        sandbox.user_settings(&hooks("Stop", &["echo a"]));
        sandbox.copilot_hooks(&hooks(spelling, &["echo a"]));
        let report = port(&sandbox, &["copilot"]);
        assert_eq!(report["not_ported"][0]["running"] == true, is_running);
    }
}

#[test]
fn a_pasted_hook_is_told_the_right_names() {
    let sandbox = Sandbox::new();
    sandbox.gemini_settings(&guard("exit 2"));
    sandbox.gemini_settings(&group("AfterTool", "Bash", json!({"command": "true"})));
    let status = sandbox.status();
    let advice_of = |rule: &str| {
        let mut findings = status["findings"].as_array().unwrap().iter();
        findings.find(|it| it["rule"] == rule).unwrap().to_string()
    };
    for (rule, name) in [
        ("unknown-event", "BeforeTool"),
        ("dead-matcher", "run_shell_command"),
    ] {
        let advice = advice_of(rule);
        assert!(
            advice.contains(name) && advice.contains("hookwright port gemini"),
            "{advice}"
        );
    }
}
