//! What `patch --rule slow-start` saves, with the real npx and the real pyenv.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::context::Bench;
use super::race::{Runner, race};
use super::support::{Folder, Sandbox, Value, feed, find_tool, hooks, json};
use crate::lab;

const NPX_HOOK: &str = "npx lint";
const PYENV_HOOK: &str = r#"python3 "${CLAUDE_PLUGIN_ROOT}/guard.py""#;

/// The hooks of one tool call. Two go through npx, three through pyenv, and seven have nothing to skip.
const DOZEN: [&str; 12] = [
    NPX_HOOK,
    r#"cd "$CLAUDE_PROJECT_DIR" && npx format"#,
    PYENV_HOOK,
    r#""${CLAUDE_PLUGIN_ROOT}/guard.py""#,
    r#"bash "${CLAUDE_PLUGIN_ROOT}/calls-python.sh""#,
    r#"node "${CLAUDE_PLUGIN_ROOT}/guard.js" one"#,
    r#"node "${CLAUDE_PLUGIN_ROOT}/guard.js" two"#,
    r#"node "${CLAUDE_PLUGIN_ROOT}/guard.js" three"#,
    r#"bash "${CLAUDE_PLUGIN_ROOT}/calls-jq.sh" one"#,
    r#"bash "${CLAUDE_PLUGIN_ROOT}/calls-jq.sh" two"#,
    r#"sh "${CLAUDE_PLUGIN_ROOT}/calls-grep.sh" one"#,
    r#"sh "${CLAUDE_PLUGIN_ROOT}/calls-grep.sh" two"#,
];
const SLOW_HOOKS: usize = 5;

const NODE_GUARD: &str = r#"#!/usr/bin/env node
const call = JSON.parse(require("fs").readFileSync(0, "utf8"));
if (call.tool_input.file_path.endsWith(".env")) {
  console.error("no secrets");
  process.exit(2);
}
"#;
const PYTHON_GUARD: &str = r#"#!/usr/bin/env python3
import json, sys

if json.load(sys.stdin)["tool_input"]["file_path"].endswith(".env"):
    print("no secrets", file=sys.stderr)
    sys.exit(2)
"#;
const SHELL_GUARDS: [(&str, &str); 3] = [
    (
        "calls-python.sh",
        "exec python3 \"$(dirname \"$0\")/guard.py\"\n",
    ),
    (
        "calls-jq.sh",
        "case $(jq -r .tool_input.file_path) in *.env) echo no secrets >&2; exit 2 ;; esac\n",
    ),
    (
        "calls-grep.sh",
        "if grep -q '[.]env\"'; then echo no secrets >&2; exit 2; fi\n",
    ),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let (sandbox, plugin) = machine()?;
    let original = entries(&plugin)?;
    let patch = ["patch", "--rule", "slow-start"];
    feed(&mut bench.hookwright(&sandbox, &patch), "").exits(0);
    let repaired = entries(&plugin)?;
    let changed = original
        .iter()
        .zip(&repaired)
        .filter(|(old, new)| old != new);
    ensure!(
        changed.count() == SLOW_HOOKS,
        "{SLOW_HOOKS} hooks should have been repaired"
    );
    for words in original.iter().chain(&repaired) {
        feed(&mut command(&sandbox, words), payload(".env"))
            .exits(2)
            .complains("no secrets");
    }

    let stdin = sandbox.root.write("payload.json", payload("main.rs"));
    for (name, hook, target) in [("npx", NPX_HOOK, 0.2), ("pyenv", PYENV_HOOK, 0.6)] {
        let index = DOZEN.iter().position(|text| *text == hook);
        let index = index.context("it is one of the dozen")?;
        let runners = [("original", &original), ("repaired", &repaired)].map(|(state, all)| {
            Runner::new(format!("{name}, {state}"), command(&sandbox, &all[index])).stdin(&stdin)
        });
        let [_, fast] = race(25, runners)?;
        bench.at_most(
            &format!("{name}, repaired / original"),
            fast.to_first,
            target,
        );
    }

    let runners = [("original", &original), ("repaired", &repaired)].map(|(state, all)| {
        Runner::new(
            format!("a dozen at once, {state}"),
            all_at_once(&sandbox, all, &stdin),
        )
    });
    let [slow, fast] = race(15, runners)?;
    bench.at_most("a dozen, repaired / original", fast.to_first, 0.5);
    println!("  by the clock: {:.3}", fast.wall_ms / slow.wall_ms);
    Ok(())
}

