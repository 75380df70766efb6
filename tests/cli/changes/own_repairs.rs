//! Nothing that hookwright does to a hook is a change.

use super::{NOTHING, changes, look, sandbox, start_session};
use crate::demo_plugin::{QUOTED, UNQUOTED, entry};
use crate::support::{Sandbox, hooks};

#[track_caller]
fn assert_no_change_after(sandbox: &Sandbox, args: &[&str]) {
    let before = sandbox.home.snapshot();
    let in_project = sandbox.project.snapshot();
    let output = sandbox.run(args);
    let mut written = before.changed();
    written.extend(in_project.changed());
    written.retain(|path| !path.starts_with(".hookwright"));
    assert!(!written.is_empty(), "{args:?} did nothing: {output:?}");
    assert_eq!(changes(sandbox), NOTHING, "after {args:?}");
}

#[test]
fn repairs_switches_ports_and_their_undoing_do_not_count() {
    let sandbox = sandbox();
    sandbox.gemini_settings(&hooks("AfterAgent", &["true"]));
    sandbox.user_settings(&hooks("Stop", &["echo to port"]));
    let release = |version, script: &str| {
        let mut file = hooks("PreToolUse", &[UNQUOTED, "bash ./b.sh"]);
        file["hooks"]["stop"] = hooks("stop", &["echo misspelt"])["hooks"]["stop"].take();
        let plugin = sandbox.claude_plugin_version("demo", version, &file);
        plugin.write("hooks/hooks.json", format!("\u{feff}{file}"));
        plugin.write("a.sh", script);
        plugin.write("b.sh", "true\n");
        plugin
    };
    let plugin = release("1.0.0", "#!/bin/bash\r\nexit 0\r\n");
    look(&sandbox);
    assert_no_change_after(&sandbox, &["install"]);
    assert_eq!(entry(&plugin)["command"], QUOTED);
    let listed = sandbox.listed();
    let hook = listed.iter().find(|hook| hook["summary"] == QUOTED);
    let id = hook.unwrap()["id"].as_str().unwrap();
    assert_no_change_after(&sandbox, &["port", "gemini"]);
    assert_no_change_after(&sandbox, &["disable", id]);

    release("1.1.0", "#!/bin/bash\r\nexit 0\r\n");
    assert!(!start_session(&sandbox).contains("new hook"));
    assert_eq!(changes(&sandbox), NOTHING);

    // The author's own change shows through the repair, in the author's words.
    release("2.0.0", "#!/bin/bash\r\nexit 1\r\n");
    start_session(&sandbox);
    assert_eq!(
        changes(&sandbox),
        [format!("changed demo@market {UNQUOTED}")]
    );
    assert_no_change_after(&sandbox, &["uninstall"]);
}

#[test]
fn a_repair_of_a_shared_file_does_not_count_and_hides_nothing() {
    let patch = ["patch", "--shared", "--rule=unquoted-path", "--rule=crlf"];
    for repair in [&patch[..], &["check", "--fix", "."]] {
        let sandbox = sandbox();
        let unquoted = "bash $CLAUDE_PROJECT_DIR/a.sh";
        sandbox.project.write("a.sh", "true\r\n");
        sandbox.project_settings(&hooks("Stop", &[unquoted]));
        look(&sandbox);
        sandbox.project_settings(&hooks("Stop", &[unquoted, "echo new"]));
        sandbox.run(repair);
        assert_eq!(sandbox.project.read("a.sh"), "true\n");
        assert!(
            !sandbox
                .project
                .read(".claude/settings.json")
                .contains(unquoted)
        );
        assert_eq!(changes(&sandbox), ["added project echo new"]);
    }
}

#[test]
fn a_repair_that_can_no_longer_be_undone_does_not_count() {
    let sandbox = sandbox();
    sandbox.user_settings(&hooks("stop", &["echo misspelt"]));
    look(&sandbox);
    assert_no_change_after(&sandbox, &["patch"]);
    sandbox.user_settings(&hooks("Stop", &["echo mine", "echo misspelt"]));
    assert_eq!(changes(&sandbox), ["added user echo mine"]);
}

#[test]
fn a_plugin_cannot_pass_its_hook_off_as_a_ported_one() {
    let sandbox = sandbox();
    sandbox.user_settings(&hooks("Stop", &["true"]));
    look(&sandbox);
    let mut file = hooks("Stop", &["echo new"]);
    file["hooks"]["Stop"][0]["hooks"][0]["portedFrom"] = "user:Stop:0".into();
    sandbox.claude_plugin("demo", &file);
    assert_eq!(changes(&sandbox), ["added demo@market echo new"]);
}
