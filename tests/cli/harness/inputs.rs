//! What a hook is given under `fire` and `test`: its payload, and the folder that it runs from.

use super::{GUARD, fire, plugin};
use crate::support::{Sandbox, hooks, json};

#[test]
fn an_input_that_the_host_never_sends_gets_a_warning_and_is_fired_all_the_same() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &hooks("PreToolUse", &[":"]));
    for (flags, input, expected) in [
        ("--tool Bash", r#"{"command": "ls", "timeout": 5}"#, ""),
        ("--tool mcp__a__b", r#"{"anything": 1}"#, ""),
        ("--tool Bash", r#"{"cmd": "ls"}"#, "no field `cmd`"),
        (
            "--tool Bash",
            r#"{"command": ["ls"]}"#,
            "is text, not a list",
        ),
        (
            "--tool Bash",
            r#"{"file_path": "x"}"#,
            "would fit the tool Write",
        ),
        (
            "--tool Read",
            r#"{"tool_input": {"path": "x"}}"#,
            "no field `path`",
        ),
        (
            "--tool Bash",
            r#"{"tool_input": {}, "agent_name": "x"}"#,
            "no field `agent_name`",
        ),
        (
            "--host codex --tool Write",
            r#"{"file_path": "x"}"#,
            "apply_patch has no field `file_path`",
        ),
    ] {
        let flags: Vec<_> = flags.split(' ').chain(["--input", input]).collect();
        let fired = fire(&sandbox, &flags);
        let warning = fired["input_warnings"][0].as_str().unwrap_or_default();
        assert!(
            warning.contains(expected) && warning.is_empty() == expected.is_empty(),
            "{input}: {warning}"
        );
    }
    plugin.write(
        "tests/hooks/a.toml",
        "event = 'PreToolUse'\ninput.cmd = 'ls'\nexpect.hooks = 1\n",
    );
    sandbox
        .run(&["test", "--contract", "off"])
        .exits(0)
        .prints("no field `cmd`");
}

#[test]
fn windows_paths_show_a_guard_that_looks_for_slashes() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &hooks("PreToolUse", &[GUARD]));
    plugin.write(
        "guard.sh",
        "case $(cat) in *secrets/key*) echo no >&2; exit 2 ;; esac\n",
    );
    let input = r#"{"file_path": "/srv/secrets/key", "content": "a/b"}"#;
    let fired = fire(
        &sandbox,
        &["--tool", "Write", "--input", input, "--os", "windows"],
    );
    assert_eq!(
        json!([fired["verdict"], fired["payload"]["tool_input"]]),
        json!(["pass", {"file_path": r"C:\srv\secrets\key", "content": "a/b"}])
    );
    assert!(fired["payload"]["cwd"].as_str().unwrap().contains(r":\"));

    let case = "event = 'PreToolUse'\ntool = 'Read'\ninput.file_path = '{{project}}/secrets/key'\nexpect.verdict = 'block'\n";
    plugin.write("tests/hooks/a.toml", case);
    sandbox.run(&["test", "--contract", "off"]).exits(0);
    sandbox
        .run(&["test", "--contract", "off", "--os", "windows"])
        .exits(1);
}

#[test]
fn a_plugin_runs_from_a_copy_that_is_named_as_its_host_would_name_it() {
    let claude = ".claude-plugin/plugin.json";
    let versioned = json!({"name": "kit", "version": "1.2.0"});
    for (manifest_file, manifest, root, expected) in [
        (
            claude,
            &versioned,
            "CLAUDE_PLUGIN_ROOT",
            "/.claude/plugins/cache/shop/kit/1.2.0",
        ),
        (
            claude,
            &json!({"name": "../..", "version": ".."}),
            "CLAUDE_PLUGIN_ROOT",
            "/cache/shop/..-/-",
        ),
        #[cfg(unix)] // On Windows Codex and Gemini CLI give a command to PowerShell.
        (
            ".codex-plugin/plugin.json",
            &json!({"name": "kit"}),
            "PLUGIN_ROOT",
            "/kit/local",
        ),
        #[cfg(unix)]
        (
            "gemini-extension.json",
            &versioned,
            "extensionPath",
            "/.gemini/extensions/kit",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.project.folder(".git");
        if manifest_file == claude {
            let catalogue =
                json!({"name": "shop", "plugins": [{"name": "kit", "source": "./checkout"}]});
            sandbox
                .project
                .write_json(".claude-plugin/marketplace.json", &catalogue);
        }
        let plugin = sandbox.project.folder("checkout");
        plugin.write_json(manifest_file, manifest);
        let command = format!(r#"cd -P "${{{root}}}" && . node_modules/a/a.sh && : >state && pwd"#);
        plugin.write_json("hooks/hooks.json", &hooks("SessionStart", &[&command]));
        plugin.write("node_modules/a/a.sh", ":\n");
        let before = plugin.snapshot();
        let fired = sandbox
            .run(&["fire", "SessionStart", "checkout", "--format", "json"])
            .json();
        let folder = fired["hooks"][0]["stdout"].as_str().unwrap();
        assert!(folder.trim_end().ends_with(expected), "{fired:#}");
        before.assert_unchanged();
    }
}

#[test]
fn a_case_names_the_copy_as_the_root() {
    let sandbox = Sandbox::new();
    let plugin = plugin(
        &sandbox,
        &hooks("Stop", &[r#"printf %s "${CLAUDE_PLUGIN_ROOT}" >&2"#]),
    );
    plugin.write(
        "tests/hooks/a.toml",
        "event = 'Stop'\nexpect.stderr = '{{root}}'\n",
    );
    sandbox.run(&["test", "--contract", "off"]).exits(0);
}
