//! The README's screen is what hookwright prints, and its example plugin has faults to show.

use crate::support::{Folder, Sandbox};

const EXAMPLE: [&str; 3] = [
    "examples/broken/.claude-plugin/plugin.json",
    "examples/broken/hooks/guard.js",
    "examples/broken/hooks/hooks.json",
];

/// `HOOKWRIGHT_BLESS=1` writes the output into the README.
#[test]
#[cfg(target_os = "linux")] // The screen is that of a Linux laptop.
fn the_first_command_prints_what_is_shown_and_changes_nothing() {
    const PROMPT: &str = "```console\n$ hookwright status\n";
    let sandbox = crate::screens::laptop::laptop();
    let snapshot = sandbox.root.snapshot();
    let printed = sandbox.run(&["status"]).exits(1).stdout;
    snapshot.assert_unchanged();

    let repository = Folder::new(env!("CARGO_MANIFEST_DIR"));
    let readme = repository.read("README.md");
    let (before, rest) = readme.split_once(PROMPT).unwrap();
    let (shown, after) = rest.split_once("```").unwrap();
    if std::env::var_os("HOOKWRIGHT_BLESS").is_some() {
        repository.write("README.md", format!("{before}{PROMPT}{printed}```{after}"));
    } else {
        assert_eq!(shown, printed, "HOOKWRIGHT_BLESS=1 updates README.md");
    }
}

#[test]
fn checking_the_example_finds_its_faults_and_changes_nothing() {
    let repository = Folder::new(env!("CARGO_MANIFEST_DIR"));
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    for file in EXAMPLE {
        sandbox.project.write(file, repository.read(file));
    }

    let snapshots = [sandbox.home.snapshot(), sandbox.project.snapshot()];
    sandbox
        .run(&["check", "examples/broken"])
        .exits(1)
        .prints("error[dead-matcher]")
        .prints("error[unquoted-path]")
        .prints("2 errors, 0 warnings");
    for snapshot in snapshots {
        snapshot.assert_unchanged();
    }
}
