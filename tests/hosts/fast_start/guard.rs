//! Guards behind the real npx and pyenv still refuse in Claude Code once they are repaired.

use super::managers::add_pyenv;
use super::runners::add_npx;
use crate::lab::{Claude, Model, Reply};
use crate::support::{Sandbox, find_tool, hooks, labels};

/// Only npm itself names its own version to the tool.
const NODE_GUARD: &str = r#"#!/usr/bin/env node
if (require("fs").readFileSync(0, "utf8").includes("first")) {
  console.error(process.env.npm_config_npm_version ? "refused after npx" : "refused at once");
  process.exit(2);
}
"#;
const PYTHON_GUARD: &str = r#"import os, sys
if "second" in sys.stdin.read():
    print("refused by Python " + os.environ["PYENV_VERSION"], file=sys.stderr)
    sys.exit(2)
"#;

#[test]
fn repaired_guards_refuse_what_they_refused_and_allow_the_rest() {
    let mut sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    add_npx(&mut sandbox);
    let python = find_tool("python3").unwrap();
    sandbox
        .home
        .symlink(".pyenv/versions/3.11.2/bin/python3", python);
    sandbox.home.write(".pyenv/version", "3.11\n");
    add_pyenv(&mut sandbox);
    sandbox
        .project
        .script("node_modules/.bin/guard", NODE_GUARD);
    let commands = [
        r#"cd "$CLAUDE_PROJECT_DIR" && npx guard"#,
        r#"python3 "${CLAUDE_PLUGIN_ROOT}/guard.py""#,
    ];
    let plugin = sandbox.claude_plugin("guards", &hooks("PreToolUse", &commands));
    plugin.write("guard.py", PYTHON_GUARD);
    assert_eq!(labels(&sandbox.status()), ["warning slow-start"; 2]);

    sandbox.run(&["patch", "--rule", "slow-start"]).exits(0);
    assert_eq!(labels(&sandbox.status()), [""; 0]);
    let calls = ["touch first", "touch second", "touch third"];
    let session = Claude(&sandbox).turn(&Model::new(calls.map(Reply::shell)));
    let blocked: Vec<_> = session.tools().iter().map(|tool| tool.blocked).collect();
    assert_eq!(blocked, [true, true, false]);
    assert!(session.model_saw("refused at once"));
    assert!(session.model_saw("refused by Python 3.11.2"));
    let made = ["first", "second", "third"].map(|name| sandbox.project.join(name).exists());
    assert_eq!(made, [false, false, true]);
}
