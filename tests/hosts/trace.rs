//! `trace` under each real host.

use crate::codex_approvals::approve_all;
use crate::lab::{AnyHost, Codex, Model, Reply, Wine};
use crate::support::{Sandbox, Value, hooks, json};

const SLOW: &str = "sleep 0.7";
const EXITS_2: &str = "echo 'Not by exit code' >&2; exit 2";

fn denial(host: AnyHost) -> String {
    let specific = json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no"});
    match host {
        AnyHost::Gemini => format!("echo '{}'", json!({"decision": "deny", "reason": "no"})),
        _ => format!("echo '{}'", json!({"hookSpecificOutput": specific})),
    }
}

fn runs_of(shown: &Value, command: &str) -> Vec<Value> {
    let runs = shown["runs"].as_array().unwrap().iter();
    runs.filter(|run| run["command"] == command)
        .cloned()
        .collect()
}

fn assert_three_hooks_are_named(host: AnyHost) {
    let sandbox = Sandbox::new();
    // Copilot CLI starts no hook after a refusal, so each of the two refuses a call of its own.
    let only_for =
        |word: &str, command: &str| format!("grep -q 'touch {word}' || exit 0; {command}");
    let (by_code, by_json) = (only_for("one", EXITS_2), only_for("two", &denial(host)));
    let commands = [SLOW, &by_code, &by_json];
    let file = match host {
        AnyHost::Claude => sandbox.user_settings(&hooks("PreToolUse", &commands)),
        AnyHost::Codex => sandbox.codex_hooks(&hooks("PreToolUse", &commands)),
        AnyHost::Gemini => sandbox.gemini_settings(&hooks("BeforeTool", &commands)),
        AnyHost::Copilot => sandbox.copilot_hooks(&hooks("PreToolUse", &commands)),
    };
    let original = std::fs::read(&file).unwrap();
    sandbox
        .run(&["trace", "on"])
        .exits(0)
        .prints("records 3 hooks");
    if host == AnyHost::Codex {
        approve_all(&sandbox, &Codex(&sandbox).list());
    }
    let calls = ["one", "two", "three"];
    let model = Model::new(calls.map(|name| Reply::shell(&format!("touch {name}"))));
    let session = host.ask(&sandbox, &model, "hi");
    assert_eq!(
        calls.map(|name| sandbox.project.join(name).exists()),
        [false, false, true],
        "{session:?}"
    );

    let shown = sandbox.run(&["trace", "--format", "json"]).json();
    let slow = runs_of(&shown, SLOW);
    assert_eq!(slow.len(), 3, "{shown:#}");
    for run in slow {
        assert!(
            run["ms"].as_u64() >= Some(700) && run["verdict"] == "pass",
            "{run}"
        );
    }
    assert_eq!(shown["tool_call_wait"]["calls"], 3, "{shown:#}");
    let blocked = sandbox
        .run(&["trace", "--blocked", "--format", "json"])
        .json();
    let refusals = blocked["runs"].as_array().unwrap().iter();
    let refusals: Vec<_> = refusals
        .map(|run| json!([run["hook"], run["exit"], run["verdict"]]))
        .collect();
    let listed = sandbox.listed();
    assert_eq!(
        refusals,
        [
            json!([listed[1]["id"], 2, "block"]),
            json!([listed[2]["id"], 0, "block"])
        ]
    );
    assert_eq!(listed[0]["evidence"], "seen");

    sandbox.run(&["trace", "off"]).exits(0);
    assert_eq!(std::fs::read(&file).unwrap(), original);
}

#[test]
fn claude_code() {
    assert_three_hooks_are_named(AnyHost::Claude);
}

#[test]
fn codex() {
    assert_three_hooks_are_named(AnyHost::Codex);
}

#[test]
fn gemini() {
    assert_three_hooks_are_named(AnyHost::Gemini);
}

#[test]
fn copilot() {
    assert_three_hooks_are_named(AnyHost::Copilot);
}

#[test]
fn identical_hooks_run_once_and_a_shared_one_comes_from_the_transcript() {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    let twin = hooks("PreToolUse", &["echo ran >> count"]);
    sandbox.user_settings(&twin);
    sandbox.local_settings(&twin);
    sandbox.project_settings(&hooks("PreToolUse", &[EXITS_2]));
    sandbox
        .run(&["trace", "on"])
        .exits(0)
        .prints("shared with other machines");
    let session = AnyHost::Claude.ask(&sandbox, &Model::runs("true"), "hi");
    assert_eq!(sandbox.project.read("count"), "ran\n", "{session:?}");
    let shown = sandbox.run(&["trace", "--format", "json"]).json();
    assert_eq!(runs_of(&shown, "echo ran >> count").len(), 1);
    let shared = &runs_of(&shown, EXITS_2)[0];
    assert_eq!(
        [&shared["source"], &shared["verdict"]],
        ["transcript", "block"]
    );
}

#[test]
fn exit_code_2_still_refuses_under_wine() {
    let wine = Wine::new();
    let sandbox = &wine.sandbox;
    let script = sandbox.home.write("guard.sh", EXITS_2);
    let quoted = format!("\"{}\"", sandbox.spell(script).replace('\\', "/"));
    sandbox.user_settings(&hooks("PreToolUse", &[&quoted]));
    let in_powershell = "[Console]::Error.WriteLine('Not in PowerShell'); exit 2";
    sandbox.codex_hooks(&hooks("PreToolUse", &[in_powershell]));
    let files = || {
        [
            sandbox.claude.read("settings.json"),
            sandbox.codex.read("hooks.json"),
        ]
    };
    let originals = files();
    wine.run(&["trace", "on"])
        .exits(0)
        .prints("records 2 hooks");

    let session = wine.claude(&Model::runs("echo hi"));
    assert!(session.model_saw("Not by exit code"), "{session:?}");
    let session = wine.codex(&Model::runs("echo hi"));
    assert!(session.model_saw("Not in PowerShell"), "{session:?}");
    let shown = wine.run(&["trace", "--format", "json"]).json();
    for command in [&quoted, in_powershell] {
        let run = &runs_of(&shown, command)[0];
        assert_eq!(json!([run["exit"], run["verdict"]]), json!([2, "block"]));
    }
    wine.run(&["trace", "off"]).exits(0);
    assert_eq!(files(), originals);
}
