//! Faults in a hook's command, each in its several forms, and the sound commands that resemble them.

use super::{Case, assert_cases, machine};
use crate::support::{Sandbox, exe, handlers, hooks, json, labels, slashed};

fn sound(command: &str) -> Case<'_> {
    Case {
        command,
        ..Case::default()
    }
}

fn repaired<'a>(command: &'a str, found: &'a str, becomes: &'a str) -> Case<'a> {
    Case {
        command,
        found,
        becomes,
        ..Case::default()
    }
}

fn reported<'a>(command: &'a str, found: &'a str) -> Case<'a> {
    Case {
        command,
        found,
        left: found,
        ..Case::default()
    }
}

#[test]
fn an_unquoted_root_is_quoted_and_nothing_else_is() {
    let case = |command, becomes| repaired(command, "error unquoted-path", becomes);
    assert_cases(
        &machine(),
        &[
            case("R/a.sh", r#""R/a.sh""#),
            case(
                "timeout 5 node R/a.js 2>/dev/null || true",
                r#"timeout 5 node "R/a.js" 2>/dev/null || true"#,
            ),
            case(
                "cd $CLAUDE_PLUGIN_ROOT && bash a.sh",
                r#"cd "$CLAUDE_PLUGIN_ROOT" && bash a.sh"#,
            ),
            case(
                "bash ${CLAUDE_PLUGIN_ROOT:-.}/a.sh",
                r#"bash "${CLAUDE_PLUGIN_ROOT:-.}/a.sh""#,
            ),
            case("cat R/*.js", r#"cat "R/"*.js"#),
            case(
                r#"node "R/a.js" --config=R/a.sh"#,
                r#"node "R/a.js" --config="R/a.sh""#,
            ),
            case("f() { bash R/a.sh; }; f", r#"f() { bash "R/a.sh"; }; f"#),
            case("D=R/a.sh; bash $D", r#"D=R/a.sh; bash "$D""#),
            case(
                "bash -c 'bash R/a.sh one'",
                r#"bash -c 'bash "R/a.sh" one'"#,
            ),
            case(r#"bash -c "bash R/a.sh""#, r#"bash -c "bash \"R/a.sh\"""#),
            case("bash 'R/a.sh'", r#"bash "R/a.sh""#),
            case("cat $HOME/notes", r#"cat "$HOME/notes""#),
            sound(r#""R"/a.sh"#),
            sound("echo R/a.sh # bash R/a.sh"),
            sound("cat ~/diary"),
            sound(r#"bash -c '"R/a.sh"'"#),
        ],
    );
}

#[test]
fn where_no_folder_has_a_space_an_unquoted_root_is_repaired_only_on_request() {
    let sandbox = Sandbox::with_home("jo");
    let plugins = assert_cases(
        &sandbox,
        &[reported("bash R/a.sh", "warning unquoted-path")],
    );
    sandbox.run(&["patch", "--rule", "unquoted-path"]).exits(0);
    assert_eq!(
        super::entry(&plugins[0].read_json("hooks/hooks.json"))["command"],
        super::QUOTED
    );
}

#[test]
fn only_paths_lose_their_backslashes() {
    let case = |command, becomes| repaired(command, "error backslash-path", becomes);
    assert_cases(
        &machine(),
        &[
            case(r#"node "R"\a.js"#, r#"node "R"/a.js"#),
            #[cfg(unix)] // On Windows a backslash between quotes works.
            case(
                r#"node "R\a.js" | grep -E "id:\s+\d""#,
                r#"node "R/a.js" | grep -E "id:\s+\d""#,
            ),
            repaired(
                r"node R\a.js",
                "error backslash-path, error unquoted-path",
                r#"node "R"/a.js"#,
            ),
            sound(r#"grep -E "$HOME\.bak|a\tb" /dev/null"#),
            Case {
                files: &[("my hook.sh", "#!/bin/sh\n")],
                ..sound(r#""R"/my\ hook.sh"#)
            },
        ],
    );
}

#[test]
fn a_relative_path_is_anchored_where_the_script_lies() {
    let case = |command, becomes| repaired(command, "error relative-path", becomes);
    let sandbox = machine();
    assert_cases(
        &sandbox,
        &[
            case("./a.sh x", r#""R/a.sh" x"#),
            case("env A=1 node a.js", r#"env A=1 node "R/a.js""#),
            Case {
                files: &[("hooks/b.sh", "")],
                ..case("bash b.sh", r#"bash "R/hooks/b.sh""#)
            },
            sound(r#"cd "R" && ./a.sh"#),
        ],
    );

    let sandbox = machine();
    sandbox.claude.script("hooks/mine.sh", "#!/bin/sh\n");
    sandbox.project.script("ours.sh", "#!/bin/sh\n");
    sandbox.user_settings(&hooks("PreToolUse", &[".claude/hooks/mine.sh"]));
    sandbox.project_settings(&hooks("PreToolUse", &["./ours.sh"]));
    assert_eq!(
        labels(&sandbox.status()),
        ["error relative-path", "warning relative-path"]
    );
    sandbox.run(&["patch"]).exits(0);
    sandbox
        .run(&["patch", "--shared", "--rule", "relative-path"])
        .exits(0);
    let commands: Vec<_> = sandbox
        .listed()
        .iter()
        .map(|hook| hook["command"].clone())
        .collect();
    let mine =
        r#""$([ -e ./.claude/hooks/mine.sh ] && echo . || echo "$HOME")/.claude/hooks/mine.sh""#;
    assert_eq!(commands, [mine, r#""${CLAUDE_PROJECT_DIR}/ours.sh""#]);
}

#[test]
fn a_hook_without_its_script_is_off_only_where_nothing_else_is_lost() {
    let off = |command, becomes| Case {
        left: "off missing-script",
        ..repaired(command, "error missing-script", becomes)
    };
    assert_cases(
        &machine(),
        &[
            off(r#"python "R/gone.py""#, r#"[] python "R/gone.py""#),
            off(
                r#"cat | bash "R/gone.sh""#,
                r#"[--needs R/gone.sh] cat | bash "R/gone.sh""#,
            ),
            reported(r#"bash "R/a.sh"; bash "R/gone.sh""#, "error missing-script"),
            reported(
                r#"bash "R/gone.sh" 2>/dev/null || true"#,
                "error missing-script",
            ),
            reported(
                r#"[ -f "R/gone.sh" ] && bash "R/gone.sh""#,
                "note missing-script",
            ),
            reported(
                r#"node "${CLAUDE_PLUGIN_DATA}/later.js""#,
                "warning missing-script",
            ),
            sound(r#"cp "R/a.sh" "R/new.sh" && bash "R/new.sh""#),
            sound(r#"node "R/a""#),
        ],
    );
}

#[test]
fn a_dead_interpreter_gets_the_launcher() {
    let case = |command, becomes| repaired(command, "error dead-interpreter", becomes);
    assert_cases(
        &machine(),
        &[
            case(r#"python3 -I "R/a.py" x"#, r#"[] python3 -I "R/a.py" x"#),
            case(
                r#"MODE=x python3.11 "R/a.py""#,
                r#"[] MODE=x python3.11 "R/a.py""#,
            ),
            case(r#""R/a.py""#, r#"[] "R/a.py""#),
            case(
                r#"/gone/v18/bin/node "R/a.js""#,
                r#"[] /gone/v18/bin/node "R/a.js""#,
            ),
            case(
                r#"cat | /gone/v18/bin/node "R/a.js""#,
                r#"cat | node "R/a.js""#,
            ),
            case(
                r#"timeout 5 python3 "R/a.py""#,
                r#"[--supply python3] timeout 5 python3 "R/a.py""#,
            ),
            case(
                "x=$(python3 -c 'print(1)' || echo)",
                "[--find python3] x=$(python3 -c 'print(1)' || echo)",
            ),
            #[cfg(unix)] // Windows has no grep on PATH to take its place.
            case("/opt/Cellar/grep/1.0/bin/grep x", "grep x"),
            repaired(
                r#"command -v python3 >/dev/null && python3 "R/a.py""#,
                "error missing-tool",
                r#"[--find python3] command -v python3 >/dev/null && python3 "R/a.py""#,
            ),
            sound("echo python3 is gone"),
        ],
    );
}

#[test]
fn a_store_alias_is_dead_even_behind_command_v_and_is_named() {
    let sandbox = machine();
    sandbox.bin.program("python3", "#!/bin/sh\nexit 49\n");
    let tested = r#"command -v python3 >/dev/null && python3 "R/a.py""#;
    assert_cases(
        &sandbox,
        &[
            repaired(
                tested,
                "error dead-interpreter",
                &format!("[--find python3] {tested}"),
            ),
            repaired(
                r#"if python3 --version; then python3 "R/a.py"; fi"#,
                "error missing-tool",
                r#"[--find python3] if python3 --version; then python3 "R/a.py"; fi"#,
            ),
        ],
    );
    sandbox
        .run(&["status", "--verbose"])
        .exits(1)
        .prints(sandbox.bin.join(exe("python3")).to_str().unwrap());
}

#[test]
fn with_no_python_at_all_the_hook_is_off_and_the_way_to_install_it_is_given() {
    let sandbox = Sandbox::new();
    let off = Case {
        left: "off dead-interpreter",
        ..repaired(
            r#"python3 "R/a.py""#,
            "error dead-interpreter",
            r#"[] python3 "R/a.py""#,
        )
    };
    assert_cases(&sandbox, &[off]);
    sandbox
        .run(&["patch"])
        .exits(1)
        .prints("0 working, 1 off, 0 broken")
        .prints(if cfg!(windows) {
            "winget install Python"
        } else {
            " install python"
        });
    sandbox.stand_in("python");
    sandbox
        .run(&["status"])
        .exits(0)
        .prints("1 with no fault found");
}

#[test]
fn a_fallback_chain_becomes_one_call() {
    let once = r#"[--find python3] python3 "R/a.py" x"#;
    assert_cases(
        &machine(),
        &[
            repaired(
                r#"python "R/a.py" x 2>/dev/null || py -3 "R/a.py" x"#,
                "error fallback-chain",
                once,
            ),
            repaired(
                r#"python3 "R/a.py" x || py "R/a.py" x"#,
                "error fallback-chain",
                once,
            ),
            reported(
                r#"python3 "R/a.py" x || python "R/a.py" x"#,
                "warning fallback-chain",
            ),
            sound(r#"python "R/a.py" check || python "R/a.py" fix"#),
        ],
    );
}

#[test]
fn a_missing_tool_is_supplied_or_named() {
    let off = |command, becomes| Case {
        left: "off missing-tool",
        ..repaired(command, "error missing-tool", becomes)
    };
    assert_cases(
        &machine(),
        &[
            repaired(
                "cat | jq -r .a | head -1",
                "error missing-tool",
                "[--supply jq] cat | jq -r .a | head -1",
            ),
            off(
                "MODE=x prettier --write .",
                "[--needs prettier] MODE=x prettier --write .",
            ),
            reported("prettier --write . || true", "warning missing-tool"),
            reported(r#"bash "R/a.sh"; prettier ."#, "error missing-tool"),
            repaired(
                "command -v jq >/dev/null && jq .",
                "error missing-tool",
                "[--supply jq] command -v jq >/dev/null && jq .",
            ),
            sound(r#"if [ "$(uname)" = Darwin ]; then osascript -e x; fi"#),
            sound("prettier . || cat"),
        ],
    );
}

#[test]
#[cfg(target_os = "linux")] // Only there is /bin/sh dash.
fn bash_syntax_is_given_to_bash() {
    let is_dash = !std::fs::canonicalize("/bin/sh").unwrap().ends_with("bash");
    for command in [
        "if [[ -n $A ]]; then echo a; fi",
        "a=(1 2); echo ${a[0]}",
        "echo ${A//a/b}",
        "ls &>/dev/null",
    ] {
        let wrapped = format!("[--dialect bash] {command}");
        assert_cases(
            &machine(),
            &[if is_dash {
                repaired(command, "error wrong-shell", &wrapped)
            } else {
                sound(command)
            }],
        );
    }
}

#[test]
fn other_shells_habits_are_found() {
    assert_cases(
        &machine(),
        &[
            repaired(
                r#"& "node" "R/a.js""#,
                "error wrong-shell",
                r#""node" "R/a.js""#,
            ),
            #[cfg(unix)]
            reported("echo a >NUL", "warning wrong-shell"),
            #[cfg(windows)]
            repaired("echo a >NUL", "error wrong-shell", "echo a >/dev/null"),
            reported("echo 'unclosed", "error wrong-shell"),
            sound("bash -c '[[ -n $A ]] || exit 0'"),
            sound("echo '[[ a ]] &> <<<'"),
        ],
    );
}

#[test]
fn input_that_no_host_sets_is_reported_with_the_field_to_read() {
    let sandbox = machine();
    assert_cases(
        &sandbox,
        &[
            reported(r#"cat "$CLAUDE_FILE_PATHS""#, "error phantom-input"),
            reported("echo '{{tool_input}}' | cat >&2", "error phantom-input"),
            reported(r#"bash "R/a.sh" "$TOOL_INPUT""#, "warning phantom-input"),
            sound(r#"TOOL_INPUT=$(cat); echo "$TOOL_INPUT" '$TOOL_NAME' '{{.Id}}'"#),
        ],
    );
    sandbox
        .run(&["status", "--verbose"])
        .prints("tool_input.file_path");
}

#[test]
fn exec_form_keeps_its_words_and_its_other_keys() {
    let sandbox = super::without_powershell_tool(machine());
    let handler = json!({"command": "python3", "args": ["$CLAUDE_PLUGIN_ROOT/a.py", "two words"], "if": "Bash(git *)", "onFailure": "block"});
    let plugin = super::plugin_with(&sandbox, "p", &handlers("PreToolUse", [handler]));
    assert_eq!(
        labels(&sandbox.status()),
        ["error dead-interpreter", "error unquoted-path"]
    );
    sandbox.run(&["patch"]).exits(0);
    let args = [
        "run",
        "--host",
        "claude",
        "--on-failure",
        "block",
        "--",
        "python3",
        "${CLAUDE_PLUGIN_ROOT}/a.py",
        "two words",
    ];
    let launcher = sandbox.launcher();
    let expected = json!({"type": "command", "command": launcher, "args": args, "if": "Bash(git *)", "onFailure": "block"});
    assert_eq!(
        *super::entry(&plugin.read_json("hooks/hooks.json")),
        expected
    );
}

#[test]
fn a_stop_hook_never_fails_closed_and_a_plugin_option_is_never_wrapped() {
    let sandbox = machine();
    let stop = super::plugin_with(
        &sandbox,
        "stop",
        &handlers(
            "Stop",
            [json!({"command": super::PYTHON, "onFailure": "block"})],
        ),
    );
    let option = super::plugin(
        &sandbox,
        "option",
        &[&format!("{} ${{user_config.level}}", super::PYTHON)],
    );
    let before = option.snapshot();
    sandbox
        .run(&["patch", "--verbose"])
        .exits(1)
        .prints("plugin option");
    assert!(
        stop.read("hooks/hooks.json").contains("\"run\"")
            && !stop.read("hooks/hooks.json").contains("--on-failure")
    );
    before.assert_unchanged();
}

#[test]
fn a_path_that_an_installer_garbled_is_corrected() {
    let sandbox = Sandbox::with_home("Zoé");
    let script = sandbox.claude.script("a.sh", "#!/bin/sh\n");
    let command = format!("bash \"{}\"", slashed(script));
    sandbox.user_settings(&hooks("PreToolUse", &[&command.replace('é', "Ã©")]));
    sandbox.run(&["patch"]).exits(0);
    assert_eq!(sandbox.listed()[0]["command"], command);
}
