//! What each prompt costs when nothing has changed, beside programs that do nothing.

use anyhow::{Context, Result, ensure};

use super::context::Bench;
use super::patch::broken_machine;
use super::race::{Runner, race};
use super::support::{feed, find_tool};

const ARGUMENTS: [&str; 4] = ["heal", "--changed-only", "--from", "claude"];

pub fn run(bench: &mut Bench) -> Result<()> {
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
