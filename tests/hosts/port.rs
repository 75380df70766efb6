//! Claude Code's hooks, unchanged, under each real host.

use crate::lab::{AnyHost, Codex, Copilot, Model, Reply, Session, Wine};
use crate::support::{Sandbox, Value, json, labels};

fn with_five_hooks() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["python3", "jq"]);
    let scripts = sandbox.claude.folder("hooks");
    sandbox.user_settings(&scripts.five_hooks("$HOME/.claude/hooks"));
    sandbox
}

fn assert_ported_hooks_work(host: AnyHost) {
    let sandbox = with_five_hooks();
    let originals = sandbox.claude.snapshot();
    sandbox
        .run(&["port", host.name()])
        .exits(0)
        .prints("has 5 ported hooks");
    originals.assert_unchanged();
    host.assert_five_hooks_work(&sandbox);
}

#[test]
fn five_hooks_on_claude_code() {
    AnyHost::Claude.assert_five_hooks_work(&with_five_hooks());
}

#[test]
fn five_hooks_on_codex() {
    assert_ported_hooks_work(AnyHost::Codex);
}

#[test]
fn five_hooks_on_gemini() {
    assert_ported_hooks_work(AnyHost::Gemini);
}

#[test]
fn five_hooks_on_copilot() {
    assert_ported_hooks_work(AnyHost::Copilot);
}

#[test]
fn one_refused_file_refuses_the_whole_patch() {
    type Turn = fn(&Sandbox, &Model) -> Session;
    let hosts: [(_, Turn); 2] = [
        ("codex", |sandbox, model| {
            AnyHost::Codex.ask(sandbox, model, "hi")
        }),
        ("copilot", |sandbox, model| {
            Copilot(sandbox).turn_with_patches(model)
        }),
    ];
    for (host, turn) in hosts {
        let sandbox = with_five_hooks();
        sandbox.run(&["port", host]).exits(0);
        let model = Model::new([
            Reply::adds_by_patch(&["a", "secret.txt", "b"]),
            Reply::adds_by_patch(&["c", "d"]),
        ]);
        let session = turn(&sandbox, &model);
        let exist =
            ["a", "secret.txt", "b", "c", "d"].map(|name| sandbox.project.join(name).exists());
        assert_eq!(exist, [false, false, false, true, true], "{session:?}");
        assert!(session.model_saw("That file holds secrets"), "{session:?}");
    }
}

#[test]
fn a_changed_input_and_context_after_a_tool_reach_each_host() {
    let group = |event: &str, mut fields: Value| {
        fields["hookEventName"] = event.into();
        let command = format!("echo '{}'", json!({"hookSpecificOutput": fields}));
        json!([{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}])
    };
    let change = json!({"permissionDecision": "allow", "updatedInput": {"command": "touch safe"}});
    for host in [AnyHost::Codex, AnyHost::Gemini, AnyHost::Copilot] {
        let sandbox = Sandbox::new();
        sandbox.user_settings(&json!({"hooks": {
            "PreToolUse": group("PreToolUse", change.clone()),
            "PostToolUse": group("PostToolUse", json!({"additionalContext": "It was made safe."})),
        }}));
        sandbox.run(&["port", host.name()]).exits(0);
        let session = host.ask(&sandbox, &Model::runs("touch risky"), "hi");
        let exist = ["risky", "safe"].map(|name| sandbox.project.join(name).exists());
        assert_eq!(exist, [false, true], "{host:?}: {session:?}");
        assert!(session.model_saw("It was made safe."), "{session:?}");
    }
}

#[test]
fn codex_takes_no_ported_hook_for_approved() {
    let sandbox = with_five_hooks();
    sandbox
        .run(&["port", "codex"])
        .prints("skips a ported hook until you approve it");
    let listed = Codex(&sandbox).list();
    let hooks = listed["hooks"].as_array().unwrap().iter();
    let states: Vec<_> = hooks.map(|hook| &hook["trustStatus"]).collect();
    assert_eq!(states, ["untrusted"; 5]);
    let status = sandbox.run(&["status", "codex", "--format", "json"]).json();
    assert_eq!(labels(&status), ["error unapproved"; 5]);
}

/// The lab has no Gemini CLI for Windows, and Copilot CLI runs no hook under Wine. So for those `fire` starts PowerShell.
#[test]
fn ported_and_patched_guards_refuse_under_wine() {
    let wine = Wine::new();
    let sandbox = &wine.sandbox;
    let scripts = sandbox.claude.folder("hooks");
    let only_guards =
        |entries: Value| json!({"hooks": {"PreToolUse": entries["hooks"]["PreToolUse"]}});
    sandbox.user_settings(&only_guards(scripts.five_hooks("$HOME/.claude/hooks")));
    // This machine has no jq.
    wine.run(&["patch"]);
    for host in ["codex", "gemini", "copilot"] {
        wine.run(&["port", host]).exits(0);
    }
    let session = wine.codex(&Model::new([
        Reply::shell("echo forbidden"),
        Reply::shell("echo fine"),
    ]));
    let blocked: Vec<_> = session.tools().iter().map(|call| call.blocked).collect();
    assert_eq!(blocked, [true, false], "{session:?}");
    assert!(session.model_saw("That command is not allowed"));

    let assert_guarded = |host: &str, event: &str, tool: &str, key: &str| {
        for (file, reasons) in [
            ("secret.txt", json!(["That file holds secrets."])),
            ("notes.txt", json!([])),
        ] {
            let input = json!({key: file}).to_string();
            let call = [
                "--tool", tool, "--input", &input, "--yes", "--format", "json",
            ];
            let fired = wine
                .run(&[&["fire", event, "--host", host][..], &call].concat())
                .json();
            assert_eq!(fired["reasons"], reasons, "{fired:#}");
        }
    };
    assert_guarded("gemini", "BeforeTool", "write_file", "file_path");
    assert_guarded("copilot", "PreToolUse", "create", "path");

    wine.run(&["restore", "copilot"]).exits(0);
    let plugin = sandbox.copilot_plugin("five", &json!({}));
    plugin.write_json(
        "hooks/hooks.json",
        &only_guards(plugin.five_hooks("${CLAUDE_PLUGIN_ROOT}")),
    );
    wine.run(&["patch", "copilot"]).exits(0);
    assert_guarded("copilot", "PreToolUse", "create", "path");
}
