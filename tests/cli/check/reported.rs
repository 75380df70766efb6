//! Faults that people have reported in public, each as the smallest hook that shows it.

use super::found;
use crate::support::{Sandbox, Value, handlers, json};

#[track_caller]
fn assert_found(host: &str, system: &str, handler: Value, expected: &str) {
    let sandbox = Sandbox::new();
    let (manifest, event) = match host {
        "gemini" => ("gemini-extension.json".into(), "BeforeTool"),
        _ => (format!(".{host}-plugin/plugin.json"), "PreToolUse"),
    };
    sandbox
        .project
        .write_json(manifest, &json!({"name": "demo", "version": "1.0.0"}));
    sandbox
        .project
        .write_json("hooks/hooks.json", &handlers(event, [handler.clone()]));
    sandbox.project.script("x.sh", "#!/bin/bash\n");
    sandbox.project.script(
        "polyglot.cmd",
        ": <<'BATCH'\nBATCH\ncd \"$(dirname \"${BASH_SOURCE[0]}\")\"\n",
    );
    sandbox.project.write("x.cmd", "@exit /b 0\r\n");
    sandbox.project.write("x.js", "\n");
    let found = found(&sandbox, &["--os", system]);
    assert!(found.contains(expected), "{handler} gave {found:?}");
}

#[test]
fn codex_on_windows() {
    let windows = |line: &str| json!({"command": "true", "commandWindows": line});
    for (handler, expected) in [
        (
            windows(r#"if exist "${PLUGIN_ROOT}\x.cmd" ("${PLUGIN_ROOT}\x.cmd" hook & exit /b)"#),
            "error wrong-shell",
        ),
        (windows(r#""${PLUGIN_ROOT}/x.cmd""#), "error wrong-shell"),
        (
            json!({"command": "if [ -x '${PLUGIN_ROOT}/x.sh' ]; then /bin/sh '${PLUGIN_ROOT}/x.sh'; fi"}),
            "error wrong-shell",
        ),
        (
            json!({"command": "bash $PLUGIN_ROOT/x.sh || true"}),
            "error dead-interpreter",
        ),
    ] {
        assert_found("codex", "windows", handler, expected);
    }
}

#[test]
fn gemini_on_windows() {
    for (handler, expected) in [
        (
            json!({"command": r#""node" "${extensionPath}/x.js""#}),
            "error wrong-shell",
        ),
        (
            json!({"command": "${extensionPath}/x.sh"}),
            "error wrong-shell",
        ),
        (
            json!({"command": r#"bash "${extensionPath}/x.sh""#}),
            "error dead-interpreter",
        ),
        (
            json!({"command": "echo hi", "timeout": 30}),
            "error timeout-unit",
        ),
    ] {
        assert_found("gemini", "windows", handler, expected);
    }
    let sandbox = Sandbox::new();
    sandbox.gemini_settings(
        &json!({"hooks": {"BeforeTool": [{"type": "command", "command": "echo flat"}]}}),
    );
    sandbox
        .run(&["patch", "--verbose"])
        .exits(0)
        .prints("repaired[invalid-entry]");
}

#[test]
fn claude_code_on_each_system() {
    for (system, handler, expected) in [
        (
            "windows-no-bash",
            json!({"command": r#""${CLAUDE_PLUGIN_ROOT}"/x.sh"#}),
            "error wrong-shell",
        ),
        (
            "linux",
            json!({"command": r#""${CLAUDE_PLUGIN_ROOT}/polyglot.cmd""#}),
            "error wrong-shell",
        ),
        (
            "windows",
            json!({"command": "true", "commandWindows": "exit 0"}),
            "ignored-field",
        ),
    ] {
        assert_found("claude", system, handler, expected);
    }
}

#[test]
#[cfg(unix)] // Only on Unix does SHELL choose the shell of Codex.
fn codex_loses_a_file_with_a_bom_and_exit_2_through_powershell() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("SHELL", "/opt/pwsh");
    sandbox.bin.program("guard", "#!/bin/sh\nexit 2\n");
    sandbox.codex.write(
        "hooks.json",
        format!(
            "\u{feff}{}",
            handlers("PreToolUse", [json!({"command": "guard"})])
        ),
    );
    assert_eq!(
        crate::support::labels(&sandbox.status()),
        ["error encoding", "error lost-exit-code"]
    );
    sandbox.run(&["patch"]).exits(1);
    assert!(
        sandbox.codex.read("hooks.json").starts_with('{')
            && sandbox.codex.read("hooks.json").contains("--block-as-json")
    );
}
