/// Public reports of hooks that were written for another Windows shell than the one that runs them.
#[test]
fn commands_for_the_wrong_windows_shell_work_after_patch() {
    let wine = Wine::new();
    let sandbox = &wine.sandbox;
    let words = ["two words", r"a\d", "", r#"50% "é""#];
    let operator = format!(
        "& {}",
        UNQUOTED.replace(
            "${CLAUDE_PLUGIN_ROOT}/scripts/record.js 13",
            r#""${CLAUDE_PLUGIN_ROOT}/scripts/record.js" 11"#
        )
    );
    let exec_form = |file: &str, code: &str| json!({"command": format!("${{CLAUDE_PLUGIN_ROOT}}/scripts/{file}"), "args": ([&[code][..], &words].concat())});
    let all = [
        json!({"command": SOUND}),
        json!({"command": operator}),
        exec_form("record.py", "12"),
        exec_form("record.sh", "13"),
        json!({"command": r#"cmd /d /s /c ""C:\bin\exit.cmd" 14""#}),
        json!({"command": r#"node "${CLAUDE_PLUGIN_ROOT}/scripts/record.js" 15 >NUL"#}),
    ];
    let plugin = sandbox.claude_plugin("faults", &handlers("PreToolUse", all));
    plugin.write("scripts/record.py", RECORD_PY);
    plugin.write("scripts/record.js", RECORD_JS);
    plugin.write("scripts/record.sh", "#!/bin/bash\nnode \"$CLAUDE_PLUGIN_ROOT/scripts/record.js\" \"$@\"\n");
    sandbox.bin.write("exit.cmd", "@exit /b %1\r\n");
    let (model, files) = (Model::runs("echo ok"), plugin.snapshot());

    let dead = wine.claude(&model);
    assert!((11..=14).all(|code| !dead.codes("PreToolUse").contains(&code)), "{dead:?}");
    wine.run(&["patch"]).exits(0).prints("6 working");
    let repaired = wine.claude(&model);
    assert_eq!(repaired.codes("PreToolUse"), [10, 11, 12, 13, 14, 15], "{repaired:?}");
    (11..=13).for_each(|code| assert_works(&repaired, code));
    wine.run(&["restore"]).exits(0);
    files.assert_unchanged();
}

#[test]
fn without_git_bash_what_can_run_does_and_the_rest_is_off() {
    let wine = Wine::new();
    wine.remove_git_bash();
    let sandbox = &wine.sandbox;
    let closed_early = UNQUOTED.replace("${CLAUDE_PLUGIN_ROOT}", r#""$CLAUDE_PLUGIN_ROOT""#);
    let all = [
        json!({"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/scripts/record.js", "10"]}),
        json!({"command": DEAD_ALIAS.replace("python3", "python"), "shell": "bash"}),
        json!({"command": closed_early}),
        json!({"command": r#""${CLAUDE_PLUGIN_ROOT}"/scripts/a.sh"#}),
    ];
    let plugin = sandbox.claude_plugin("faults", &handlers("PreToolUse", all));
    plugin.write("scripts/record.py", RECORD_PY);
    plugin.write("scripts/record.js", RECORD_JS);
    plugin.write("scripts/a.sh", "#!/bin/bash\n");
    let on_bash = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "exit 20"}]});
    sandbox.user_settings(&json!({"hooks": {"PreToolUse": [on_bash]}}));
    let model = Model::runs("echo ok");

    assert_eq!(wine.claude(&model).codes("PreToolUse"), [1, 1, 1, 10]);
    let report = wine.run(&["patch", "--format", "json"]).exits(1).json();
    assert_eq!(labels(&report), ["error dead-matcher", "off wrong-shell"]);
    assert_eq!(report["install"], json!(["winget install Git.Git"]));
    let repaired = wine.claude(&model);
    assert_eq!(repaired.codes("PreToolUse"), [0, 10, 11, 13], "{repaired:?}");
    [11, 13].into_iter().for_each(|code| assert_works(&repaired, code));
}
