//! Rules work on a command's structure, and follow it into its scripts, on each described machine.

use super::{assert_rows, found, plugin, report};
use crate::support::{Sandbox, json};

const X: &str = r#"bash "R/x.sh""#;

#[test]
fn a_fault_is_found_behind_whatever_stands_around_it() {
    let gone = "error missing-script";
    assert_rows(
        &["--os", "linux"],
        &[
            (r#"timeout 5 bash "R/gone.sh""#, "", gone),
            (r#"env A=1 bash "R/gone.sh""#, "", gone),
            (r#"cd "R/hooks" && bash gone.sh"#, "", gone),
            (r#"bash "R/gone.sh" >out.log <in.txt"#, "", gone),
            (r#"f() { bash "R/gone.sh"; }; f"#, "", gone),
            (r#"bash "R/gone.sh" 2>/dev/null || true"#, "", gone),
            (
                "timeout 5 env A=1 node R/a.js 2>/dev/null || true",
                "",
                "error unquoted-path",
            ),
            (X, "f() { jq . >/dev/null; }\nf", "error missing-tool"),
            (X, r#". "$(dirname "$0")/gone.sh""#, gone),
        ],
    );
}

#[test]
fn a_mere_word_is_no_fault() {
    assert_rows(
        &[],
        &[
            ("echo python3 jq R/gone.sh '[[ x ]]'", "", ""),
            ("true # python3 R/gone.sh | jq", "", ""),
            (X, "# jq .\necho 'declare -A x; timeout 5 jq' >&2", ""),
            (X, "command -v jq >/dev/null || exit 0\njq .", ""),
        ],
    );
}

#[test]
fn each_machine_has_its_own_faults_and_each_finding_says_where() {
    for (command, script, rule, systems) in [
        (X, "declare -A seen", "wrong-shell", json!(["macos"])),
        (X, "echo \"${1,,}\" >&2", "wrong-shell", json!(["macos"])),
        (X, "timeout 5 true", "missing-tool", json!(["macos"])),
        (X, "sed -i s/a/b/ f", "missing-tool", json!(["macos"])),
        ("[[ -f a ]]", "", "wrong-shell", json!(["linux"])),
        (r#"node "R/A.js""#, "", "missing-script", json!(["linux"])),
        (
            "python3 -m json.tool",
            "",
            "dead-interpreter",
            json!(["windows"]),
        ),
    ] {
        let sandbox = Sandbox::new();
        plugin(&sandbox, &[command]).script("x.sh", format!("#!/bin/bash\n{script}\n"));
        let findings = &report(&sandbox, &[])["findings"];
        assert_eq!(
            json!([findings[0]["rule"], findings[0]["os"], findings[1]]),
            json!([rule, systems, null]),
            "{command} {script}"
        );
    }
}

#[test]
fn a_program_that_may_be_absent_is_an_error_only_on_a_system_that_was_named() {
    let sandbox = Sandbox::new();
    plugin(&sandbox, &["jq .", r#""R/a.sh""#]);
    assert_eq!(found(&sandbox, &[]), "warning missing-tool");
    assert_eq!(found(&sandbox, &["--os", "macos"]), "error missing-tool");
    assert!(found(&sandbox, &["--os", "windows-no-bash"]).contains("error wrong-shell"));
    sandbox.run(&["check"]).exits(0);
    sandbox.run(&["check", "--strict"]).exits(1);
}

#[test]
fn python_is_read_for_its_encoding_and_for_imports_that_windows_lacks() {
    for (source, expected) in [
        ("import sys\nsys.stdin.read()\n", Some("python-encoding")),
        (
            "import sys\nsys.stdin.reconfigure(encoding='utf-8')\nsys.stdin.read()\n",
            None,
        ),
        ("import os, fcntl\n", Some("missing-tool")),
        (
            "try:\n    import fcntl\nexcept ImportError:\n    pass\n",
            None,
        ),
    ] {
        let sandbox = Sandbox::new();
        plugin(&sandbox, &[r#"python3 "R/a.py""#]).write("a.py", source);
        let findings = report(&sandbox, &[])["findings"]
            .as_array()
            .unwrap()
            .clone();
        let own = findings
            .iter()
            .find(|finding| finding["file"].as_str().unwrap().ends_with("a.py"));
        assert_eq!(
            own.map(|finding| finding["rule"].as_str().unwrap()),
            expected,
            "{source}"
        );
    }
}

#[test]
fn a_case_inside_a_substitution_is_read_and_followed() {
    assert_rows(
        &["--os", "linux"],
        &[
            ("x=$(case $m in a) echo 1;; esac)", "", ""),
            (
                "x=$(case $m in a|'b c')echo 1;;*) echo $(date);; esac); true",
                "",
                "",
            ),
            (
                X,
                "x=$(\ncase \"$m\" in\na)\n  jq .\n  ;;\n(b) : ;;\n*) : ;;\nesac\n)",
                "error missing-tool",
            ),
            (X, "x=$(case $m in\n  # why\n  a) echo 1;;\nesac)", ""),
            (
                "x=$(case $m in a) echo 1;; esac); fi",
                "",
                "error wrong-shell",
            ),
        ],
    );
}

#[test]
fn an_arm_of_a_case_is_no_comment() {
    let (masked, lost) = (r#"bash "R/x.sh" || true"#, "warning lost-exit-code");
    assert_rows(
        &[],
        &[
            (masked, "case $(cat) in\n  *) exit 2 ;;\nesac", lost),
            (
                masked,
                "case $(cat) in\n  *\"rm -rf\"*) exit 2 ;;\nesac",
                lost,
            ),
            (masked, "case $(cat) in\n  /*) exit 2 ;;\nesac", lost),
            (masked, "# exit 2\n: '\n * exit 2 blocks\n'", ""),
        ],
    );
}

#[test]
fn macos_refuses_a_process_substitution_only_under_sh() {
    assert_rows(
        &["--os", "macos"],
        &[
            ("cat <(date)", "", "error wrong-shell"),
            (
                r#"sh "R/x.sh""#,
                "[[ -n a ]]\ncat < <(date)",
                "error wrong-shell",
            ),
            (X, "cat < <(date)", ""),
            ("[[ -n a ]] && cat <<< a", "", ""),
        ],
    );
}

#[test]
#[cfg(target_os = "linux")] // Only there can /bin/sh be BusyBox.
fn busybox_knows_more_of_bash_than_dash_does() {
    for (command, expected) in [
        ("[[ -n a ]] && cat <(date) &>/dev/null", 0),
        ("cat <<< a", 1),
        ("a=(1 2)", 1),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .system
            .symlink("bin/sh", sandbox.system.script("bin/busybox", ""));
        sandbox.user_settings(&crate::support::hooks("Stop", &[command]));
        assert_eq!(
            crate::support::labels(&sandbox.status()),
            ["error wrong-shell"][..expected],
            "{command}"
        );
    }
}
