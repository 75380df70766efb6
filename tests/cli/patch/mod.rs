//! `status`, `list`, `patch`, `restore` and `explain`, over Claude Code's files.

mod bad_input;
mod commands;
mod discovery;
mod entries;
mod event_name;
mod folder_name;
mod given_up;
mod intercepts;
#[cfg(unix)] // CRLF breaks bash only on Unix.
mod line_ends;
mod never_worse;
mod newer_python;
mod outdated;
mod owners;
mod restore;
mod scripts;
mod verbs;
mod win_hooks;

use crate::support::{Folder, Sandbox, Value, hooks, labels};

const UNQUOTED: &str = "bash ${CLAUDE_PLUGIN_ROOT}/a.sh";
const QUOTED: &str = r#"bash "${CLAUDE_PLUGIN_ROOT}/a.sh""#;
const PYTHON: &str = r#"python3 "${CLAUDE_PLUGIN_ROOT}/a.py""#;

/// The launcher's option for the shell that Claude Code gives a command to.
const HOSTS_DIALECT: &str = if cfg!(windows) {
    "--dialect bash"
} else {
    "--dialect sh"
};

/// A machine with a space in its home, `python`, `node` and `timeout`, and no `python3` or `jq`.
fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.stand_in("python");
    sandbox.stand_in("node");
    sandbox.stand_in("timeout");
    sandbox
}

/// Where that tool is on, as it is on Windows, a hook for Bash alone is reported for missing its calls.
fn without_powershell_tool(mut sandbox: Sandbox) -> Sandbox {
    sandbox.set_env("CLAUDE_CODE_USE_POWERSHELL_TOOL", "0");
    sandbox
}

/// A plugin with these hooks and a few sound scripts.
fn plugin_with(sandbox: &Sandbox, name: &str, hooks: &Value) -> Folder {
    let plugin = sandbox.claude_plugin(name, hooks);
    plugin.script("a.sh", "#!/bin/bash\necho ok\n");
    plugin.script("a.py", "#!/usr/bin/env python3\nprint('ok')\n");
    plugin.write("a.js", "console.log('ok')\n");
    plugin
}

fn plugin(sandbox: &Sandbox, name: &str, commands: &[&str]) -> Folder {
    plugin_with(sandbox, name, &hooks("PreToolUse", commands))
}

/// The first hook's entry in a file.
fn entry(file: &Value) -> &Value {
    &file["hooks"]["PreToolUse"][0]["hooks"][0]
}

/// The labels of one owner's findings, joined by commas.
fn labels_of(report: &Value, owner: &str) -> String {
    let own: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["owner"] == owner)
        .cloned()
        .collect();
    labels(&crate::support::json!({"findings": own})).join(", ")
}

/// One plugin: what is found in it, what `patch` makes of its command, and what is still found afterwards.
#[derive(Default, Clone, Copy)]
struct Case<'a> {
    /// `R` stands for `${CLAUDE_PLUGIN_ROOT}`.
    command: &'a str,
    /// Executable, unless the name starts with `-`.
    files: &'a [(&'a str, &'a str)],
    found: &'a str,
    /// The launcher's options in brackets if it is used, then the command. Empty if the entry stays as it is.
    becomes: &'a str,
    left: &'a str,
}

fn with_root(text: &str) -> String {
    text.replace("R/", "${CLAUDE_PLUGIN_ROOT}/")
        .replace("R\\", "${CLAUDE_PLUGIN_ROOT}\\")
        .replace("\"R\"", "\"${CLAUDE_PLUGIN_ROOT}\"")
}

/// The entry in the notation of the cases.
fn in_case_notation(entry: &Value) -> String {
    let words: Vec<String> = serde_json::from_value(entry["args"].clone()).unwrap_or_default();
    let Some(at) = words.iter().position(|word| word == "-e") else {
        return entry["command"].as_str().unwrap().into();
    };
    let options = words[3..at].join(" ").replace(HOSTS_DIALECT, "");
    let unescape = hookwright_protocol::wrapped::unescape;
    format!(
        "[{}] {}",
        unescape(options.trim()).unwrap(),
        unescape(&words[at + 1]).unwrap()
    )
}

/// Patches all the cases in one run, patches again to no effect, and restores every byte.
#[track_caller]
fn assert_cases(sandbox: &Sandbox, cases: &[Case]) -> Vec<Folder> {
    let install = |(number, case): (usize, &Case)| {
        let plugin = plugin(sandbox, &format!("p{number}"), &[&with_root(case.command)]);
        for (name, text) in case.files {
            match name.strip_prefix('-') {
                Some(name) => plugin.write(name, text),
                None => plugin.script(name, text),
            };
        }
        plugin
    };
    let plugins: Vec<_> = cases.iter().enumerate().map(install).collect();
    let (original, before) = (sandbox.claude.snapshot(), sandbox.status());
    let after = sandbox.run(&["patch", "--format", "json"]).json();
    assert_eq!(
        after["findings"],
        sandbox.status()["findings"],
        "patch reports what is then on disk"
    );
    let mut wrong = Vec::new();
    for (number, (case, plugin)) in cases.iter().zip(&plugins).enumerate() {
        let owner = format!("p{number}@market");
        let got = [
            labels_of(&before, &owner),
            in_case_notation(entry(&plugin.read_json("hooks/hooks.json"))),
            labels_of(&after, &owner),
        ];
        let becomes = with_root(if case.becomes.is_empty() {
            case.command
        } else {
            case.becomes
        });
        if got != [case.found, &becomes, case.left] {
            wrong.push(format!(
                "{} {:?}\n    gave {got:?}",
                case.command, case.files
            ));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    let repaired = sandbox.claude.snapshot();
    sandbox.run(&["patch"]).prints("Nothing was changed");
    repaired.assert_unchanged();
    sandbox.run(&["restore"]).exits(0);
    original.assert_unchanged();
    plugins
}
