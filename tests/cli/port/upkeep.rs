//! `heal` keeps the copies in step, and `restore` takes them out.

use super::{HOSTS, commands, guard, hooks_of, port};
use crate::support::{Sandbox, handlers, hooks, json};

fn ported_everywhere(settings: &crate::support::Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.user_settings(settings);
    for host in HOSTS {
        port(&sandbox, &[host]);
    }
    sandbox
}

#[track_caller]
fn assert_heals_to(sandbox: &Sandbox, expected: &[&str]) {
    sandbox.run(&["heal", "--changed-only"]).exits(0);
    for host in HOSTS {
        assert_eq!(commands(sandbox, host), json!(expected), "{host}");
    }
}

#[test]
fn a_changed_a_new_and_a_removed_original_are_followed() {
    let sandbox = ported_everywhere(&hooks("Stop", &["echo a"]));
    assert_heals_to(&sandbox, &["echo a"]);
    sandbox.user_settings(&hooks("Stop", &["echo bb", "echo c"]));
    assert_heals_to(&sandbox, &["echo bb", "echo c"]);
    sandbox.user_settings(&hooks("Stop", &["echo c"]));
    assert_heals_to(&sandbox, &["echo c"]);
}

#[test]
fn a_typing_mistake_in_the_original_file_takes_no_guard_away() {
    let sandbox = ported_everywhere(&guard("exit 2"));
    let sound = sandbox.claude.read("settings.json");
    sandbox
        .claude
        .write("settings.json", &sound[..sound.len() / 2]);
    assert_heals_to(&sandbox, &["exit 2"]);
}

#[cfg(unix)] // On Windows the host starts PowerShell. `tests/hosts/port.rs` has that.
#[test]
fn a_plugins_copy_follows_its_update_to_a_new_folder() {
    let sandbox = Sandbox::new();
    let entries = hooks("SessionStart", &[r#"cat "${CLAUDE_PLUGIN_ROOT}/hint""#]);
    sandbox.claude_plugin("demo", &entries).write("hint", "old");
    port(&sandbox, &["copilot", "demo"]);
    let update = sandbox.claude_plugin_version("demo", "2.0.0", &entries);
    update.write("hint", "the new hint");
    sandbox.run(&["heal"]).exits(0);
    sandbox
        .run(&["fire", "SessionStart", "--host", "copilot", "--yes"])
        .prints("the new hint");
}

#[test]
fn heal_spends_no_approval() {
    let original = |text: &str| handlers("Stop", [json!({"command": text, "timeout": 5})]);
    let sandbox = ported_everywhere(&original("echo old"));
    sandbox.codex_approves_stop_hook();
    assert_eq!(hooks_of(&sandbox, "codex")[0]["approval"], "given");
    let approved = sandbox.codex.snapshot();
    sandbox.user_settings(&original("echo new"));
    sandbox.run(&["heal"]).exits(0);
    approved.assert_unchanged();
    assert_eq!(commands(&sandbox, "gemini"), json!(["echo new"]));
}

#[test]
fn restore_gives_every_byte_back_also_to_files_as_people_save_them() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&guard("exit 2"));
    sandbox
        .codex
        .write("hooks.json", "{\r\n\t\"hooks\": {}\r\n}");
    sandbox.gemini.write(
        "settings.json",
        "{\n  // mine\n  \"ui\": {\"theme\": \"Dracula\"}\n}\n",
    );
    sandbox.home.folder(".hookwright");
    let before = sandbox.home.snapshot();
    for host in HOSTS {
        port(&sandbox, &[host]);
        assert_eq!(commands(&sandbox, host), json!(["exit 2"]));
    }
    sandbox.run(&["restore"]).exits(0);
    let changed = before.changed();
    assert!(
        changed.iter().all(|name| name.starts_with(".hookwright")),
        "{changed:?}"
    );
    // Nor does a heal bring them back.
    assert_heals_to(&sandbox, &[]);
}

#[test]
fn restore_keeps_what_the_user_has_added_since_and_needs_no_record() {
    let sandbox = ported_everywhere(&guard("exit 2"));
    sandbox
        .codex
        .merge_json("hooks.json", &hooks("Stop", &["echo mine"]));
    sandbox.home.remove(".hookwright/ports.json");
    sandbox.run(&["restore", "codex"]).exits(0);
    assert_eq!(commands(&sandbox, "codex"), json!(["echo mine"]));
    assert_eq!(commands(&sandbox, "gemini"), json!(["exit 2"]));
}
