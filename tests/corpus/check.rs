//! `check` on the plugin with fifteen planted faults, and on real hook files.

use regex::{Captures, Regex};

use crate::configs::configs;
use crate::pinned::{assert_matches, finding_line, short_hash};
use crate::support::{Sandbox, Value, feed, json, shared};

/// Each finding's rule, file and line.
fn findings(sandbox: &Sandbox, flags: &[&str]) -> Vec<String> {
    let report = sandbox
        .run(&[&["check", "a plugin", "--format", "json"], flags].concat())
        .exits(1)
        .json();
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
        it["os"] != json!(["windows"])
            || !["dead-matcher", "crlf"].contains(&it["rule"].as_str().unwrap())
    };
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(is_planted)
        .map(place)
        .collect()
}

fn fifteen_faults() -> Sandbox {
    let sandbox = Sandbox::new();
    feed(
        sandbox
            .command("cp")
            .arg("-a")
            .arg(shared().join("corpus/fifteen-faults"))
            .arg("a plugin"),
        "",
    )
    .exits(0);
    sandbox
}

#[test]
fn the_whole_output_for_the_fifteen_faults() {
    let sandbox = fifteen_faults();
    sandbox.project.folder(".git");
    let source_line = Regex::new(r"(?m)^( *[0-9]+ \|) (.+)$").unwrap();
    for format in ["text", "json", "sarif"] {
        let output = sandbox
            .run(&["check", "a plugin", "--format", format])
            .exits(1);
        assert_eq!(output.stderr, "");
        let mut text = output.stdout.clone();
        if format == "sarif" {
            // The list of rules is pinned among the tests of the command line.
            let mut log = output.json();
            log["runs"][0]["tool"]["driver"]["rules"] = "[RULES]".into();
            text = format!("{log:#}");
        }
        let text = text
            .replace(sandbox.root.as_str(), "[ROOT]")
            .replace(env!("CARGO_PKG_VERSION"), "[VERSION]");
        let hashed = |line: &Captures| format!("{} [SOURCE {}]", &line[1], short_hash(&line[2]));
        assert_matches(
            &format!("fifteen-faults-{format}"),
            &source_line.replace_all(&text, hashed),
        );
    }
}

#[test]
fn all_fifteen_faults_are_found_and_those_with_a_portable_repair_are_fixed() {
    let sandbox = fifteen_faults();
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
    assert!(
        findings(&sandbox, &["--os", "windows-no-bash"])
            .contains(&"wrong-shell hooks.json:39".into())
    );
    assert_eq!(
        findings(&sandbox, &["--fix"]),
        [0, 3, 12, 13, 14].map(|at| expected[at])
    );
    assert_eq!(
        findings(&sandbox, &["--fix", "--unsafe-fixes"]),
        [0, 3, 13].map(|at| expected[at])
    );
}

/// Every error among them has been read and is true. Read a new one before you record it.
#[test]
fn the_findings_in_real_files() {
    let mut lines = String::new();
    for config in configs() {
        let (sandbox, path) = (Sandbox::new(), config["path"].as_str().unwrap());
        for script in config["scripts"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|script| script["exists"] == true)
        {
            let name = script["path"].as_str().unwrap();
            // The corpus's batch files are also shell scripts.
            let usual = if name.ends_with(".cmd") {
                ": <<'BATCH'\nBATCH"
            } else {
                ""
            };
            let (mark, end) = (
                if script["has_bom"] == true {
                    "\u{feff}"
                } else {
                    ""
                },
                if script["has_crlf"] == true {
                    "\r\n"
                } else {
                    "\n"
                },
            );
            sandbox.project.write(
                name,
                format!("{mark}{}{end}", script["shebang"].as_str().unwrap_or(usual)),
            );
            sandbox.project.chmod(
                name,
                if script["git_mode"] == "100755" {
                    0o755
                } else {
                    0o644
                },
            );
        }
        sandbox
            .project
            .write(path, config["text"].as_str().unwrap());
        let report = sandbox.run(&["check", path, "--format", "json"]).json();
        for finding in report["findings"].as_array().unwrap() {
            assert!(
                finding["host"] == "cursor" || config["host_guess"] != "cursor",
                "{path}: {finding}"
            );
            lines += &finding_line(&sandbox, &config, finding);
        }
    }
    assert_matches("check", &lines);
}
