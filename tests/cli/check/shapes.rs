//! The most awkward shapes that real hooks have, the sound ones too, each in a fixture of our own.

use super::{assert_rows, found, plugin, plugin_in, report};
use crate::support::{Sandbox, Value, handlers, hooks, json, slashed};

#[test]
fn commands() {
    let locator = format!(
        r#"_R="${{CLAUDE_PLUGIN_ROOT}}"; {} node "$_R/a.js""#,
        r#"[ -d "$_R" ] || _R=$(ls -d "$HOME"/cache/* | sort | tail -1); "#.repeat(20)
    );
    let bootstrap = format!(
        r#"node -e "const p = require('path'); {} require(\"./gone.js\")""#,
        "p.join('a', 'b.js'); ".repeat(90)
    );
    let inline = format!("bash -c '{} [[ -n x ]]'", r#"echo "🙂" >&2; "#.repeat(200));
    assert_rows(
        &["--os", "linux,windows"],
        &[
            (&locator, "", ""),
            (&bootstrap, "", ""),
            (&inline, "", ""),
            (
                r#"bash -c 'if true; then echo "a; fi'"#,
                "",
                "error wrong-shell",
            ),
            (
                r#"V=$(ls \"$HOME/versions\" 2>/dev/null); node "R/a.js""#,
                "",
                "warning unquoted-path",
            ),
            (
                r#"[ ! -f "R/gone.js" ] || { node -e 0 && node "R/gone.js"; }"#,
                "",
                "note missing-script",
            ),
            (
                "if [[ -f package.json ]]; then true; fi",
                "",
                "error wrong-shell",
            ),
            ("P=('a' 'b'); exit 0", "", "error wrong-shell"),
            ("# check the branch\ngit status >/dev/null", "", ""),
            (
                r#"git add "$CLAUDE_TOOL_FILE_PATH""#,
                "",
                "error phantom-input",
            ),
            ("git commit -m '{{tool_input}}'", "", "error phantom-input"),
            (
                r"cat | jq -r .a | tr '\n' '\0' | xargs -0 npx pkg@alpha",
                "",
                "error missing-tool",
            ),
            (r#"bash "R/x.sh" "R/a.js""#, r#"exec node "$1""#, ""),
            (r#""$CLAUDE_PLUGIN_ROOT"/a.sh"#, "", ""),
            (r#"node "${CLAUDE_PLUGIN_ROOT:-.}/a.js""#, "", ""),
            (
                r#"node "${PLUGIN_ROOT:-${CLAUDE_PLUGIN_ROOT}}/gone.js""#,
                "",
                "warning missing-script",
            ),
            (
                r#"node "$(git rev-parse --show-toplevel)/tools/a.js""#,
                "",
                "",
            ),
            (
                "cd $CLAUDE_PROJECT_DIR && git status",
                "",
                "error unquoted-path",
            ),
            (r#"node "__SCRIPTS_DIR__/a.js""#, "", "note missing-script"),
            ("node /workspaces/app/a.js", "", "error missing-script"),
            (
                r#"bash "R/gone" 2>/dev/null || true"#,
                "",
                "error missing-script",
            ),
        ],
    );
    assert_rows(
        &["--os", "windows-no-bash"],
        &[(
            r#"node "$CLAUDE_PLUGIN_ROOT"/a.js"#,
            "",
            "error wrong-shell",
        )],
    );
}

#[test]
fn a_chain_of_interpreters_is_an_error_where_its_script_can_refuse() {
    for (source, is_error) in [
        ("raise SystemExit(2)\n", true),
        ("print('context')\n", false),
    ] {
        let sandbox = Sandbox::new();
        plugin(&sandbox, &[r#"python3 "R/a.py" || python "R/a.py""#]).write("a.py", source);
        let found = found(&sandbox, &[]);
        assert!(
            found.contains("fallback-chain") && found.contains("error") == is_error,
            "{found}"
        );
    }
}

#[test]
fn an_authors_command_for_windows_proves_nothing() {
    for (command, is_sound) in [
        (
            r#"py -3 -c "pass" || python -c "pass" || python3 -c "pass""#,
            false,
        ),
        (r"cmd /c hooks\a.cmd", false),
        (r#""${PLUGIN_ROOT}\hooks\a.cmd" start"#, false),
        (r#"powershell -Command "$r = 1; exit $r""#, false),
        (
            r#"if (Get-Command node -ErrorAction SilentlyContinue) { node "${PLUGIN_ROOT}\a.js" }"#,
            true,
        ),
    ] {
        let (sandbox, file) = (
            Sandbox::new(),
            handlers(
                "PreToolUse",
                [json!({"command": "true", "commandWindows": command})],
            ),
        );
        plugin_in(&sandbox.project, &file).write("hooks/a.cmd", "@exit /b 0\r\n");
        let found = found(&sandbox, &["--host", "codex"]);
        assert_eq!(found.is_empty(), is_sound, "{command} gave {found}");
    }
}

#[test]
fn a_polyglot_batch_file_is_sound_if_it_may_be_run_and_a_powershell_script_keeps_its_bom() {
    let sandbox = Sandbox::new();
    let plugin = plugin(
        &sandbox,
        &[r#""R/run.cmd" start"#, r#"pwsh -File "R/a.ps1""#],
    );
    plugin.script(
        "run.cmd",
        ": << 'BATCH'\n@echo off\nexit /b 0\nBATCH\nexec bash \"$(dirname \"$0\")/$1\"\n",
    );
    plugin.script("start", "#!/bin/bash\n");
    plugin.write("a.ps1", "\u{feff}Write-Host 'é'\n");
    let before = plugin.snapshot();
    sandbox.run(&["check", "--fix"]).exits(0);
    before.assert_unchanged();
    #[cfg(unix)] // Exec bits.
    {
        plugin.chmod("run.cmd", 0o644);
        assert!(found(&sandbox, &[]).starts_with("error not-executable, warning"));
    }
}

#[test]
fn a_deny_behind_if_is_sound_and_nothing_that_acts_on_the_world_is_run() {
    let sandbox = Sandbox::new();
    for name in ["git", "npm", "node", "python3", "bash", "sh"] {
        sandbox.bin.program(
            name,
            format!("#!/bin/sh\n: >'{}/ran'\n", slashed(&sandbox.root)),
        );
    }
    let all = [
        json!({"command": "echo no >&2; exit 2", "if": "Bash(git push *)"}),
        json!({"command": "git add -A && git commit -m x && npm install"}),
    ];
    plugin_in(&sandbox.project, &handlers("PreToolUse", all));
    assert_eq!(found(&sandbox, &["--fix"]), "");
    assert!(!sandbox.root.join("ran").exists());
}

#[test]
fn invented_schemas_say_what_never_fires() {
    let group = |matcher: Value| json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": "true"}]}]}});
    let mut remarked = hooks("Stop", &["true"]);
    remarked["hooks"]["_note"] = json!({"why": "speed"});
    for (file, expected) in [
        (
            json!({"hooks": [{"event": "Stop", "command": "true"}]}),
            "error invalid-entry",
        ),
        (hooks("PreToolUse:Edit", &["true"]), "error unknown-event"),
        (group(json!({"tool": "Bash"})), "error invalid-entry"),
        (group(json!(r#"tool == "Bash" && x"#)), "error dead-matcher"),
        (remarked, ""),
    ] {
        let sandbox = Sandbox::new();
        plugin_in(&sandbox.project, &file);
        assert_eq!(found(&sandbox, &[]), expected, "{file}");
    }
    let sandbox = Sandbox::new();
    sandbox
        .project
        .write_json(".gemini/settings.json", &hooks("PreToolUse", &["echo hi"]));
    assert_eq!(found(&sandbox, &[]), "error unknown-event");
}

#[test]
fn the_path_does_not_tell_the_host() {
    let sandbox = Sandbox::new();
    sandbox.project.write_json(
        "hooks/hooks.json",
        &handlers("BeforeTool", [json!({"command": "echo hi", "timeout": 30})]),
    );
    assert_eq!(
        (report(&sandbox, &[])["hosts"].clone(), found(&sandbox, &[])),
        (json!(["gemini"]), "error timeout-unit".into())
    );
    plugin_in(&sandbox.project, &hooks("Stop", &["echo {}"]))
        .write_json(".codex-plugin/plugin.json", &json!({"name": "demo"}));
    assert_eq!(report(&sandbox, &[])["hosts"], json!(["claude", "codex"]));
}

#[test]
fn no_refusal_is_lost_by_a_script_that_never_refuses() {
    for (source, expected) in [
        ("import sys\nsys.exit(0)\n", ""),
        (
            "import sys\nsys.exit(len(sys.argv))\n",
            "warning fallback-chain",
        ),
        ("import rules\n", "warning fallback-chain"),
    ] {
        let sandbox = Sandbox::new();
        let plugin = plugin(&sandbox, &[r#"python3 "R/a.py" || python "R/a.py""#]);
        plugin.write("a.py", source);
        plugin.write("rules.py", "import os, sys\nsys.exit(os.getpid() % 2)\n");
        assert_eq!(found(&sandbox, &["--os", "linux"]), expected, "{source}");
        assert!(!sandbox.run(&["check"]).stdout.contains("refusal is lost"));
    }
}

#[test]
fn a_condition_is_one_rule() {
    for (condition, is_dead) in [
        ("Bash(git commit *)|Bash(git push *)", true),
        ("Write(*.ts), Edit(*.ts)", true),
        ("Bash(git commit *)", false),
        ("Bash(echo $(date) | cat)", false),
    ] {
        let sandbox = Sandbox::new();
        let handler = json!({"command": "true", "if": condition});
        plugin_in(&sandbox.project, &handlers("PreToolUse", [handler]));
        let found = found(&sandbox, &["--os", "linux"]);
        assert_eq!(
            found.contains("error dead-matcher"),
            is_dead,
            "{condition}: {found}"
        );
    }
}

#[test]
fn a_script_that_users_install_into_their_home_is_read_from_the_repository() {
    let sandbox = Sandbox::new();
    let command = r#"bash "$HOME/.claude/hooks/guard.sh""#;
    sandbox
        .project
        .write_json(".claude/settings.json", &hooks("PreToolUse", &[command]));
    sandbox
        .project
        .write(".claude/hooks/guard.sh", r#"echo '{"block": true}'"#);
    assert!(found(&sandbox, &["--os", "linux"]).contains("error lost-refusal"));
}

#[test]
fn a_projects_script_is_named_by_its_authors_clone() {
    for (folder, is_reported) in [("$HOME/work/app/.claude", true), ("$HOME/.claude", false)] {
        let sandbox = Sandbox::new();
        let command = format!(r#"bash "{folder}/hooks/a.sh""#);
        sandbox
            .project
            .write_json(".claude/settings.json", &hooks("Stop", &[&command]));
        sandbox.project.write(".claude/hooks/a.sh", "exit 0\n");
        let found = found(&sandbox, &["--os", "linux"]);
        assert_eq!(
            found.contains("warning missing-script"),
            is_reported,
            "{folder}: {found}"
        );
    }
}
