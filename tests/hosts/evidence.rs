//! What `status` makes of the records that the real Claude Code leaves of failing hooks.

use crate::lab::{Claude, Model, Reply};
use crate::support::{Folder, Sandbox, Value, handlers, hooks, json};

/// Each script takes its real work from a file of data, so that no rule can see what it will do.
const SHELL: (&str, &str) = ("bash", "eval \"$(cat \"$CLAUDE_PLUGIN_ROOT/work.txt\")\"\n");
const PYTHON: (&str, &str) = (
    "python3",
    "import os\nexec(open(os.environ['CLAUDE_PLUGIN_ROOT'] + '/work.txt', encoding='utf-8').read())\n",
);
const NODE: (&str, &str) = (
    "node",
    "eval(require('fs').readFileSync(process.env.CLAUDE_PLUGIN_ROOT + '/work.txt', 'utf8'));\n",
);

struct Case {
    plugin: &'static str,
    event: &'static str,
    script: (&'static str, &'static str),
    work: &'static str,
    /// What `status` must say of it.
    cause: &'static str,
}

#[rustfmt::skip]
const FAILING: [Case; 9] = [
    Case { plugin: "module", event: "SessionStart", script: NODE, work: "require('left-out')", cause: "failed: Error: Cannot find module 'left-out'" },
    Case { plugin: "start", event: "SessionStart", script: SHELL, work: "grep -q x /no/rules", cause: "failed: grep: /no/rules: No such file" },
    Case { plugin: "accident", event: "PreToolUse", script: SHELL, work: "grep -q x /no/rules", cause: "blocked the tool call by accident: grep: /no/rules" },
    Case { plugin: "traceback", event: "PreToolUse", script: PYTHON, work: "import traceback\ntry: {}['key']\nexcept KeyError: traceback.print_exc()", cause: "as if all was well: KeyError: 'key'" },
    Case { plugin: "no-bun", event: "PreToolUse", script: SHELL, work: "echo 'Bun not found, skipping' >&2", cause: "as if all was well: Bun not found" },
    Case { plugin: "set-e", event: "PreToolUse", script: SHELL, work: "set -e; plan=$(grep -o plans/)", cause: "exit code 1, with no message" },
    Case { plugin: "notice", event: "UserPromptSubmit", script: SHELL, work: r#"echo '{"systemMessage": "Cannot load: No module named \"rulekit\""}'"#, cause: "No module named \"rulekit\"" },
    Case { plugin: "no-bash", event: "Stop", script: NODE, work: "console.log('run-hook: no bash found')", cause: "no bash found" },
    Case { plugin: "loop", event: "Stop", script: SHELL, work: "echo 'Run the tests.' >&2; exit 2", cause: "times in a row: Run the tests." },
];

fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["python3", "node"]);
    sandbox.project.folder(".git");
    sandbox
}

fn install(sandbox: &Sandbox, case: &Case) -> Folder {
    let (interpreter, script) = case.script;
    let command = format!("{interpreter} \"${{CLAUDE_PLUGIN_ROOT}}/{}\"", case.plugin);
    let plugin = sandbox.claude_plugin(case.plugin, &hooks(case.event, &[&command]));
    plugin.write(case.plugin, script);
    plugin.write("work.txt", case.work);
    plugin
}

/// The state and the evidence of an owner's hook, and what is recorded against it.
fn judgement(status: &Value, owner: &str) -> (String, String) {
    let mut hooks = status["hook_states"].as_array().unwrap().iter();
    let hook = hooks
        .find(|hook| hook["id"].as_str().unwrap().starts_with(owner))
        .expect(owner);
    let text = |key: &str| hook[key].as_str().unwrap_or_default();
    (
        format!("{} {}", text("state"), text("evidence")),
        text("recorded").into(),
    )
}

#[test]
fn hooks_that_no_rule_can_fault_are_broken_after_one_turn_and_not_once_mended() {
    let sandbox = machine();
    let plugins = FAILING.each_ref().map(|case| install(&sandbox, case));
    sandbox
        .run(&["status"])
        .exits(0)
        .prints("9 with no fault found");

    Claude(&sandbox).turn(&Model::runs("true"));
    let status = sandbox.run(&["status", "--format", "json"]).exits(1).json();
    for case in &FAILING {
        let (state, recorded) = judgement(&status, &format!("{}@", case.plugin));
        assert_eq!(state, "broken seen", "{}: {status:#}", case.plugin);
        assert!(recorded.contains(case.cause), "{}: {recorded}", case.plugin);
    }

    // An edit of a script counts at once.
    plugins[0].write(FAILING[0].plugin, "process.exit(0);\n");
    sandbox
        .run(&["status"])
        .exits(1)
        .prints("1 with no fault found, 0 off, 8 broken");
    sandbox
        .run(&["report"])
        .exits(0)
        .prints("repaired since")
        .prints("still failing");

    // A change to anything else shows only in the next turn, though most of these hooks are then silent.
    for plugin in &plugins {
        plugin.write("work.txt", "");
    }
    sandbox.run(&["status"]).exits(1).prints("8 broken");
    let guard = "grep -q forbidden || exit 0; echo 'Not that one.' >&2; exit 2";
    sandbox.user_settings(&hooks("PreToolUse", &[guard]));
    let replies = ["echo forbidden", "true"].map(Reply::shell);
    Claude(&sandbox).turn(&Model::new(replies));
    let status = sandbox.run(&["status", "--format", "json"]).exits(0).json();
    for owner in ["user:", "loop@", "no-bash@"] {
        assert_eq!(judgement(&status, owner).0, "works seen", "{owner}");
    }
    assert_ne!(judgement(&status, "accident@").0, "works seen");
}

#[test]
fn a_prompt_that_is_blocked_by_accident_shows_its_hook_to_be_broken() {
    let sandbox = machine();
    let script = "eval \"$(cat \"$CLAUDE_PROJECT_DIR/work.txt\")\"\n";
    sandbox.project.write("note.sh", script);
    sandbox.project.write("work.txt", "grep -q x /no/rules");
    let mut entry = json!({"command": "bash", "args": ["${CLAUDE_PROJECT_DIR}/note.sh"]});
    sandbox.project_settings(&handlers("UserPromptSubmit", [entry.clone()]));
    Claude(&sandbox).turn(&Model::says("Hello."));
    sandbox
        .run(&["status", "--verbose"])
        .exits(1)
        .prints("error[failing-hook]")
        .prints("blocked the prompt by accident: grep: /no/rules");

    // The host words this failure as it does a refusal.
    sandbox
        .project
        .write("work.txt", "echo 'Out of order.' >&2; exit 1");
    entry["onFailure"] = "block".into();
    sandbox.project_settings(&handlers("UserPromptSubmit", [entry]));
    Claude(&sandbox).turn(&Model::says("Hello."));
    sandbox
        .run(&["status", "--verbose"])
        .exits(1)
        .prints("failed (2 times): Out of order.");

    sandbox.project.write("work.txt", "");
    Claude(&sandbox).turn(&Model::says("Hello."));
    sandbox
        .run(&["status"])
        .exits(0)
        .prints("1 with no fault found");
    sandbox
        .run(&["report"])
        .exits(0)
        .prints("has run without failing since");
}
