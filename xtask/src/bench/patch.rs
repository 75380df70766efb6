//! A `patch` of many broken plugins, beside the mere start of node.

use anyhow::{Context, Result, ensure};

use super::context::Bench;
use super::race::{Runner, race};
use super::support::{Sandbox, feed, find_tool, hooks};

/// The first splits at the space in the home's name, the second names a Python that is not there.
const COMMANDS: [&str; 3] = [
    "bash ${CLAUDE_PLUGIN_ROOT}/hooks/start.sh",
    r#"python3 "${CLAUDE_PLUGIN_ROOT}/hooks/guard.py""#,
    r#"node "${CLAUDE_PLUGIN_ROOT}/hooks/log.js""#,
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let few = broken_machine(bench, 18)?;
    let again = broken_machine(bench, 18)?;
    let many = broken_machine(bench, 180)?;
    let node = || {
        let mut node = few.command(few.bin.join("node"));
        node.args(["-e", "0"]);
        Runner::new("node -e 0", node)
    };
    let patch = |name, sandbox| {
        Runner::new(name, bench.hookwright(sandbox, &["patch"])).before(|| break_again(sandbox))
    };
    // Apart, so that one does not pay for the megabytes that another has just written.
    let [_, usual] = race(150, [node(), patch("patch, 18 plugins", &again)])?;
    let [_, many] = race(
        15,
        [
            patch("patch, 18 plugins", &again),
            patch("patch, 180 plugins", &many),
        ],
    )?;
    let first = Runner::new(
        "the first patch, which copies the launcher",
        bench.hookwright(&few, &["patch"]),
    );
    let first = first.before(|| {
        break_again(&few);
        few.home.remove(".hookwright");
    });
    let [_, first] = race(30, [node(), first])?;

    bench.at_most(
        "the first patch of 18 plugins / node -e 0",
        first.to_first,
        2.5,
    );
    bench.at_most("patch of 18 plugins / node -e 0", usual.to_first, 2.5);
    bench.at_most("patch of 180 plugins / of 18", many.to_first, 10.0);
    bench.at_most("MB for a patch of 180 plugins", many.peak_mb, 50.0);
    Ok(())
}

/// Two of each plugin's three hooks are dead, and every third hooks file has a BOM and CRLF.
pub(super) fn broken_machine(bench: &Bench, plugins: usize) -> Result<Sandbox> {
    let sandbox = Sandbox::new();
    sandbox
        .bin
        .symlink("node", find_tool("node").context("node is not installed")?);
    sandbox.bin.symlink(
        "python",
        find_tool("python3").context("python3 is not installed")?,
    );
    for number in 0..plugins {
        let plugin =
            sandbox.claude_plugin(&format!("plugin-{number}"), &hooks("PreToolUse", &COMMANDS));
        plugin.script(
            "hooks/start.sh",
            "#!/bin/bash\ninput=$(cat)\n[ -n \"$input\" ] || exit 0\n",
        );
        plugin.write(
            "hooks/guard.py",
            "import json, sys\n\njson.load(sys.stdin)\n",
        );
        plugin.write(
            "hooks/log.js",
            "JSON.parse(require('fs').readFileSync(0, 'utf8'));\n",
        );
        if number % 3 == 0 {
            let saved_on_windows = format!(
                "\u{feff}{}",
                plugin.read("hooks/hooks.json").replace('\n', "\r\n")
            );
            plugin.write("hooks/hooks.json", saved_on_windows);
        }
    }
    feed(
        sandbox
            .command("cp")
            .arg("-a")
            .arg(&sandbox.home)
            .arg(sandbox.root.join("broken")),
        "",
    )
    .exits(0);

    let before = sandbox.claude.snapshot();
    feed(&mut bench.hookwright(&sandbox, &["patch"]), "").exits(0);
    let repaired = before
        .changed()
        .iter()
        .filter(|name| name.ends_with("hooks.json"))
        .count();
    ensure!(
        repaired == plugins,
        "patch changed {repaired} of {plugins} hooks files"
    );
    Ok(sandbox)
}

/// Only the launcher's copy stays, so each run probes afresh and begins a new journal.
fn break_again(sandbox: &Sandbox) {
    // Nothing is deleted, and what `patch` replaces keeps a second name. For a minute after each deletion ext4 is
    // slower to create a file, so every round would pay for those before it.
    let aside = tempfile::tempdir_in(&sandbox.root)
        .expect("the sandbox can be written")
        .keep();
    for (number, name) in [
        ".claude",
        ".hookwright/journal.json",
        ".hookwright/probes.json",
    ]
    .iter()
    .enumerate()
    {
        let _ = std::fs::rename(sandbox.home.join(name), aside.join(number.to_string()));
    }
    let mut copy = sandbox.command("cp");
    feed(
        copy.arg("-a")
            .arg(sandbox.root.join("broken/.claude"))
            .arg(&sandbox.claude),
        "",
    )
    .exits(0);
    feed(
        sandbox
            .command("cp")
            .arg("-al")
            .arg(&sandbox.claude)
            .arg(aside.join("kept")),
        "",
    )
    .exits(0);
}
