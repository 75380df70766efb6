//! The property for package runners: wherever a tool is installed, upgraded or removed, both ways start the same one.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;

use super::comparison::{Differences, arguments, compare, for_all, reporter};
use crate::support::{Folder, Sandbox, json};

/// Installs the package `name` in a project, as npm does, with the one program `lint`.
pub fn install_package(project: &Folder, name: &str, version: &str, tag: &str) {
    let package = project.folder("node_modules").folder(name);
    let manifest = json!({"name": name, "version": version, "bin": {"lint": "cli"}});
    package.write_json("package.json", &manifest);
    package.script("cli", reporter(tag));
    project.symlink("node_modules/.bin/lint", format!("../{name}/cli"));
}

/// A machine whose project has `lint` 1.0.0, with the tag "project 1.0.0".
pub fn machine_with_tool() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox.project.folder("inner");
    let config = json!({"mode": "strict", "port": 80, "on": [true]});
    let manifest = json!({"name": "app", "version": "2.0.0", "config": config});
    sandbox.project.write_json("package.json", &manifest);
    install_package(&sandbox.project, "lint", "1.0.0", "project 1.0.0");
    sandbox
}

/// In the project, in a folder inside it, or in the folder above it. `None` removes the tool.
type Change = (&'static str, Option<&'static str>);

fn apply(sandbox: &Sandbox, (place, version): Change) {
    let folder = match place {
        "project" => sandbox.project.clone(),
        "inner" => sandbox.project.folder("inner"),
        _ => sandbox.root.clone(),
    };
    match version {
        Some(version) => install_package(&folder, "lint", version, &format!("{place} {version}")),
        None => {
            folder.remove("node_modules/lint");
            // An interrupted removal leaves the link.
            if place != "project" {
                folder.remove("node_modules/.bin/lint");
            }
        }
    }
}

/// Makes changes to a machine, and after each compares the two ways for one of these calls of `runner`.
pub fn assert_same_starts(
    runner: &str,
    calls: &[&'static str],
    machines: u32,
    set_up: impl Fn(&mut Sandbox),
    admitted: Differences,
) {
    let change = (
        select(vec!["project", "project", "inner", "above"]),
        prop::option::weighted(0.65, select(vec!["1.0.0", "1.2.0", "2.0.0"])),
    );
    let beginning = select(vec!["", "", "cat | ", "cd inner && ", "echo a | xargs "]);
    let step = (change, beginning, select(calls.to_vec()), arguments());
    let (count, skips) = (Cell::new(0), Cell::new(0));
    for_all(machines, prop::collection::vec(step, 5), |steps| {
        let mut sandbox = machine_with_tool();
        sandbox.link_tools(&["xargs"]);
        set_up(&mut sandbox);
        for (change, beginning, call, args) in steps {
            apply(&sandbox, change);
            let text = format!("{beginning}{call} {args}");
            let compared = compare(&sandbox, &sandbox.project, &text, admitted);
            count.set(count.get() + 1);
            skips.set(skips.get() + usize::from(compared.skipped(runner)));
        }
    });
    let (count, skips) = (count.get(), skips.get());
    assert!(skips * 5 > count, "only {skips} of {count} calls were fast");
}
