//! `parity`.

use crate::support::{Sandbox, Value};

/// The axes on which two scripts differ.
fn differences(old: &str, new: &str, flags: &[&str]) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.project.write("cases/bare.json", r#"{"a": 1}"#);
    sandbox.project.write("old.sh", old);
    sandbox.project.write("new.sh", new);
    let args = [
        "parity",
        "bash old.sh",
        "bash new.sh",
        "--cases",
        "cases",
        "--format",
        "json",
    ];
    let output = sandbox.run(&[&args, flags].concat());
    let axis = |difference: &Value| difference["axis"].as_str().unwrap().to_owned();
    let axes: Vec<_> = output.json()["cases"][0]["differences"]
        .as_array()
        .unwrap()
        .iter()
        .map(axis)
        .collect();
    output.exits(i32::from(!axes.is_empty()));
    axes
}

#[test]
fn each_axis_is_compared_and_only_stderr_is_normalised() {
    for (old, new, expected) in [
        ("cat", r#"printf '{"a": 1}'"#, ""),
        ("echo a", "printf a", "stdout"),
        ("exit 1", "exit 2", "exit"),
        ("echo a >&2", "echo b >&2", "stderr"),
        ("echo a >f", "echo b >f", "tree"),
        ("echo a >f", "echo a >g", "tree tree"),
        #[cfg(unix)] // Exec bits.
        ("echo a >~/f", "echo a >~/f; chmod 700 ~/f", "tree"),
        (
            "echo 2026-01-01T10:00:00Z >&2",
            "echo 2027-02-02T11:11:11.5+01:00 >&2",
            "",
        ),
        #[cfg(unix)] // Git Bash has process ids and paths of its own.
        ("echo $$ $PWD >&2", "echo $$ $PWD >&2", ""),
        (
            "echo 2026-01-01T10:00:00Z",
            "echo 2027-02-02T11:11:11Z",
            "stdout",
        ),
        ("echo $$ >f", "echo $$ >f", "tree"),
        ("echo 12 >&2", "echo 13 >&2", "stderr"),
    ] {
        assert_eq!(
            differences(old, new, &[]).join(" "),
            expected,
            "{old} and {new}"
        );
    }
}

#[test]
fn json_is_compared_by_value_on_request() {
    let write = |text: &str| format!("echo '{text}'; echo '{text}' >f");
    let old = r#"{"a": [1.0, 2], "b": "\u0041"}"#;
    for (new, flags, expected) in [
        (r#"{"b":"A","a":[1,2]}"#, &["--json"][..], ""),
        (r#"{"b":"A","a":[1,2]}"#, &[], "stdout tree"),
        (r#"{"b":"A","a":[2,1]}"#, &["--json"], "stdout tree"),
        (r#"{"b":"A","a":[1,2]} done"#, &["--json"], "stdout tree"),
    ] {
        assert_eq!(
            differences(&write(old), &write(new), flags).join(" "),
            expected,
            "{new}"
        );
    }
}

#[test]
fn both_get_the_cases_variables_arguments_and_files_and_a_difference_is_a_diff() {
    let sandbox = Sandbox::new();
    sandbox.project.write(
        "cases/a.toml",
        "event = 'Stop'\nenv.A = 'a'\nargs = ['b']\nfiles.f = 'c'\n",
    );
    sandbox
        .project
        .write("old.sh", "echo \"$A$1$(cat f)\"; rm f");
    sandbox
        .project
        .write("new.sh", "echo \"$A$1$(cat f)!\"; rm f");
    sandbox
        .run(&["parity", "old.sh", "new.sh", "--cases", "cases"])
        .exits(1)
        .prints("-abc\n")
        .prints("+abc!\n");
    sandbox.project.remove("cases/a.toml");
    sandbox
        .run(&["parity", "old.sh", "new.sh", "--cases", "cases"])
        .exits(3)
        .complains("no cases");
}
