//! The table of intercepts and the terminal's folders, as version 1 stored them. Never edit the copies.

use crate::support::{Sandbox, hooks};

fn store(sandbox: &Sandbox, name: &str, copy: &str) {
    let text = copy.replace("{{home}}", sandbox.home.as_str());
    sandbox.home.write(format!(".hookwright/{name}"), text);
}

#[test]
fn the_table_keeps_its_entries_and_its_leave_to_connect() {
    let sandbox = Sandbox::new();
    let table = "intercepts/claude/table.json";
    store(&sandbox, table, include_str!("intercepts-1.json"));
    let skill = "---\nname: s\nhooks:\n  Stop:\n    - hooks:\n        - {type: command, command: jq .}\n---\n";
    sandbox.claude.symlink(
        "skills/s/SKILL.md",
        sandbox.home.write("dotfiles/SKILL.md", skill),
    );
    sandbox.user_settings(&hooks("Stop", &["true"]));
    sandbox.run(&["heal"]).exits(0);
    let prefix = &sandbox.claude.read_json("settings.json")["env"]["CLAUDE_CODE_SHELL_PREFIX"];
    assert!(
        sandbox
            .home
            .read(prefix.as_str().unwrap())
            .contains("--off -e \"echo off\"")
    );
}

#[test]
fn the_launcher_looks_in_the_terminals_folders() {
    let sandbox = Sandbox::new();
    store(
        &sandbox,
        "terminal-path.json",
        include_str!("terminal-path-1.json"),
    );
    sandbox.home.script("tools/tool", "#!/bin/sh\nexit 7\n");
    sandbox.run(&["run", "--", "tool"]).exits(7);
}
