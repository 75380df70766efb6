//! Every `--help`, the rules' list, and what a mistyped command line is told.

use super::recording::Recording;
use crate::support::Sandbox;

const VERBS: &str = "status,patch,restore,list,disable,enable,install,uninstall,explain,report,check,fire,test,\
    parity,vendor,run,heal,guard,guard stop,guard write-scope,shell,which,completions,jq";

fn recording(sandbox: &Sandbox) -> Recording<'_> {
    let mut recording = Recording::new(sandbox);
    recording.hide(r"hookwright\.exe", "hookwright");
    recording
}

#[test]
fn help() {
    let sandbox = Sandbox::new();
    let mut recording = recording(&sandbox);
    recording.run("--help");
    for verb in VERBS.split(',') {
        recording.run(&format!("{verb} --help"));
    }
    recording.assert_matches("help");
}

#[test]
fn mistyped_command_lines() {
    let sandbox = Sandbox::new();
    let mut recording = recording(&sandbox);
    for words in [
        "--version",
        "guard stop --version",
        "stauts",
        "status --fromat json",
        "status --format xml",
        "status cluade",
        "patch --rule crfl",
        "disable",
        "disable nothing",
        "explain crfl",
        "check --os plan9",
        "check",
        "report --since yesterday",
        "run",
        "run --supervize -- true",
        "run --host cluade -- true",
        "run --timeout soon -- true",
        "heal --changed-onyl",
        "heal --changed-only --from cluade",
        "guard stpo",
        "guard stop --obsreve",
        "guard stop --retries 9",
        "guard write-scope",
        "guard write-scope --polciy scope.toml",
        "shell",
        "jq --nonsense",
    ] {
        recording.run(words);
    }
    recording.assert_matches("mistyped");
}

#[test]
fn explain() {
    let sandbox = Sandbox::new();
    let mut recording = recording(&sandbox);
    recording.hide(r#"("page": ?)"(?:[^"\\]|\\.)*""#, r#"$1"[PAGE]""#);
    recording.text_and_json("explain");
    recording.text_and_json("explain timeout-unit");
    recording.assert_matches("explain");
}
