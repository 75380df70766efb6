//! A wrapped hook gets the text that Gemini CLI would have made of its command.

use super::*;

fn under_gemini() -> Sandbox {
    let mut sandbox = Sandbox::new();
    for name in ["GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"] {
        sandbox.set_env(name, "/my project");
    }
    sandbox.set_env("GEMINI_PLANS_DIR", "/o'neil/plans");
    sandbox.set_env("GEMINI_SESSION_ID", "a*1");
    sandbox.set_env("EMPTY", "");
    sandbox
}

#[test]
fn its_own_variables_are_pasted_in_its_own_quotes() {
    let sandbox = under_gemini();
    for (words, expected) in [
        (
            "$GEMINI_CWD $GEMINI_PLANS_DIR $GEMINI_SESSION_ID",
            "</my project></o'neil/plans><a*1>",
        ),
        (
            r#""$GEMINI_CWD" "${GEMINI_CWD}" '$GEMINI_SESSION_ID'"#,
            r"<'/my project'></my project><a\*1>",
        ),
        ("$GEMINI_CWD_old", "</my project_old>"),
        (
            "${GEMINI_CWD:-unset} ${NONE:-$GEMINI_CWD} 'a$EMPTY'",
            "<unset></my project><a>",
        ),
    ] {
        let output = run(
            &sandbox,
            &[
                "--host",
                "gemini",
                "--dialect",
                "bash",
                "-c",
                &format!("printf '<%s>' {words}"),
            ],
        );
        assert_eq!(output.exits(0).stdout, expected, "{words}");
    }
}

#[test]
#[cfg(unix)] // The commands are for bash, and on Windows Gemini CLI takes PowerShell.
fn variables_are_expanded_in_settings_and_never_in_an_extension() {
    let sandbox = under_gemini();
    python(&sandbox.bin, "python");
    let command = |tag| {
        crate::support::hooks(
            "BeforeTool",
            &[&format!("x=mine; python3 - {tag} ${{x:-default}}")],
        )
    };
    let settings = sandbox.gemini_settings(&command("settings"));
    let extension = sandbox
        .gemini_extension("demo", &command("extension"))
        .join("hooks/hooks.json");
    let before = sandbox.gemini.snapshot();
    sandbox.run(&["patch"]).exits(0);
    for (file, expected) in [
        (settings, "<settings> <default>"),
        (extension, "<extension> <mine>"),
    ] {
        let line = &sandbox.home.read_json(file)["hooks"]["BeforeTool"][0]["hooks"][0]["command"];
        feed(
            sandbox.command("bash").args(["-c", line.as_str().unwrap()]),
            "{}",
        )
        .exits(0)
        .prints(expected);
    }
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn an_extensions_own_settings_are_pasted() {
    let mut sandbox = under_gemini();
    sandbox.set_env("LEVEL", "high");
    sandbox.home.write_json(
        "gemini-extension.json",
        &json!({"settings": [{"envVar": "LEVEL"}]}),
    );
    let text = "echo '${LEVEL} $LEVEL ${HOME}'";
    let output = run(
        &sandbox,
        &[
            "--host",
            "gemini",
            "--dialect",
            "bash",
            "--extension-path",
            sandbox.home.as_str(),
            "-c",
            text,
        ],
    );
    assert_eq!(output.stdout, "high $LEVEL ${HOME}\n");
}
