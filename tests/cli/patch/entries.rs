//! Faults in a hooks file and its entries: syntax, shape, events, matchers, timeouts.

use super::{labels_of, machine, plugin_with, without_powershell_tool};
use crate::support::{Sandbox, Value, handlers, hooks, json, labels};

const H: &str = r#"{"type": "command", "command": "true"}"#;

/// Each row is a hooks file, what is found, and what `patch` makes of it (nothing, if empty). `H` is a sound handler.
#[track_caller]
fn assert_files(rows: &[(&str, &str, &str)]) {
    let sandbox = without_powershell_tool(machine());
    // The same command in two plugins would be a duplicate.
    let spell = |text: &str, number: usize| {
        text.replace('H', H)
            .replace(r#""true""#, &format!(r#""true {number}""#))
    };
    let plugins: Vec<_> = (0..rows.len())
        .map(|number| plugin_with(&sandbox, &format!("p{number}"), &json!({})))
        .collect();
    for (number, (plugin, (text, ..))) in plugins.iter().zip(rows).enumerate() {
        plugin.write("hooks/hooks.json", spell(text, number));
    }
    let (original, before) = (sandbox.claude.snapshot(), sandbox.status());
    let after = sandbox.run(&["patch", "--format", "json"]).json();
    for (number, (plugin, (text, found, becomes))) in plugins.iter().zip(rows).enumerate() {
        let owner = format!("p{number}@market");
        let (left, becomes) = if becomes.is_empty() {
            (*found, text)
        } else {
            ("", becomes)
        };
        let got = (
            labels_of(&before, &owner),
            plugin.read("hooks/hooks.json"),
            labels_of(&after, &owner),
        );
        assert_eq!(
            got,
            (found.to_string(), spell(becomes, number), left.to_owned()),
            "{text}"
        );
    }
    sandbox.run(&["restore"]).exits(0);
    original.assert_unchanged();
}

#[test]
fn a_syntax_error_is_repaired_only_if_it_has_one_reading() {
    let (sound, fault) = (
        r#"{"hooks": {"Stop": [{"hooks": [H]}]}}"#,
        "error invalid-json",
    );
    assert_files(&[
        (r#"{"hooks": {"Stop": [{"hooks": [H,]}]},}"#, fault, sound),
        (
            r#"{"hooks": {"Stop": [{"hooks": [H]}]}}// end"#,
            fault,
            sound,
        ),
        (&format!("\u{feff}{sound}"), "error encoding", sound),
        (r#"{"hooks": {"Stop": [{"hooks": [H H]}]}}"#, fault, ""),
        (r#"{"hooks": {"Stop": [{"hooks": [H]}"#, fault, ""),
        (
            r#"{"hooks": {"Stop": [{"hooks": [H]}], "Stop": []}}"#,
            fault,
            "",
        ),
    ]);
}

#[test]
fn an_entry_is_put_into_shape_only_if_it_has_one_reading() {
    let (sound, fault) = (
        r#"{"hooks": {"Stop": [{"hooks": [H]}]}}"#,
        "error invalid-entry",
    );
    let with = |fields: &str| sound.replace('H', &format!("{{{fields}}}"));
    assert_files(&[
        (r#"{"Stop": [{"hooks": [H]}]}"#, fault, sound),
        (
            r#"{"hooks": {"hooks": {"Stop": [{"hooks": [H]}]}}}"#,
            fault,
            sound,
        ),
        (r#"{"hooks": {"Stop": [H]}}"#, fault, sound),
        (r#"{"hooks": {"Stop": {"hooks": [H]}}}"#, fault, sound),
        (
            &with(r#""command": "true""#),
            fault,
            &with(r#""command": "true","type": "command""#),
        ),
        (
            &with(r#""type": "command", "command": "true", "timeout": "5""#),
            fault,
            &with(r#""type": "command", "command": "true", "timeout": 5"#),
        ),
        (
            &with(r#""type": "command", "command": "node -v", "args": []"#),
            fault,
            &with(r#""type": "command", "command": "node", "args": ["-v"]"#),
        ),
        (&with(r#""type": "http""#), fault, ""),
        (&with(r#""type": "process", "command": "true""#), fault, ""),
        (r#"{"hooks": [H]}"#, fault, ""),
    ]);
}

#[test]
fn an_event_gets_its_right_capitals_and_a_newer_one_only_a_note() {
    let under = |event: &str| format!(r#"{{"hooks": {{"{event}": [{{"hooks": [H]}}]}}}}"#);
    let fault = "error unknown-event";
    let both = r#"{"hooks": {"Stop": [{"hooks": []}], "stop": [{"hooks": [H]}]}}"#;
    assert_files(&[
        (&under("postToolUse"), fault, &under("PostToolUse")),
        (
            &under("user-prompt-submit"),
            fault,
            &under("UserPromptSubmit"),
        ),
        (
            both,
            fault,
            r#"{"hooks": {"Stop": [{"hooks": []}, {"hooks": [H]}]}}"#,
        ),
        (&under("PreTolUse"), fault, ""),
        (&under("BeforeTool"), fault, ""),
        (&under("PreToolUse:Edit"), fault, ""),
        (&under("QuotaReached"), "note unknown-event", ""),
    ]);
}

#[test]
fn an_event_is_not_corrected_while_that_would_cost_the_whole_file() {
    let text =
        r#"{"hooks": {"preToolUse": [{"hooks": [{"type": "x"}]}], "Stop": [{"hooks": [H]}]}}"#;
    assert_files(&[(text, "error invalid-entry, error unknown-event", "")]);
}

#[test]
fn a_matcher_that_matches_nothing_is_found() {
    let on = |event: &str, matcher: &str| {
        format!(
            r#"{{"hooks": {{"{event}": [{{"matcher": {}, "hooks": [H]}}]}}}}"#,
            json!(matcher)
        )
    };
    let (tool, fault) = (|matcher| on("PreToolUse", matcher), "error dead-matcher");
    assert_files(&[
        (&tool("bash"), fault, &tool("Bash")),
        (&tool("^(edit|write)$"), fault, &tool("^(Edit|Write)$")),
        (
            &on("SessionStart", "Startup"),
            fault,
            &on("SessionStart", "startup"),
        ),
        (&tool("Edit|write"), "warning dead-matcher", ""),
        (&tool("(Edit|Write"), fault, ""),
        (&tool("Bash(git *)"), fault, ""),
        (&tool("Read Bash"), fault, ""),
        (&tool(r#"tool == "Bash" && x"#), fault, ""),
        (&on("SessionStart", "Bash"), fault, ""),
        (&tool("Bash|bash"), "", ""),
        (&tool("mcp__files__(read|write)"), "", ""),
        (&tool("Read, SomeNewTool"), "", ""),
        (&on("Stop", "anything("), "", ""),
    ]);
}

fn found(handler: Value, event: &str) -> Vec<String> {
    let sandbox = without_powershell_tool(Sandbox::new());
    sandbox.user_settings(&handlers(event, [handler]));
    labels(&sandbox.status())
}

#[test]
fn fields_that_do_nothing_or_worse_are_found() {
    assert_eq!(
        found(json!({"command": "true", "if": "Bash(git *)"}), "Stop"),
        ["error dead-matcher"]
    );
    assert_eq!(
        found(json!({"command": "true", "commandWindows": "x"}), "Stop"),
        ["warning ignored-field"]
    );
    assert_eq!(
        found(
            json!({"command": "true", "timeout": 900, "if": "Bash(git *)"}),
            "PreToolUse"
        ),
        [""; 0]
    );
    assert_eq!(
        found(
            json!({"command": "cat \"${CLAUDE_PLUGIN_ROOT}/a\""}),
            "Stop"
        ),
        ["error invalid-entry"]
    );
}

#[test]
fn milliseconds_become_seconds_only_on_request() {
    let sandbox = machine();
    sandbox.user_settings(&handlers(
        "Stop",
        [
            json!({"command": "true", "timeout": 30000}),
            json!({"command": "pwd", "timeout": 3600}),
        ],
    ));
    let timeouts = || {
        [0, 1].map(|at| {
            sandbox.claude.read_json("settings.json")["hooks"]["Stop"][0]["hooks"][at]["timeout"].clone()
        })
    };
    sandbox
        .run(&["patch", "--verbose"])
        .exits(0)
        .prints("warning[timeout-unit]");
    assert_eq!(timeouts(), [30000, 3600]);
    sandbox.run(&["patch", "--rule", "timeout-unit"]).exits(0);
    assert_eq!(timeouts(), [30, 3600]);
}

#[test]
fn a_hook_that_runs_twice_is_found_and_twins_are_not() {
    let sandbox = machine();
    sandbox.user_settings(&hooks("Stop", &["echo once", "echo twice"]));
    sandbox.local_settings(&hooks("Stop", &["echo once"]));
    let plugin = plugin_with(&sandbox, "p", &hooks("Stop", &["echo twice"]));
    assert_eq!(labels(&sandbox.status()), ["warning duplicate-hook"]);

    plugin.merge_json(
        ".claude-plugin/plugin.json",
        &json!({"hooks": "./hooks/hooks.json"}),
    );
    assert_eq!(sandbox.listed().len(), 4);
    sandbox.run(&["patch", "--rule", "duplicate-hook"]).exits(0);
    assert_eq!(
        plugin.read_json(".claude-plugin/plugin.json"),
        json!({"name": "p", "version": "1.0.0"})
    );
}

#[test]
fn a_host_too_old_for_args_is_told_so_and_gets_the_launcher_in_one_line() {
    let sandbox = machine();
    if cfg!(windows) {
        // As npm installs it there.
        sandbox.bin.write("claude.cmd", "");
        let package = json!({"name": "@anthropic-ai/claude-code", "version": "2.1.49"});
        sandbox.bin.write_json(
            "node_modules/@anthropic-ai/claude-code/package.json",
            &package,
        );
    } else {
        sandbox.bin.symlink(
            "claude",
            sandbox
                .home
                .script(".local/share/claude/versions/2.1.49", "#!/bin/sh\n"),
        );
    }
    sandbox.user_settings(&handlers(
        "Stop",
        [json!({"command": "node", "args": ["-v"]})],
    ));
    let plugin = super::plugin(&sandbox, "p", &[super::PYTHON]);
    assert_eq!(
        labels(&sandbox.run(&["patch", "--format", "json"]).exits(1).json()),
        ["error ignored-field"]
    );
    let entry = super::entry(&plugin.read_json("hooks/hooks.json")).clone();
    assert!(
        entry["args"].is_null()
            && entry["command"]
                .as_str()
                .unwrap()
                .contains(" run --host claude "),
        "{entry}"
    );
}
