//! Stubs: small programs that stand in for runtimes and tools, on every system.

// Declared so that rustfmt and clippy see it. The tests start it as a program of its own.
mod program;

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use super::folder::Folder;
use super::output::feed;
use super::sandbox::{Sandbox, exe, git_bash};

/// `program.rs`, compiled for Windows. Where there is no `rustc`, `HOOKWRIGHT_TEST_STUB` names a build of it.
static WINDOWS_PROGRAM: LazyLock<Vec<u8>> = LazyLock::new(|| {
    if let Some(built) = env::var_os("HOOKWRIGHT_TEST_STUB") {
        return fs::read(built).expect("HOOKWRIGHT_TEST_STUB names a file");
    }
    let temporary = tempfile::tempdir().expect("a temporary folder can be made");
    let folder = Folder::new(temporary.path());
    let mut rustc = Command::new("rustc");
    rustc.arg(folder.write("stub.rs", include_str!("program.rs")));
    feed(
        rustc
            .args(["--edition", "2024", "-o"])
            .arg(folder.join("stub.exe")),
        "",
    )
    .exits(0);
    folder.read_bytes("stub.exe")
});

impl Folder {
    /// Writes a program that runs this shell script. On Windows it is `NAME.exe`, and Git Bash runs the script.
    pub fn program(&self, name: &str, script: impl AsRef<str>) -> PathBuf {
        if cfg!(windows) {
            self.windows_stub(
                name,
                &format!("script\n{}\n{}", git_bash().display(), script.as_ref()),
            )
        } else {
            self.script(name, script.as_ref())
        }
    }

    /// Writes a program that passes for any runtime of this version, and adds `tag` to `~/probes` when it is probed.
    /// Called in any other way, it prints `tag <ARGUMENT> <ARGUMENT>`.
    pub fn runtime(&self, name: &str, tag: &str, version: &str) -> PathBuf {
        Runtime {
            tag,
            node_version: version,
            version,
            logs_probes: true,
        }
        .write(self, name)
    }

    pub fn remove_program(&self, name: &str) {
        self.remove(exe(name));
    }

    fn windows_stub(&self, name: &str, appended: &str) -> PathBuf {
        self.script(
            exe(name),
            [&WINDOWS_PROGRAM[..], b"\0", appended.as_bytes()].concat(),
        )
    }
}

impl Sandbox {
    /// Puts a program on PATH that passes for this runtime, and otherwise prints its name and arguments.
    pub fn stand_in(&self, name: &str) {
        Runtime {
            tag: name,
            node_version: "22.1.0",
            version: "3.12.1",
            logs_probes: false,
        }
        .write(&self.bin, name);
    }
}

struct Runtime<'a> {
    tag: &'a str,
    node_version: &'a str,
    version: &'a str,
    logs_probes: bool,
}

impl Runtime<'_> {
    fn write(&self, folder: &Folder, name: &str) -> PathBuf {
        let Self {
            tag,
            node_version,
            version,
            logs_probes,
        } = *self;
        if cfg!(windows) {
            let logging = if logs_probes { "logged" } else { "quiet" };
            return folder.windows_stub(
                name,
                &format!("runtime\n{tag}\n{node_version}\n{version}\n{logging}"),
            );
        }
        let log = if logs_probes {
            format!("echo {tag} >> \"$HOME/probes\";")
        } else {
            String::new()
        };
        let script = format!(
            "#!/bin/sh\ncase \"$*\" in\n\
             --version) {log} echo v{node_version} ;;\n\
             *-ok*|*\"'ok'\"*) {log} echo hookwright-ok {version} ;;\n\
             *) printf {tag}; printf ' <%s>' \"$@\" ;;\nesac\n"
        );
        folder.script(name, script)
    }
}
