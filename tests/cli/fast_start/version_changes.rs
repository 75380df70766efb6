//! The property for version managers: whatever is installed, removed or chosen, both ways start the same program.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;

use super::comparison::{Differences, arguments, compare, for_all, reporter};
use crate::support::{Folder, Sandbox};

const INSTALLED: [&str; 4] = ["3.9.18", "3.12.1", "3.12.10", "3.12.9"];
const ASKED: [&str; 9] = [
    "3.9.18", "3.12.1", "3.12.10", "3.12.9", "3.12", "3.12", "3", "3.1", "system",
];

/// How a version manager is laid out in a sandbox.
pub struct Manager {
    pub name: &'static str,
    /// The folder, below the home, that has one folder for each version of Python.
    pub versions: &'static str,
    /// The file, below the home, that chooses the version where no project does.
    pub global_file: &'static str,
    pub project_file: &'static str,
    /// The text of one of those two files, given its name and a version.
    pub choose: fn(&str, &str) -> String,
    pub variable: &'static str,
    /// Writes the shims and puts them on PATH, once versions are installed.
    pub set_up: fn(&mut Sandbox),
    pub admitted: Differences,
}

#[derive(Debug, Clone)]
enum Change {
    Install(&'static str),
    Remove(&'static str),
    /// Only the tool `lint` is removed from this version.
    RemoveTool(&'static str),
    /// In the project, in a folder inside it, or for the whole machine. `None` removes the file.
    Choose(usize, Option<&'static str>),
    SetVariable(Option<&'static str>),
}

fn change() -> impl Strategy<Value = Change> {
    let asked = || prop::option::weighted(0.8, select(&ASKED[..]));
    prop_oneof![
        2 => select(&INSTALLED[..]).prop_map(Change::Install),
        2 => select(&INSTALLED[..]).prop_map(Change::Remove),
        1 => select(&INSTALLED[..]).prop_map(Change::RemoveTool),
        5 => (0..3usize, asked()).prop_map(|(place, asked)| Change::Choose(place, asked)),
        1 => prop::option::of(select(&ASKED[..])).prop_map(Change::SetVariable),
    ]
}

/// The ways in which hooks call a program: by itself, in a pipeline, after a `cd`, and through a first line.
fn call() -> impl Strategy<Value = String> {
    let forms = [
        "python3 guard.py",
        "lint",
        "cat | lint",
        "cd inner && python3 guard.py",
        "./guard.py",
        "sh hook.sh",
    ];
    (select(forms.to_vec()), arguments()).prop_map(|(form, args)| format!("{form} {args}"))
}

impl Manager {
    /// A machine with two versions, of which the project and the machine each choose one.
    pub fn machine(&self) -> Sandbox {
        let mut sandbox = Sandbox::new();
        sandbox.project.folder(".git");
        for folder in [sandbox.project.clone(), sandbox.project.folder("inner")] {
            folder.script("guard.py", "#!/usr/bin/env python3\n");
        }
        sandbox
            .project
            .write("hook.sh", "python3 guard.py \"$@\"\n");
        for change in [
            Change::Install("3.9.18"),
            Change::Install("3.12.1"),
            Change::Choose(0, Some("3.12.1")),
            Change::Choose(2, Some("3.9.18")),
        ] {
            self.apply(&mut sandbox, &change);
        }
        (self.set_up)(&mut sandbox);
        sandbox
    }

    fn apply(&self, sandbox: &mut Sandbox, change: &Change) {
        let versions = sandbox.home.folder(self.versions);
        match *change {
            Change::Install(version) => {
                for name in ["python3", "lint"] {
                    versions.script(format!("{version}/bin/{name}"), reporter(version));
                }
            }
            Change::Remove(version) => versions.remove(version),
            Change::RemoveTool(version) => versions.remove(format!("{version}/bin/lint")),
            Change::Choose(place, asked) => {
                let (folder, name): (Folder, _) = match place {
                    0 => (sandbox.project.clone(), self.project_file),
                    1 => (sandbox.project.folder("inner"), self.project_file),
                    _ => (sandbox.home.clone(), self.global_file),
                };
                match asked {
                    Some(version) => drop(folder.write(name, (self.choose)(name, version))),
                    None => folder.remove(name),
                }
            }
            Change::SetVariable(Some(version)) => sandbox.set_env(self.variable, version),
            Change::SetVariable(None) => drop(sandbox.environment.remove(self.variable)),
        }
    }

    /// Makes changes to a machine, and compares the two ways after each.
    pub fn assert_same_starts(&self, machines: u32) {
        let (calls, skips) = (Cell::new(0), Cell::new(0));
        let steps = prop::collection::vec((change(), call()), 6);
        for_all(machines, (any::<bool>(), steps), |(has_system, steps)| {
            let mut sandbox = self.machine();
            if has_system {
                sandbox.bin.script("python3", reporter("system"));
            }
            for (change, call) in steps {
                self.apply(&mut sandbox, &change);
                let compared = compare(&sandbox, &sandbox.project, &call, self.admitted);
                calls.set(calls.get() + 1);
                skips.set(skips.get() + usize::from(compared.skipped(self.name)));
            }
        });
        let (calls, skips) = (calls.get(), skips.get());
        assert!(skips * 5 > calls, "only {skips} of {calls} calls were fast");
    }
}

pub fn pyenv(set_up: fn(&mut Sandbox), admitted: Differences) -> Manager {
    Manager {
        name: "pyenv",
        versions: ".pyenv/versions",
        global_file: ".pyenv/version",
        project_file: ".python-version",
        choose: |_, version| format!("# for the hooks\r\n{version}\r\n"),
        variable: "PYENV_VERSION",
        set_up,
        admitted,
    }
}
