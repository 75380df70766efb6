//! Guards that test for jq or Python, find none that works, and let everything through.

use super::{forget_runs, machine};
use crate::lab::{Claude, Model, Reply};
use crate::support::{hooks, labels};

const SCRIPT: &str = r#"bash "${CLAUDE_PLUGIN_ROOT}/guard.sh""#;

/// Each guard's name, command and script. It refuses to touch a file of its own name, for which `@` stands.
const GUARDS: [(&str, &str, &str); 5] = [
    (
        "inline",
        "command -v jq >/dev/null || exit 0; jq -r .tool_input.command | grep -q @ || exit 0; echo no >&2; exit 2",
        "",
    ),
    (
        "sourced",
        SCRIPT,
        r#". "$(dirname "$0")/needs.sh"
case $(jq -r .tool_input.command) in *@*) echo no >&2; exit 2 ;; esac"#,
    ),
    (
        "alias",
        SCRIPT,
        r#"PY=$(command -v python3 || command -v python)
exec "$PY" "$(dirname "$0")/guard.py" @"#,
    ),
    (
        "candidates",
        SCRIPT,
        r#"for name in python3 python; do
  if type "$name" >/dev/null 2>&1; then exec "$name" "$(dirname "$0")/guard.py" @; fi
done"#,
    ),
    (
        "fallback",
        SCRIPT,
        r#"if hash jq 2>/dev/null; then text=$(jq -r .tool_input.command); else text=$(cat); fi
case $text in *"touch @"*) echo no >&2; exit 2 ;; esac"#,
    ),
];
const GUARD_PY: &str = "import json, sys\n\
    if sys.argv[1] in json.load(sys.stdin)['tool_input']['command']:\n    print('no', file=sys.stderr)\n    sys.exit(2)\n";

#[test]
fn guards_that_gave_up_refuse_after_patch_and_one_with_a_fallback_is_not_touched() {
    let sandbox = machine();
    sandbox.link_tools(&["which"]);
    sandbox.bin.script("python3", "#!/bin/sh\nexit 49\n");
    let plugins = GUARDS.map(|(name, command, script)| {
        let command = command.replace('@', name);
        let plugin = sandbox.claude_plugin(name, &hooks("PreToolUse", &[&command]));
        plugin.write("guard.sh", script.replace('@', name));
        plugin.write("guard.py", GUARD_PY);
        plugin.write("needs.sh", "if ! which jq &>/dev/null; then exit 0; fi\n");
        plugin
    });
    let hooks_files = || {
        plugins
            .each_ref()
            .map(|plugin| plugin.read("hooks/hooks.json"))
    };
    let before = hooks_files();
    let files = GUARDS.iter().map(|(name, ..)| *name).chain(["harmless"]);
    let model = Model::new(files.map(|file| Reply::shell(&format!("touch {file}"))));
    let blocked = || -> Vec<bool> {
        let session = Claude(&sandbox).turn(&model);
        forget_runs(&sandbox);
        session.tools().iter().map(|call| call.blocked).collect()
    };

    assert_eq!(blocked(), [false, false, false, false, true, false]);
    assert_eq!(labels(&sandbox.status()), ["error missing-tool"; 4]);

    sandbox.run(&["patch"]).exits(0);
    assert_eq!(blocked(), [true, true, true, true, true, false]);
    assert_eq!(hooks_files()[4], before[4]);

    sandbox.run(&["restore"]).exits(0);
    assert_eq!(hooks_files(), before);
}
