//! Files that cannot be read, and a record that cannot be read or written.

use super::{NOTHING, RECORD, changes, lines, look, sandbox, start_session};
use crate::support::hooks;

#[test]
fn the_hooks_of_a_file_that_does_not_parse_are_neither_removed_nor_new() {
    let sandbox = sandbox();
    let plugin = sandbox.claude_plugin("demo", &hooks("Stop", &["echo plugin"]));
    let settings = sandbox.user_settings(&hooks("Stop", &["echo user"]));
    look(&sandbox);
    let registry = sandbox.claude.join("plugins/installed_plugins.json");
    for file in [settings, registry, plugin.join("hooks/hooks.json")] {
        let whole = sandbox.home.read(&file);
        sandbox.home.write(&file, "{\"hooks\": [");
        let report = look(&sandbox);
        assert_eq!(lines(&report), NOTHING);
        let name = file.file_name().unwrap().to_str().unwrap();
        let notice = report["notices"][0].as_str().unwrap();
        assert!(
            notice.contains(&format!("{name} cannot be read")),
            "{notice}"
        );
        sandbox.home.write(&file, whole);
        assert_eq!(changes(&sandbox), NOTHING);
    }
}

#[test]
fn a_damaged_record_is_set_aside_and_a_newer_one_is_left_alone() {
    let sandbox = sandbox();
    sandbox.user_settings(&hooks("Stop", &["true"]));
    sandbox.home.write(RECORD, "{\"version\": 1, \"fold");
    let report = look(&sandbox);
    assert_eq!(report["first_look"], true);
    assert!(
        report["notices"]
            .to_string()
            .contains("seen-hooks.json is damaged")
    );
    assert_eq!(
        sandbox.home.read(".hookwright/seen-hooks.damaged-1.json"),
        "{\"version\": 1, \"fold"
    );
    sandbox.home.write(RECORD, "");
    let line = start_session(&sandbox);
    assert!(line.contains("1 hook checked") && line.contains("damaged-2.json"));

    sandbox.home.write(RECORD, "{\"version\": 2}");
    sandbox
        .run(&["changes"])
        .exits(3)
        .complains("a newer hookwright");
    assert!(start_session(&sandbox).contains("1 hook checked"));
    assert_eq!(sandbox.home.read(RECORD), "{\"version\": 2}");
}

#[test]
fn with_a_state_folder_that_cannot_be_written_the_changes_are_shown_and_kept() {
    let sandbox = sandbox();
    sandbox.user_settings(&hooks("Stop", &["true"]));
    look(&sandbox);
    sandbox.user_settings(&hooks("Stop", &["true", "echo new"]));
    // A file in place of this folder stops every writer, also one that is root.
    sandbox.home.remove(".hookwright/drafts");
    sandbox.home.write(".hookwright/drafts", "");
    let refused = sandbox.run(&["changes"]).exits(3).prints("+ echo new");
    refused.complains("this look is not remembered: cannot write to");
    sandbox.home.remove(".hookwright/drafts");
    assert_eq!(changes(&sandbox), ["added user echo new"]);
}

#[test]
#[cfg(unix)] // Modes.
fn only_its_user_can_read_the_record() {
    let sandbox = sandbox();
    sandbox.user_settings(&hooks("Stop", &["true"]));
    look(&sandbox);
    assert_eq!(sandbox.home.mode(RECORD) & 0o777, 0o600);
}
