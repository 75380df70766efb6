//! The start of a session tells of each new hook once.

use super::{changes, sandbox, start_session};
use crate::support::hooks;

#[test]
fn a_new_hook_is_announced_once_and_stays_new_until_the_user_looks() {
    let sandbox = sandbox();
    sandbox.claude_plugin("demo", &hooks("Stop", &["echo old"]));
    assert!(!start_session(&sandbox).contains("new hook"));

    sandbox.claude_plugin_version("demo", "2.0.0", &hooks("Stop", &["echo old", "echo new"]));
    sandbox.user_settings(&hooks("SessionEnd", &["echo user"]));
    sandbox.project_settings(&hooks("PreToolUse", &["echo project"]));
    sandbox.run(&["heal", "--changed-only"]).exits(0);
    let line = start_session(&sandbox);
    let news = "3 new hooks in plugin demo@market 2.0.0 (Stop), project settings (PreToolUse), user settings (SessionEnd).";
    assert!(line.contains(news) && !line.contains('\n'), "{line}");
    assert!(!start_session(&sandbox).contains("new hook"));

    sandbox.local_settings(&hooks("Stop", &["echo local"]));
    let line = start_session(&sandbox);
    assert!(
        line.contains(" 1 new hook in local settings (Stop)."),
        "{line}"
    );
    assert_eq!(changes(&sandbox).len(), 4);
}

#[test]
fn a_hook_that_the_user_has_looked_at_or_that_only_changed_is_not_announced() {
    let sandbox = sandbox();
    sandbox.user_settings(&hooks("Stop", &["echo a"]));
    sandbox.run(&["install"]).exits(0);
    sandbox.user_settings(&hooks("Stop", &["echo a", "true"]));
    assert_eq!(changes(&sandbox), ["added user true"]);
    sandbox.user_settings(&hooks("Stop", &["echo b", "true"]));
    assert!(!start_session(&sandbox).contains("new hook"));

    // Another command altogether is new, also in the place of an old one.
    sandbox.user_settings(&hooks("Stop", &["printf unrelated", "true"]));
    assert!(start_session(&sandbox).contains("1 new hook in user settings"));
    assert!(!start_session(&sandbox).contains("new hook"));
}
