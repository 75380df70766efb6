//! Every place where Claude Code keeps hooks.

mod folders;
mod plugins;
mod settings;

use super::{UNQUOTED, machine, plugin};
use crate::support::{Sandbox, Value, handlers, hooks, json, labels};

fn says(word: &str) -> Value {
    hooks("Stop", &[&format!("echo {word}")])
}

/// "origin word state" for each hook, sorted.
fn listed(sandbox: &Sandbox) -> Vec<String> {
    let line = |hook: &Value| {
        let [origin, summary, state] =
            ["origin", "summary", "state"].map(|key| hook[key].as_str().unwrap());
        format!("{origin} {} {state}", summary.trim_start_matches("echo "))
    };
    let mut lines: Vec<_> = sandbox.listed().iter().map(line).collect();
    lines.sort();
    lines
}

fn frontmatter(word: &str) -> String {
    format!(
        "---\nname: x\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: {word}\n---\nText.\n"
    )
}

#[test]
fn every_settings_file_is_found_from_anywhere_in_the_project() {
    let sandbox = machine();
    sandbox.user_settings(&says("a"));
    sandbox.project_settings(&says("b"));
    sandbox.local_settings(&says("c"));
    sandbox
        .managed_folder()
        .write_json("managed-settings.json", &says("d"));
    sandbox
        .managed_folder()
        .write_json("managed-settings.d/10.json", &says("e"));
    assert_eq!(
        listed(&sandbox),
        [
            "local c works",
            "managed d works",
            "managed e works",
            "project b works",
            "user a works"
        ]
    );

    let mut below = sandbox.hookwright(&["status"]);
    crate::support::feed(below.current_dir(sandbox.project.folder("src/deep")), "")
        .exits(0)
        .prints("5 hooks");

    sandbox.local_settings(&json!({"disableAllHooks": true}));
    assert_eq!(
        listed(&sandbox),
        [
            "local c disabled",
            "managed d works",
            "managed e works",
            "project b disabled",
            "user a disabled"
        ]
    );
    assert_eq!(labels(&sandbox.status()), ["warning unread-file"]);
}

#[test]
fn hooks_where_the_host_never_looks_are_reported() {
    let sandbox = machine();
    sandbox.claude.write_json("hooks.json", &says("a"));
    sandbox.claude.write_json("settings.local.json", &says("b"));
    sandbox
        .project
        .write_json(".claude/hooks/hooks.json", &says("c"));
    assert_eq!(labels(&sandbox.status()), ["error unread-file"; 3]);
}

#[test]
fn only_a_plugins_active_version_counts_in_either_registry() {
    let sandbox = machine();
    sandbox.claude_plugin_version("p", "1.0.0", &says("old"));
    let active = sandbox.claude_plugin_version("p", "2.0.0", &says("new"));
    assert_eq!(listed(&sandbox), ["plugin new works"]);
    let first_version =
        json!({"version": 1, "plugins": {"p@market": {"installPath": active.as_str()}}});
    sandbox
        .claude
        .write_json("plugins/installed_plugins.json", &first_version);
    assert_eq!(listed(&sandbox), ["plugin new works"]);
}

#[test]
fn a_disabled_plugin_is_listed_and_left_alone() {
    let sandbox = machine();
    let before = plugin(&sandbox, "p", &[UNQUOTED]).snapshot();
    sandbox.user_settings(&json!({"enabledPlugins": {"p@market": false}}));
    sandbox
        .run(&["patch", "--verbose"])
        .exits(0)
        .prints("1 disabled")
        .prints("note[unquoted-path]");
    before.assert_unchanged();
}

#[test]
fn a_plugin_of_a_local_marketplace_runs_from_its_source() {
    let sandbox = machine();
    sandbox.claude_plugin("p", &says("copy"));
    let market = sandbox.home.folder("work/market");
    market.write_json(
        ".claude-plugin/marketplace.json",
        &json!({"plugins": [{"name": "p", "source": "./plugins/p"}]}),
    );
    market.write_json("plugins/p/hooks/hooks.json", &says("source"));
    let known =
        json!({"market": {"source": {"source": "directory"}, "installLocation": market.as_str()}});
    sandbox
        .claude
        .write_json("plugins/known_marketplaces.json", &known);
    assert_eq!(listed(&sandbox), ["plugin source works"]);
}

