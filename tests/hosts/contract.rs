//! Each clause of the contract has a hook that breaks it alone. These need a real Python.

use std::path::Path;

use crate::support::{Folder, Sandbox, Value, feed, handlers, json};

/// A sound hook, with room for one line of mischief.
const HOOK: &str = r#"import json, os, signal, subprocess, sys, time
raw = sys.stdin.buffer.read().decode()
try:
    payload = json.loads(raw)
except ValueError:
    payload = None
whole = bool(payload) and "session_id" in payload
def block(text="[BLOCK] no\n"):
    sys.stdout.write(text)
    sys.stderr.write(text)
    sys.exit(2)
MISCHIEF
"#;

const BREAKERS: [(&str, &str); 24] = [
    ("runs", "if whole: raise OSError()"),
    ("empty-input", "if not raw: raise OSError()"),
    (
        "malformed-input",
        "if raw and payload is None: raise OSError()",
    ),
    (
        "missing-fields",
        "if payload is not None: payload['session_id']",
    ),
    (
        "multiline-input",
        "if whole: json.loads(raw.splitlines()[0])",
    ),
    ("non-ascii-input", "raw.encode('ascii')"),
    (
        "utf8-output",
        r"if whole: sys.stdout.buffer.write(b'ADVISORY: caf\xe9\n')",
    ),
    ("bad-output", "if whole: print('{}{}')"),
    ("block-reason", "if whole: sys.exit(2)"),
    ("stop-loop", "if whole: block()"),
    ("hangs", "if whole and '\\n ' in raw: time.sleep(600)"),
    ("quiet-on-empty", "if not raw: print('ADVISORY: no input')"),
    ("no-colour", r"if whole: print('ADVISORY: \x1b[31mred')"),
    ("no-trailing-space", "if whole: print('ADVISORY: space ')"),
    ("advisory-form", "if whole: print('mind the gap')"),
    ("block-form", r"if whole: block('no\n')"),
    (
        "stderr-alone",
        "if whole: print('do something', file=sys.stderr)",
    ),
    (
        "exit-codes",
        "if whole and '\\n ' in raw: print('ADVISORY: seven'); sys.exit(7)",
    ),
    ("declared-variables", "os.environ.get('SECRET_MODE')"),
    ("python-imports", "if False: import requests"),
    ("python-version", "try: pass\nexcept* OSError: pass"),
    (
        "python-shell",
        "if False: subprocess.run('ls ' + raw, shell=True)",
    ),
    (
        "sigterm",
        "if whole and '\\n ' in raw: signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(6)",
    ),
    (
        "stores-payload",
        "open(os.path.expanduser('~/log'), 'a', encoding='utf-8').write(raw)",
    ),
];

fn broken_clauses(clause: &str, mischief: &str, settings: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["python3"]);
    let event = if clause == "stop-loop" {
        "Stop"
    } else {
        "PreToolUse"
    };
    let handler = json!({"command": r#"python3 "${CLAUDE_PLUGIN_ROOT}/hook.py""#, "timeout": 12});
    sandbox
        .project
        .write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    sandbox
        .project
        .write_json("hooks/hooks.json", &handlers(event, [handler]));
    sandbox
        .project
        .write("hook.py", HOOK.replace("MISCHIEF", mischief));
    sandbox.project.write("hookwright.toml", settings);
    let output = sandbox.run(&["test", "--contract", "strict", "--format", "json"]);
    let id = |violation: &Value| violation["clause"].as_str().unwrap().to_owned();
    let found: Vec<_> = output.json()["contract"][0]["breaches"]
        .as_array()
        .unwrap()
        .iter()
        .map(id)
        .collect();
    output.exits(i32::from(!found.is_empty()));
    found
}

#[test]
fn each_clause_has_a_hook_that_breaks_it_alone() {
    let guide = include_str!("../../docs/testing.md")
        .split_once("## The contract")
        .unwrap()
        .1;
    let clauses = guide
        .split("\n## ")
        .next()
        .unwrap()
        .lines()
        .filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0));
    assert_eq!(
        clauses.collect::<Vec<_>>(),
        BREAKERS.map(|(clause, _)| clause)
    );
    let found = BREAKERS.map(|(clause, mischief)| (clause, broken_clauses(clause, mischief, "")));
    let wrong: Vec<_> = found
        .iter()
        .filter(|(clause, found)| found != &[*clause])
        .collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn a_sound_hook_passes_them_all_and_so_does_what_is_declared() {
    assert_eq!(
        broken_clauses("", "if whole: print('ADVISORY: fine')", ""),
        [""; 0]
    );
    let declared =
        "if whole and not os.environ.get('MY_MODE'): print('ADVISORY: seven'); sys.exit(7)";
    assert_eq!(
        broken_clauses(
            "",
            declared,
            "[test]\nvariables = ['MY_*']\nexit_codes = [7]\n"
        ),
        [""; 0]
    );
}

#[test]
fn the_guides_example_does_what_the_guide_says() {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["python3", "jq"]);
    let example = Folder::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/no-force-push"));
    let before = example.snapshot();
    sandbox.bin.symlink("hookwright", crate::support::PRODUCT);
    let section = include_str!("../../docs/testing.md")
        .split_once("## An example")
        .unwrap()
        .1
        .split("\n## ")
        .next()
        .unwrap();
    let commands: Vec<_> = section
        .lines()
        .filter_map(|line| line.strip_prefix("    hookwright "))
        .collect();
    assert_eq!(commands.len(), 4);
    for command in commands {
        feed(
            sandbox
                .command("/bin/sh")
                .args(["-c", &format!("hookwright {command}")])
                .current_dir(&example),
            "",
        )
        .exits(0);
    }
    before.assert_unchanged();
}
