//! Faults in the scripts that a command runs or sources.

use super::{Case, assert_cases, machine, plugin};
use crate::support::{labels, slashed};

const RUN: &str = r#"bash "R/b.sh""#;
#[cfg(unix)]
const DIRECT: &str = r#""R/b.sh""#;
const SOURCES: &str =
    "#!/bin/bash\nHERE=\"$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" && pwd)\"\n. \"$HERE/lib.sh\"\n";

fn case<'a>(command: &'a str, files: &'a [(&'a str, &'a str)], found: &'a str) -> Case<'a> {
    Case {
        command,
        files,
        found,
        ..Case::default()
    }
}

#[test]
#[cfg(unix)] // CRLF breaks bash only on Unix.
fn line_ends_and_marks_are_repaired_only_where_they_harm() {
    let request = "#!/bin/sh\ncat <<END\nGET / HTTP/1.0\r\nEND\n";
    assert_cases(
        &machine(),
        &[
            case(DIRECT, &[("b.sh", "#!/bin/bash\r\necho\r\n")], "error crlf"),
            case(
                RUN,
                &[("b.sh", SOURCES), ("lib.sh", "a=1\nb=2\r\n")],
                "error crlf",
            ),
            case(
                r#""R/b.js""#,
                &[("b.js", "#!/usr/bin/env node\r\n")],
                "error crlf",
            ),
            case(
                RUN,
                &[("b.sh", "\u{feff}#!/bin/bash\r\n")],
                "error crlf, error encoding",
            ),
            case(
                r#""R/b.js""#,
                &[("b.js", "\u{feff}#!/usr/bin/env node\n")],
                "error encoding",
            ),
            case(
                r#"node "R/b.js""#,
                &[("b.js", "\u{feff}#!/usr/bin/env node\r\n")],
                "",
            ),
            Case {
                left: "warning crlf",
                ..case(RUN, &[("b.sh", request)], "warning crlf")
            },
        ],
    );
}

#[test]
fn a_powershell_script_keeps_its_mark() {
    let sandbox = machine();
    sandbox.stand_in("pwsh");
    assert_cases(
        &sandbox,
        &[case(
            r#"pwsh -File "R/b.ps1""#,
            &[("b.ps1", "\u{feff}'é'\r\n")],
            "",
        )],
    );
}

