//! Files as people save them, and files that cannot be used at all.

use super::{PYTHON, QUOTED, UNQUOTED, entry, labels_of, machine, plugin};
use crate::support::{Sandbox, feed, hooks, json, labels, native, slashed};

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[test]
fn settings_keep_the_form_in_which_they_were_saved() {
    let forms: [fn(&str) -> Vec<u8>; 7] = [
        |text| format!("\u{feff}{text}").into(),
        utf16,
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace("  ", "\t").into(),
        |text| {
            serde_json::from_str::<crate::support::Value>(text)
                .unwrap()
                .to_string()
                .into()
        },
        |text| text.trim_end().into(),
        |text| text.replace('é', "\\u00e9").into(),
    ];
    let text = |command| format!("{:#}\n", hooks("PreToolUse", &[command]));
    for saved in forms {
        let sandbox = machine();
        sandbox
            .claude
            .write("settings.json", saved(&text("cat é $HOME/a")));
        sandbox.run(&["patch"]).exits(0);
        assert_eq!(
            sandbox.claude.read_bytes("settings.json"),
            saved(&text(r#"cat é "$HOME/a""#))
        );

        sandbox.claude.write("settings.json", saved(&text("jq é")));
        sandbox
            .run(&["patch"])
            .exits(0)
            .prints("1 with no fault found");
        sandbox.run(&["restore"]).exits(0);
        assert_eq!(
            sandbox.claude.read_bytes("settings.json"),
            saved(&text("jq é"))
        );
    }
}

#[test]
fn a_stack_of_faults_in_one_file_is_settled_in_one_run() {
    let sandbox = machine();
    let plugin = plugin(&sandbox, "p", &[]);
    let text = r#"{"preToolUse": [{"matcher": "bash", "command": "python3 ${CLAUDE_PLUGIN_ROOT}\\a.py",}]} // mine"#;
    plugin.write("hooks/hooks.json", utf16(text));
    let before = plugin.snapshot();
    sandbox
        .run(&["patch"])
        .exits(0)
        .prints("1 with no fault found");
    assert_eq!(
        plugin.read_json("hooks/hooks.json")["hooks"]["PreToolUse"][0]["matcher"],
        "Bash"
    );
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn any_home_works() {
    for home in ["O'Neil & Co", "a$b `c`", "Zoé 한글", "50% (x); [y]"] {
        let sandbox = Sandbox::with_home(home);
        sandbox.stand_in("python");
        let plugin = plugin(&sandbox, "p", &["python3 ${CLAUDE_PLUGIN_ROOT}/a.py"]);
        sandbox.run(&["patch"]).exits(0);
        let entry = entry(&plugin.read_json("hooks/hooks.json")).clone();
        let mut hook = sandbox.command(entry["command"].as_str().unwrap());
        hook.args(
            entry["args"]
                .as_array()
                .unwrap()
                .iter()
                .map(|word| word.as_str().unwrap()),
        );
        feed(hook.env("CLAUDE_PLUGIN_ROOT", slashed(&plugin)), "{}")
            .exits(0)
            .prints(&format!("python <{}/a.py>", slashed(&plugin)));
    }
}

#[test]
fn an_unusable_file_is_named_and_kept_and_the_others_are_repaired() {
    let sandbox = machine();
    let [cut, folder, gone, locked, latin, sound] =
        ["cut", "folder", "gone", "locked", "latin", "sound"]
            .map(|name| plugin(&sandbox, name, &[UNQUOTED]));
    cut.write("hooks/hooks.json", &cut.read("hooks/hooks.json")[..60]);
    folder.remove("hooks/hooks.json");
    folder.folder("hooks/hooks.json");
    sandbox.root.remove(&gone);
    locked.chmod("hooks/hooks.json", 0o444);
    latin.write(
        "hooks/hooks.json",
        [
            b"{\"description\": \"caf\xE9\",",
            &latin.read_bytes("hooks/hooks.json")[1..],
        ]
        .concat(),
    );
    let before = sandbox.claude.snapshot();

    let report = sandbox.run(&["patch", "--format", "json"]).exits(1).json();
    let found = ["cut", "folder", "gone", "locked", "latin"]
        .map(|name| labels_of(&report, &format!("{name}@market")));
    assert_eq!(
        found,
        [
            "error invalid-json",
            "error unread-file",
            "error unread-file",
            "error unquoted-path",
            "error unquoted-path"
        ]
    );
    assert_eq!(
        before.changed(),
        ["plugins/cache/market/sound/1.0.0/hooks/hooks.json"]
    );
    assert_eq!(
        entry(&sound.read_json("hooks/hooks.json"))["command"],
        QUOTED
    );
    let status = sandbox
        .run(&["status", "--verbose"])
        .prints("cut off")
        .prints("not an ordinary file")
        .prints("is read-only");
    status
        .prints(&format!("{}, is gone", gone.as_str()))
        .prints(&native("cut/1.0.0/hooks/hooks.json:"));
}

#[test]
fn a_damaged_registry_does_not_read_as_healthy_and_is_never_rewritten() {
    let sandbox = machine();
    plugin(&sandbox, "p", &[PYTHON]);
    for registry in [
        "{\"plugins\": {",
        "[]",
        "{\"plugins\": {},}",
        "{\"version\": 2, \"plugins\": []}",
    ] {
        sandbox
            .claude
            .write("plugins/installed_plugins.json", registry);
        sandbox
            .run(&["patch", "--verbose"])
            .exits(1)
            .prints("installed_plugins.json");
        assert_eq!(
            sandbox.claude.read("plugins/installed_plugins.json"),
            registry
        );
    }
}

#[test]
fn one_bad_entry_under_pre_tool_use_is_said_to_cost_the_whole_file() {
    let sandbox = machine();
    sandbox.user_settings(&hooks("Stop", &["true"]));
    sandbox.user_settings(&json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "shell"}]}]}}));
    sandbox
        .run(&["status", "--verbose"])
        .exits(1)
        .prints("whole file is ignored")
        .prints("0 working");
}

