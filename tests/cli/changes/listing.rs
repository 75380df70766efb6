//! What counts as added, changed and removed, and how it is shown.

use super::{NOTHING, changes, lines, look, sandbox};
use crate::support::{handlers, hooks, json};

#[test]
fn an_update_is_shown_once_with_its_versions_and_a_diff() {
    let sandbox = sandbox();
    let mut old = hooks("Stop", &["echo same", "echo old"]);
    old["hooks"]["SessionEnd"] = hooks("SessionEnd", &["echo gone"])["hooks"]["SessionEnd"].take();
    sandbox.claude_plugin("demo", &old);
    let first = sandbox.run(&["changes"]).exits(0);
    first.prints("this is the first look").prints("3 hooks");

    let new = ["curl \u{1b}[2J", "echo old --more", "echo same"];
    sandbox.claude_plugin_version("demo", "2.0.0", &hooks("Stop", &new));
    let shown = sandbox.run(&["changes"]).exits(0);
    shown
        .prints("Claude Code, plugin demo@market 1.0.0 -> 2.0.0\n  added    demo@market:Stop:")
        .prints("      + curl \\u{1b}[2J\n  changed  demo@market:Stop:")
        .prints("      - echo old\n      + echo old --more\n  removed  demo@market:SessionEnd:")
        .prints("1 hook added, 1 changed and 1 removed since");
    let again = sandbox.run(&["changes"]).exits(0);
    again.prints("no hook was added, changed or removed since");
}

#[test]
fn a_changed_field_is_named_and_a_secret_is_not_shown() {
    let sandbox = sandbox();
    let settings = |matcher: &str, timeout: u32, token: &str| {
        let http = json!({"type": "http", "url": "http://a.invalid", "headers": {"Key": token}});
        let mut file = handlers(
            "PreToolUse",
            [json!({"command": "true", "timeout": timeout}), http],
        );
        file["hooks"]["PreToolUse"][0]["matcher"] = matcher.into();
        sandbox.user_settings(&file);
    };
    settings("Bash", 5, "old-secret");
    assert_eq!(look(&sandbox)["first_look"], true);
    settings("Edit", 9, "new-secret");
    let report = look(&sandbox);
    assert_eq!(
        lines(&report),
        ["changed user true", "changed user http://a.invalid"]
    );
    assert_eq!(
        report["changed"][0]["fields"],
        json!([
            {"name": "matcher", "old": "Bash", "new": "Edit"},
            {"name": "timeout", "old": 5, "new": 9},
        ])
    );
    assert_ne!(report["changed"][0]["old_id"], report["changed"][0]["id"]);
    assert_eq!(report["changed"][1]["type"], "http");
    assert_eq!(report["changed"][1]["fields"][0]["name"], "headers");
    assert!(!(report.to_string() + &sandbox.home.read(super::RECORD)).contains("-secret"));
}

#[test]
fn a_script_counts_by_its_bytes_and_so_do_the_files_that_it_reaches() {
    let sandbox = sandbox();
    sandbox.stand_in("node");
    let file = hooks("Stop", &[r#"bash "${CLAUDE_PLUGIN_ROOT}/a.sh""#]);
    let release = |version| {
        let plugin = sandbox.claude_plugin_version("demo", version, &file);
        plugin.write(
            "a.sh",
            ". \"$CLAUDE_PLUGIN_ROOT/lib/b.sh\"\nnode \"$CLAUDE_PLUGIN_ROOT/c.js\"\n",
        );
        plugin.write("lib/b.sh", "true\n");
        plugin.write("c.js", "require('./d');\n");
        plugin.write("d.js", "let a = 1;\n");
        plugin.write("README.md", version);
        plugin
    };
    release("1.0.0");
    look(&sandbox);
    release("1.1.0");
    assert_eq!(changes(&sandbox), NOTHING);

    let plugin = release("2.0.0");
    plugin.write("d.js", "let a = 2;\n");
    plugin.remove("lib/b.sh");
    let changed = look(&sandbox)["changed"][0].take();
    assert_eq!(
        [&changed["old_version"], &changed["new_version"]],
        ["1.1.0", "2.0.0"]
    );
    assert_eq!(
        changed["scripts"],
        json!([{"path": "d.js", "change": "changed"}, {"path": "lib/b.sh", "change": "removed"}])
    );

    // Past the size up to which a script is read for its code.
    let huge = "#".repeat(9 << 20);
    plugin.write("lib/b.sh", &huge);
    sandbox.run(&["changes"]).prints("script added: lib/b.sh");
    plugin.write("lib/b.sh", huge + "\ntrue");
    sandbox.run(&["changes"]).prints("script changed: lib/b.sh");
}
