//! A small Python guard while `trace on` lasts, beside the same guard started directly.

use anyhow::{Context, Result, ensure};

use super::context::Bench;
use super::race::{Runner, race};
use super::run::{guard_sandbox, payload};
use super::support::{feed, hooks};

const ROUNDS: usize = 300;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (sandbox, python, guard) = guard_sandbox()?;
    sandbox.user_settings(&hooks("PreToolUse", &["python3 \"$HOME/guard.py\""]));
    feed(&mut bench.hookwright(&sandbox, &["trace", "on"]), "").exits(0);
    let settings = sandbox.claude.read_json("settings.json");
    let entry = &settings["hooks"]["PreToolUse"][0]["hooks"][0];
    let launcher = entry["command"].as_str().context("no command")?;
    let args = entry["args"].as_array().context("the hook is not traced")?;
    let traced = || {
        let mut command = sandbox.command(launcher);
        command.args(args.iter().filter_map(|arg| arg.as_str()));
        command
    };
    feed(&mut traced(), payload(1)).exits(0).prints("deny");

    let mut ratios = Vec::new();
    for (size, bytes, rounds) in [("1 KB", 1_000, ROUNDS), ("5 MB", 5_000_000, 30)] {
        let stdin = sandbox.root.write("payload.json", payload(bytes));
        let mut direct = sandbox.command(&python);
        direct.arg(&guard);
        let runners = [("directly", direct), ("traced", traced())]
            .map(|(name, command)| Runner::new(format!("{name}, {size}"), command).stdin(&stdin));
        let [_, traced] = race(rounds, runners)?;
        ratios.push(traced.to_first);
    }
    let shown = feed(
        &mut bench.hookwright(&sandbox, &["trace", "--blocked", "--format", "json"]),
        "",
    );
    let recorded = shown.json()["runs"].as_array().map_or(0, Vec::len);
    ensure!(recorded > ROUNDS, "only {recorded} refusals were recorded");
    bench.at_most("traced / directly, 1 KB", ratios[0], 1.2);
    println!("  traced / directly, 5 MB: {:.3}", ratios[1]);
    Ok(())
}
