//! The promises of the sandbox that other tests rely on.

use crate::support::{Sandbox, feed};

#[test]
#[cfg(unix)] // Windows adds variables of its own.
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
}

#[test]
fn neither_a_shell_nor_hookwright_finds_this_machines_runtimes() {
    let sandbox = Sandbox::new();
    feed(&mut sandbox.sh("python3 -V"), "").exits(127);
    for name in ["python3", "node"] {
        sandbox.run(&["which", name]).exits(1);
    }
}

#[test]
fn a_stub_gets_its_arguments_and_stdin_and_gives_its_exit_code() {
    let sandbox = Sandbox::new();
    let stub = sandbox
        .bin
        .program("tool", "#!/bin/sh\nprintf '<%s>' \"$@\"; cat; exit 49\n");
    let output = feed(
        sandbox.command(stub).args(["a b", "", r#"'"\*"#]),
        "payload",
    )
    .exits(49);
    assert_eq!(output.stdout, r#"<a b><><'"\*>payload"#);
}

#[test]
#[cfg(unix)] // Symlinks.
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
fn a_snapshot_notices_bytes_modes_and_names() {
    let sandbox = Sandbox::new();
    let project = &sandbox.project;
    for name in ["bytes", "gone", "mode", "same"] {
        project.write(name, "a\n");
    }
    let before = project.snapshot();
    before.assert_unchanged();

    project.write("bytes", "a\r\n");
    project.remove("gone");
    project.chmod("mode", 0o555);
    project.write("new/file", "");
    assert_eq!(
        before.changed(),
        ["bytes", "gone", "mode", "new", "new/file"]
    );
}

#[test]
#[cfg(unix)] // Symlinks and exec bits.
fn a_snapshot_notices_where_a_link_leads_and_an_exec_bit() {
    let sandbox = Sandbox::new();
    let project = &sandbox.project;
    project.write("mode", "a");
    project.write("same", "a");
    project.symlink("link", "same");
    let before = project.snapshot();
    before.assert_unchanged();

    project.chmod("mode", 0o755);
    project.symlink("link", "mode");
    assert_eq!(before.changed(), ["link", "mode"]);
}
