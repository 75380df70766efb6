//! A script that is too new for the default Python, on a machine that has a newer one.

use super::{Case, PYTHON, QUOTED, assert_cases, entry, plugin};
use crate::support::{Sandbox, labels};

const MATCHES: &str = "#!/usr/bin/env python3\nmatch 1:\n    case 1:\n        pass\n";

fn machine() -> Sandbox {
    let sandbox = super::machine();
    sandbox.bin.runtime("python", "old", "3.9.6");
    sandbox.bin.runtime("python3", "old", "3.9.6");
    sandbox.bin.runtime("python3.12", "new", "3.12.1");
    sandbox
}

#[test]
fn it_is_repaired_wherever_the_launcher_can_choose_the_python() {
    let files = |wrapper| [("a.py", MATCHES), ("a.sh", wrapper)];
    let left = Case {
        files: &files(""),
        found: "error syntax-error",
        left: "error syntax-error",
        ..Case::default()
    };
    let in_wrapper = Case {
        command: r#"bash "R/a.sh""#,
        becomes: r#"[--python >=3.10 --find python3] bash "R/a.sh""#,
        left: "",
        ..left
    };
    assert_cases(
        &machine(),
        &[
            Case {
                command: r#"python3 "R/a.py""#,
                becomes: r#"[--python >=3.10] python3 "R/a.py""#,
                left: "",
                ..left
            },
            Case {
                command: r#""R/a.py""#,
                becomes: r#"[--python >=3.10] "R/a.py""#,
                left: "",
                ..left
            },
            Case {
                files: &files("exec python3 \"$(dirname \"$0\")/a.py\"\n"),
                ..in_wrapper
            },
            Case {
                files: &files("python \"$CLAUDE_PLUGIN_ROOT/a.py\"\n"),
                ..in_wrapper
            },
            Case {
                files: &files("\"$CLAUDE_PLUGIN_ROOT/a.py\"\n"),
                ..in_wrapper
            },
            Case {
                files: &files(
                    "PY=$(command -v python3 || command -v python)\n\"$PY\" \"$CLAUDE_PLUGIN_ROOT/a.py\"\n",
                ),
                ..in_wrapper
            },
            Case {
                command: r#"bash "R/a.sh""#,
                files: &files("PATH=\"$HOME/bin:$PATH\"\npython3 \"$CLAUDE_PLUGIN_ROOT/a.py\"\n"),
                ..left
            },
            // Once the first could refuse, the second would run after it with no input, and allow.
            Case {
                command: r#"python3 "R/a.py" || node "R/a.js""#,
                ..left
            },
        ],
    );
}

#[test]
fn the_newer_python_starts_and_the_finding_is_back_once_that_is_gone() {
    let sandbox = machine();
    let plugins = [
        plugin(&sandbox, "direct", &[PYTHON]),
        plugin(&sandbox, "wrapped", &[QUOTED]),
    ];
    for plugin in &plugins {
        plugin.write("a.py", MATCHES);
        plugin.write("a.sh", "python \"$CLAUDE_PLUGIN_ROOT/a.py\"\n");
    }
    sandbox.run(&["heal"]).exits(0);
    for plugin in &plugins {
        let file = plugin.read_json("hooks/hooks.json");
        sandbox
            .start_hook(entry(&file), Some(plugin), "ls")
            .exits(0)
            .prints("new <");
    }
    sandbox.bin.remove_program("python3.12");
    assert_eq!(labels(&sandbox.status()), ["error syntax-error"; 2]);
}

#[test]
fn restore_needs_no_journal_for_it() {
    let sandbox = machine();
    let plugin = plugin(&sandbox, "direct", &[PYTHON]);
    plugin.write("a.py", MATCHES);
    sandbox.run(&["patch"]).exits(0);
    sandbox.home.remove(".hookwright");
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(
        entry(&plugin.read_json("hooks/hooks.json"))["command"],
        PYTHON
    );
}
