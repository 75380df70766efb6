//! What `test` adds to each case, beside a shell loop that only starts the hook.

use anyhow::Result;

use super::context::Bench;
use super::race::{Runner, race};
use super::support::{Sandbox, hooks, json};

const HOOK: &str = "read -r payload";

pub fn run(bench: &mut Bench) -> Result<()> {
    let sandbox = Sandbox::new();
    sandbox
        .project
        .write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    sandbox
        .project
        .write_json("hooks/hooks.json", &hooks("PreToolUse", &[HOOK]));
    sandbox.project.write("payload", "{}\n");
    for (folder, count) in [("few", 100), ("many", 1_000)] {
        for number in 0..count {
            let case = format!(
                "event = 'PreToolUse'\ninput.command = 'ls {number}'\nexpect.verdict = 'pass'\n"
            );
            sandbox
                .project
                .write(format!("{folder}/{number}.toml"), case);
        }
    }
    let mut alone = sandbox.command("/bin/sh");
    alone.args([
        "-c",
        &format!("i=0; while [ $i -lt 1000 ]; do /bin/sh -c '{HOOK}' <payload; i=$((i + 1)); done"),
    ]);
    let test = |name: &str, cases: &str| {
        Runner::new(
            name,
            bench.hookwright(&sandbox, &["test", "--contract", "off", "--cases", cases]),
        )
    };
    let [alone, few, many] = race(
        5,
        [
            Runner::new("the hook, 1,000 times", alone),
            test("test, 100 cases", "few"),
            test("test, 1,000 cases", "many"),
        ],
    )?;
    bench.at_most(
        "ms for a case, beyond the hook's own",
        (many.cpu_ms - alone.cpu_ms) / 1_000.0,
        5.0,
    );
    bench.at_most(
        "test of 1,000 cases / of 100",
        many.cpu_ms / few.cpu_ms,
        12.0,
    );
    Ok(())
}
