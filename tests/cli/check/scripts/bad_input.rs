//! Code that cannot be read to its end is named, and the rest is still judged.

use super::rows::{assert_table, command_for, findings_of};
use crate::check::{plugin, report, rooted};
use crate::support::{Sandbox, hooks};

/// More levels than any parser follows.
const DEPTH: usize = 5_000;

fn nested(open: &str, middle: &str, close: &str) -> String {
    format!("{}{middle}{}", open.repeat(DEPTH), close.repeat(DEPTH))
}

/// A script that loads `part`, and makes a lost refusal on its second line.
fn importer_of(part: &str) -> (&'static str, String) {
    let (name, text) = match part.rsplit('.').next().unwrap() {
        "js" => (
            "a.js",
            "require('./PART');\nconsole.log('{\"block\": true}');",
        ),
        "ts" => (
            "a.ts",
            "import './PART';\nconsole.log('{\"block\": true}');",
        ),
        "py" => ("a.py", "import part\nprint('{\"block\": true}')"),
        "ps1" => ("a.ps1", ". \"$PSScriptRoot/PART\"\n'{\"block\": true}'"),
        _ => (
            "a.sh",
            ". \"${BASH_SOURCE%/*}/PART\"\necho '{\"block\": true}'",
        ),
    };
    (name, text.replace("PART", part))
}

/// Each row is a file's name, its text, and words of the reason for which `status` names it as unread.
#[track_caller]
fn assert_unread(rows: &[(&str, String, &str)]) {
    let sandbox = Sandbox::new();
    for (index, (part, text, _)) in rows.iter().enumerate() {
        let (script, importer) = importer_of(part);
        let file = hooks("PreToolUse", &[&rooted(&command_for(script))]);
        let plugin = sandbox.claude_plugin(&format!("row{index:03}"), &file);
        plugin.write(script, importer);
        plugin.write(part, text);
    }
    let status = sandbox.status();
    let check = report(&sandbox, &["--os", "linux", sandbox.claude.as_str()]);
    let states = status["hook_states"].as_array().unwrap();
    for (index, (part, _, reason)) in rows.iter().enumerate() {
        let name = format!("row{index:03}");
        let state = states
            .iter()
            .find(|state| state["id"].as_str().unwrap().starts_with(&name))
            .unwrap();
        let is_named = state["unread"].as_array().unwrap().iter().any(|unread| {
            unread["file"]
                .as_str()
                .is_some_and(|file| file.ends_with(part))
                && unread["reason"].as_str().unwrap().contains(reason)
        });
        assert!(is_named && state["evidence"] == "unread", "{state}");

        let in_check = findings_of(&check, &name);
        let names_it = |finding: &String| {
            ["unread-file", "syntax-error", "wrong-shell"]
                .iter()
                .any(|rule| finding.contains(rule))
        };
        assert!(in_check.iter().any(names_it), "{name}: {in_check:?}");

        let refusal = format!("error lost-refusal {}:2", importer_of(part).0);
        for report in [&status, &check] {
            let found = findings_of(report, &name);
            assert!(found.contains(&refusal), "{name}: {found:?}");
        }
    }
}

#[test]
fn a_file_that_cannot_be_parsed() {
    assert_unread(&[
        ("part.js", "function (".into(), "cannot be parsed"),
        ("part.ts", "let a: = 1".into(), "cannot be parsed"),
        ("part.py", "def (".into(), "cannot be parsed"),
        ("part.ps1", "if (".into(), "cannot be parsed"),
        ("part.sh", "if then fi".into(), "cannot be parsed"),
    ]);
}

#[test]
fn a_file_that_nests_too_deep() {
    assert_unread(&[
        ("part.js", nested("[", "", "]"), "too deep"),
        ("part.js", nested("if (a) ", ";", ""), "too deep"),
        ("part.js", nested("a => ", "1", ""), "too deep"),
        ("part.js", nested("`${", "1", "}`"), "too deep"),
        ("part.js", nested("", "a", ".b()"), "too deep"),
        (
            "part.ts",
            format!("let a: {}", nested("A<", "B", ">")),
            "too deep",
        ),
        ("part.py", nested("[", "", "]"), "too deep"),
        ("part.py", nested("not ", "1", ""), "too deep"),
        ("part.py", nested("", "1", " + 1"), "too deep"),
        ("part.ps1", nested("(", "1", ")"), "cannot be parsed"),
        ("part.ps1", nested("if ($a) {", "", "}"), "cannot be parsed"),
        ("part.ps1", nested("\"$(", "1", ")\""), "subexpressions"),
        ("part.sh", nested("{ ", "true; ", "}; "), "limits"),
    ]);
}

#[test]
fn a_file_that_is_too_large() {
    assert_unread(&[
        ("part.js", "a;".repeat(2_000_000), "more code"),
        ("part.js", "a;".repeat(400_000), "more code"),
        ("part.py", "a = 1\n".repeat(100_000), "more code"),
        ("part.ps1", "$a = 1\n".repeat(40_000), "larger than"),
        ("part.sh", "a=1\n".repeat(70_000), "limits"),
    ]);
}

#[test]
fn cycles_and_minified_code() {
    assert_table(include_str!("tables/bad_input.txt"));
}

#[test]
fn the_name_of_an_import_stays_text() {
    let sandbox = Sandbox::new();
    let script = r#"require("./\x1b[2J\n::error::forged");"#;
    let command = command_for("x.js");
    plugin(&sandbox, &[&command]).write("x.js", script);
    sandbox
        .claude_plugin("demo", &hooks("Stop", &[&rooted(&command)]))
        .write("x.js", script);
    sandbox.stand_in("node");
    for arguments in [
        &["check"][..],
        &["check", "--format", "github"],
        &["status", "--verbose"],
    ] {
        let output = sandbox
            .run(arguments)
            .exits(1)
            .prints(r"\u{1b}[2J\n::error::forged");
        assert!(!output.stdout.contains('\x1b'), "{output:?}");
        let is_forged = |line: &str| line.trim_start().starts_with("::error::forged");
        assert!(!output.stdout.lines().any(is_forged), "{output:?}");
    }
}
