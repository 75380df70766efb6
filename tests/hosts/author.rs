//! What needs a real git or a real validator: the files that users receive, SARIF, and the GitHub Action.

use std::path::Path;

use crate::lab::installed;
use crate::support::{PRODUCT, Sandbox, feed, hooks, json, labels};

fn git(sandbox: &Sandbox, args: &[&str]) {
    feed(sandbox.command("git").args(args), "").exits(0);
}

fn repository(commands: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["git"]);
    git(&sandbox, &["init", "-q"]);
    sandbox
        .project
        .write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    sandbox
        .project
        .write_json("hooks/hooks.json", &hooks("Stop", commands));
    sandbox
}

#[test]
fn check_judges_what_a_clone_would_get() {
    let sandbox = repository(&[
        r#""${CLAUDE_PLUGIN_ROOT}/a.sh""#,
        r#"node "${CLAUDE_PLUGIN_ROOT}/lib/a.js""#,
    ]);
    sandbox.project.script("a.sh", "#!/bin/sh\n");
    sandbox.project.write("lib/a.js", "\n");
    sandbox.project.write(".gitignore", "lib/\n");
    git(&sandbox, &["add", "--chmod=-x", "."]);
    let found = || labels(&sandbox.run(&["check", "--format", "json"]).json());
    assert_eq!(
        found(),
        [
            "error missing-script",
            "error not-executable",
            "warning crlf"
        ]
    );
    sandbox.run(&["check"]).exits(1).prints("--chmod=+x");
    sandbox.run(&["check", "--fix"]).exits(1);
    assert_eq!(found(), ["error missing-script"]);
    git(&sandbox, &["add", "--force", "--chmod=+x", "a.sh", "lib"]);
    assert_eq!(found(), [""; 0]);
}

#[test]
fn settings_that_git_tracks_are_shared() {
    let sandbox = repository(&[]);
    sandbox.home.script("a.sh", "#!/bin/sh\n");
    sandbox.local_settings(&hooks("Stop", &["sh $HOME/a.sh local"]));
    sandbox.user_settings(&hooks("Stop", &["sh $HOME/a.sh user"]));
    git(&sandbox, &["add", "--force", ".claude"]);
    git(&sandbox, &["-C", sandbox.claude.as_str(), "init", "-q"]);
    git(&sandbox, &["-C", sandbox.claude.as_str(), "add", "."]);
    let before = [sandbox.project.snapshot(), sandbox.claude.snapshot()];
    sandbox.run(&["patch"]).exits(1).prints("patch --shared");
    before.iter().for_each(|folder| folder.assert_unchanged());
    sandbox.run(&["patch", "--shared"]).exits(0);
    assert_eq!(
        before.map(|folder| folder.changed()),
        [[".claude/settings.local.json"], ["settings.json"]]
    );
}

#[test]
fn sarif_is_valid_by_its_schema() {
    let sandbox = repository(&[
        "node ${CLAUDE_PLUGIN_ROOT}/é [x].js",
        "jq .",
        "node __DIR__/a.js",
    ]);
    let mut log = sandbox.run(&["check", "--format", "sarif"]).exits(1).json();
    assert!(log["runs"][0]["results"].as_array().unwrap().len() >= 3);
    let validate = |log| {
        let mut command = sandbox.command(installed("sarif/bin/check-jsonschema"));
        feed(
            command
                .args(["--regex-variant=nonunicode", "--schemafile"])
                .arg(installed("sarif/schema.json"))
                .arg(sandbox.root.write_json("log.json", log)),
            "",
        )
    };
    let valid = log.clone();
    validate(&valid).exits(0);
    log["runs"][0]["results"][0]["level"] = "fatal".into();
    validate(&log).exits(1);
}

#[test]
fn the_actions_last_step_annotates_and_writes_sarif() {
    let sandbox = repository(&["jq ."]);
    sandbox.bin.symlink("hookwright", PRODUCT);
    let action =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("action.yml")).unwrap();
    let mut step = sandbox.command("bash");
    step.args([
        "-eo",
        "pipefail",
        "-c",
        action.rsplit_once("run: |\n").unwrap().1,
    ]);
    step.envs([
        ("CHECK_PATH", "."),
        ("CHECK_OS", "linux macos"),
        ("CHECK_STRICT", "false"),
        ("CHECK_SARIF", "a b.sarif"),
    ]);
    feed(&mut step, "")
        .exits(1)
        .prints("::error file=hooks/hooks.json,line=");
    assert_eq!(
        sandbox.project.read_json("a b.sarif")["runs"][0]["results"][0]["ruleId"],
        "missing-tool"
    );
}

