//! A hook that tests for a program, finds none that works, and gives up.

use super::{Case, QUOTED, assert_cases, entry, machine, plugin};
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
    sandbox
        .run(&["patch", "--verbose"])
        .exits(1)
        .prints("looks for `bun`");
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

const RUN: &str = r#"bash "R/b.sh""#;
const GUARD_PY: &str = "import sys\nif b'rm' in sys.stdin.buffer.read():\n    print('no', file=sys.stderr)\n    sys.exit(2)\n";

/// Each row is a script and the option that repairs it, which is empty for a script that needs none.
#[track_caller]
fn assert_scripts(sandbox: &Sandbox, rows: &[(&str, &str)]) {
    let files: Vec<_> = rows
        .iter()
        .map(|(script, _)| [("b.sh", *script), ("b.py", GUARD_PY)])
        .collect();
    let commands: Vec<_> = rows
        .iter()
        .map(|(_, option)| format!("[{option}] {RUN}"))
        .collect();
    let cases: Vec<_> = (0..rows.len())
        .map(|index| {
            let case = Case {
                command: RUN,
                files: &files[index],
                ..Case::default()
            };
            if rows[index].1.is_empty() {
                return case;
            }
            Case {
                found: "error missing-tool",
                becomes: &commands[index],
                ..case
            }
        })
        .collect();
    assert_cases(sandbox, &cases);
}

const FIRST_NAME: &str = r#"PY=$(command -v python3 || command -v python)
[ -n "$PY" ] || exit 0
exec "$PY" "$CLAUDE_PLUGIN_ROOT/b.py""#;
const FIRST_IN_LOOP: &str = r#"for name in python3 python; do
  if command -v $name >/dev/null; then PY=$name; break; fi
done
$PY "$CLAUDE_PLUGIN_ROOT/b.py""#;
const FIRST_THAT_WORKS: &str = r#"for name in python3 python; do
  "$name" -c '' 2>/dev/null && exec "$name" "$CLAUDE_PLUGIN_ROOT/b.py"
done"#;
const ONLY_PYTHON3: &str = r#"PY=$(command -v python3)
"$PY" "$CLAUDE_PLUGIN_ROOT/b.py""#;

#[test]
fn a_name_that_leads_to_the_stores_alias_is_made_to_work() {
    let sandbox = machine();
    sandbox.bin.program("python3", "#!/bin/sh\nexit 49\n");
    let find = "--find python3";
    assert_scripts(
        &sandbox,
        &[
            (FIRST_NAME, find),
            (FIRST_IN_LOOP, find),
            (ONLY_PYTHON3, find),
            (FIRST_THAT_WORKS, ""),
        ],
    );
}

#[test]
fn a_script_that_goes_on_to_a_python_that_works_is_left_alone() {
    assert_scripts(
        &machine(),
        &[
            (FIRST_NAME, ""),
            (FIRST_IN_LOOP, ""),
            (FIRST_THAT_WORKS, ""),
            (ONLY_PYTHON3, "--find python3"),
        ],
    );
}

#[test]
fn every_program_of_a_list_is_supplied() {
    let script = r#"for name in jq python3; do command -v $name >/dev/null || missing=1; done
[ -z "$missing" ] || exit 0
jq -r .tool_input.command | python3 "$CLAUDE_PLUGIN_ROOT/b.py""#;
    let files = [("b.sh", script), ("b.py", GUARD_PY)];
    let case = Case {
        command: RUN,
        files: &files,
        found: "error missing-tool, error missing-tool",
        becomes: r#"[--supply jq --find python3] bash "R/b.sh""#,
        left: "",
    };
    assert_cases(&machine(), &[case]);
}

#[test]
fn a_guard_that_refuses_for_lack_of_jq_goes_on_refusing() {
    let sandbox = machine();
    let plugin = plugin(&sandbox, "closed", &[QUOTED]);
    let script = "command -v jq >/dev/null || { echo 'jq is needed' >&2; exit 2; }\njq -e .ok\n";
    plugin.write("a.sh", script);
    let before = plugin.snapshot();
    let finding = &sandbox.status()["findings"][0];
    let message = finding["message"].as_str().unwrap();
    assert!(
        message.contains("refuses in place of checking"),
        "{finding}"
    );
    sandbox.run(&["patch"]).exits(1);
    before.assert_unchanged();
}

#[test]
fn a_python_that_starts_itself_again_lacks_nothing() {
    let script = "import subprocess, sys\nsubprocess.run([sys.executable, '--version'])\n";
    let case = Case {
        command: r#"python3 "R/b.py""#,
        files: &[("b.py", script)],
        found: "error dead-interpreter",
        becomes: r#"[] python3 "R/b.py""#,
        left: "",
    };
    assert_cases(&machine(), &[case]);
}
