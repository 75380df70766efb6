//! However much is wrong, a screen has at most 40 lines of 100 columns.

use super::section;
use crate::support::{Sandbox, hooks};

const GUARD: &str = "#!/bin/sh\nif grep -q rm; then\n  echo Blocked >&2\n  exit 2\nfi\n";

/// 150 hooks in 30 plugins of three hosts, with some 60 causes.
fn crowded_machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.stand_in("python");
    for number in 0..30 {
        let name = format!("a-plugin-with-quite-a-long-name-{number}");
        let (root, event) = match number % 10 {
            0 => ("${PLUGIN_ROOT}", "PreToolUse"),
            1 => ("${extensionPath}", "BeforeTool"),
            2 | 3 => ("${CLAUDE_PLUGIN_ROOT}", "SessionEnd"),
            _ => ("${CLAUDE_PLUGIN_ROOT}", "PreToolUse"),
        };
        let tool = ["gh", "rg", "ruby", "go", "shellcheck", "osascript"][number % 6];
        let commands = [
            format!("a-program-that-only-the-author-of-plugin-{number}-has"),
            format!("bash {root}/guard.sh {number}"),
            format!("{number}-checker && bash \"{root}/guard.sh\""),
            format!("python {root}/log.py {number}"),
            format!("{tool} {number}"),
        ];
        let hooks = hooks(event, &commands.each_ref().map(String::as_str));
        let plugin = match number % 10 {
            0 => sandbox.codex_plugin(&name, &hooks),
            1 => sandbox.gemini_extension(&name, &hooks),
            _ => sandbox.claude_plugin(&name, &hooks),
        };
        plugin.script("guard.sh", GUARD);
        plugin.write("log.py", "print('ok')\n");
    }
    sandbox
}

#[test]
fn a_hundred_and_fifty_hooks_fit_and_the_open_guards_come_first() {
    let mut sandbox = crowded_machine();
    for (verb, columns) in [
        ("status", 80),
        ("status", 250),
        ("patch", 100),
        ("install", 80),
    ] {
        sandbox.set_env("COLUMNS", columns.to_string());
        let screen = sandbox.run(&[verb]).exits(1).stdout;
        let widest = screen.lines().map(|line| line.chars().count()).max();
        assert!(widest <= Some(columns.min(100)), "{verb}:\n{screen}");
        assert!(screen.lines().count() <= 40, "{verb}:\n{screen}");
        assert!(screen.contains(" more causes"), "{verb}:\n{screen}");
        let first = screen.lines().next().unwrap();
        assert!(
            first.ends_with("let everything through:"),
            "{verb}:\n{screen}"
        );
        if verb == "status" {
            assert!(screen.contains(": 150 hooks: "), "{screen}");
            // A lesser section keeps its largest cause.
            assert!(
                section(&screen, "by accident").contains(" in a-plugin"),
                "{screen}"
            );
        }
    }
}
