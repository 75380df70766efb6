//! A clean stop, beside stop-guard 0.1.1, with a small transcript and a huge one.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::context::Bench;
use super::race::{Runner, race};
use super::support::{Sandbox, Value, feed, json};
use crate::lab;

const ANSWER: &str =
    "The tests pass. I changed two files:\n\n- `src/a.rs` returns `Option<u32>`\n- `README.md`";

pub fn run(bench: &mut Bench) -> Result<()> {
    let peer = lab::peer("stop-guard", "0.1.1")?.join("stop-guard");
    let sandbox = Sandbox::new();
    let small = Stop::new(&sandbox, "100 KB", 100_000)?;
    let huge = Stop::new(&sandbox, "200 MB", 200_000_000)?;
    let guard = || bench.hookwright(&sandbox, &["guard", "stop", "--host", "claude"]);
    for payload in [&small.with_text, &huge.without_text] {
        let output = feed(
            guard().env("STOP_GUARD_DEBUG", "1"),
            sandbox.root.read(payload),
        );
        ensure!(
            output.stderr.contains("nothing to rescue"),
            "the stop is not clean: {output:?}"
        );
    }
    let ours = |name, payload: &PathBuf| {
        Runner::new(format!("guard stop, {name}"), guard()).stdin(payload)
    };
    let theirs = |name, stop: &Stop| {
        Runner::new(format!("stop-guard, {name}"), sandbox.command(&peer)).stdin(&stop.with_text)
    };

    let [_, ours_small, ours_huge, ours_reading] = race(
        100,
        [
            theirs("100 KB", &small),
            ours("100 KB", &small.with_text),
            ours("200 MB", &huge.with_text),
            ours("200 MB, no text in the payload", &huge.without_text),
        ],
    )?;
    let [_, ours_beside_peer] = race(
        3,
        [theirs("200 MB", &huge), ours("200 MB", &huge.with_text)],
    )?;

    bench.at_most("guard stop / stop-guard, 100 KB", ours_small.to_first, 0.05);
    bench.at_most(
        "guard stop / stop-guard, 200 MB",
        ours_beside_peer.to_first,
        0.05,
    );
    bench.at_most(
        "guard stop, 200 MB / 100 KB",
        ours_huge.cpu_ms / ours_small.cpu_ms,
        1.2,
    );
    bench.at_most(
        "the same, reading the transcript",
        ours_reading.cpu_ms / ours_small.cpu_ms,
        1.2,
    );
    Ok(())
}

/// The payloads for one transcript: as the host sends it, and as it does when a blank block follows the answer.
struct Stop {
    with_text: PathBuf,
    without_text: PathBuf,
}

impl Stop {
    fn new(sandbox: &Sandbox, name: &str, bytes: usize) -> Result<Stop> {
        let transcript = sandbox.root.join(format!("{name}.jsonl"));
        let call = row(
            "assistant",
            "call",
            json!({"type": "tool_use", "name": "Bash", "input": {"command": "make"}}),
        );
        let result = row(
            "user",
            "result",
            json!({"type": "tool_result", "content": "a line of output\n".repeat(190)}),
        );
        let mut file = BufWriter::new(File::create(&transcript)?);
        for _ in 0..bytes / (call.len() + result.len()) {
            write!(file, "{call}{result}")?;
        }
        write!(
            file,
            "{}",
            row(
                "assistant",
                "answer",
                json!({"type": "text", "text": ANSWER})
            )
        )?;
        file.flush()?;

        let mut payload = json!({
            "session_id": name, "transcript_path": transcript, "hook_event_name": "Stop", "stop_hook_active": false,
        });
        let without_text = sandbox
            .root
            .write_json(format!("{name} without text.json"), &payload);
        payload["last_assistant_message"] = ANSWER.into();
        Ok(Stop {
            with_text: sandbox.root.write_json(format!("{name}.json"), &payload),
            without_text,
        })
    }
}

fn row(role: &str, id: &str, block: Value) -> String {
    format!(
        "{}\n",
        json!({"type": role, "message": {"id": id, "role": role, "content": [block]}})
    )
}
