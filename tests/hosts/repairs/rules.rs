//! One test for each rule that has a repair.

use super::{
    SOUND_CODE, add_recorders, assert_repaired, before_and_after, call, machine, plugin, turn,
    works,
};
use crate::support::{Folder, Sandbox, Value, handlers, hooks, json};

const SH: &str = r#"bash "R/record.sh" @"#;
const GUARD_PY: &str = "import json, sys\ntext = sys.stdin.read()\n\
    if text and 'touch' in json.loads(text)['tool_input']['command']:\n    print('no touching', file=sys.stderr)\n    sys.exit(2)\n";

/// A plugin for each command, with codes from 11 up.
fn plugins<const N: usize>(sandbox: &Sandbox, commands: [&str; N]) -> [Folder; N] {
    std::array::from_fn(|at| {
        let command = call(commands[at], SOUND_CODE + 1 + at as i32);
        plugin(
            sandbox,
            &format!("p{at}"),
            &hooks("PreToolUse", &[&command]),
        )
    })
}

fn edit(plugin: &Folder, name: &str, change: impl Fn(String) -> String) {
    plugin.write(name, change(plugin.read(name)));
}

fn edit_hooks(plugin: &Folder, change: impl Fn(&mut Value)) {
    let mut file = plugin.read_json("hooks/hooks.json");
    change(&mut file);
    plugin.write_json("hooks/hooks.json", &file);
}

#[track_caller]
fn assert_guard_wakes(sandbox: &Sandbox, rule: &str) {
    let [dead, repaired] = before_and_after(sandbox, rule, 0);
    assert!(!dead.tool().blocked, "{dead:?}");
    assert!(
        repaired.tool().blocked
            && repaired.model_saw("no touching")
            && !sandbox.project.join("ran").exists(),
        "{repaired:?}"
    );
}

