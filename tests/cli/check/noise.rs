//! One cause is reported once, and what users are known to have is not reported.

use super::{found, plugin, plugin_in, report, rooted};
use crate::support::{Sandbox, hooks, json};

#[test]
fn text_and_annotations_have_each_cause_once_and_json_and_sarif_every_place() {
    let sandbox = Sandbox::new();
    let direct = (0..6).map(|number| format!("bun {number}"));
    let through_script = (0..3).map(|number| format!(r#"bash "R/x.sh" {number}"#));
    let commands: Vec<_> = direct.chain(through_script).collect();
    let plugin = plugin(
        &sandbox,
        &commands.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    plugin.write("x.sh", "#!/bin/bash\njq .\n");
    let flags = ["check", "--host", "claude,codex", "--os", "linux"];
    for format in ["text", "github"] {
        let printed = sandbox
            .run(&[&flags[..], &["--format", format]].concat())
            .prints("and 5 more hooks have it, also at")
            .prints("and 2 more places")
            .prints("and 2 more hooks have it.")
            .prints("Claude Code on linux; Codex on linux")
            .prints(": 2 errors, 0 warnings.");
        assert_eq!(printed.stdout.matches("needs `bun`").count(), 1);
    }
    let sarif = sandbox.run(&["check", "--format", "sarif"]).json();
    for places in [
        &report(&sandbox, &[])["findings"],
        &sarif["runs"][0]["results"],
    ] {
        assert_eq!(places.as_array().unwrap().len(), 7);
    }
}

#[test]
fn a_fault_that_is_worded_for_each_host_counts_once() {
    let sandbox = Sandbox::new();
    plugin_in(&sandbox.project, &hooks("stop", &["echo a"]));
    sandbox
        .run(&["check", "--host", "claude,codex"])
        .prints("note: Codex, stop:")
        .prints(": 1 error, 0 warnings.");
}

#[test]
fn what_is_required_or_locked_gets_no_warning() {
    let warned = "warning missing-tool";
    for (is_plugin, file, text, expected) in [
        (true, "hookwright.toml", "[check]\nrequires = ['bun']", ""),
        (true, "hookwright.toml", "requires = ['bun>=1.1']", ""),
        (true, "hookwright.toml", "requires = ['uv']", warned),
        (true, "bun.lock", "", warned),
        (false, "bun.lock", "", ""),
        (false, "uv.lock", "", warned),
    ] {
        let sandbox = Sandbox::new();
        sandbox.project.folder(".git");
        sandbox.project.write(file, text);
        let declared = hooks("Stop", &["bun test"]);
        if is_plugin {
            plugin_in(&sandbox.project, &declared);
        } else {
            sandbox.project_settings(&declared);
        }
        assert_eq!(found(&sandbox, &[]), expected, "{file}: {text}");
    }
}

#[test]
fn a_slow_start_is_reported_only_where_it_is_true() {
    let slow = [
        "npx -y checker",
        "npx prettier@latest --check .",
        "bunx checker",
        "uvx --from checker check",
        r#"uv run "R/plain.py""#,
        r#"uv run python "R/inline.py""#,
        r#""R/shebang.py""#,
    ];
    let sound = [
        "npx --no-install checker",
        "npx prettier --check .",
        "checker || npx -y checker",
        "npx -y checker >/dev/null 2>&1 &",
        "uvx checker@1.2",
        "uv run pytest",
        r#"uv run "R/inline.py""#,
        r#"uv run --no-project "R/plain.py""#,
        r#"uv run --script "R/plain.py""#,
        r#"uv run --project "R/" "R/plain.py""#,
        r#"cd "R/" && uv run plain.py"#,
    ];
    let sandbox = Sandbox::new();
    let commands = [&slow[..], &sound].concat();
    let plugin = plugin(&sandbox, &commands);
    let elsewhere = json!({"hooks": {
        "PostToolUse": [{"hooks": [{"type": "command", "command": "npx -y checker", "async": true}]}],
        "Stop": [{"hooks": [{"type": "command", "command": "npx -y checker"}]}],
    }});
    plugin.merge_json("hooks/hooks.json", &elsewhere);
    plugin.write("plain.py", "pass\n");
    plugin.write("inline.py", "# /// script\n# dependencies = []\n# ///\n");
    plugin.script("shebang.py", "#!/usr/bin/env -S uv run\n");

    let text = plugin.read("hooks/hooks.json");
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let report = report(&sandbox, &["--os", "linux"]);
    let findings = report["findings"].as_array().unwrap().iter();
    let reported: Vec<_> = findings
        .filter(|finding| finding["rule"] == "slow-start")
        .map(|finding| lines[finding["line"].as_u64().unwrap() as usize - 1])
        .collect();
    assert_eq!(
        reported,
        slow.map(|command| format!(r#""command": {}"#, json!(rooted(command))))
    );
}
