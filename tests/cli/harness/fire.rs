//! `fire`. That it agrees with the hosts is tested against them, in `tests/hosts/conformance`.

use super::{GUARD, fire, plugin};
use crate::launcher::survivor;
use crate::support::{Sandbox, Value, handlers, hooks, json};

#[test]
fn it_shows_each_hook_and_the_outcome_and_exits_0_whatever_they_decide() {
    let sandbox = Sandbox::new();
    plugin(&sandbox, &hooks("PreToolUse", &[GUARD]));
    let dangerous = ["--input", r#"{"command": "rm -rf x"}"#];
    assert_eq!(
        [
            fire(&sandbox, &[])["verdict"].clone(),
            fire(&sandbox, &dangerous)["verdict"].clone()
        ],
        ["pass", "block"]
    );
    sandbox
        .run(&[&["fire", "PreToolUse", "."], &dangerous[..]].concat())
        .exits(0)
        .prints("guard.sh")
        .prints("exit 2")
        .prints("no rm")
        .prints("model");
    for decision in ["ask", "allow"] {
        let answer = json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision}});
        plugin(
            &sandbox,
            &hooks("PreToolUse", &[&format!("echo '{answer}'")]),
        );
        assert_eq!(fire(&sandbox, &[])["verdict"], decision);
    }
}

#[test]
fn this_machines_hooks_are_listed_and_run_only_on_a_yes() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("Stop", &["touch ran"]));
    sandbox
        .run(&["fire", "Stop"])
        .exits(3)
        .complains("touch ran")
        .complains("--yes");
    assert!(!sandbox.project.join("ran").exists());
    sandbox.run(&["fire", "Stop", "--yes"]).exits(0);
    assert!(sandbox.project.join("ran").exists());
}

#[test]
fn a_wrong_name_gets_the_nearest_right_one() {
    let sandbox = Sandbox::new();
    plugin(&sandbox, &hooks("PreToolUse", &[GUARD]));
    sandbox
        .run(&["fire", "PreTolUse", "."])
        .exits(3)
        .complains("`PreToolUse`");
    sandbox
        .run(&["fire", "PreToolUse", ".", "--tool", "bsh"])
        .exits(3)
        .complains("`Bash`");
}

#[test]
fn a_lost_decision_is_explained() {
    let sandbox = Sandbox::new();
    for first in ["hello", "{}"] {
        let command = format!(r#"echo '{first}'; echo '{{"decision": "block", "reason": "no"}}'"#);
        plugin(&sandbox, &hooks("PreToolUse", &[&command]));
        let fired = fire(&sandbox, &[]);
        assert_eq!(
            json!([fired["verdict"], fired["findings"][0]["rule"]]),
            json!(["pass", "bad-output"])
        );
    }
}

#[test]
fn a_hook_that_hangs_floods_or_leaves_children_is_cut_off_cleaned_up_and_reported() {
    let sandbox = Sandbox::new();
    survivor::install(&sandbox);
    let all = [
        json!({"command": "echo $$ >hung; trap '' TERM; survivor; exit 0", "timeout": 2}),
        json!({"command": "while :; do printf %065536d 0; done"}),
        json!({"command": "survivor & echo $! >child"}),
    ];
    plugin(&sandbox, &handlers("PreToolUse", all));
    let printed = sandbox
        .run(&["fire", "PreToolUse", "."])
        .exits(0)
        .prints("hangs")
        .prints("bad-output")
        .prints("child")
        .stdout;
    assert!(printed.len() < 100_000);
    // Git Bash's process ids are not those of Windows.
    #[cfg(windows)]
    survivor::assert_none_left(&sandbox);
    #[cfg(unix)]
    for name in ["hung", "child"] {
        let id = sandbox.project.read(name);
        let state = crate::support::feed(
            std::process::Command::new("ps").args(["-o", "stat=", "-p", id.trim()]),
            "",
        )
        .stdout;
        assert!(
            state.trim().is_empty() || state.contains('Z'),
            "{name} is {state}"
        );
    }
}

#[test]
fn each_event_is_refused_only_in_the_ways_that_claude_code_heeds() {
    let specific = |event: &str, fields: &str| {
        format!(r#"echo '{{"hookSpecificOutput": {{"hookEventName": "{event}", {fields}}}}}'"#)
    };
    let (exit_2, block) = (
        "echo no >&2; exit 2",
        r#"echo '{"decision": "block", "reason": "no"}'"#,
    );
    let deny = specific("PermissionRequest", r#""decision": {"behavior": "deny"}"#);
    let decline = specific("Elicitation", r#""action": "decline""#);
    let cases = [
        ("PermissionRequest", exit_2, "continue", "pass bad-output"),
        ("PermissionRequest", exit_2, "block", "pass bad-output"),
        ("PermissionRequest", block, "continue", "pass bad-output"),
        ("PermissionRequest", &deny, "continue", "block"),
        ("PermissionRequest", "exit 1", "block", "block"),
        ("PostToolUseFailure", block, "continue", "block"),
        ("WorktreeCreate", "exit 1", "continue", "block"),
        ("Elicitation", &decline, "continue", "block"),
        ("Notification", exit_2, "continue", "pass"),
    ];
    for (event, command, on_failure, expected) in cases {
        let sandbox = Sandbox::new();
        plugin(
            &sandbox,
            &handlers(
                event,
                [json!({"command": command, "onFailure": on_failure})],
            ),
        );
        let fired = sandbox
            .run(&["fire", event, ".", "--format", "json"])
            .exits(0)
            .json();
        let words = [&fired["verdict"], &fired["findings"][0]["rule"]].map(Value::as_str);
        assert_eq!(
            words.into_iter().flatten().collect::<Vec<_>>().join(" "),
            expected,
            "{event}: {command}"
        );
    }
}
