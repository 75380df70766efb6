//! Calls from a hook's shell and scripts, which the launcher serves through PATH.

use super::comparison::{compare, launch, reporter};
use super::package_changes::machine_with_tool;
use super::stand_ins::{UNSET_VARIABLES, add_npx, add_pyenv_shims};
use super::version_changes;
use crate::support::{Sandbox, hooks, labels};

fn with_pyenv() -> Sandbox {
    version_changes::pyenv(add_pyenv_shims, UNSET_VARIABLES).machine()
}

#[test]
fn each_call_goes_by_its_own_folder_variables_and_path() {
    let sandbox = with_pyenv();
    sandbox.project.write("inner/.python-version", "3.9.18\n");
    sandbox.project.script("venv/python3", reporter("venv"));
    for (text, tag) in [
        ("true && python3 guard.py", "3.12.1"),
        ("cd inner && python3 guard.py", "3.9.18"),
        ("export PYENV_VERSION=3.9.18; python3 guard.py", "3.9.18"),
        ("found=$(command -v python3); \"$found\" guard.py", "3.12.1"),
        ("echo 3.9.18 >.python-version; ./guard.py", "3.9.18"),
    ] {
        compare(&sandbox, &sandbox.project, text, UNSET_VARIABLES).assert_skipped("pyenv", tag);
    }
    let own_path = "PATH=$PWD/venv:$PATH; python3 guard.py";
    launch(&sandbox, &sandbox.project, &["--fast-start"], own_path).prints("started\0venv\0");
}

#[test]
fn a_tools_interpreter_is_reached_without_its_shim_too() {
    let mut sandbox = with_pyenv();
    add_npx(&mut sandbox);
    let script = "#!/usr/bin/env python3\n";
    sandbox.project.script("node_modules/.bin/tool", script);
    let compared = compare(&sandbox, &sandbox.project, "npx tool a", UNSET_VARIABLES);
    compared.assert_skipped("npx", "3.12.1");
    compared.assert_skipped("pyenv", "3.12.1");
}

#[test]
fn a_name_that_the_machine_lacks_stays_missing() {
    let sandbox = machine_with_tool();
    let text = "command -v npx || echo none";
    let output = launch(&sandbox, &sandbox.project, &["--fast-start"], text);
    assert_eq!(output.stdout, "none\n");
}

#[test]
fn the_hook_runs_where_no_script_can_be_written() {
    let mut sandbox = machine_with_tool();
    add_npx(&mut sandbox);
    let file = sandbox.root.write("a file", "");
    sandbox.set_env("HOOKWRIGHT_HOME", &file);
    sandbox.set_env("TMPDIR", &file);
    let compared = compare(
        &sandbox,
        &sandbox.project,
        "cat | npx lint",
        UNSET_VARIABLES,
    );
    assert_eq!(compared.tag.as_deref(), Some("project 1.0.0"));
    assert!(!compared.skipped("npx"));
}

#[test]
fn a_start_up_file_of_bash_leaves_the_shim_in_charge() {
    let mut sandbox = with_pyenv();
    sandbox.set_env("BASH_ENV", sandbox.home.write("start-up", ""));
    compare(
        &sandbox,
        &sandbox.project,
        "python3 guard.py",
        UNSET_VARIABLES,
    )
    .assert_went_through("pyenv", "its shell reads a start-up file");
}

#[test]
fn status_warns_once_for_each_hook_that_the_launcher_would_serve() {
    let mut sandbox = with_pyenv();
    add_npx(&mut sandbox);
    sandbox.stand_in("node");
    sandbox
        .project
        .script("node_modules/.bin/fmt", reporter("fmt"));
    let beside = "\"$(dirname \"$(command -v npx)\")/node\" x.js; npx fmt";
    for (command, cause) in [
        (r#"python3 "$CLAUDE_PLUGIN_ROOT/a.py""#, Some("pyenv")),
        (r#""$CLAUDE_PLUGIN_ROOT/a.py""#, Some("pyenv")),
        (r#"sh "$CLAUDE_PLUGIN_ROOT/a.sh""#, Some("npx")),
        (r#"node "$CLAUDE_PLUGIN_ROOT/a.js""#, Some("npx")),
        (r#"cd "$CLAUDE_PROJECT_DIR" && lint ."#, Some("pyenv")),
        ("npx --no-install absent", None),
        ("npx --no-install fmt@latest", None),
        ("echo fine", None),
        (beside, None),
    ] {
        let plugin = sandbox.claude_plugin("demo", &hooks("PostToolUse", &[command]));
        plugin.script("a.py", "#!/usr/bin/env python3\nprint()\n");
        plugin.write("a.sh", "python3 -c pass\npython3 -c pass\nnpx fmt\n");
        plugin.write("a.js", "require('child_process').execSync('npx fmt .');\n");
        let status = sandbox.status();
        let expected = Vec::from_iter(cause.map(|_| "warning slow-start"));
        assert_eq!(labels(&status), expected, "{command}: {status:#}");
        if let Some(cause) = cause {
            let screen = sandbox.run(&["status"]).exits(0);
            screen.prints(&format!("{cause} slows each start"));
        }
    }
}