#[test]
fn the_action_builds_with_no_regard_to_the_workspaces_toolchain() {
    let sandbox = repository(&[]);
    sandbox
        .project
        .write("rust-toolchain.toml", "[toolchain]\nchannel = \"1.60\"\n");
    sandbox.bin.script("cargo", "#!/bin/sh\npwd\n");
    let action =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("action.yml")).unwrap();
    let mut step = sandbox.command("bash");
    step.args([
        "-eo",
        "pipefail",
        "-c",
        action
            .split("run: |\n")
            .nth(1)
            .unwrap()
            .split("\n\n")
            .next()
            .unwrap(),
    ]);
    step.env("RUNNER_TEMP", sandbox.root.folder("runner"))
        .env("GITHUB_PATH", sandbox.root.join("path"));
    // rustup looks for that file in the working directory and above it.
    let folder = feed(
        step.env("GITHUB_ACTION_PATH", sandbox.project.folder("action")),
        "",
    )
    .exits(0)
    .stdout;
    assert!(
        folder.starts_with('/') && !Path::new(folder.trim_end()).starts_with(&sandbox.project),
        "{folder}"
    );
}

#[test]
fn every_form_of_the_index_gives_the_modes_that_git_has() {
    for (format, version) in [("sha1", "2"), ("sha1", "4"), ("sha256", "2")] {
        let names = ["changed.sh", "kept.sh", "removed.sh", "z-added.sh"];
        let commands = names.map(|name| format!(r#""${{CLAUDE_PLUGIN_ROOT}}/{name}""#));
        let sandbox = repository(&commands.each_ref().map(String::as_str));
        sandbox.project.remove(".git");
        git(&sandbox, &["init", "-q", "--object-format", format]);
        git(&sandbox, &["config", "splitIndex.maxPercentChange", "100"]);
        sandbox.project.write(".gitattributes", "* text eol=lf\n");
        for name in (0..300)
            .map(|at| format!("data/{at}"))
            .chain(names.map(String::from))
        {
            sandbox.project.script(name, "#!/bin/sh\n");
        }
        git(&sandbox, &["add", "--chmod=-x", ".", ":!z-added.sh"]);
        git(&sandbox, &["update-index", "--index-version", version]);
        let not_executable = || {
            let report = sandbox.run(&["check", "--format", "json"]).json();
            let findings = report["findings"].as_array().unwrap().iter();
            let named = |name: &&str| {
                findings
                    .clone()
                    .any(|it| it["message"].as_str().unwrap().contains(name))
            };
            names.into_iter().filter(named).collect::<Vec<_>>()
        };
        assert_eq!(not_executable(), names[..3]);
        git(&sandbox, &["update-index", "--split-index"]);
        assert_eq!(not_executable(), names[..3]);
        git(&sandbox, &["add", "--chmod=+x", "changed.sh", "data"]);
        git(&sandbox, &["rm", "-qf", "--cached", "removed.sh"]);
        git(&sandbox, &["add", "--chmod=-x", "z-added.sh"]);
        assert_eq!(
            not_executable(),
            ["kept.sh", "z-added.sh"],
            "{format} {version}"
        );
    }
}

#[test]
fn a_line_end_rule_makes_no_other_file_show_as_changed() {
    let sandbox = repository(&[r#"sh "${CLAUDE_PLUGIN_ROOT}/my [bin]/a.sh""#]);
    sandbox.project.write("my [bin]/a.sh", "#!/bin/sh\n");
    sandbox.project.write("my [bin]/other.sh", "#!/bin/sh\r\n");
    git(&sandbox, &["add", "."]);
    sandbox.run(&["check", "--fix", "--strict"]).exits(0);
    let listed = feed(sandbox.command("git").args(["ls-files", "--eol"]), "")
        .exits(0)
        .stdout;
    let pinned: Vec<_> = listed
        .lines()
        .filter(|line| line.contains("eol=lf"))
        .collect();
    assert!(
        matches!(pinned[..], [only] if only.ends_with("my [bin]/a.sh")),
        "{listed}"
    );
}

#[test]
fn the_python_fix_reads_utf_8_and_keeps_the_authors_tests_passing() {
    let sandbox = repository(&[r#"python3 "${CLAUDE_PLUGIN_ROOT}/h.py""#]);
    sandbox.link_tools(&["python3"]);
    let source = "import json, sys\ndef main():\n    return json.load(sys.stdin)\nif __name__ == '__main__':\n    main()\n";
    sandbox.project.write("h.py", source);
    sandbox.run(&["check", "--fix", "--unsafe-fixes"]).exits(0);
    let test = r#"
import io, sys, h
from unittest.mock import MagicMock
assert h.main() == "\u00e9"
for sys.stdin in [io.StringIO("{}"), MagicMock(read=lambda: "{}")]:
    assert h.main() == {}
"#;
    feed(
        sandbox
            .command("python3")
            .args(["-c", test])
            .env("PYTHONIOENCODING", "cp1252"),
        "\"é\"",
    )
    .exits(0);
}
