//! The output at the top of the README is what hookwright prints.

use std::env;

use crate::support::{Folder, Sandbox};

const PROMPT: &str = "```console\n$ hookwright check examples/broken\n";
const EXAMPLE: [&str; 3] = [
    "examples/broken/.claude-plugin/plugin.json",
    "examples/broken/hooks/guard.js",
    "examples/broken/hooks/hooks.json",
];

/// `HOOKWRIGHT_BLESS=1` writes the output into the README.
#[test]
fn the_first_command_prints_what_is_shown_and_changes_nothing() {
    let repository = Folder::new(env!("CARGO_MANIFEST_DIR"));
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    for file in EXAMPLE {
        sandbox.project.write(file, repository.read(file));
    }

    let snapshots = [sandbox.home.snapshot(), sandbox.project.snapshot()];
    let output = sandbox.run(&["check", "examples/broken"]).exits(1);
    for snapshot in snapshots {
        snapshot.assert_unchanged();
    }

    // Paths on Windows are printed with backslashes.
    let printed = output.stdout.replace('\\', "/");
    let readme = repository.read("README.md");
    let (before, rest) = readme.split_once(PROMPT).unwrap();
    let (shown, after) = rest.split_once("```").unwrap();
    if env::var_os("HOOKWRIGHT_BLESS").is_some() {
        repository.write("README.md", format!("{before}{PROMPT}{printed}```{after}"));
    } else {
        assert_eq!(shown, printed, "HOOKWRIGHT_BLESS=1 updates README.md");
    }
}
