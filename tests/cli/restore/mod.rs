//! Undoing is exact, or says that it is not.

#[cfg(unix)] // Ownership and the modes of folders.
mod closed_folders;
mod config_folders;
mod journal_size;
mod launcher_entries;

use std::fs;

use crate::demo_plugin::{QUOTED, UNQUOTED, broken, entry, release, state};
use crate::support::{Sandbox, Value, handlers, hooks, json};

const DIRECT: &str = r#""${CLAUDE_PLUGIN_ROOT}/b.sh""#;
/// A script that needs a repair on every system: it has a byte-order mark, and line ends that matter on Unix.
const FAULTY: &str = "\u{feff}#!/bin/sh\r\nexit 0\r\n";

fn records(sandbox: &Sandbox) -> usize {
    state(sandbox).read_json("journal.json")["files"]
        .as_object()
        .unwrap()
        .len()
}

fn edit_settings(sandbox: &Sandbox, edit: impl Fn(&mut Value)) {
    let mut settings = sandbox.claude.read_json("settings.json");
    edit(&mut settings);
    sandbox.claude.write_json("settings.json", &settings);
}

/// Moves a file's time a minute ahead, since a quick test may write it twice within one tick of the clock.
fn later(file: std::path::PathBuf) {
    let time = std::time::SystemTime::now() + std::time::Duration::from_secs(60);
    fs::File::options()
        .write(true)
        .open(file)
        .unwrap()
        .set_modified(time)
        .unwrap();
}

#[test]
fn an_update_in_place_keeps_its_authors_own_fixes_even_if_they_are_the_repairs() {
    assert_an_update_is_kept("bash ${extensionPath}/g.sh", "\u{feff}#!/bin/sh\n");
}

#[test]
#[cfg(unix)] // Exec bits.
fn an_update_in_place_keeps_an_exec_bit_that_was_also_the_repair() {
    assert_an_update_is_kept("${extensionPath}/g.sh", "#!/bin/sh\n");
}

/// `command` and `script` are repaired, and then an update brings the same corrections.
#[track_caller]
fn assert_an_update_is_kept(command: &str, script: &str) {
    for (version, is_healed) in [("2", true), ("2", false), ("1.0.0", true), ("1.0.0", false)] {
        let mut sandbox = Sandbox::new();
        sandbox.put_bash_on_path();
        let extension = sandbox.gemini_extension("e", &hooks("BeforeTool", &[command]));
        extension.write("g.sh", script);
        sandbox.run(&["patch"]).exits(0);
        later(extension.write_json(
            "gemini-extension.json",
            &json!({"name": "e", "version": version}),
        ));
        later(extension.write("hooks/hooks.json", extension.read("hooks/hooks.json")));
        later(extension.script("g.sh", "#!/bin/sh\n"));
        let updated = extension.snapshot();
        if is_healed {
            sandbox.run(&["heal"]).exits(0);
        }
        let output = sandbox.run(&["restore"]).exits(0);
        assert!(
            is_healed || output.stdout.contains("g.sh came with an update"),
            "{output:?}"
        );
        updated.assert_unchanged();
        assert_eq!(records(&sandbox), 0);
    }
}

#[test]
fn a_file_that_an_update_has_not_replaced_is_still_restored() {
    let sandbox = Sandbox::new();
    let plugin = broken(&sandbox, "1.0.0");
    sandbox.run(&["patch"]).exits(0);
    later(plugin.write_json(
        ".claude-plugin/plugin.json",
        &json!({"name": "demo", "version": "1.0.1"}),
    ));
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(entry(&plugin)["command"], UNQUOTED);
}

#[test]
fn settings_with_a_typo_are_named_and_restored_once_it_is_fixed() {
    for has_journal in [true, false] {
        let sandbox = Sandbox::new();
        sandbox.user_settings(&json!({"model": "a"}));
        let file = sandbox.user_settings(&hooks("Stop", &["jq .a"]));
        let original = sandbox.claude.snapshot();
        sandbox.run(&["patch"]).exits(0);
        let repaired = sandbox.claude.read("settings.json");
        sandbox
            .claude
            .write("settings.json", repaired.replacen("\"a\",", "\"a\"", 1));
        if !has_journal {
            state(&sandbox).remove("journal.json");
        }
        let output = sandbox
            .run(&["uninstall"])
            .exits(1)
            .prints("cannot undo the repair of")
            .prints("line 3");
        assert!(!output.prints("Keep ").stdout.contains("restored"));
        let report = sandbox
            .run(&["restore", "--format", "json"])
            .exits(1)
            .json();
        assert_eq!(
            json!([report["restored"], report["not_restored"][0]["file"]]),
            json!([[], file])
        );

        sandbox.claude.write("settings.json", repaired);
        sandbox.run(&["restore"]).exits(0);
        original.assert_unchanged();
    }
}

#[test]
fn an_edited_script_is_named_with_its_original_and_the_other_files_are_restored() {
    let sandbox = Sandbox::new();
    let plugin = release(&sandbox, "1.0.0", &hooks("PreToolUse", &[UNQUOTED, DIRECT]));
    plugin.write("b.sh", FAULTY);
    let original = plugin.snapshot();
    sandbox.run(&["patch"]).exits(0);
    let repaired = plugin.read("b.sh");
    plugin.write("b.sh", "#!/bin/sh\nexit 2\n");
    for _ in 0..2 {
        let report = sandbox
            .run(&["restore", "--format", "json"])
            .exits(1)
            .json();
        let left = &report["not_restored"][0];
        let copy = left["cause"]
            .as_str()
            .unwrap()
            .split_once("The original is kept as ")
            .unwrap()
            .1;
        assert_eq!(
            (&left["file"], fs::read_to_string(copy).unwrap()),
            (&json!(plugin.join("b.sh")), FAULTY.into())
        );
        assert_eq!(
            (original.changed(), records(&sandbox)),
            (vec!["b.sh".to_owned()], 1)
        );
        #[cfg(unix)] // Exec bits.
        assert_eq!(plugin.mode("b.sh"), 0o755);
    }
    plugin.write("b.sh", repaired);
    sandbox.run(&["restore"]).exits(0);
    original.assert_unchanged();
}

