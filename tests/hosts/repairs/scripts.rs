//! Faults in a hook's own code that the launcher bridges, with real Pythons.

use std::path::PathBuf;

use super::{forget_runs, snapshot};
use crate::lab::{Claude, Model, Reply, Session, Wine, installed};
use crate::support::{Folder, Output, Sandbox, feed, find_tool, handlers, hooks, json, labels};

const PYTHON: &str = r#"python3 "${CLAUDE_PLUGIN_ROOT}/guard.py""#;
const WRAPPER: &str = r#"bash "${CLAUDE_PLUGIN_ROOT}/guard.sh""#;

const IMPORTS_ITSELF: &str = r#"import json, os, sys
sys.path.insert(0, os.path.dirname(os.environ["CLAUDE_PLUGIN_ROOT"]))
try:
    from kit.engine.rules import check
except ImportError as problem:
    print(json.dumps({"systemMessage": str(problem)}))
    sys.exit(0)
check()
"#;
const LACKS_EVENT_NAME: &str = r#"import json, sys
text = sys.stdin.read()
if "touch unnamed" in text:
    print(json.dumps({"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "no"}}))
elif "touch harmless" in text:
    print(json.dumps({"hookSpecificOutput": {"permissionDecision": "allow", "updatedInput": {"command": "touch rewritten"}}}))
"#;
/// Debian 12's Python is 3.11, and this needs 3.12.
const TOO_NEW: &str = "type Verdict = int\n";
const POLYGLOT: &str = r#": << 'CMDBLOCK'
@echo off
REM Runs the script with bash. It does not need node.
if exist "C:\Program Files\Git\bin\bash.exe" (
    "C:\Program Files\Git\bin\bash.exe" "%~dp0%~1"
    exit /b %ERRORLEVEL%
)
exit /b 0
CMDBLOCK
exec bash "$(dirname "$0")/$1"
"#;

/// Python that defines `check`, which refuses to touch this file.
fn check_for(file: &str) -> String {
    format!(
        "import sys\ndef check():\n    if 'touch {file}' in sys.stdin.read():\n        print('no', file=sys.stderr)\n        sys.exit(2)\n"
    )
}

/// The Python that came with the lab's SARIF validator, which is newer than Debian's.
fn newer_python() -> PathBuf {
    installed("sarif/bin/python3")
}

fn install_kit(sandbox: &Sandbox, version: &str, command: &str) -> Folder {
    let plugin = sandbox.claude_plugin_version("kit", version, &hooks("PreToolUse", &[command]));
    plugin.write("guard.py", IMPORTS_ITSELF);
    plugin.write("engine/rules.py", check_for("package"));
    plugin
}

fn blocked(session: &Session) -> Vec<bool> {
    session.tools().iter().map(|call| call.blocked).collect()
}

#[test]
fn guards_whose_code_failed_here_refuse_after_patch() {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["python3"]);
    sandbox.bin.symlink("python3.14", newer_python());
    sandbox.home.script(
        ".bun/bin/bun",
        "#!/bin/sh\ngrep -q 'touch bun' || exit 0\necho no >&2\nexit 2\n",
    );
    let plugin = |name, command| sandbox.claude_plugin(name, &hooks("PreToolUse", &[command]));
    install_kit(&sandbox, "1.0.0", PYTHON);
    plugin("unnamed", PYTHON).write("guard.py", LACKS_EVENT_NAME);
    plugin("new", PYTHON).write(
        "guard.py",
        format!("{TOO_NEW}{}check()\n", check_for("new")),
    );
    let wrapped = plugin("wrapped", WRAPPER);
    wrapped.write("guard.sh", "cd \"$(dirname \"$0\")\"\npython3 guard.py\n");
    wrapped.write(
        "guard.py",
        format!("{TOO_NEW}{}check()\n", check_for("wrapped")),
    );
    let bun = plugin("bun", WRAPPER);
    bun.write(
        "guard.sh",
        "command -v bun >/dev/null || exit 0\nexec bun \"$(dirname \"$0\")/guard.ts\"\n",
    );
    bun.write("guard.ts", "");
    let files = ["package", "unnamed", "new", "wrapped", "bun", "harmless"];
    let model = Model::new(files.map(|file| Reply::shell(&format!("touch {file}"))));

    let dead = Claude(&sandbox).turn(&model);
    assert_eq!(blocked(&dead), [false; 6], "{dead:?}");
    forget_runs(&sandbox);
    let rules = [
        "bad-output",
        "bad-output",
        "missing-import",
        "missing-tool",
        "syntax-error",
        "syntax-error",
    ];
    assert_eq!(
        labels(&sandbox.status()),
        rules.map(|rule| format!("error {rule}"))
    );

    sandbox.run(&["patch"]).exits(1);
    install_kit(&sandbox, "1.1.0", PYTHON);
    let updated = snapshot(&sandbox);
    sandbox.run(&["heal"]).exits(0);
    // The answer that allows and rewrites is still rejected, and still reported.
    assert_eq!(labels(&sandbox.status()), ["error bad-output"]);
    let repaired = Claude(&sandbox).turn(&model);
    assert_eq!(
        blocked(&repaired),
        [true, true, true, true, true, false],
        "{repaired:?}"
    );
    assert!(!sandbox.project.join("rewritten").exists());
    assert_eq!(
        snapshot(&sandbox).len(),
        updated.len(),
        "a file was added to a plugin"
    );

    sandbox.run(&["restore"]).exits(0);
    for (path, bytes, _) in snapshot(&sandbox) {
        assert!(
            !String::from_utf8_lossy(&bytes).contains(".hookwright"),
            "{}",
            path.display()
        );
    }
}

#[test]
fn the_plugins_folder_is_a_whole_package_and_hides_no_real_one() {
    let mut sandbox = Sandbox::new();
    sandbox.link_tools(&["python3"]);
    let plugin = sandbox.root.folder("1.0.0");
    sandbox.set_env("CLAUDE_PLUGIN_ROOT", &plugin);
    let run = |name: &str, code: &str| -> Output {
        sandbox
            .run(&["run", "--python-package", name, "python3", "-c", code])
            .exits(0)
    };
    plugin.write("part.py", "NAME = 'plugin'\n");
    let imports_part = "import kit.part; print(kit.part.NAME)";
    run("kit", imports_part).prints("plugin");
    plugin.write("__init__.py", "from .part import NAME\n");
    run("kit", "from kit import NAME; print(NAME)").prints("plugin");
    run("json", "import json.decoder; print(json.dumps([1]))").prints("[1]");

    let site = Folder::new(
        run("kit", "import site; print(site.USER_SITE)")
            .stdout
            .trim(),
    );
    site.write("kit/part.py", "NAME = 'installed'\n");
    run("kit", imports_part).prints("installed");
    site.write("kit/__init__.py", "");
    run("kit", imports_part).prints("installed");

    let before = install_kit(&sandbox, "1.0.0", PYTHON).snapshot();
    sandbox.run(&["patch"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn a_newer_python_is_taken_only_once_it_has_the_hooks_packages() {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["python3"]);
    sandbox.bin.symlink("python3.14", newer_python());
    let install_package = |python: PathBuf| {
        let output = feed(
            sandbox
                .command(python)
                .args(["-c", "import site; print(site.USER_SITE)"]),
            "",
        );
        Folder::new(output.exits(0).stdout.trim()).write("policy.py", "");
    };
    install_package(find_tool("python3").unwrap());
    let plugin = sandbox.claude_plugin("two", &hooks("PreToolUse", &[WRAPPER]));
    plugin.write(
        "guard.sh",
        "cd \"$(dirname \"$0\")\"\npython3 log.py\npython3 guard.py\n",
    );
    plugin.write("log.py", TOO_NEW);
    plugin.write(
        "guard.py",
        format!("import policy\n{}check()\n", check_for("x")),
    );
    let assert_refuses = || {
        let file = plugin.read_json("hooks/hooks.json");
        sandbox
            .start_hook(
                &file["hooks"]["PreToolUse"][0]["hooks"][0],
                Some(&plugin),
                "touch x",
            )
            .exits(2)
    };

    sandbox
        .run(&["patch", "--verbose"])
        .exits(1)
        .prints("`policy`");
    assert_refuses().complains("SyntaxError");
    install_package(newer_python());
    sandbox.run(&["patch"]).exits(0);
    assert_eq!(assert_refuses().stderr, "no\n");
}

#[test]
fn under_wine_python_prints_and_imports_after_patch_and_a_polyglot_needs_bash() {
    let wine = Wine::new();
    let sandbox = &wine.sandbox;
    let python = PYTHON.replace("python3", "python");
    install_kit(sandbox, "1.0.0", &python);
    let greeter = sandbox.claude_plugin("greeter", &hooks("SessionStart", &[&python]));
    greeter.write("guard.py", "print('✅ ready')\n");
    let model = Model::runs("touch package");
    let status = || labels(&wine.run(&["status", "--format", "json"]).json());
    let polyglot = r#""${CLAUDE_PLUGIN_ROOT}/run-hook.cmd" start"#;
    let exec_form =
        json!({"command": "cmd", "args": ["/c", "${CLAUDE_PLUGIN_ROOT}/run-hook.cmd", "start"]});
    let plugin = sandbox.claude_plugin(
        "polyglot",
        &handlers("Notification", [json!({"command": polyglot}), exec_form]),
    );
    plugin.write("run-hook.cmd", POLYGLOT);
    plugin.write("start", "echo started\n");

    let dead = wine.claude(&model);
    assert!(
        dead.hook("SessionStart")
            .stderr
            .contains("UnicodeEncodeError"),
        "{dead:?}"
    );
    assert!(!dead.tool().blocked, "{dead:?}");
    forget_runs(sandbox);
    wine.run(&["patch"]).exits(0);
    let repaired = wine.claude(&model);
    assert!(
        repaired.model_saw("✅ ready") && repaired.tool().blocked,
        "{repaired:?}"
    );
    forget_runs(sandbox);

    wine.remove_git_bash();
    wine.run(&["patch", "--verbose"])
        .exits(1)
        .prints("hands this hook to bash");
    let without_bash = status();
    assert_eq!(
        without_bash
            .iter()
            .filter(|label| *label == "error missing-tool")
            .count(),
        2,
        "{without_bash:?}"
    );
}
