//! Claude Code's rarer events and tools: what refuses there, and which hooks it refuses itself.

use super::Host;
use crate::lab::{Claude, Model, Reply, Session, Wine, installed};
use crate::support::{Sandbox, Value, handlers, hooks, json, labels};

/// The commands print `MARKED` without holding the word, since the host quotes a command to the model.
const EXIT_2: &str = "printf MARK%s ED >&2; exit 2";
const EXIT_1: &str = "printf MARK%s ED >&2; exit 1";
const BLOCK: &str = r#"printf '{"decision":"block","reason":"MARK%s"}' ED"#;
const DENY: &str = r#"printf '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny","message":"MARK%s"}}}' ED"#;

fn fire_blocks(sandbox: &Sandbox, event: &str) -> bool {
    Host::Claude.fire(sandbox, event, ".", &[])["verdict"] == "block"
}

/// A call for which the host asks. With nobody there to answer, it is turned down in the host's own words.
fn asking(sandbox: &Sandbox) -> Session {
    sandbox.user_settings(&json!({"permissions": {"ask": ["Bash"]}}));
    Claude(sandbox).turn_with(
        &Model::runs("touch x"),
        &["hi", "--permission-mode=default", "--init"],
    )
}

#[test]
fn claude_denies_a_permission_when_fire_says_so() {
    let sandbox = Sandbox::new();
    let denies_and_exits_2 = format!("{DENY}; exit 2");
    let rows = [
        (EXIT_2, "continue"),
        (EXIT_2, "block"),
        (EXIT_1, "continue"),
        (EXIT_1, "block"),
    ];
    let rows = rows
        .into_iter()
        .chain([BLOCK, DENY, &denies_and_exits_2].map(|command| (command, "continue")));
    for (command, on_failure) in rows {
        let handler = json!({"command": command, "onFailure": on_failure});
        Host::Claude.declare(&sandbox, &handlers("PermissionRequest", [handler.clone()]));
        let session = asking(&sandbox);
        session.hook("PermissionRequest");
        assert_eq!(
            fire_blocks(&sandbox, "PermissionRequest"),
            session.model_saw("MARKED"),
            "{handler}"
        );
    }
}

#[test]
fn claude_heeds_a_refusal_on_its_other_events_when_fire_says_so() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
    sandbox.project.write(".claude/commands/c.md", "Go.");
    let create = Reply::tool("TaskCreate", json!({"subject": "a", "description": "a"}));
    let complete = Reply::tool("TaskUpdate", json!({"taskId": "1", "status": "completed"}));
    let told: fn(&Session) -> bool = |session| session.model_saw("MARKED");
    let events = [
        ("PostToolUseFailure", Model::runs("false"), "hi", told),
        ("TaskCreated", Model::new([create.clone()]), "hi", told),
        ("TaskCompleted", Model::new([create, complete]), "hi", told),
        ("PostToolBatch", Model::runs("true"), "hi", |session| {
            session.requests.len() == 1
        }),
        ("UserPromptExpansion", Model::default(), "/c", |session| {
            session.requests.is_empty()
        }),
    ];
    for (event, model, prompt, is_heeded) in events {
        for command in [EXIT_2, BLOCK, EXIT_1] {
            Host::Claude.declare(&sandbox, &hooks(event, &[command]));
            let session = Claude(&sandbox).turn_with(&model, &[prompt]);
            session.hook(event);
            assert_eq!(
                fire_blocks(&sandbox, event),
                is_heeded(&session),
                "{event}: {command}"
            );
        }
    }
    Host::Claude.declare(&sandbox, &hooks("WorktreeCreate", &[EXIT_1]));
    let output = Claude(&sandbox).run(&["-p", "hi", "--worktree", "w"]);
    assert_eq!(
        fire_blocks(&sandbox, "WorktreeCreate"),
        output.stderr.contains("Error creating worktree")
    );
}

#[test]
fn claude_refuses_the_types_of_handler_that_status_reports() {
    let events = ["SessionStart", "Setup", "PermissionRequest", "Stop"];
    for kind in ["prompt", "agent", "http", "mcp_tool"] {
        let sandbox = Sandbox::new();
        // The address is the scripted model's, which answers 404.
        let handler = json!({"type": kind, "prompt": "x", "url": "http://127.0.0.1:18080/x", "server": "s", "tool": "t"});
        for event in events {
            sandbox.project_settings(&handlers(event, [handler.clone()]));
        }
        let (status, session) = (sandbox.status(), asking(&sandbox));
        for event in events {
            let is_refusal = |text: &str| {
                ["not supported for", "not available for"]
                    .iter()
                    .any(|it| text.contains(it))
            };
            let runs = session.hooks_of(event);
            // The host passes over an http hook without a word, and reports no prompt hook that it did run.
            let is_refused = runs.iter().any(|run| is_refusal(&run.stderr))
                || (kind == "http" && runs.is_empty());
            let is_its =
                |finding: &Value| finding["event"] == event && finding["rule"] == "invalid-entry";
            let is_reported = status["findings"].as_array().unwrap().iter().any(is_its);
            assert_eq!(is_reported, is_refused, "{kind} on {event}: {session:?}");
        }
    }
}

#[test]
fn claudes_powershell_tool_goes_round_a_guard_when_status_says_so() {
    for (switch, matcher) in [("1", "Bash"), ("1", "Bash|PowerShell"), ("0", "Bash")] {
        let sandbox = Sandbox::new();
        sandbox
            .bin
            .symlink("pwsh", installed("windows/bin/pwsh-linux"));
        let mut settings = hooks("PreToolUse", &[EXIT_2]);
        settings["hooks"]["PreToolUse"][0]["matcher"] = matcher.into();
        settings["env"] = json!({"CLAUDE_CODE_USE_POWERSHELL_TOOL": switch});
        sandbox.user_settings(&settings);
        let call = Reply::tool(
            "PowerShell",
            json!({"command": "Write-Output \"ran-$(6 * 7)\""}),
        );
        let session = Claude(&sandbox).turn(&Model::new([call]));
        let is_reported = labels(&sandbox.status()) == ["warning dead-matcher"];
        assert_eq!(
            is_reported,
            session.model_saw("ran-42"),
            "{switch}, {matcher}: {session:?}"
        );
    }
}

#[test]
fn under_wine_status_warns_wherever_claude_offers_its_powershell_tool() {
    for switch in [None, Some("0"), Some("1")] {
        let wine = Wine::new();
        let mut settings = hooks("PreToolUse", &["exit 2"]);
        settings["hooks"]["PreToolUse"][0]["matcher"] = "Bash".into();
        if let Some(switch) = switch {
            settings["env"] = json!({"CLAUDE_CODE_USE_POWERSHELL_TOOL": switch});
        }
        wine.sandbox.user_settings(&settings);
        let session = wine.claude(&Model::default());
        let tools = session.requests[0]["tools"].as_array().unwrap();
        let is_offered = tools.iter().any(|tool| tool["name"] == "PowerShell");
        let is_reported =
            labels(&wine.run(&["status", "--format=json"]).json()) == ["warning dead-matcher"];
        // With the variable unset the account decides, and the lab has none.
        assert_eq!(is_reported, is_offered || switch.is_none(), "{switch:?}");
    }
}
