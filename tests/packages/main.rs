//! The files in `target/dist`, installed into a clean home. They need the lab, and `cargo xtask dist`.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

#[path = "../hosts/lab/mod.rs"]
mod lab;
#[path = "../support/mod.rs"]
mod support;

mod installs;
mod vendored;

use std::path::Path;
use std::process::Command;

use support::{Folder, Output, Sandbox, feed};

fn dist() -> Folder {
    let dist = Folder::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("target/dist"));
    assert!(
        dist.join("SHA256SUMS").exists(),
        "this test needs the packages: run `cargo xtask dist`"
    );
    dist
}

/// A shell with the sandbox's home and this machine's tools. `$DIST` holds the packages.
fn shell(sandbox: &Sandbox, script: &str) -> Command {
    let mut command = sandbox.command("/bin/sh");
    let path = format!("/usr/bin:/bin:{}", std::env::var("PATH").unwrap());
    command
        .args(["-ec", script])
        .env("PATH", path)
        .env("DIST", dist().as_str());
    command
}

fn sh(sandbox: &Sandbox, script: &str) -> Output {
    feed(&mut shell(sandbox, script), "")
}

/// Makes a repository of a folder, with all that is in it.
fn commit(sandbox: &Sandbox, folder: &Folder) {
    let script = "git init -q . && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm first";
    feed(shell(sandbox, script).current_dir(folder), "").exits(0);
}
