//! A wrapper that does not find its runtime, and exits 0.

use super::{QUOTED, entry, machine, plugin};
use crate::support::{Folder, Sandbox, labels};

fn install(sandbox: &Sandbox, runtime: &str) -> Folder {
    let plugin = plugin(sandbox, "quiet", &[QUOTED]);
    let script = if runtime == "bun" { "a.js" } else { "a.py" };
    plugin.write(
        "a.sh",
        format!("command -v {runtime} >/dev/null || exit 0\nexec {runtime} \"$CLAUDE_PLUGIN_ROOT/{script}\"\n"),
    );
    plugin
}

fn output_of(sandbox: &Sandbox, plugin: &Folder) -> String {
    let file = plugin.read_json("hooks/hooks.json");
    sandbox
        .start_hook(entry(&file), Some(plugin), "ls")
        .exits(0)
        .stdout
}

#[test]
fn a_runtime_that_is_not_installed_is_reported_and_nothing_is_changed() {
    let sandbox = machine();
    let before = install(&sandbox, "bun").snapshot();
    sandbox.run(&["patch"]).exits(1).prints("looks for `bun`");
    before.assert_unchanged();
}

#[test]
fn a_runtime_off_path_is_found_for_as_long_as_it_is_there() {
    let sandbox = machine();
    let plugin = install(&sandbox, "bun");
    sandbox.home.runtime(".bun/bin/bun", "bun", "1.2.0");
    assert_eq!(output_of(&sandbox, &plugin), "");
    assert_eq!(labels(&sandbox.status()), ["error missing-tool"]);

    sandbox.run(&["patch"]).exits(0);
    assert!(output_of(&sandbox, &plugin).starts_with("bun <"));

    sandbox.home.remove(".bun");
    assert_eq!(labels(&sandbox.status()), ["error missing-tool"]);
}

#[test]
fn a_python_under_another_name_stands_in() {
    let sandbox = machine();
    let plugin = install(&sandbox, "python3");
    assert_eq!(output_of(&sandbox, &plugin), "");
    sandbox.run(&["patch"]).exits(0);
    assert!(output_of(&sandbox, &plugin).starts_with("python <"));
}
