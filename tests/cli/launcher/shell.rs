//! `shell`: one command in the platform's shell, within one time limit and one output cap.

use super::*;

/// A PowerShell that prints its `TERM` and its flags, and runs what follows the preamble in sh.
const POWERSHELL: &str = r#"#!/bin/sh
echo "TERM=$TERM $1 $2 $3 $4 $#" >&2
text=${5#*catch \{\}; }
exec sh -c "${text%%if (\$?)*}"
"#;

fn with_both_dialects() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bin.program("pwsh", POWERSHELL);
    sandbox
}

#[test]
fn bashs_streams_and_code_come_through() {
    let text =
        r#"[[ $BASH_VERSION ]] && cat; echo "$NO_COLOR $PAGER $GIT_PAGER $TERM" >&2; exit 2"#;
    let output = with_both_dialects()
        .run_with_stdin(&["shell", "--dialect", "bash", "-c", text], b"\xff\x1b[1m")
        .exits(2);
    assert_eq!(
        (&*output.stdout_bytes, &*output.stderr),
        (&b"\xff\x1b[1m"[..], "1 cat cat dumb\n")
    );
}

#[test]
fn the_default_is_powershell_on_windows_and_bash_elsewhere() {
    let sandbox = with_both_dialects();
    let expected = if cfg!(windows) { "pwsh" } else { "bash" };
    assert_eq!(
        sandbox
            .run(&["shell", "--describe", "--format", "json"])
            .json()["dialect"],
        expected
    );
    let output = sandbox.run(&["shell", "-c", "[[ $BASH_VERSION ]]"]);
    assert_eq!(
        output.stderr.contains("-NoLogo"),
        expected == "pwsh",
        "{output:?}"
    );
    output.exits(0);
}

#[test]
fn powershell_gets_one_argument_and_no_term() {
    let output = with_both_dialects()
        .run(&["shell", "--dialect", "pwsh", "-c", "echo $NO_COLOR"])
        .exits(0);
    // The stub runs in Git Bash there, which sets a TERM where there is none.
    let term = if cfg!(windows) { "xterm-256color" } else { "" };
    assert_eq!(output.stdout, "1\n");
    assert_eq!(
        output.stderr,
        format!("TERM={term} -NoLogo -NoProfile -NonInteractive -Command 5\n")
    );
}

#[test]
fn both_dialects_share_the_time_limit_and_the_output_cap() {
    let sandbox = with_both_dialects();
    survivor::install(&sandbox);
    for dialect in ["bash", "pwsh"] {
        let args = [
            "shell",
            "--dialect",
            dialect,
            "--timeout",
            "0.5",
            "-c",
            "survivor",
        ];
        let output = survivor::run_and_assert_none_left(&sandbox, &args);
        assert_eq!(
            output.exits(124).complains("stopped after 0.5 s").stdout,
            ""
        );
        let output = sandbox.run(&[
            "shell",
            "--dialect",
            dialect,
            "--max-output",
            "4",
            "-c",
            "echo 123456789",
        ]);
        assert_eq!(
            output
                .exits(0)
                .complains("the last 6 bytes of stdout")
                .stdout,
            "1234"
        );
    }
}

#[test]
fn the_description_names_the_program_that_will_run() {
    let sandbox = with_both_dialects();
    let bash = if cfg!(windows) {
        crate::support::git_bash()
    } else {
        sandbox.bin.join("bash")
    };
    for (dialect, name, program) in [
        ("bash", "bash", bash),
        ("pwsh", "PowerShell", sandbox.bin.join(exe("pwsh"))),
    ] {
        let program = program.display().to_string();
        let text = sandbox
            .run(&["shell", "--describe", "--dialect", dialect])
            .exits(0);
        let text = text.prints(&format!("run in {name} ({program})")).stdout;
        let json = sandbox
            .run(&[
                "shell",
                "--describe",
                "--dialect",
                dialect,
                "--format",
                "json",
            ])
            .json();
        assert_eq!(
            [&json["dialect"], &json["program"], &json["description"]],
            [dialect, &program, text.trim_end()]
        );
    }
}

#[test]
#[cfg(unix)] // Windows always has both.
fn powershell_and_cmd_may_be_missing() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&["shell", "--describe", "--dialect", "pwsh"])
        .prints("not installed");
    sandbox
        .run(&["shell", "--dialect", "pwsh", "-c", "1"])
        .exits(3)
        .complains("cannot start pwsh");
    sandbox
        .run(&["shell", "--dialect", "cmd", "-c", "1"])
        .exits(3)
        .complains("only on Windows");
}

#[test]
fn a_shell_that_cannot_start_is_exit_3() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("HOOKWRIGHT_PWSH", sandbox.home.join("gone"));
    sandbox
        .run(&["shell", "--dialect", "pwsh", "-c", "1"])
        .exits(3)
        .complains("cannot start");
    sandbox
        .run(&["shell", "--dialect", "fish", "-c", "1"])
        .exits(3)
        .complains("sh, bash, pwsh, cmd");
    sandbox
        .run(&["shell", "--timeout", "0", "-c", "1"])
        .exits(3)
        .complains("above 0");
    sandbox.run(&["shell"]).exits(3).complains("--describe");
}
