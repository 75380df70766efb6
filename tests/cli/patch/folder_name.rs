//! A Python plugin that imports itself by the name that its folder has in its author's checkout.

use super::{Case, PYTHON, assert_cases, entry, in_case_notation};
use crate::support::{Folder, Sandbox, hooks, labels};

const GUARD: &str = "import os, sys\nsys.path.insert(0, os.path.dirname(os.environ['CLAUDE_PLUGIN_ROOT']))\n\
    from kit.rules import check\ncheck()\n";
const RULES: &str = "import sys\ndef check():\n    sys.exit(2)\n";

fn machine() -> Sandbox {
    let sandbox = super::machine();
    sandbox.stand_in("python3");
    sandbox
}

fn install(sandbox: &Sandbox, version: &str) -> Folder {
    let plugin = sandbox.claude_plugin_version("kit", version, &hooks("PreToolUse", &[PYTHON]));
    plugin.write("a.py", GUARD);
    plugin.write("rules.py", RULES);
    plugin
}

#[test]
fn it_is_repaired_wherever_python_reads_the_launchers_path() {
    let starts = "python3 \"$CLAUDE_PLUGIN_ROOT/a.py\"\n";
    let extends = format!("export PYTHONPATH=\"${{PYTHONPATH}}\"\n{starts}");
    let replaces = format!("export PYTHONPATH=\"$CLAUDE_PLUGIN_ROOT\"\n{starts}");
    let files = |wrapper| [("a.py", GUARD), ("rules.py", RULES), ("a.sh", wrapper)];
    let left = Case {
        files: &files(starts),
        found: "error missing-import",
        left: "error missing-import",
        ..Case::default()
    };
    let in_wrapper = Case {
        command: r#"bash "R/a.sh""#,
        becomes: r#"[--python-package kit] bash "R/a.sh""#,
        left: "",
        ..left
    };
    assert_cases(
        &machine(),
        &[
            Case {
                command: r#"python3 "R/a.py""#,
                becomes: r#"[--python-package kit] python3 "R/a.py""#,
                left: "",
                ..left
            },
            in_wrapper,
            Case {
                files: &files(&extends),
                ..in_wrapper
            },
            Case {
                command: r#"bash "R/a.sh""#,
                files: &files(&replaces),
                ..left
            },
            Case {
                command: r#"python3 -I "R/a.py""#,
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
fn heal_repairs_the_next_version_too() {
    let sandbox = machine();
    install(&sandbox, "1.0.0");
    sandbox.run(&["patch"]).exits(0);
    let updated = install(&sandbox, "1.1.0");
    let before = updated.snapshot();
    assert_eq!(labels(&sandbox.status()), ["error missing-import"]);

    sandbox.run(&["heal"]).exits(0);
    let file = updated.read_json("hooks/hooks.json");
    assert_eq!(
        in_case_notation(entry(&file)),
        format!("[--python-package kit] {PYTHON}")
    );
    sandbox.run(&["status"]).exits(0);

    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}
