//! When one file of a repair cannot be written, none is.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use super::{DIRECT, records};
use crate::demo_plugin::{QUOTED, UNQUOTED, entry, release};
use crate::support::{Folder, Output, Sandbox, feed, hooks, json};

/// Runs hookwright while `folder` is read-only. Root could still write there, so root runs it as `nobody`.
fn run_with_closed(sandbox: &Sandbox, folder: &Folder, args: &[&str]) -> Output {
    const NOBODY: u32 = 65_534;
    let mut command = sandbox.command(sandbox.root.copy_product("hookwright"));
    sandbox.root.remove("mine");
    if sandbox.root.write("mine", "").metadata().unwrap().uid() == 0 {
        feed(
            std::process::Command::new("chown")
                .args(["-R", &NOBODY.to_string()])
                .arg(&sandbox.root),
            "",
        )
        .exits(0);
        command.uid(NOBODY);
    }
    folder.chmod("", 0o555);
    let output = feed(command.args(args), "");
    folder.chmod("", 0o755);
    output
}

#[test]
fn a_repair_of_several_scripts_is_written_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    let plugin = release(&sandbox, "1.0.0", &hooks("PreToolUse", &[DIRECT]));
    plugin.script(
        "b.sh",
        "#!/bin/bash\r\n. \"${CLAUDE_PLUGIN_ROOT}/lib/c.sh\"\r\n",
    );
    plugin.write("lib/c.sh", "exit 2\r\n");
    let other = sandbox.claude_plugin("other", &hooks("PreToolUse", &[UNQUOTED]));
    other.script("a.sh", "#!/bin/sh\n");
    let original = plugin.snapshot();
    let output = run_with_closed(&sandbox, &plugin.folder("lib"), &["patch", "--verbose"]);
    output
        .exits(1)
        .prints("c.sh: Permission denied")
        .prints("b.sh: it must change together with");
    original.assert_unchanged();
    assert_eq!(
        (&entry(&other)["command"], records(&sandbox)),
        (&json!(QUOTED), 1)
    );
}

#[test]
fn twins_are_written_together_and_a_disable_that_failed_is_not_remembered() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("Stop", &["jq .a"]));
    sandbox.local_settings(&hooks("Stop", &["jq .a"]));
    let (original, closed) = (sandbox.claude.snapshot(), sandbox.project.folder(".claude"));
    let id = sandbox.listed()[0]["id"].as_str().unwrap().to_owned();
    run_with_closed(&sandbox, &closed, &["patch"]).exits(1);
    run_with_closed(&sandbox, &closed, &["disable", &id])
        .exits(3)
        .complains("Permission denied");
    original.assert_unchanged();
    assert_eq!(records(&sandbox), 0);
    sandbox
        .run(&["patch"])
        .exits(0)
        .prints("2 with no fault found");
}
