//! The promises of the sandbox that other tests lean on.
#![cfg(unix)]

use crate::support::{Sandbox, feed};

#[test]
fn a_program_sees_only_the_sandbox() {
    let sandbox = Sandbox::new();
    let output = feed(&mut sandbox.command("env"), "")
        .exits(0)
        .prints("/home/Jo Doe\n");
    for line in output.stdout.lines().filter(|line| line.contains('/')) {
        assert!(
            line.contains(&format!("={}/", sandbox.root.as_str())),
            "{line}"
        );
    }
    feed(sandbox.command("sh").args(["-c", "python3 -V"]), "").exits(127);
}

#[test]
fn a_stub_replaces_the_link_and_not_the_tool() {
    let sandbox = Sandbox::new();
    let real = sandbox.root.script("real", "#!/bin/sh\nexit 0\n");
    sandbox.bin.symlink("tool", &real);
    sandbox.bin.script("tool", "#!/bin/sh\ncat; exit 49\n");
    feed(&mut sandbox.command("tool"), "payload")
        .exits(49)
        .prints("payload");
    feed(&mut sandbox.command(real), "").exits(0);
}

#[test]
fn a_snapshot_notices_bytes_modes_links_and_names() {
    let sandbox = Sandbox::new();
    let project = &sandbox.project;
    for name in ["bytes", "gone", "mode", "same"] {
        project.write(name, "a\n");
    }
    project.symlink("link", "same");
    let before = project.snapshot();
    before.assert_unchanged();

    project.write("bytes", "a\r\n");
    project.remove("gone");
    project.chmod("mode", 0o755);
    project.symlink("link", "mode");
    project.write("new/file", "");
    assert_eq!(
        before.changed(),
        ["bytes", "gone", "link", "mode", "new", "new/file"]
    );
}
