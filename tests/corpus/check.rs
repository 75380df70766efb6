//! `check` on the plugin with fifteen planted faults, and on real hook files.

use std::collections::BTreeMap;

use crate::configs::configs;
use crate::support::{Sandbox, Value, feed, json, shared};

/// Each finding's rule, file and line.
fn findings(sandbox: &Sandbox, flags: &[&str]) -> Vec<String> {
    let report = sandbox.run(&[&["check", "a plugin", "--format", "json"], flags].concat()).exits(1).json();
    let place = |it: &Value| {
        format!(
            "{} {}:{}",
            it["rule"].as_str().unwrap(),
            it["file"].as_str().unwrap().rsplit('/').next().unwrap(),
            it["line"]
        )
    };
    // Every hook there matches `Bash` alone, and CRLF is only a note under Git Bash. Neither is a planted fault.
    let is_planted = |it: &&Value| {
        it["os"] != json!(["windows"]) || !["dead-matcher", "crlf"].contains(&it["rule"].as_str().unwrap())
    };
    report["findings"].as_array().unwrap().iter().filter(is_planted).map(place).collect()
}

#[test]
fn all_fifteen_faults_are_found_and_those_with_a_portable_mend_are_fixed() {
    let sandbox = Sandbox::new();
    feed(sandbox.command("cp").arg("-a").arg(shared().join("corpus/fifteen-faults")).arg("a plugin"), "")
        .exits(0);
    let expected = [
        "dead-interpreter hooks.json:29",
        "not-executable hooks.json:49",
        "unquoted-path hooks.json:59",
        "missing-script hooks.json:69",
        "timeout-unit hooks.json:80",
        "dead-matcher hooks.json:85",
        "backslash-path hooks.json:99",
        "dead-matcher hooks.json:115",
        "relative-path hooks.json:129",
        "unknown-event hooks.json:145",
        "encoding f01.sh:1",
        "crlf f02.sh:1",
        "python-encoding f03.py:2",
        "missing-tool f12.sh:3",
        "bad-output f15.sh:4",
    ];
    assert_eq!(findings(&sandbox, &[]), expected);
    assert!(findings(&sandbox, &["--os", "windows-no-bash"]).contains(&"wrong-shell hooks.json:39".into()));
    assert_eq!(findings(&sandbox, &["--fix"]), [0, 3, 12, 13, 14].map(|at| expected[at]));
    assert_eq!(findings(&sandbox, &["--fix", "--unsafe-fixes"]), [0, 3, 13].map(|at| expected[at]));
}

/// Every one of these errors has been read and is true. Read a new one before you change a count.
#[test]
fn the_errors_in_real_files() {
    let mut counts = BTreeMap::<String, usize>::new();
    for config in configs() {
        let (sandbox, path) = (Sandbox::new(), config["path"].as_str().unwrap());
        for script in config["scripts"].as_array().unwrap().iter().filter(|script| script["exists"] == true) {
            let name = script["path"].as_str().unwrap();
            // The corpus's batch files are also shell scripts.
            let usual = if name.ends_with(".cmd") { ": <<'BATCH'\nBATCH" } else { "" };
            let (mark, end) = (
                if script["has_bom"] == true { "\u{feff}" } else { "" },
                if script["has_crlf"] == true { "\r\n" } else { "\n" },
            );
            sandbox
                .project
                .write(name, format!("{mark}{}{end}", script["shebang"].as_str().unwrap_or(usual)));
            sandbox.project.chmod(name, if script["git_mode"] == "100755" { 0o755 } else { 0o644 });
        }
        sandbox.project.write(path, config["text"].as_str().unwrap());
        let report = sandbox.run(&["check", path, "--format", "json"]).json();
        for error in
            report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error")
        {
            assert_ne!(config["host_guess"], "cursor");
            *counts.entry(error["rule"].as_str().unwrap().into()).or_default() += 1;
        }
    }
    let expected = [
        ("dead-matcher", 12),
        ("invalid-entry", 30),
        ("missing-script", 5),
        ("not-executable", 9),
        ("phantom-input", 104),
        ("timeout-unit", 1),
        ("unknown-event", 8),
        ("unquoted-path", 81),
        ("wrong-shell", 89),
    ];
    assert_eq!(counts, expected.map(|(rule, count)| (rule.to_owned(), count)).into());
}
