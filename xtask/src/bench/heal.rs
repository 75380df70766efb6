//! What each prompt and the start of each session cost when nothing has changed, beside programs that do nothing.

use anyhow::{Context, Result, ensure};

use super::context::Bench;
use super::patch::broken_machine;
use super::plugins::install_generated_plugins;
use super::race::{Runner, race};
use super::support::{Sandbox, feed, find_tool, json_lines};

const ARGUMENTS: [&str; 4] = ["heal", "--changed-only", "--from", "claude"];
const SESSION_START: [&str; 4] = ["heal", "--announce", "--from", "claude"];
const HOOKS: usize = 150;

pub fn run(bench: &mut Bench) -> Result<()> {
    prompt(bench)?;
    session_start(bench)
}

fn session_start(bench: &mut Bench) -> Result<()> {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox.link_tools(&["node", "python3", "jq", "git"]);
    install_generated_plugins(&sandbox, HOOKS);
    feed(&mut bench.hookwright(&sandbox, &["install"]), "").exits(0);
    feed(&mut bench.hookwright(&sandbox, &SESSION_START), "").exits(0);

    let mut node = sandbox.command(sandbox.bin.join("node"));
    node.args(["-e", "0"]);
    let runners = [
        Runner::new("node -e 0", node),
        Runner::new(
            "heal --announce",
            bench.hookwright(&sandbox, &SESSION_START),
        ),
        Runner::new("heal, in full", bench.hookwright(&sandbox, &["heal"])),
    ];
    let [_, reusing, _] = race(15, runners)?;
    let mut starts = json_lines(&sandbox.home.read(".hookwright/heals.jsonl"));
    starts.retain(|line| line["trigger"] == "session-start");
    ensure!(
        starts.len() > 1 && starts[1..].iter().all(|line| line["reused"] == true),
        "a start with nothing changed judged the hooks again"
    );
    bench.at_most(
        "heal --announce, nothing changed / node -e 0",
        reusing.to_first,
        4.0,
    );
    Ok(())
}

fn prompt(bench: &mut Bench) -> Result<()> {
    let sandbox = broken_machine(bench, 18)?;
    let packaged = crate::dist::linux_program()?;
    feed(&mut bench.hookwright(&sandbox, &["install"]), "").exits(0);
    feed(&mut bench.hookwright(&sandbox, &ARGUMENTS), "").exits(0);
    let before = sandbox.home.snapshot();
    let mut traced = sandbox.command(find_tool("strace").context("strace is not installed")?);
    let calls = feed(
        traced
            .args(["-fqq", "-e", "trace=fork,vfork,clone,clone3"])
            .arg(&bench.binary)
            .args(ARGUMENTS),
        "",
    )
    .exits(0);
    ensure!(
        calls.stderr.is_empty(),
        "it starts a process: {}",
        calls.stderr
    );

    let mut from_package = sandbox.command(packaged);
    from_package.args(ARGUMENTS);
    let [_, packaged] = race(
        500,
        [
            Runner::new("/bin/true", sandbox.command("/bin/true")),
            Runner::new("heal --changed-only, packaged", from_package),
        ],
    )?;
    let mut node = sandbox.command(sandbox.bin.join("node"));
    node.args(["-e", "0"]);
    let [_, built] = race(
        150,
        [
            Runner::new("node -e 0", node),
            Runner::new(
                "heal --changed-only, by cargo",
                bench.hookwright(&sandbox, &ARGUMENTS),
            ),
        ],
    )?;
    ensure!(
        before.changed().is_empty(),
        "it wrote {:?}",
        before.changed()
    );
    bench.at_most(
        "heal --changed-only, by cargo / node -e 0",
        built.to_first,
        0.1,
    );
    bench.at_most(
        "heal --changed-only, packaged / true",
        packaged.to_first,
        1.5,
    );
    Ok(())
}
