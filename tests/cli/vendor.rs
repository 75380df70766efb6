//! `vendor`, with stand-ins for the launchers. The real ones are tried in `tests/packages`.

use crate::support::{Folder, Sandbox, exe, feed, hooks, json, slashed};

const NAMES: [&str; 5] = [
    "linux-x64",
    "linux-arm64",
    "macos-x64",
    "macos-arm64",
    "windows-x64.exe",
];
const SOUND: &str = r#"node "${CLAUDE_PLUGIN_ROOT}/a.js""#;

pub fn release(sandbox: &Sandbox, version: &str) -> Folder {
    let release = sandbox.root.folder("release");
    let script = format!("#!/bin/sh\necho {version} \"$@\"\n");
    for name in NAMES {
        release.write(format!("hookwright-run-{name}"), &script);
    }
    if cfg!(windows) {
        release.program("hookwright-run-windows-x64", &script);
    }
    release
}

fn plugin(sandbox: &Sandbox) -> &Folder {
    let chain = r#"python3 "${CLAUDE_PLUGIN_ROOT}/a.py" || python "${CLAUDE_PLUGIN_ROOT}/a.py""#;
    sandbox
        .project
        .write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    sandbox
        .project
        .write_json("hooks/hooks.json", &hooks("PreToolUse", &[SOUND, chain]));
    sandbox.project.write("a.js", "");
    sandbox.project.write("a.py", "import sys\nsys.exit(2)\n");
    &sandbox.project
}

#[test]
fn only_the_hooks_that_need_it_are_pointed_at_it_and_a_second_run_upgrades() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox);
    sandbox
        .run(&["vendor", ".", "--from", release(&sandbox, "old").as_str()])
        .exits(0);
    let handlers = &plugin.read_json("hooks/hooks.json")["hooks"]["PreToolUse"][0]["hooks"];
    assert_eq!(handlers[0], json!({"type": "command", "command": SOUND}));
    assert_eq!(
        handlers[1]["command"],
        "${CLAUDE_PLUGIN_ROOT}/libexec/hookwright-run"
    );
    assert!(!handlers[1]["args"].to_string().contains("||"));
    sandbox.run(&["check", "--strict"]).exits(0);

    let before = plugin.snapshot();
    sandbox
        .run(&["vendor", ".", "--from", release(&sandbox, "new").as_str()])
        .exits(0)
        .prints("No hook had to change");
    assert!(
        before.changed().len() == NAMES.len()
            && before
                .changed()
                .iter()
                .all(|name| name.starts_with("libexec/hookwright-run"))
    );
    feed(
        sandbox
            .command(plugin.join(exe("libexec/hookwright-run")))
            .arg("a b"),
        "",
    )
    .exits(0)
    .prints("new a b");
}

#[test]
fn a_vendored_line_is_read_back_so_that_a_second_run_leaves_it() {
    for (manifest, event, root) in [
        ("gemini-extension.json", "BeforeTool", "extensionPath"),
        (".codex-plugin/plugin.json", "PreToolUse", "PLUGIN_ROOT"),
    ] {
        let (sandbox, command) = (Sandbox::new(), format!(r#"python3 "${{{root}}}/a.py""#));
        sandbox
            .project
            .write_json(manifest, &json!({"name": "demo", "version": "1.0.0"}));
        sandbox
            .project
            .write_json("hooks/hooks.json", &hooks(event, &[&command]));
        sandbox.project.write("a.py", "");
        let release = release(&sandbox, "1");
        sandbox
            .run(&["vendor", ".", "--from", release.as_str()])
            .exits(0)
            .prints("pointed");
        let before = sandbox.project.snapshot();
        sandbox
            .run(&["vendor", ".", "--from", release.as_str()])
            .exits(0);
        before.assert_unchanged();
        sandbox.run(&["check", "--strict"]).exits(0);
    }
}

#[test]
fn a_missing_platform_is_named_and_a_damaged_launcher_refused() {
    let sandbox = Sandbox::new();
    let (before, release) = (plugin(&sandbox).snapshot(), release(&sandbox, "1"));
    sandbox
        .run(&["vendor", ".", "--from", "nowhere"])
        .exits(3)
        .complains("macos-arm64");
    sandbox
        .run(&["vendor", "hooks", "--from", release.as_str()])
        .exits(3);
    release.write("SHA256SUMS", "00  hookwright-run-linux-x64\n");
    sandbox
        .run(&["vendor", ".", "--from", release.as_str()])
        .exits(3)
        .complains("does not match");
    before.assert_unchanged();
    release.remove("SHA256SUMS");
    release.remove("hookwright-run-macos-x64");
    sandbox
        .run(&["vendor", ".", "--from", release.as_str()])
        .exits(1)
        .prints("no launcher for macos-x64");
}

#[test]
fn an_entry_has_lines_for_copilot_and_one_without_them_gets_them() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("CLAUDE_PLUGIN_ROOT", slashed(&sandbox.project));
    let (plugin, release) = (plugin(&sandbox), release(&sandbox, "1"));
    sandbox
        .run(&["vendor", ".", "--from", release.as_str()])
        .exits(0);
    let vendored = plugin.read_json("hooks/hooks.json");
    let entry = &vendored["hooks"]["PreToolUse"][0]["hooks"][1];
    let in_bash = feed(&mut sandbox.bash(entry["bash"].as_str().unwrap()), "");
    in_bash
        .exits(0)
        .prints("1 run --host claude --dialect bash");
    assert!(
        entry["powershell"]
            .as_str()
            .unwrap()
            .contains(r#"/libexec/hookwright-run.exe" run "#)
    );

    let mut earlier = vendored.clone();
    let fields = earlier["hooks"]["PreToolUse"][0]["hooks"][1]
        .as_object_mut()
        .unwrap();
    fields.remove("bash");
    fields["powershell"] = json!("the author's own");
    plugin.write_json("hooks/hooks.json", &earlier);
    sandbox
        .run(&["vendor", ".", "--from", release.as_str()])
        .exits(0);
    let upgraded = &plugin.read_json("hooks/hooks.json")["hooks"]["PreToolUse"][0]["hooks"][1];
    assert_eq!(
        (&upgraded["bash"], &upgraded["args"]),
        (&entry["bash"], &entry["args"])
    );
    assert_eq!(upgraded["powershell"], "the author's own");
}