/// A machine with pyenv, a project with two tools, and a plugin with the dozen hooks.
fn machine() -> Result<(Sandbox, Folder)> {
    let mut sandbox = Sandbox::new();
    sandbox.link_tools(&["diff", "jq", "node", "npx"]);
    sandbox.project.folder(".git");
    sandbox.project.write("package.json", "{}\n");
    for tool in ["lint", "format"] {
        let modules = sandbox.project.folder("node_modules");
        modules.script(format!("{tool}/cli.js"), NODE_GUARD);
        modules.symlink(format!(".bin/{tool}"), format!("../{tool}/cli.js"));
    }
    // Otherwise npm would also ask the registry for its own newest version.
    sandbox.home.write(".npmrc", "update-notifier=false\n");

    let python = find_tool("python3").context("python3 is not installed")?;
    let root = sandbox.home.folder(".pyenv");
    root.symlink("versions/3.11.2/bin/python3", python);
    root.write("version", "3.11.2\n");
    let pyenv = lab::folder().join("pyenv/usr/bin/pyenv");
    ensure!(pyenv.exists(), "pyenv is missing: run `cargo xtask lab`");
    feed(sandbox.command(pyenv).arg("rehash"), "").exits(0);
    let path = env::join_paths([root.join("shims"), sandbox.bin.to_path_buf()])?;
    sandbox.set_env("PATH", path);

    let plugin = sandbox.claude_plugin("dozen", &hooks("PreToolUse", &DOZEN));
    plugin.script("guard.js", NODE_GUARD);
    plugin.script("guard.py", PYTHON_GUARD);
    for (name, text) in SHELL_GUARDS {
        plugin.write(name, text);
    }
    sandbox.set_env("CLAUDE_PLUGIN_ROOT", &plugin);
    sandbox.set_env("CLAUDE_PROJECT_DIR", sandbox.project.clone());
    Ok((sandbox, plugin))
}

/// The program and arguments with which Claude Code starts each of the plugin's hooks.
fn entries(plugin: &Folder) -> Result<Vec<Vec<String>>> {
    let words = |handler: &Value| {
        let command = handler["command"].as_str()?;
        let words = match handler["args"].as_array() {
            Some(args) => [command]
                .into_iter()
                .chain(args.iter().flat_map(Value::as_str))
                .collect(),
            None => vec!["/bin/sh", "-c", command],
        };
        Some(words.into_iter().map(String::from).collect())
    };
    let file = plugin.read_json("hooks/hooks.json");
    let handlers = file["hooks"]["PreToolUse"][0]["hooks"].as_array();
    let entries = handlers.and_then(|handlers| handlers.iter().map(words).collect());
    entries.context("the hooks file has lost its shape")
}

fn command(sandbox: &Sandbox, words: &[String]) -> Command {
    let mut command = sandbox.command(&words[0]);
    command.args(&words[1..]);
    command
}

/// Starts the hooks side by side, as a host does, and fails if one of them does.
fn all_at_once(sandbox: &Sandbox, entries: &[Vec<String>], stdin: &Path) -> Command {
    let mut script = String::new();
    for words in entries {
        for word in words {
            script += &format!("'{}' ", word.replace('\'', r"'\''"));
        }
        script += "<\"$1\" & started=\"$started $!\"\n";
    }
    script += "for hook in $started; do wait $hook || exit; done\n";
    let mut shell = sandbox.command("/bin/sh");
    shell.args(["-c", &script, "sh"]).arg(stdin);
    shell
}

fn payload(file: &str) -> String {
    let input = json!({"file_path": format!("/project/{file}"), "content": "a line\n"});
    json!({"session_id": "one", "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": input})
        .to_string()
}
