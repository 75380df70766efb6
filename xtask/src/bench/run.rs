//! A small Python guard through the launcher, beside the same guard started directly.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::context::Bench;
use super::race::{Runner, race};
use super::support::{Sandbox, feed, find_tool, json};

const GUARD: &str = r#"import json, sys

path = json.load(sys.stdin)["tool_input"]["file_path"]
if path.endswith(".env"):
    denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": path}
    print(json.dumps({"hookSpecificOutput": denial}))
"#;

/// `python3 "${CLAUDE_PLUGIN_ROOT}/guard.py"`, as `patch` writes it.
pub const ESCAPED_COMMAND: [&str; 4] = [
    "--dialect",
    "sh",
    "-e",
    "python3 ~22~24{CLAUDE_PLUGIN_ROOT}/guard.py~22",
];

/// A machine with the guard in a plugin, and the paths of its Python and of the guard.
pub fn guard_sandbox() -> Result<(Sandbox, PathBuf, PathBuf)> {
    let mut sandbox = Sandbox::new();
    let python = sandbox.bin.symlink(
        "python3",
        find_tool("python3").context("python3 is not installed")?,
    );
    let guard = sandbox.home.write("guard.py", GUARD);
    sandbox.set_env("CLAUDE_PLUGIN_ROOT", sandbox.home.clone());
    Ok((sandbox, python, guard))
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let (sandbox, python, guard) = guard_sandbox()?;
    let launcher = |options: &[&str]| {
        bench.hookwright(
            &sandbox,
            &[&["run", "--host", "claude"], options, &ESCAPED_COMMAND].concat(),
        )
    };
    for options in [&[][..], &["--supervise"]] {
        feed(&mut launcher(options), payload(1))
            .exits(0)
            .prints("deny");
    }
    let warm = sandbox.home.snapshot();

    let mut ratios = Vec::new();
    for (size, bytes, rounds) in [("1 KB", 1_000, 150), ("5 MB", 5_000_000, 30)] {
        let stdin = sandbox.root.write("payload.json", payload(bytes));
        let mut direct = sandbox.command(&python);
        direct.arg(&guard);
        let runners = [
            ("directly", direct),
            ("run", launcher(&[])),
            ("run --supervise", launcher(&["--supervise"])),
        ]
        .map(|(name, command)| Runner::new(format!("{name}, {size}"), command).stdin(&stdin));
        let [_, plain, supervised] = race(rounds, runners)?;
        ratios.push((size, plain.to_first, supervised.to_first));
    }
    // A probe would have changed the cache, and a failure would have left a record.
    ensure!(
        warm.changed().is_empty(),
        "a warm call wrote {:?}",
        warm.changed()
    );
    for (size, plain, supervised) in ratios {
        bench.at_most(&format!("run / directly, {size}"), plain, 1.15);
        bench.at_most(
            &format!("run --supervise / directly, {size}"),
            supervised,
            1.25,
        );
    }
    Ok(())
}

pub fn source_code(bytes: usize) -> String {
    let line = "    let total = items.iter().map(|item| item.get(\"price\")).sum();\n";
    line.repeat(bytes / line.len())
}

pub fn payload(bytes: usize) -> String {
    let input = json!({"file_path": "/project/.env", "content": source_code(bytes)});
    json!({"session_id": "one", "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": input})
        .to_string()
}
