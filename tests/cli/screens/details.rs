//! `status NAME`, `--verbose` and `list`.

use crate::support::{Sandbox, hooks, labels};

fn two_plugins() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.claude_plugin("one", &hooks("Stop", &["absent-a", "absent-b"]));
    sandbox.claude_plugin("codex", &hooks("Stop", &["absent-c"]));
    sandbox.claude_plugin("sound", &hooks("Stop", &["exit 0"]));
    sandbox.user_settings(&hooks("Stop", &["absent-d"]));
    sandbox
}

#[test]
fn a_name_narrows_the_snippets_to_one_plugin_or_hook() {
    let sandbox = two_plugins();
    let listed = sandbox.listed();
    let second = listed.iter().find(|hook| hook["command"] == "absent-b");
    let id = second.unwrap()["id"].as_str().unwrap();
    for (name, expected) in [
        ("--verbose", "abcd"),
        ("one", "ab"),
        ("one@market", "ab"),
        ("codex@market", "c"),
        ("user", "d"),
        (id, "b"),
        (id.rsplit(':').next().unwrap(), "b"),
        ("claude", ""),
    ] {
        let text = sandbox.run(&["status", name]).exits(1).stdout;
        let is_shown = |letter: &char| text.contains(&format!(r#""command": "absent-{letter}""#));
        assert_eq!(
            "abcd".chars().filter(is_shown).collect::<String>(),
            expected,
            "{name}"
        );
    }
    let report = sandbox.run(&["status", id, "--format", "json"]).json();
    assert_eq!(labels(&report), ["error missing-tool"]);
    assert_eq!(report["hooks"], 1);
    sandbox
        .run(&["status", "sound"])
        .exits(0)
        .prints("1 hook: 1 with no fault found");
    // The screen gives the name that leads to the plugin, and not to the host.
    sandbox.run(&["status"]).prints("1 in codex@market");
    sandbox
        .run(&["status", "clade"])
        .exits(3)
        .complains("The nearest is `claude`");
}

#[test]
fn list_shows_what_tells_two_long_commands_apart() {
    let sandbox = Sandbox::new();
    let padding = "--the-same-flag ".repeat(20);
    let commands = ["alpha", "beta"].map(|word| format!("echo {padding}{word} {padding}"));
    sandbox.user_settings(&hooks("Stop", &[&commands[0], &commands[1]]));
    let listed = sandbox.run(&["list"]).prints(" alpha ").prints(" beta ");
    let mut shown = listed.stdout.lines().filter(|line| line.contains("echo"));
    assert!(shown.all(|line| line.len() <= 100), "{listed:?}");
}