#[test]
#[cfg(unix)] // Exec bits.
fn a_script_that_is_started_directly_must_be_a_program() {
    assert_cases(
        &machine(),
        &[
            case(DIRECT, &[("-b.sh", "#!/bin/sh\n")], "error not-executable"),
            case(
                RUN,
                &[
                    ("b.sh", "\"$(dirname \"$0\")/c.sh\"\n"),
                    ("-c.sh", "#!/bin/sh\n"),
                ],
                "error not-executable",
            ),
            case(RUN, &[("-b.sh", "#!/bin/sh\n")], ""),
            Case {
                becomes: r#"[] "R/b.js""#,
                ..case(r#""R/b.js""#, &[("b.js", "x()\n")], "error not-executable")
            },
            Case {
                becomes: r#"cat | node "R/b.js""#,
                ..case(
                    r#"cat | "R/b.js""#,
                    &[("b.js", "x()\n")],
                    "error not-executable",
                )
            },
        ],
    );
}

#[test]
fn what_a_script_calls_is_supplied() {
    let supplied = |files, found, becomes| Case {
        becomes,
        ..case(RUN, files, found)
    };
    let own_fallback =
        "if command -v python3; then P=python3; else P=python; fi\n\"$P\" -c 'print(1)'\n";
    assert_cases(
        &machine(),
        &[
            supplied(
                &[("b.sh", "read_it() { jq -r .a; }\nx=$(read_it)\n")],
                "error missing-tool",
                r#"[--supply jq] bash "R/b.sh""#,
            ),
            supplied(
                &[
                    ("b.sh", SOURCES),
                    ("lib.sh", "python3 -c 'print(1)' | jq .\n"),
                ],
                "error dead-interpreter, error missing-tool",
                r#"[--supply jq --find python3] bash "R/b.sh""#,
            ),
            Case {
                becomes: r#"cat | node "R/b""#,
                ..case(
                    r#"cat | "R/b""#,
                    &[("b", "#!/gone/bin/node\n")],
                    "error dead-interpreter",
                )
            },
            case(RUN, &[("b.sh", own_fallback)], ""),
            case(
                RUN,
                &[("b.sh", "# jq\necho jq python3\nunused() { jq .; }\n")],
                "",
            ),
        ],
    );
}

#[test]
fn an_unquoted_path_inside_a_script_is_quoted_there() {
    let sandbox = machine();
    let plugin = plugin(&sandbox, "p", &[&super::with_root(RUN)]);
    // A script is edited only once its CRLF is gone. Git Bash reads CRLF, so on Windows it would stay.
    let line_end = if cfg!(windows) { "\n" } else { "\r\n" };
    let script = "#!/bin/bash\nDIR=$(dirname $0)\nnode $DIR/a.js $FLAGS\n";
    plugin.script("b.sh", script.replace('\n', line_end));
    sandbox.run(&["patch"]).exits(0);
    let quoted = "#!/bin/bash\nDIR=$(dirname \"$0\")\nnode \"$DIR/a.js\" $FLAGS\n";
    assert_eq!(plugin.read("b.sh"), quoted);
}

#[test]
#[cfg(target_os = "linux")] // Only there is /bin/sh dash.
fn a_bash_script_that_sh_would_read_is_given_to_bash() {
    let is_dash = !std::fs::canonicalize("/bin/sh").unwrap().ends_with("bash");
    let under_bash = |command, files, becomes| match is_dash {
        true => Case {
            becomes,
            ..case(command, files, "error wrong-shell")
        },
        false => case(command, files, ""),
    };
    assert_cases(
        &machine(),
        &[
            under_bash(
                DIRECT,
                &[("b.sh", "#!/bin/sh -e\n[[ -n $A ]]\n")],
                r#"bash -e "R/b.sh""#,
            ),
            under_bash(
                r#"sh "R/b.sh""#,
                &[("b.sh", "#!/bin/bash\nset -o pipefail\n")],
                RUN,
            ),
            under_bash(
                r#""R/b.cmd" x"#,
                &[(
                    "b.cmd",
                    ": <<'END'\n@echo off\nEND\necho \"${BASH_SOURCE[0]}\"\n",
                )],
                r#"bash "R/b.cmd" x"#,
            ),
            case(
                DIRECT,
                &[(
                    "b.sh",
                    "#!/bin/sh\n[ -n \"$BASH_VERSION\" ] || exec bash \"$0\"\n[[ a ]]\n",
                )],
                "",
            ),
        ],
    );
}

#[test]
fn a_script_that_starts_itself_is_reported_and_never_overwritten() {
    let run = r#"python "R/b.py""#;
    let itself = [(
        "b.py",
        "#!/bin/bash\nexec python \"$(dirname \"$0\")/b.py\" \"$@\"\n",
    )];
    let shim = [
        (
            "check",
            "#!/bin/bash\npython \"$(dirname \"$0\")/check.py\"\n",
        ),
        ("check.py", "print()\n"),
    ];
    assert_cases(
        &machine(),
        &[
            Case {
                left: "error recursive-script",
                ..case(run, &itself, "error recursive-script")
            },
            case(
                run,
                &[("b.py", "#!/bin/sh\n''''exec python \"$0\" #'''\nprint()\n")],
                "",
            ),
            case(r#""R/check""#, &shim, ""),
        ],
    );
}

#[test]
fn a_refusal_that_never_reaches_the_host_is_found() {
    let sandbox = machine();
    sandbox.stand_in("pwsh");
    let (guard, through) = ([("b.ps1", "exit 2\n")], r#"pwsh -Command "& 'R/b.ps1'""#);
    let masked = r#"bash "R/b.sh" || true"#;
    assert_cases(
        &sandbox,
        &[
            Case {
                becomes: &format!("[] {through}"),
                ..case(through, &guard, "error lost-exit-code")
            },
            case(through, &[("b.ps1", "'hello'\n")], ""),
            case(r#"pwsh -File "R/b.ps1""#, &guard, ""),
            Case {
                left: "warning lost-exit-code",
                ..case(masked, &[("b.sh", "exit 2\n")], "warning lost-exit-code")
            },
            case(masked, &[("b.sh", "# exit 2\nexit 20\n")], ""),
        ],
    );
}

#[test]
fn a_finding_in_a_script_names_that_script_and_line() {
    let sandbox = machine();
    let script =
        plugin(&sandbox, "p", &[&super::with_root(RUN)]).script("b.sh", "#!/bin/bash\n\n  jq .\n");
    let report = sandbox.status();
    assert_eq!(labels(&report), ["error missing-tool"]);
    let finding = &report["findings"][0];
    assert_eq!(
        (
            finding["file"].as_str(),
            &finding["line"],
            &finding["column"]
        ),
        (Some(slashed(script).as_str()), &3.into(), &3.into())
    );
}

#[test]
fn windows_line_ends_do_not_harm_git_bash() {
    let sandbox = machine();
    let plugin = plugin(&sandbox, "p", &[&super::with_root(RUN)]);
    plugin.write("b.sh", "#!/bin/bash\r\n");
    let on = |os| {
        labels(
            &sandbox
                .run(&["check", plugin.as_str(), "--os", os, "--format", "json"])
                .json(),
        )
    };
    assert_eq!(on("windows"), ["note crlf"]);
    assert_eq!(on("macos"), ["error crlf"]);
}
