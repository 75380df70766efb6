//! The journal stays small, however often a file is repaired.

use std::fs;

use super::{DIRECT, FAULTY, edit_settings};
use crate::demo_plugin::{release, state};
use crate::support::{Sandbox, hooks, json};

fn state_bytes(sandbox: &Sandbox) -> u64 {
    let copies = fs::read_dir(state(sandbox).join("journal.d"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path());
    copies
        .chain([state(sandbox).join("journal.json")])
        .map(|file| file.metadata().unwrap().len())
        .sum()
}

#[test]
fn the_journal_keeps_one_version_of_a_file_and_no_large_one_inside() {
    let sandbox = Sandbox::new();
    let plugin = release(&sandbox, "1.0.0", &hooks("PreToolUse", &[DIRECT]));
    let script = |number| format!("{FAULTY}# {number}\r\n{}", "# padding\r\n".repeat(10_000));
    let mut sizes = Vec::new();
    for number in 0..4 {
        plugin.script("b.sh", script(number));
        sandbox.run(&["heal"]).exits(0);
        sizes.push(state_bytes(&sandbox));
    }
    assert!(
        sizes[3] == sizes[0] && state(&sandbox).read("journal.json").len() < 5_000,
        "{sizes:?}"
    );
    sandbox.run(&["restore"]).exits(0);
    assert!(plugin.read("b.sh") == script(3) && state_bytes(&sandbox) < 5_000);
}

#[test]
fn switching_between_edits_adds_no_records() {
    let sandbox = Sandbox::new();
    let file = sandbox.user_settings(&hooks("Stop", &["true", "jq .a"]));
    sandbox.run(&["patch"]).exits(0);
    let id = sandbox.listed()[0]["id"].as_str().unwrap().to_owned();
    for (number, verb) in ["disable", "enable", "disable", "enable", "disable"]
        .into_iter()
        .enumerate()
    {
        edit_settings(&sandbox, |settings| settings["number"] = number.into());
        sandbox.run(&[verb, &id]).exits(0);
    }
    let journal = state(&sandbox).read_json("journal.json");
    assert_eq!(
        journal["files"][file.to_str().unwrap()]["changes"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    sandbox.run(&["restore"]).exits(0);
    let expected = json!({"hooks": hooks("Stop", &["true", "jq .a"])["hooks"], "number": 4});
    assert_eq!(sandbox.claude.read_json("settings.json"), expected);
}

#[test]
fn a_lost_copy_of_a_large_file_is_named() {
    let sandbox = Sandbox::new();
    let plugin = release(&sandbox, "1.0.0", &hooks("PreToolUse", &[DIRECT]));
    plugin.script("b.sh", FAULTY.to_owned() + &"# padding\r\n".repeat(4_000));
    sandbox.run(&["patch"]).exits(0);
    state(&sandbox).remove("journal.d");
    let repaired = plugin.snapshot();
    sandbox
        .run(&["restore"])
        .exits(1)
        .prints("b.sh: the journal's copy");
    repaired.assert_unchanged();
}
