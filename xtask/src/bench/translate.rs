//! A small Python guard that is translated for Copilot CLI, beside the same guard through `run` on Claude Code.

use anyhow::Result;

use super::context::Bench;
use super::race::{Runner, race};
use super::run::{ESCAPED_COMMAND, guard_sandbox, payload, source_code};
use super::support::{feed, json};

pub fn run(bench: &mut Bench) -> Result<()> {
    let (sandbox, ..) = guard_sandbox()?;
    let mut ratios = Vec::new();
    for (size, bytes, rounds) in [("1 KB", 1_000, 300), ("5 MB", 5_000_000, 30)] {
        let input = json!({"path": "/project/.env", "file_text": source_code(bytes)});
        let copilots = json!({
            "session_id": "one", "hook_event_name": "PreToolUse", "timestamp": "2026-01-01T00:00:00.000Z",
            "cwd": sandbox.project.as_str(), "tool_name": "Write", "tool_input": input,
        });
        let runners = [
            ("run", &["claude"][..], payload(bytes)),
            (
                "translated",
                &["copilot", "--written-for", "claude"],
                copilots.to_string(),
            ),
        ]
        .map(|(name, options, payload)| {
            let args = [&["run", "--host"], options, &ESCAPED_COMMAND].concat();
            feed(&mut bench.hookwright(&sandbox, &args), &payload)
                .exits(0)
                .prints("deny");
            let stdin = sandbox.root.write(format!("{name}.json"), payload);
            Runner::new(format!("{name}, {size}"), bench.hookwright(&sandbox, &args)).stdin(&stdin)
        });
        let [_, translated] = race(rounds, runners)?;
        ratios.push(translated.to_first);
    }
    bench.at_most("translated / run, 1 KB", ratios[0], 1.10);
    println!("  translated / run, 5 MB: {:.3}", ratios[1]);
    Ok(())
}
