//! The list of the hooks that the user has seen, as version 1 stored it. Never edit the copy.

use crate::changes::{lines, look, start_session};
use crate::support::{Sandbox, handlers, hooks, json};

#[test]
fn what_was_seen_and_what_was_announced_are_both_remembered() {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    let copy = include_str!("seen-hooks-1.json")
        .replace("{{home}}", sandbox.home.as_str())
        .replace("{{project}}", sandbox.project.as_str());
    sandbox.home.write(".hookwright/seen-hooks.json", copy);
    let hook = json!({"command": r#"bash "${CLAUDE_PLUGIN_ROOT}/a.sh""#, "timeout": 5});
    let plugin = sandbox.claude_plugin("demo", &handlers("Stop", [hook]));
    plugin.write("a.sh", "true\n");
    sandbox.project_settings(&hooks("Stop", &["echo project"]));
    sandbox.user_settings(&hooks("Stop", &["echo announced"]));

    assert!(!start_session(&sandbox).contains("new hook"));
    assert_eq!(lines(&look(&sandbox)), ["added user echo announced"]);
}
