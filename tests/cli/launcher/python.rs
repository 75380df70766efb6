//! `--python-package`, and `--python` for the Python that a shell looks up. `tests/hosts` has real Pythons import.

use std::env;

use super::{assert_notice, run_text};
use crate::support::Sandbox;

#[test]
fn a_package_comes_last_on_the_python_path_and_nothing_is_written_into_the_plugin() {
    let mut sandbox = Sandbox::new();
    let (plugin, own) = (sandbox.root.folder("1.0.0"), sandbox.root.folder("own"));
    sandbox.set_env("CLAUDE_PLUGIN_ROOT", &plugin);
    sandbox.set_env("PYTHONPATH", &own);
    let before = plugin.snapshot();

    let output = run_text(
        &sandbox,
        "--python-package kit",
        r#"printf %s "$PYTHONPATH""#,
    )
    .exits(0);

    let folders: Vec<_> = env::split_paths(&output.stdout).collect();
    assert_eq!(folders.len(), 2, "{output:?}");
    assert_eq!(folders[0], *own);
    assert!(folders[1].starts_with(sandbox.home.join(".hookwright")));
    assert!(folders[1].join("kit.py").is_file());
    before.assert_unchanged();
}

#[test]
fn outside_a_plugin_the_hook_starts_without_the_package() {
    let text = r#"echo "[$PYTHONPATH]"; exit 2"#;
    run_text(&Sandbox::new(), "--python-package kit", text)
        .exits(2)
        .prints("[]");
}

#[test]
fn a_path_is_no_name_for_a_package() {
    assert_notice(
        run_text(&Sandbox::new(), "--python-package ../kit", "exit 0"),
        "not `../kit`",
    );
}

#[test]
fn python_is_replaced_where_only_python3_is_new_enough() {
    let sandbox = Sandbox::new();
    sandbox.bin.runtime("python", "old", "3.9.6");
    sandbox.bin.runtime("python3", "new", "3.12.1");
    let output = run_text(
        &sandbox,
        "--python >=3.10 --find python3",
        "cd . && python g.py",
    );
    assert_eq!(output.exits(0).stdout, "new <g.py>");
}

#[test]
fn under_find_a_shell_guard_still_refuses_when_the_newer_python_is_gone() {
    let sandbox = Sandbox::new();
    sandbox.bin.runtime("python3", "old", "3.9.6");
    run_text(
        &sandbox,
        "--python >=3.10 --find python3",
        "python3 g.py; exit 2",
    )
    .exits(2)
    .prints("old <g.py>");
}
