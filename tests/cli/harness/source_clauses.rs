//! The clauses of the contract that are read from Python and JavaScript. No real interpreter is needed for them.

use super::plugin;
use crate::support::{Sandbox, hooks};

const PYTHON: &str = r#"python3 "${CLAUDE_PLUGIN_ROOT}/hook.py""#;
const NODE: &str = r#"node "${CLAUDE_PLUGIN_ROOT}/hook.js""#;

/// Each clause of these that is broken, with the list that ends its message.
fn breaches(command: &str, files: &[(&str, &str)]) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.stand_in("python3");
    sandbox.stand_in("node");
    let plugin = plugin(&sandbox, &hooks("PreToolUse", &[command]));
    for (name, text) in files {
        plugin.write(name, text);
    }
    let report = sandbox
        .run(&["test", "--contract", "strict", "--format", "json"])
        .json();
    let mut found = Vec::new();
    for breach in report["contract"][0]["breaches"].as_array().unwrap() {
        let clause = breach["clause"].as_str().unwrap();
        if clause == "declared-variables" || clause.starts_with("python-") {
            let (_, list) = breach["message"]
                .as_str()
                .unwrap()
                .split_once(": ")
                .unwrap();
            found.push(format!("{clause}: {list}"));
        }
    }
    found
}

#[test]
fn pythons_variables_are_found_in_code_that_never_runs_and_not_in_comments() {
    let hook = r#"import os
from os import environ as env, getenv
NAME = "C"
changing = "NOT_1"
changing += "x"
def unused(default=os.getenv("A")):
    if False:
        return [os.environ["B"] for _ in ()]
class Settings:
    def load(self):
        try: os.environ.pop(NAME)
        finally: print(f"{getenv('D')}", "E" not in env, os.environ.get(changing))
os.environ["NOT_2"] = "os.environ['NOT_3']"  # os.getenv("NOT_4")
os.environ.copy(), os.environ.get("HOME"), os.environ.get("CLAUDE_PLUGIN_ROOT")
"#;
    assert_eq!(
        breaches(PYTHON, &[("hook.py", hook)]),
        ["declared-variables: A, B, C, D, E."]
    );
}

#[test]
fn javascripts_variables_are_found_in_code_that_never_runs_and_not_in_comments() {
    let hook = r#"import process, { env } from "node:process";
function unused() { if (false) return process.env.A + process.env["B"] + process.env[`C`] }
const { D, E: renamed, F = "x", ...rest } = process.env
class Settings { load = () => "G" in env && process.env?.H }
process.env.NOT_1 = "process.env.NOT_2"; // process.env.NOT_3
process.env.hasOwnProperty(process.env.HOME);
"#;
    let expected = ["declared-variables: A, B, C, D, E, F, G, H."];
    assert_eq!(breaches(NODE, &[("hook.js", hook)]), expected);
    let bundle = format!("{hook}/*{}*/", " ".repeat(200 << 10));
    assert_eq!(breaches(NODE, &[("hook.js", &bundle)]), expected);
}

#[test]
fn code_in_the_command_is_read_too() {
    assert_eq!(
        breaches("python3 -c 'import yaml' && node -e 'process.env.A'", &[]),
        ["declared-variables: A.", "python-imports: yaml."]
    );
}

#[test]
fn a_hooks_own_modules_are_followed_wherever_they_lie() {
    let files = [
        (
            "hook.py",
            "\u{feff}import json, beside, far\nfrom package.inner import deep\nif False: import a.b",
        ),
        ("beside.py", "import hook\ndef unused(): from b import name"),
        ("lib/far.py", "import os; os.getenv('FAR')"),
        ("lib/package/__init__.py", "import c"),
        ("lib/package/inner/deep.py", "from ..sibling import name"),
        ("lib/package/sibling.py", "import d"),
        ("lib/package/never_imported.py", "import e"),
        (".venv/lib/a.py", ""),
    ];
    assert_eq!(
        breaches(PYTHON, &files),
        ["declared-variables: FAR.", "python-imports: a, b, c, d."]
    );
}

#[test]
fn what_python_3_10_refuses_is_named() {
    for (hook, expected) in [
        (
            "match 1:\n  case 1: pass\nwith (open('a') as a, open('b') as b): pass",
            None,
        ),
        (
            "try: pass\nexcept* OSError: pass",
            Some("hook.py:2 (`except*` needs 3.11)"),
        ),
        ("a = {}\nf'{a['b']}'", Some("hook.py:2 (")),
        ("\n\ndef (", Some("hook.py:3 (")),
        ("import tomllib", Some("tomllib is newer")),
    ] {
        let found = breaches(PYTHON, &[("hook.py", hook)]).join("\n");
        match expected {
            Some(start) => assert!(
                found.starts_with(&format!("python-version: {start}")),
                "{found}"
            ),
            None => assert_eq!(found, ""),
        }
    }
}

#[test]
fn only_a_computed_string_may_not_go_to_a_shell() {
    let hook = r#"import os, subprocess
from os import popen
FIXED = "ls"
def unused(text):
    subprocess.run("ls " + text, shell=True)
    subprocess.run(args=f"ls {text}", shell=os.name == "nt")
    os.system(text)
    popen(text)
    subprocess.run(FIXED, shell=True), os.system("ls"), subprocess.run([text], shell=False), subprocess.run(text)
"#;
    assert_eq!(
        breaches(PYTHON, &[("hook.py", hook)]),
        ["python-shell: hook.py:5, hook.py:6, hook.py:7, hook.py:8."]
    );
}

#[test]
fn a_script_that_cannot_be_read_is_named() {
    let nested = format!("{}{}", "[".repeat(50_000), "]".repeat(50_000));
    for (command, name) in [(PYTHON, "hook.py"), (NODE, "hook.js")] {
        assert_eq!(
            breaches(command, &[(name, &nested)]),
            [format!("declared-variables: {name} (it nests too deep).")]
        );
    }
}
