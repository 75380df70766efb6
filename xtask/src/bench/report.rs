//! `report` over 500 MB of transcripts, beside a `grep` for one fixed word.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::context::Bench;
use super::race::{Runner, race};
use super::support::{Sandbox, Value, feed, find_tool, json};
use crate::shell::repository;

const FILES: usize = 250;
const FILE_BYTES: usize = 2_000_000;
const FILES_PER_LEAK: usize = 10;
const LEAK: &str =
    "call\n<invoke name=\"Bash\">\n<parameter name=\"command\">ls</parameter>\n</invoke>";

pub fn run(bench: &mut Bench) -> Result<()> {
    let sandbox = Sandbox::new();
    lay_out(&sandbox)?;
    for (root, overlong) in [("many", 0), ("one", 0), ("line", 1)] {
        let found = feed(
            &mut bench.hookwright(&sandbox, &["report", "--json", "--root", root]),
            "",
        )
        .exits(0)
        .json();
        let leaks = if overlong == 0 {
            FILES / FILES_PER_LEAK
        } else {
            1
        };
        ensure!(
            found["categories"]["invoke_leak"] == leaks && found["unparseable_lines"] == overlong,
            "{root}: {found:#}"
        );
    }
    let mut grep = sandbox.command(find_tool("grep").context("grep is not installed")?);
    grep.args(["-rcF", "<invoke", "many"]);
    let report = |root| bench.hookwright(&sandbox, &["report", "--root", root]);
    let on_one_core = |root| {
        let mut command = report(root);
        command.env("RAYON_NUM_THREADS", "1");
        command
    };
    let runners = [
        Runner::new("grep -rcF, 250 files", grep),
        Runner::new("report, 250 files", report("many")),
        Runner::new("report, 250 files, one thread", on_one_core("many")),
        Runner::new("report, one file", report("one")),
        Runner::new("report, one file, one thread", on_one_core("one")),
        Runner::new("report, a 100 MB line", report("line")),
    ];
    let [_, many, many_alone, one, one_alone, line] = race(7, runners)?;

    bench.at_most("report of 250 files / grep", many.to_first, 2.0);
    bench.at_most("report of one file / grep", one.to_first, 2.0);
    bench.at_most(
        "wall time for 250 files / on one thread",
        many.wall_ms / many_alone.wall_ms,
        0.75,
    );
    bench.at_most(
        "wall time for one file / on one thread",
        one.wall_ms / one_alone.wall_ms,
        0.75,
    );
    bench.at_most(
        "MB for a report of 500 MB",
        many.peak_mb.max(one.peak_mb),
        100.0,
    );
    bench.at_most("MB with a 100 MB line", line.peak_mb, 100.0);
    Ok(())
}

/// The same sessions as many files and as one, and a short one behind a huge line.
fn lay_out(sandbox: &Sandbox) -> Result<()> {
    let create = |folder: &str, name: &str| {
        File::create(sandbox.project.folder(folder).join(name)).map(BufWriter::new)
    };
    let mut writer = Writer::new()?;
    let mut one = create("one", "all.jsonl")?;
    for number in 0..FILES {
        let session = writer.session(number);
        create("many", &format!("{number}.jsonl"))?.write_all(session.as_bytes())?;
        one.write_all(session.as_bytes())?;
    }
    let mut line = create("line", "line.jsonl")?;
    line.write_all(br#"{"type":"user","message":{"content":""#)?;
    io::copy(&mut io::repeat(b'x').take(100_000_000), &mut line)?;
    line.write_all(format!("\"}}}}\n{}", writer.session(0)).as_bytes())?;
    Ok(one.flush().and(line.flush())?)
}

/// Writes rows with the keys that Claude Code 2.1.358 gives them, about 1.8 KB each. Tools print this project's code.
pub(super) struct Writer {
    code: String,
    prose: String,
    random: fastrand::Rng,
    day: usize,
}

impl Writer {
    pub fn new() -> Result<Self> {
        let prose = fs::read_to_string(repository().join("LICENSE-APACHE"))?;
        Ok(Self {
            code: sources(&repository().join("crates/hookwright-core/src/hosts"))?,
            prose,
            random: fastrand::Rng::with_seed(1),
            day: 1,
        })
    }

    pub fn session(&mut self, number: usize) -> String {
        self.day = 1 + number % 28;
        let mut session = String::new();
        while session.len() < FILE_BYTES {
            session += &self.turn();
        }
        if number.is_multiple_of(FILES_PER_LEAK) {
            session += &self.assistant(json!({"type": "text", "text": LEAK}), "end_turn");
        }
        session
    }

    fn turn(&mut self) -> String {
        let [prompt, answer] = [400, 1200].map(|most| excerpt(&self.prose, most, &mut self.random));
        let mut turn =
            self.row(json!({"type": "user", "message": {"role": "user", "content": prompt}}));
        for _ in 0..self.random.usize(1..12) {
            turn += &self.tool_call();
        }
        turn += &self.assistant(json!({"type": "text", "text": answer}), "end_turn");
        let hooks =
            json!([{"command": "npm run --silent lint", "durationMs": self.random.u32(20..2000)}]);
        turn + &self.row(
            json!({"type": "system", "subtype": "stop_hook_summary", "hookCount": 1, "hookInfos": hooks}),
        )
    }

    fn tool_call(&mut self) -> String {
        let (id, output) = (self.id(), excerpt(&self.code, 2400, &mut self.random));
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "cat src/main.rs"}});
        let result =
            json!({"tool_use_id": id, "type": "tool_result", "content": output, "is_error": false});
        self.assistant(call, "tool_use")
            + &self.row(json!({
                "type": "user",
                "message": {"role": "user", "content": [result]},
                "toolUseResult": {"stdout": output, "stderr": "", "interrupted": false, "isImage": false},
                "permissionDecision": {"decision": "accept", "source": "config"},
            }))
    }

    fn assistant(&mut self, block: Value, stop_reason: &str) -> String {
        let usage = json!({
            "input_tokens": 10, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0, "output_tokens": 5,
            "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0}, "service_tier": "standard",
            "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 0},
        });
        let message = json!({
            "id": self.id(), "type": "message", "role": "assistant", "model": "model", "content": [block],
            "stop_reason": stop_reason, "stop_sequence": null, "usage": usage,
        });
        let request = self.id();
        self.row(json!({"message": message, "apiBlockIndex": 0, "requestRef": request, "type": "assistant"}))
    }

    fn row(&mut self, own: Value) -> String {
        let before = json!({"parentUuid": self.id(), "isSidechain": false});
        let after = json!({
            "uuid": self.id(), "timestamp": format!("2026-03-{:02}T12:00:00.000Z", self.day), "userType": "external",
            "entrypoint": "cli", "cwd": "/home/user/project", "sessionId": self.id(), "version": "2.1.358",
            "gitBranch": "main",
        });
        let members = [before, own, after]
            .into_iter()
            .filter_map(|part| match part {
                Value::Object(members) => Some(members),
                _ => None,
            });
        format!("{}\n", Value::Object(members.flatten().collect()))
    }

    fn id(&mut self) -> String {
        format!("{:036x}", self.random.u128(..))
    }
}

fn excerpt(text: &str, most: usize, random: &mut fastrand::Rng) -> String {
    let start = random.usize(..text.len() - most);
    text[text.floor_char_boundary(start)..text.floor_char_boundary(start + random.usize(100..most))]
        .to_owned()
}

fn sources(path: &Path) -> io::Result<String> {
    if path.is_file() {
        return fs::read_to_string(path);
    }
    fs::read_dir(path)?
        .map(|entry| sources(&entry?.path()))
        .collect()
}
