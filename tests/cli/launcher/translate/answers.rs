//! What the host is told.

use super::{answer, call, event, patch, refusal, says, shell_call, translated};
use crate::support::{Sandbox, Value, json};

const HOSTS: [&str; 3] = ["codex", "gemini", "copilot"];

#[test]
fn every_form_of_refusal_reaches_every_host_with_its_reason() {
    let sandbox = Sandbox::new();
    let deny = says(
        "PreToolUse",
        json!({"permissionDecision": "deny", "permissionDecisionReason": "why"}),
    );
    let allow = says("PreToolUse", json!({"permissionDecision": "allow"}));
    let forms = [
        "echo why >&2; exit 2".to_owned(),
        r#"echo '{"decision": "block", "reason": "why"}'"#.to_owned(),
        format!("{allow}; echo why >&2; exit 2"),
        format!(r"printf '\357\273\277'; {deny}"),
        format!("echo checking; {deny}"),
        format!("{deny}; exit 1"),
        deny,
    ];
    for host in HOSTS {
        for text in &forms {
            let output = translated(&sandbox, host, "", text, &shell_call(&sandbox, host));
            assert_eq!(
                refusal(host, &answer(output)),
                Some("why"),
                "{host}: {text}"
            );
        }
    }
}

#[test]
fn what_a_host_cannot_do_before_a_tool_becomes_a_refusal_and_never_an_allow() {
    let sandbox = Sandbox::new();
    let ask = says("PreToolUse", json!({"permissionDecision": "ask"}));
    let end = r#"echo '{"continue": false, "stopReason": "enough"}'"#;
    for (host, text, reason) in [
        ("codex", &*ask, "wants the user to confirm"),
        ("codex", end, "enough"),
        ("copilot", end, "enough"),
    ] {
        let answer = answer(translated(
            &sandbox,
            host,
            "",
            text,
            &shell_call(&sandbox, host),
        ));
        assert!(refusal(host, &answer).unwrap().contains(reason), "{answer}");
    }
}

#[test]
fn a_patch_is_refused_for_one_file_and_allowed_only_for_all() {
    let sandbox = Sandbox::new();
    let files = patch("*** Add File: first\n+a\n*** Add File: second\n+a\n");
    let payload = call(&sandbox, "copilot", "Edit", files.into());
    let ask = |text: &str| answer(translated(&sandbox, "copilot", "", text, &payload));
    let allow = says("PreToolUse", json!({"permissionDecision": "allow"}));
    let change = says(
        "PreToolUse",
        json!({"updatedInput": {"file_path": "other"}}),
    );
    for first in [&*allow, "exit 1", "echo {broken}"] {
        let text = format!("if grep -q first; then {first}; else echo why >&2; exit 2; fi");
        assert_eq!(refusal("copilot", &ask(&text)), Some("why"), "{first}");
    }
    assert_eq!(
        ask(&format!("if grep -q first; then {allow}; fi")),
        json!({})
    );
    assert_eq!(ask(&allow), json!({"permissionDecision": "allow"}));
    assert!(refusal("copilot", &ask(&change)).unwrap().contains("other"));
}

#[test]
fn a_changed_input_goes_back_with_the_hosts_names() {
    let sandbox = Sandbox::new();
    let input = json!({"file_path": "b", "content": "y"});
    let text = says("PreToolUse", json!({"updatedInput": input}));
    let payload = call(
        &sandbox,
        "copilot",
        "Write",
        json!({"path": "a", "file_text": "x"}),
    );
    assert_eq!(
        answer(translated(&sandbox, "copilot", "", &text, &payload)),
        json!({"modifiedArgs": {"path": "b", "file_text": "y"}})
    );
    let payload = call(
        &sandbox,
        "gemini",
        "write_file",
        json!({"file_path": "a", "content": "x"}),
    );
    let changed = answer(translated(&sandbox, "gemini", "", &text, &payload));
    assert_eq!(changed["hookSpecificOutput"]["tool_input"], input);
}

#[test]
fn context_a_refused_prompt_and_keep_going_are_said_in_each_hosts_form() {
    let sandbox = Sandbox::new();
    let exit_2 = "echo why >&2; exit 2";
    let blocks = |word: &str| json!({"decision": word, "reason": "why"});
    let context = json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "hint"}});
    #[rustfmt::skip]
    let rows: [(_, _, _, Value); 9] = [
        ("copilot", "SessionStart", "echo hint", json!({"additionalContext": "hint"})),
        ("gemini", "SessionStart", "echo hint", context.clone()),
        ("codex", "SessionStart", "echo hint", context),
        ("copilot", "UserPromptSubmit", exit_2, blocks("block")),
        ("gemini", "BeforeAgent", exit_2, blocks("deny")),
        ("codex", "UserPromptSubmit", exit_2, blocks("block")),
        ("copilot", "Stop", exit_2, blocks("block")),
        ("gemini", "AfterAgent", exit_2, blocks("deny")),
        ("codex", "Stop", exit_2, blocks("block")),
    ];
    for (host, name, text, expected) in rows {
        let output = translated(&sandbox, host, "", text, &event(&sandbox, name, json!({})));
        assert_eq!(answer(output), expected, "{host} {name}");
    }
}

#[test]
fn a_crash_refuses_only_where_it_did_so_before() {
    let sandbox = Sandbox::new();
    for (host, options, refuses) in [
        ("copilot", "", false),
        ("copilot", "--keep-native", true),
        ("copilot", "--on-failure block", true),
        ("gemini", "", false),
        ("gemini", "--on-failure block", true),
    ] {
        let output = translated(
            &sandbox,
            host,
            options,
            "exit 1",
            &shell_call(&sandbox, host),
        );
        let is_refused = output.code == 2 || refusal(host, &answer(output)).is_some();
        assert_eq!(is_refused, refuses, "{host} {options}");
    }
}

#[test]
fn what_is_lost_at_run_time_is_said() {
    let sandbox = Sandbox::new();
    let text = says("PreToolUse", json!({"additionalContext": "hint"}));
    translated(
        &sandbox,
        "gemini",
        "",
        &text,
        &shell_call(&sandbox, "gemini"),
    )
    .prints("Gemini CLI takes no context from a hook before a tool");
}
