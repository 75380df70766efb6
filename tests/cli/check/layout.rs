//! An edit of JSON leaves the file as its own formatter would.

use super::plugin_in;
use crate::support::{Sandbox, Value, json};

#[test]
fn what_is_wrapped_unwrapped_or_moved_is_indented_like_the_rest() {
    let handler = |text: &str| json!({"type": "command", "command": format!("echo {text}")});
    let group = |text: &str| json!({"matcher": "Bash", "hooks": [handler(text)]});
    let one = json!({"hooks": {"PreToolUse": [group("a")]}});
    let rows = [
        (one["hooks"].clone(), one.clone()),
        (json!({"hooks": one}), one.clone()),
        (json!({"hooks": {"PreToolUse": group("a")}}), one.clone()),
        (
            json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handler("a")}]}}),
            one.clone(),
        ),
        (
            json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "type": "command", "command": "echo a"}]}}),
            one.clone(),
        ),
        (
            json!({"hooks": {"PreToolUse": [], "preToolUse": [group("a")]}}),
            one.clone(),
        ),
        (
            json!({"hooks": {"pretooluse": [group("b"), group("c")], "PreToolUse": [group("a")]}}),
            json!({"hooks": {"PreToolUse": [group("a"), group("b"), group("c")]}}),
        ),
    ];
    for (step, end) in [("  ", "\n"), ("    ", "\n"), ("\t", "\r\n")] {
        let spell = |value: &Value| {
            format!("{value:#}\n")
                .replace("  ", step)
                .replace('\n', end)
        };
        for (before, after) in &rows {
            let sandbox = Sandbox::new();
            let plugins = [
                plugin_in(&sandbox.project, before),
                sandbox.claude_plugin("demo", before),
            ];
            for (plugin, call) in plugins.iter().zip([&["check", "--fix"][..], &["patch"]]) {
                plugin.write("hooks/hooks.json", spell(before));
                sandbox.run(call).exits(0);
                assert_eq!(
                    plugin.read("hooks/hooks.json"),
                    spell(after),
                    "{call:?} {before}"
                );
            }
        }
    }
}

#[test]
fn what_stood_on_one_line_stays_on_it_and_a_comment_takes_its_line_along() {
    let sandbox = Sandbox::new();
    let file =
        |lines: &str| format!("{{\n  \"hooks\": {{\n    \"Stop\": [\n{lines}\n    ]\n  }}\n}}\n");
    let handler = r#"{"type": "command", "command": "true"}"#;
    sandbox.project.write(
        ".claude/settings.json",
        file(&format!("      // why\n      {handler} // how")),
    );
    sandbox.run(&["check", "--fix"]).exits(0);
    assert_eq!(
        sandbox.project.read(".claude/settings.json"),
        file(&format!("      {{\"hooks\": [{handler}]}}"))
    );
}