#[test]
fn a_manifest_adds_hooks_and_a_marketplace_entry_replaces_them() {
    let sandbox = machine();
    let plugin = sandbox.claude_plugin("p", &says("file"));
    plugin.write_json("more.json", &hooks("SessionStart", &["echo named"]));
    let inline = hooks("SessionEnd", &["echo inline"])["hooks"].clone();
    plugin.merge_json(
        ".claude-plugin/plugin.json",
        &json!({"hooks": ["./more.json", inline]}),
    );
    assert_eq!(
        listed(&sandbox),
        [
            "plugin file works",
            "plugin inline works",
            "plugin named works"
        ]
    );

    let mut registry = sandbox.claude.read_json("plugins/installed_plugins.json");
    registry["plugins"]["p@market"][0]["entryDeclarations"]["hooks"] =
        says("entry")["hooks"].clone();
    sandbox
        .claude
        .write_json("plugins/installed_plugins.json", &registry);
    assert_eq!(
        listed(&sandbox),
        [
            "plugin entry works",
            "plugin file disabled",
            "plugin inline works",
            "plugin named works"
        ]
    );
    assert_eq!(labels(&sandbox.status()), ["warning unread-file"]);
}

#[test]
fn skills_agents_and_skills_folder_plugins_are_read() {
    let sandbox = machine();
    sandbox
        .claude
        .write("skills/mine/SKILL.md", frontmatter("echo a"));
    sandbox.claude.write(
        "agents/helper.md",
        frontmatter("echo b").replace('\n', "\r\n"),
    );
    sandbox
        .project
        .write(".claude/skills/ours/SKILL.md", frontmatter("echo c"));
    sandbox.claude.write_json(
        "skills/whole/.claude-plugin/plugin.json",
        &json!({"name": "whole"}),
    );
    sandbox
        .claude
        .write_json("skills/whole/hooks/hooks.json", &says("d"));
    let plugin = sandbox.claude_plugin("p", &json!({}));
    plugin.write("skills/theirs/SKILL.md", frontmatter("echo e"));
    plugin.write("agents/theirs.md", frontmatter("echo f"));
    let expected = [
        "agent b works",
        "agent f disabled",
        "plugin d works",
        "skill a works",
        "skill c works",
        "skill e works",
    ];
    assert_eq!(listed(&sandbox), expected);
}

#[test]
fn a_hook_in_frontmatter_is_repaired_in_place() {
    let sandbox = machine();
    let plugin = plugin(&sandbox, "p", &[]);
    plugin.write(
        "skills/s/SKILL.md",
        frontmatter("python3 ${CLAUDE_PLUGIN_ROOT}/a.py # why"),
    );
    let before = plugin.snapshot();
    sandbox
        .run(&["patch"])
        .exits(0)
        .prints("1 with no fault found");
    let text = plugin.read("skills/s/SKILL.md");
    assert!(
        text.contains("# why\n          args: [\"run\",") && text.ends_with("---\nText.\n"),
        "{text}"
    );
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn other_handler_types_are_listed_and_kept() {
    let sandbox = machine();
    let others = [
        json!({"type": "http", "url": "http://127.0.0.1:1/x", "headers": {"A": "$B"}}),
        json!({"type": "mcp_tool", "server": "s", "tool": "t", "input": {"a": 1.50}}),
        json!({"type": "prompt", "prompt": "Is `python3 $X` safe?"}),
        json!({"type": "agent", "prompt": "Check."}),
    ];
    let all = others.iter().cloned().chain([json!({"command": UNQUOTED})]);
    let plugin = super::plugin_with(&sandbox, "p", &handlers("PreToolUse", all));
    let before = plugin.read("hooks/hooks.json");
    sandbox
        .run(&["patch"])
        .exits(0)
        .prints("5 with no fault found");
    assert_eq!(
        plugin.read("hooks/hooks.json"),
        before.replace(UNQUOTED, &super::QUOTED.replace('"', "\\\""))
    );
    let types: Vec<_> = sandbox
        .listed()
        .iter()
        .map(|hook| hook["type"].clone())
        .collect();
    assert_eq!(types, ["http", "mcp_tool", "prompt", "agent", "command"]);
}

#[test]
fn the_settings_path_is_the_one_on_which_hooks_are_judged() {
    let sandbox = machine();
    let tools = sandbox.home.folder("tools");
    tools.program("mytool", "#!/bin/sh\n");
    sandbox.user_settings(&hooks("Stop", &["mytool"]));
    sandbox.run(&["status"]).exits(1);
    sandbox.user_settings(&json!({"env": {"PATH": tools.as_str()}}));
    sandbox.run(&["status"]).exits(0);
}