#[test]
fn encoding() {
    let sandbox = machine();
    let [mark, wide, script] = plugins(&sandbox, [SH; 3]);
    edit(&mark, "hooks/hooks.json", |text| format!("\u{feff}{text}"));
    let text = format!("\u{feff}{}", wide.read("hooks/hooks.json"));
    wide.write(
        "hooks/hooks.json",
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    edit(&script, "record.sh", |text| format!("\u{feff}{text}"));
    assert_repaired(&sandbox, "encoding", 3);
}

#[test]
fn invalid_json() {
    let sandbox = machine();
    let [comment, comma, backslash] = plugins(&sandbox, [SH; 3]);
    edit(&comment, "hooks/hooks.json", |text| {
        format!("// mine\n{text}")
    });
    edit(&comma, "hooks/hooks.json", |text| {
        text.replace("\n    ]", ",\n    ]")
    });
    edit(&backslash, "hooks/hooks.json", |text| {
        text.replacen('{', r#"{"description": "C:\Users\Jo","#, 1)
    });
    assert_repaired(&sandbox, "invalid-json", 3);
}

#[test]
fn invalid_entry() {
    let sandbox = machine();
    let [untyped, timeout, flat, unwrapped, doubled, line] = plugins(&sandbox, [SH; 6]);
    edit(&untyped, "hooks/hooks.json", |text| {
        text.replace(r#""type": "command","#, "")
    });
    edit_hooks(&timeout, |file| {
        file["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"] = "60".into()
    });
    edit_hooks(&flat, |file| {
        file["hooks"]["PreToolUse"] = file["hooks"]["PreToolUse"][0]["hooks"].clone()
    });
    edit_hooks(&unwrapped, |file| *file = file["hooks"].clone());
    edit_hooks(&doubled, |file| *file = json!({"hooks": file.clone()}));
    edit_hooks(&line, |file| {
        file["hooks"]["PreToolUse"][0]["hooks"][0]["args"] = json!([])
    });
    assert_repaired(&sandbox, "invalid-entry", 6);
}

#[test]
fn unknown_event() {
    let sandbox = machine();
    let [plugin] = plugins(&sandbox, [SH]);
    edit(&plugin, "hooks/hooks.json", |text| {
        text.replace("PreToolUse", "preToolUse")
    });
    assert_repaired(&sandbox, "unknown-event", 1);
}

#[test]
fn dead_matcher() {
    let sandbox = machine();
    for (plugin, matcher) in plugins(&sandbox, [SH; 2])
        .iter()
        .zip(["bash", "^(edit|bash)$"])
    {
        edit_hooks(plugin, |file| {
            file["hooks"]["PreToolUse"][0]["matcher"] = matcher.into()
        });
    }
    assert_repaired(&sandbox, "dead-matcher", 2);
}

#[test]
fn timeout_unit() {
    let sandbox = machine();
    let slow = json!({"command": call(&format!("sleep 4; {SH}"), 11), "timeout": 1000});
    let plugin = plugin(&sandbox, "slow", &handlers("PreToolUse", [slow]));
    let original = plugin.read("hooks/hooks.json");
    assert!(works(&turn(&sandbox), 11));
    sandbox.run(&["patch", "--rule", "timeout-unit"]).exits(0);
    assert!(
        !works(&turn(&sandbox), 11),
        "the limit that its author meant now holds"
    );
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(plugin.read("hooks/hooks.json"), original);
}

#[test]
fn unquoted_path() {
    let sandbox = machine();
    let [.., inner] = plugins(
        &sandbox,
        [
            "R/record.sh @",
            "node R/record.js @",
            "bash 'R/record.sh' @",
            r#""R/outer.sh" @"#,
        ],
    );
    inner.script(
        "outer.sh",
        "#!/bin/sh\nexec bash $(dirname $0)/record.sh \"$@\"\n",
    );
    add_recorders(&sandbox.home);
    sandbox.user_settings(&hooks("PreToolUse", &[&call("bash $HOME/record.sh @", 15)]));
    assert_repaired(&sandbox, "unquoted-path", 5);
}

#[test]
fn backslash_path() {
    let sandbox = machine();
    plugins(
        &sandbox,
        [
            r#"node "${CLAUDE_PLUGIN_ROOT}"\record.js @"#,
            r#"bash "${CLAUDE_PLUGIN_ROOT}\record.sh" @"#,
        ],
    );
    assert_repaired(&sandbox, "backslash-path", 2);
}

#[test]
fn relative_path() {
    let sandbox = machine();
    plugins(&sandbox, ["./record.sh @", "node record.js @"]);
    assert_repaired(&sandbox, "relative-path", 2);
}

#[test]
fn missing_script() {
    let sandbox = machine();
    let [direct, piped] = plugins(
        &sandbox,
        [r#"python "R/later.py" @"#, r#"cat | python "R/later.py" @"#],
    );
    let [dead, off] = before_and_after(&sandbox, "missing-script", 1);
    assert!(
        dead.tool().blocked && !off.tool().blocked && sandbox.project.join("ran").exists(),
        "{dead:?}{off:?}"
    );
    assert_eq!(off.codes("PreToolUse"), [0, 0, SOUND_CODE]);

    sandbox.run(&["patch"]).exits(1);
    [direct, piped]
        .iter()
        .for_each(|plugin| drop(plugin.write("later.py", super::RECORD_PY)));
    let back = turn(&sandbox);
    assert!(works(&back, 11) && works(&back, 12), "{back:?}");
}

#[test]
fn not_executable() {
    let sandbox = machine();
    let [mode, headless, exec_form] =
        plugins(&sandbox, [r#""R/record.sh" @"#, r#""R/record.js" @"#, SH]);
    mode.chmod("record.sh", 0o644);
    headless.chmod("record.js", 0o755);
    edit(&exec_form, "record.sh", |text| {
        text.replace("#!/bin/bash\n", "")
    });
    let handler = json!({"command": "${CLAUDE_PLUGIN_ROOT}/record.sh", "args": ["13", "two words", r"a\d", "", r#"50% "é""#]});
    exec_form.write_json("hooks/hooks.json", &handlers("PreToolUse", [handler]));
    assert_repaired(&sandbox, "not-executable", 3);
}

#[test]
fn crlf() {
    let sandbox = machine();
    let all = plugins(
        &sandbox,
        [
            r#""R/record.sh" @"#,
            SH,
            r#""R/outer.sh" @"#,
            r#""R/outer.sh" @"#,
        ],
    );
    all.iter()
        .for_each(|plugin| edit(plugin, "record.sh", |text| text.replace('\n', "\r\n")));
    all[2].script("outer.sh", "#!/bin/bash\n. \"${0%/*}/record.sh\"\n");
    let untraced = "#!/bin/bash\r\nfor file in \"${0%/*}\"/rec*.sh; do . \"$file\"; done\r\n";
    all[3].script("outer.sh", untraced);
    assert_repaired(&sandbox, "crlf", 4);
}

#[test]
fn dead_interpreter() {
    let sandbox = machine();
    sandbox.bin.script("python3", "#!/bin/sh\nexit 49\n");
    let [.., pinned, outer] = plugins(
        &sandbox,
        [
            r#"python3 "R/record.py" @"#,
            r#""R/record.py" @"#,
            r#"cat | timeout 60 python3 "R/record.py" @"#,
            r#"/gone/v18.1.0/bin/node "R/record.js" @"#,
            r#""R/record.py" @"#,
            r#""R/outer.sh" @"#,
        ],
    );
    edit(&pinned, "record.py", |text| {
        text.replace("/usr/bin/env python3", "/gone/3.9/bin/python3.9")
    });
    outer.script(
        "outer.sh",
        "#!/bin/sh\npython3 \"$(dirname \"$0\")/record.py\" \"$@\"\n",
    );
    assert_repaired(&sandbox, "dead-interpreter", 6);
}

#[test]
fn a_guard_that_failed_open_blocks() {
    let sandbox = machine();
    sandbox.bin.script("python3", "#!/bin/sh\nexit 49\n");
    plugins(&sandbox, [r#"python3 "R/guard.py""#])[0].write("guard.py", GUARD_PY);
    assert_guard_wakes(&sandbox, "dead-interpreter");
}

#[test]
fn node_under_a_version_manager() {
    let sandbox = machine();
    sandbox.bin.remove("node");
    sandbox.home.symlink(
        ".nvm/versions/node/v20.1.0/bin/node",
        crate::support::find_tool("node").unwrap(),
    );
    plugins(
        &sandbox,
        [r#"node "R/record.js" @"#, r#"cat | node "R/record.js" @"#],
    );
    assert_repaired(&sandbox, "dead-interpreter", 2);
}

#[test]
fn wrong_shell() {
    let sandbox = machine();
    let [.., script] = plugins(
        &sandbox,
        [
            &format!("if [[ -d / ]]; then {SH}; fi"),
            &format!("a=(1 2); {SH}"),
            &format!("& {SH}"),
            r#""R/record.sh" @"#,
        ],
    );
    edit(&script, "record.sh", |text| {
        text.replace("#!/bin/bash\n", "#!/bin/sh\nall=(\"$@\")\n")
    });
    assert_repaired(&sandbox, "wrong-shell", 4);
}

#[test]
fn missing_tool() {
    let sandbox = machine();
    let [guard] = plugins(&sandbox, [r#""R/guard.sh""#]);
    let script = "#!/bin/bash\ncommand=$(jq -r .tool_input.command)\n[[ $command == touch* ]] || exit 0\necho no touching >&2\nexit 2\n";
    guard.script("guard.sh", script);
    assert_guard_wakes(&sandbox, "missing-tool");
}

#[test]
fn a_tool_that_cannot_be_supplied_stops_failing_on_every_call() {
    let sandbox = machine();
    plugins(&sandbox, ["prettier --write ."]);
    let [dead, off] = before_and_after(&sandbox, "missing-tool", 1);
    assert_eq!(
        (dead.codes("PreToolUse"), off.codes("PreToolUse")),
        (vec![SOUND_CODE, 127], vec![0, SOUND_CODE])
    );
}

#[test]
fn a_script_that_starts_itself_is_reported_and_not_kept_from_starting() {
    let sandbox = machine();
    plugins(&sandbox, [r#"python "R/self.py""#])[0]
        .write("self.py", "#!/bin/bash\nexec python \"$0\" \"$@\"\n");
    for session in before_and_after(&sandbox, "recursive-script", 1) {
        assert_eq!(session.codes("PreToolUse"), [1, SOUND_CODE]);
    }
}

#[test]
fn fallback_chain() {
    let sandbox = machine();
    sandbox.link_tools(&["python3"]);
    plugins(&sandbox, [r#"python3 "R/guard.py" || python "R/guard.py""#])[0]
        .write("guard.py", GUARD_PY);
    assert_guard_wakes(&sandbox, "fallback-chain");
}

#[test]
fn lost_exit_code() {
    let sandbox = machine();
    sandbox
        .bin
        .symlink("pwsh", crate::lab::installed("windows/bin/pwsh-linux"));
    let [guard] = plugins(&sandbox, [r#"pwsh -NoProfile -Command "& 'R/guard.ps1'""#]);
    guard.write(
        "guard.ps1",
        "[Console]::Error.WriteLine('no touching')\nexit 2\n",
    );
    assert_guard_wakes(&sandbox, "lost-exit-code");
}

#[test]
fn stale_launcher() {
    let sandbox = machine();
    let [plugin] = plugins(&sandbox, [r#"python3 "R/record.py" @"#]);
    let original = plugin.read("hooks/hooks.json");
    sandbox.run(&["patch"]).exits(0);
    sandbox.home.remove(".hookwright/bin");
    assert!(!works(&turn(&sandbox), 11));
    sandbox
        .run(&["patch", "--verbose"])
        .exits(0)
        .prints("repaired[stale-launcher]");
    assert!(works(&turn(&sandbox), 11));
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(plugin.read("hooks/hooks.json"), original);
}

#[test]
fn repaired_twins_still_run_once() {
    let sandbox = machine();
    add_recorders(&sandbox.home);
    let twin = hooks("PreToolUse", &[&call(r#"python3 "$HOME/record.py" @"#, 11)]);
    sandbox.user_settings(&twin);
    sandbox.local_settings(&twin);
    assert_repaired(&sandbox, "dead-interpreter", 1);
}
