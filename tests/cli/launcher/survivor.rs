//! A program that tells whether hookwright ended all that a hook started.

use std::process::Command;

use super::{Output, Sandbox, feed, payload};

/// Puts `survivor` on PATH. It ignores SIGTERM and, if it is still alive after a minute, writes `~/survived`.
pub fn install(sandbox: &Sandbox) {
    sandbox.bin.program(
        "survivor",
        "#!/bin/sh\ntrap '' TERM\nsleep 60\n: >\"$HOME/survived\"\n",
    );
}

/// Runs hookwright before a tool call, and asserts that no `survivor` outlives it.
#[track_caller]
pub fn run_and_assert_none_left(sandbox: &Sandbox, args: &[&str]) -> Output {
    let output = feed(&mut hookwright(sandbox, args), payload("PreToolUse", "one"));
    assert_none_left(sandbox);
    output
}

/// Hookwright with descriptor 3 as a second stdout, so that reading its output lasts as long as any descendant does.
#[cfg(unix)]
pub fn hookwright(sandbox: &Sandbox, args: &[&str]) -> Command {
    let mut sh = sandbox.sh(r#"exec "$0" "$@" 3>&1"#);
    sh.arg(crate::support::PRODUCT).args(args);
    sh
}

#[cfg(windows)]
pub fn hookwright(sandbox: &Sandbox, args: &[&str]) -> Command {
    sandbox.hookwright(args)
}

/// Call it once the output of [`hookwright`] has been read to its end.
#[track_caller]
pub fn assert_none_left(sandbox: &Sandbox) {
    // Windows lets nobody write to the file of a running program.
    #[cfg(windows)]
    while std::fs::File::options()
        .write(true)
        .open(sandbox.bin.join("survivor.exe"))
        .is_err()
    {
        assert!(sandbox.bin.join("survivor.exe").exists());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(
        !sandbox.home.join("survived").exists(),
        "a process outlived hookwright"
    );
}
