//! The verbs for those who write hooks: `check`, `fire`, `test`, `parity` and `vendor`.

use super::recording::Recording;
use crate::support::{Sandbox, handlers, hooks, json};

/// A repository with a broken plugin for Claude Code, another for Codex, and a broken Gemini CLI extension.
fn broken_repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    let claude = sandbox.project.folder("claude");
    claude.write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    let commands = [
        "bash ${CLAUDE_PLUGIN_ROOT}/a.sh",
        r#"python3 "${CLAUDE_PLUGIN_ROOT}/a.py""#,
    ];
    claude.write_json("hooks/hooks.json", &hooks("PreToolUse", &commands));
    claude.write("a.sh", "#!/bin/bash\r\necho ok\r\n");
    claude.write("a.py", "import json, sys\njson.load(sys.stdin)\n");
    let codex = sandbox.project.folder("codex");
    codex.write_json(".codex-plugin/plugin.json", &json!({"name": "lint"}));
    codex.write_json(
        "hooks/hooks.json",
        &hooks("Stop", &[r#"node "${PLUGIN_ROOT}/gone.js""#]),
    );
    let gemini = sandbox.project.folder("gemini");
    gemini.write_json(
        "gemini-extension.json",
        &json!({"name": "notes", "version": "1.0.0"}),
    );
    gemini.write_json(
        "hooks/hooks.json",
        &handlers("BeforeTool", [json!({"command": "echo", "timeout": 5})]),
    );
    sandbox
}

#[test]
fn check() {
    let sandbox = broken_repository();
    let mut recording = Recording::new(&sandbox);
    recording.text_and_json("check");
    recording.sarif("check");
    recording.run("check --format github");
    recording.run("check claude --os windows-no-bash --strict");
    recording.run("check claude --host codex --os macos");
    recording.text_and_json("check --fix --dry-run");
    recording.run_and_show_files("check --fix");
    recording.run_and_show_files("check --fix --unsafe-fixes --format json");
    recording.assert_matches("check");
}

#[test]
fn the_rules_in_a_sarif_log() {
    let sandbox = broken_repository();
    let log = sandbox.run(&["check", "--format", "sarif"]).json();
    let mut lines = String::new();
    for rule in log["runs"][0]["tool"]["driver"]["rules"]
        .as_array()
        .unwrap()
    {
        let path = format!(
            "{}/docs/rules/{}.md",
            env!("CARGO_MANIFEST_DIR"),
            rule["id"].as_str().unwrap()
        );
        let page = json!(std::fs::read_to_string(path).unwrap()).to_string();
        lines += &format!("{rule}\n").replace(&page, r#""[PAGE]""#);
    }
    let mut recording = Recording::new(&sandbox);
    recording.add_section("rules", &lines);
    recording.assert_matches("sarif-rules");
}

const GUARD: &str = r#"case $(cat) in
*'rm -rf'*) echo 'no rm' >&2; exit 2 ;;
*'git status'*) echo '{"decision":"allow"}' ;;
*'ls -l'*) echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}' ;;
*crash*) echo 'it broke' >&2; exit 1 ;;
esac
"#;
const CONTEXT: &str = r#"echo '{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"Be brief"}}'"#;

/// The project as a plugin or extension with a guard and a hook that adds context.
fn guarded(manifest: &str, event: &str, root: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let plugin = &sandbox.project;
    plugin.folder(".git");
    plugin.write_json(manifest, &json!({"name": "demo", "version": "1.0.0"}));
    for (event, script, text) in [
        (event, "guard.sh", GUARD),
        ("SessionStart", "context.sh", CONTEXT),
    ] {
        plugin.merge_json(
            "hooks/hooks.json",
            &hooks(event, &[&format!(r#"sh "${{{root}}}/{script}""#)]),
        );
        plugin.write(script, text);
    }
    sandbox
}

#[test]
fn fire() {
    for (host, manifest, event, root, allowed) in [
        (
            "claude",
            ".claude-plugin/plugin.json",
            "PreToolUse",
            "CLAUDE_PLUGIN_ROOT",
            "ls -l",
        ),
        #[cfg(unix)] // On Windows Codex and Gemini CLI give a command to PowerShell.
        (
            "codex",
            ".codex-plugin/plugin.json",
            "PreToolUse",
            "PLUGIN_ROOT",
            "ls -l",
        ),
        #[cfg(unix)]
        (
            "gemini",
            "gemini-extension.json",
            "BeforeTool",
            "extensionPath",
            "git status",
        ),
    ] {
        let sandbox = guarded(manifest, event, root);
        let mut recording = Recording::new(&sandbox);
        recording.hide_durations();
        for command in ["rm -rf x", allowed, "crash"] {
            let input = json!({"command": command}).to_string();
            for format in ["text", "json"] {
                recording.feed(
                    &[
                        "fire", event, ".", "--host", host, "--input", &input, "--format", format,
                    ],
                    "",
                );
            }
        }
        recording.text_and_json(&format!("fire SessionStart . --host {host}"));
        recording.run(&format!("fire SesionStart . --host {host}"));
        recording.assert_matches(&format!("fire-{host}"));
    }
}

#[test]
fn test() {
    let sandbox = guarded(
        ".claude-plugin/plugin.json",
        "PreToolUse",
        "CLAUDE_PLUGIN_ROOT",
    );
    let case = "event = 'PreToolUse'\ninput.command = 'rm -rf x'\n\n[expect]\nverdict = 'block'\n";
    sandbox.project.write("tests/hooks/right.toml", case);
    sandbox.project.write(
        "tests/hooks/wrong.toml",
        format!("{case}stderr = \"no way\\n\"\n"),
    );
    let mut recording = Recording::new(&sandbox);
    recording.hide_durations();
    recording.hide(r#"time="[\d.]+""#, r#"time="[DURATION]""#);
    recording.text_and_json("test");
    recording.run_and_show_files("test --contract off --junit junit.xml");
    recording.run_and_show_files("test --contract off --update");
    recording.assert_matches("test");
}

#[test]
#[cfg(unix)] // The modes of files.
fn parity() {
    let sandbox = Sandbox::new();
    sandbox.project.write("cases/alike.json", "{}");
    sandbox.project.write("cases/unlike.json", r#"{"a": 1}"#);
    sandbox.project.write("old.sh", "cat\n");
    sandbox.project.write(
        "new.sh",
        "if grep a; then echo x >made; chmod 644 made; echo oh >&2; exit 1; fi; printf {}\n",
    );
    let mut recording = Recording::new(&sandbox);
    recording.hide_durations();
    recording.text_and_json("parity old.sh new.sh --cases cases");
    recording.assert_matches("parity");
}

#[test]
fn vendor() {
    let sandbox = broken_repository();
    for system in [
        "linux-x64",
        "linux-arm64",
        "macos-x64",
        "macos-arm64",
        "windows-x64.exe",
    ] {
        sandbox.root.write(
            format!("release/hookwright-run-{system}"),
            format!("{system}\n"),
        );
    }
    let mut recording = Recording::new(&sandbox);
    recording.run_and_show_files("vendor claude --from ../release");
    recording.run("vendor claude --from ../release --format json");
    recording.run("vendor gemini --from ../release");
    recording.run("vendor codex --from ../nowhere");
    recording.assert_matches("vendor");
}