#[test]
fn with_no_host_it_says_where_it_looked() {
    let sandbox = Sandbox::new();
    let before = sandbox.root.snapshot();
    for verb in ["status", "list", "patch", "restore"] {
        sandbox
            .run(&[verb])
            .exits(3)
            .complains("no coding agent")
            .complains(sandbox.claude.as_str());
    }
    assert_eq!(sandbox.status()["hosts"][0]["found"], false);
    before.assert_unchanged();
}

#[test]
fn a_state_folder_that_cannot_be_made_stops_every_change() {
    let sandbox = machine();
    let before = plugin(&sandbox, "p", &[UNQUOTED]).snapshot();
    sandbox.home.write(".hookwright", "a file");
    sandbox
        .run(&["patch"])
        .exits(3)
        .complains(".hookwright")
        .complains("nothing was changed");
    before.assert_unchanged();
}

#[test]
fn a_plugins_text_never_steers_the_terminal() {
    let mut sandbox = machine();
    sandbox.set_env("CLICOLOR_FORCE", "1");
    let trick = "\u{1b}]0;x\u{7}\u{9b}2J\u{202e}\r";
    // Windows allows no ASCII control character in a file's name.
    let name = if cfg!(windows) {
        "p\u{9b}2J\u{202e}".to_owned()
    } else {
        format!("p{trick}")
    };
    let handlers = hooks(
        &format!("Stop{trick}"),
        &[&format!("bash \"${{CLAUDE_PLUGIN_ROOT}}/{name}.sh\"")],
    );
    sandbox.claude_plugin(&name, &handlers);
    assert_eq!(
        labels(&sandbox.status()),
        ["error missing-script", "error unknown-event"]
    );
    for args in [
        &["status"][..],
        &["list"],
        &["status", "--format", "json"],
        &["patch", "--dry-run"],
        &["patch"],
        &["restore"],
    ] {
        let printed = sandbox.run(args).stdout;
        assert!(
            !printed.contains("\u{1b}]")
                && !printed.contains(['\u{7}', '\u{9b}', '\u{202e}', '\r']),
            "{printed:?}"
        );
    }
}
