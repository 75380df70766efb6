//! A laptop with a few plugins and the usual faults. The README shows its screen.

use super::section;
use crate::support::{Sandbox, hooks};

const PYTHON_GUARD: &str = "import json, sys\nif 'rm -rf' in json.load(sys.stdin)['tool_input']['command']:\n    print('Blocked', file=sys.stderr)\n    sys.exit(2)\n";
const JQ_GUARD: &str = "#!/bin/bash\nfile=$(jq -r .tool_input.file_path)\ncase $file in *.env) echo Blocked >&2; exit 2;; esac\n";

/// It has `python` and `node`, a `python3` that does not start, no `jq`, and a space in the home's name.
pub fn laptop() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("COLUMNS", "80");
    sandbox.project.folder(".git");
    sandbox.stand_in("python");
    sandbox.stand_in("node");
    sandbox.bin.script("python3", "#!/bin/sh\nexit 49\n");
    let add = |name: &str, event: &str, command: &str, file: &str, code: &str| {
        let command = command.replace("ROOT", "${CLAUDE_PLUGIN_ROOT}");
        let plugin = sandbox.claude_plugin(name, &hooks(event, &[&command]));
        plugin.script(file, code);
    };
    for name in ["safety-net", "git-rules"] {
        add(
            name,
            "PreToolUse",
            r#"python3 "ROOT/guard.py""#,
            "guard.py",
            PYTHON_GUARD,
        );
    }
    add(
        "secrets",
        "PreToolUse",
        r#""ROOT/guard.sh""#,
        "guard.sh",
        JQ_GUARD,
    );
    add(
        "journal",
        "UserPromptSubmit",
        "python ROOT/log.py",
        "log.py",
        "print('ok')\n",
    );
    add(
        "formatter",
        "PostToolUse",
        r#""ROOT/run.sh""#,
        "run.sh",
        "#!/bin/sh\r\necho ok\r\n",
    );
    add("lint", "PostToolUse", "shellcheck ./*.sh", "README", "");
    add(
        "memory",
        "SessionStart",
        r#"node "ROOT/load.js""#,
        "load.js",
        "",
    );
    sandbox.user_settings(&hooks("Notification", &["osascript -e beep"]));
    sandbox
}

#[test]
fn patch_says_which_guards_are_now_active_and_what_is_left() {
    let sandbox = laptop();
    let screen = sandbox.run(&["patch"]).exits(1).stdout;
    let active = section(&screen, "3 guards are now active");
    for plugin in ["safety-net", "git-rules", "secrets"] {
        assert!(active.contains(plugin), "{screen}");
    }
    assert!(!active.contains("journal") && !screen.contains("everything through"));
    assert!(section(&screen, "2 other hooks now run").contains("journal"));
    assert!(section(&screen, "2 hooks still do not work").contains("sudo apt install shellcheck"));
}

#[test]
fn a_dry_run_shows_the_summary_before_the_diff() {
    let sandbox = laptop();
    let before = sandbox.root.snapshot();
    for flags in [&[][..], &["--verbose"]] {
        let text = sandbox
            .run(&[&["patch", "--dry-run"], flags].concat())
            .stdout;
        let (summary, diff) = text.split_once("\n--- ").unwrap();
        assert!(summary.contains("8 hooks: 6 with no fault found"), "{text}");
        assert!(
            diff.contains("\n+++ ") && !diff.contains("8 hooks"),
            "{text}"
        );
    }
    before.assert_unchanged();
}
