//! Damaged machines, with real runtimes.

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Sandbox, find_tool};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Install {
    Sound,
    /// Python is only `python`, and node only `nodejs`.
    OtherName,
    /// The usual name is a program that fails, as the Microsoft Store's does, and the other name works.
    DeadAlias,
    UnderVersionManager,
    Absent,
}

#[derive(Debug, Clone)]
pub struct Machine {
    has_space_in_home: bool,
    has_jq: bool,
    python: Install,
    node: Install,
}

pub fn machines() -> impl Strategy<Value = Machine> {
    use Install::{Absent, DeadAlias, OtherName, Sound, UnderVersionManager};
    let installs = || {
        select(vec![
            Sound,
            Sound,
            OtherName,
            DeadAlias,
            UnderVersionManager,
            Absent,
        ])
    };
    (any::<bool>(), any::<bool>(), installs(), installs()).prop_map(
        |(has_space_in_home, has_jq, python, node)| Machine {
            has_space_in_home,
            has_jq,
            python,
            node,
        },
    )
}

impl Machine {
    pub fn build(&self) -> Sandbox {
        let sandbox = Sandbox::with_home(if self.has_space_in_home {
            "Jo Doe"
        } else {
            "jo"
        });
        sandbox.project.folder(".git");
        sandbox.link_tools(&["timeout"]);
        if self.has_jq {
            sandbox.link_tools(&["jq"]);
        }
        install(
            &sandbox,
            self.python,
            ["python3", "python"],
            ".pyenv/versions/3.11.0/bin",
        );
        install(
            &sandbox,
            self.node,
            ["node", "nodejs"],
            ".nvm/versions/node/v20.0.0/bin",
        );
        sandbox.home.script(".bun/bin/bun", "#!/bin/sh\n");
        // A system's own profile puts all of its programs on PATH, and this one takes them off again.
        sandbox.home.write(
            ".bash_profile",
            format!("PATH=$HOME/tools:{}\n", sandbox.bin.display()),
        );
        sandbox
    }
}

fn install(sandbox: &Sandbox, how: Install, [name, other_name]: [&str; 2], managed: &str) {
    let real = find_tool(name).unwrap();
    match how {
        Install::Sound => drop(sandbox.bin.symlink(name, real)),
        Install::OtherName => drop(sandbox.bin.symlink(other_name, real)),
        Install::DeadAlias => {
            sandbox.bin.script(name, "#!/bin/sh\nexit 49\n");
            sandbox.bin.symlink(other_name, real);
        }
        Install::UnderVersionManager => {
            drop(sandbox.home.symlink(format!("{managed}/{name}"), real))
        }
        Install::Absent => {}
    }
}

/// What can become of a machine between two heals.
pub fn uninstall_everything(sandbox: &Sandbox) {
    for name in ["python3", "python", "node", "nodejs"] {
        sandbox.bin.remove(name);
    }
    for folder in [".pyenv", ".nvm", ".bun"] {
        sandbox.home.remove(folder);
    }
}