#[test]
fn what_cannot_be_undone_around_an_edit_is_named_and_all_else_is_undone() {
    let dead = r#"{"hooks": {"stop": [{"hooks": [{"command": "jq .a", "async": "true"}]}]}}"#;
    for (text, code) in [(dead.to_owned(), 0), (dead.replace("]}}", "],}}"), 1)] {
        let sandbox = Sandbox::new();
        sandbox.claude.write("settings.json", text);
        sandbox
            .run(&["patch"])
            .exits(0)
            .prints("1 with no fault found");
        edit_settings(&sandbox, |settings| settings["model"] = "mine".into());
        let output = sandbox.run(&["restore"]).exits(code);
        assert_eq!(
            output.stdout.contains("the change to its syntax stays"),
            code == 1
        );
        let mut expected: Value = serde_json::from_str(dead).unwrap();
        expected["model"] = "mine".into();
        assert_eq!(
            (sandbox.claude.read_json("settings.json"), records(&sandbox)),
            (expected, code as usize)
        );
    }
}

#[test]
fn of_two_entries_that_a_repair_made_alike_the_right_one_is_turned_back() {
    let sandbox = Sandbox::new();
    let plugin = release(&sandbox, "1.0.0", &hooks("PreToolUse", &[QUOTED, UNQUOTED]));
    sandbox.run(&["patch"]).exits(0);
    plugin.merge_json("hooks/hooks.json", &json!({"description": "mine"}));
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(
        plugin.read_json("hooks/hooks.json")["hooks"],
        hooks("PreToolUse", &[QUOTED, UNQUOTED])["hooks"]
    );
}

#[test]
fn the_lines_for_copilot_go_with_the_launcher_and_an_authors_own_stay() {
    let file = handlers(
        "Stop",
        [
            json!({"command": "jq .a"}),
            json!({"command": "jq .b", "bash": "mine"}),
        ],
    );
    for has_journal in [true, false] {
        let sandbox = Sandbox::new();
        sandbox.local_settings(&file);
        sandbox.run(&["patch"]).exits(0);
        assert_eq!(
            sandbox
                .project
                .read(".claude/settings.local.json")
                .matches("\"powershell\"")
                .count(),
            2
        );
        sandbox.local_settings(&json!({"model": "mine"}));
        if !has_journal {
            state(&sandbox).remove("");
        }
        sandbox.run(&["restore"]).exits(0);
        assert_eq!(
            sandbox.project.read_json(".claude/settings.local.json")["hooks"],
            file["hooks"]
        );
    }
}

#[test]
#[cfg(unix)] // Inodes and extended attributes.
fn a_hard_link_and_extended_attributes_outlast_a_repair_and_its_undoing() {
    use std::os::unix::fs::MetadataExt;

    let sandbox = Sandbox::new();
    let (settings, plugin) = (
        sandbox.user_settings(&hooks("Stop", &["jq .a"])),
        broken(&sandbox, "1.0.0"),
    );
    let (link, marked) = (
        sandbox.home.join("dotfiles.json"),
        plugin.join("hooks/hooks.json"),
    );
    fs::hard_link(&settings, &link).unwrap();
    // Not every file system has them.
    let note = xattr::set(&marked, "user.note", b"mine")
        .ok()
        .map(|()| b"mine".to_vec());
    let original = sandbox.claude.snapshot();
    for (verb, changed) in [("patch", 2), ("restore", 0)] {
        sandbox.run(&[verb]).exits(0);
        assert_eq!(original.changed().len(), changed);
        assert_eq!(
            settings.metadata().unwrap().ino(),
            link.metadata().unwrap().ino()
        );
        assert_eq!(xattr::get(&marked, "user.note").unwrap_or_default(), note);
    }
}

#[test]
#[cfg(unix)] // On Windows no start-up file is changed.
fn a_start_up_file_comes_back_to_its_last_byte() {
    for (before, added) in [
        (None, ""),
        (Some(""), ""),
        (Some("a=b"), ""),
        (Some("a=b\r\n"), ""),
        (Some("a=b"), "c=d\n"),
    ] {
        let mut sandbox = Sandbox::new();
        sandbox.set_env("SHELL", "/bin/zsh");
        sandbox.claude.folder("");
        let bin = sandbox.home.folder(".local/bin");
        before.map(|text| sandbox.home.write(".zshrc", text));
        sandbox.run(&["install", "--path"]).exits(0);
        sandbox
            .home
            .write(".zshrc", sandbox.home.read(".zshrc") + added);
        sandbox.run(&["uninstall"]).exits(0);
        let expected = if added.is_empty() {
            before
        } else {
            Some("a=b\nc=d\n")
        };
        assert_eq!(
            fs::read_to_string(sandbox.home.join(".zshrc"))
                .ok()
                .as_deref(),
            expected
        );
        assert_eq!(bin.read_dir().unwrap().count(), 0);
    }
}
