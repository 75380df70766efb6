//! The verbs that look after a machine, on one whose Claude Code, Codex and Gemini CLI all have broken hooks.
// What is found and how it is repaired depends on the system, and the runtimes here are shell scripts.
#![cfg(unix)]

use super::recording::Recording;
use crate::support::{Sandbox, handlers, hooks, json, leaked_call};

const SCRIPT: &str = "#!/bin/bash\necho ok\n";
const UNQUOTED: &str = "bash ${CLAUDE_PLUGIN_ROOT}/a.sh";

/// It has `python` and `node`, a `python3` that does not start, and no `jq`.
fn broken_machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox.stand_in("python");
    sandbox.stand_in("node");
    sandbox.bin.script("python3", "#!/bin/sh\nexit 49\n");

    sandbox.user_settings(&hooks("Stop", &["~/notify.sh"]));
    sandbox.home.write("notify.sh", SCRIPT);
    sandbox.home.chmod("notify.sh", 0o644);
    sandbox.project_settings(&hooks("PostToolUse", &["bash scripts/format.sh"]));
    sandbox.project.script("scripts/format.sh", SCRIPT);
    let commands = [UNQUOTED, r#"python3 "${CLAUDE_PLUGIN_ROOT}/a.py""#];
    let plugin = sandbox.claude_plugin("demo", &hooks("PreToolUse", &commands));
    plugin.script("a.sh", SCRIPT.replace('\n', "\r\n"));
    plugin.script("a.py", "print('ok')\n");

    sandbox.codex_hooks(&hooks("Stop", &["jq -r .cwd >>stops.log"]));
    sandbox
        .codex_plugin("lint", &hooks("PreToolUse", &["bash ${PLUGIN_ROOT}/a.sh"]))
        .script("a.sh", SCRIPT);

    sandbox.gemini_settings(&handlers(
        "BeforeTool",
        [json!({"command": "true", "timeout": 5})],
    ));
    let extension = sandbox.gemini_extension(
        "notes",
        &hooks("AfterAgent", &["bash ${extensionPath}/a.sh"]),
    );
    extension.script("a.sh", SCRIPT);
    sandbox
}

#[test]
fn status_and_list() {
    let sandbox = broken_machine();
    let mut recording = Recording::new(&sandbox);
    recording.text_and_json("status");
    recording.run("status --verbose");
    recording.run("status demo");
    recording.run("status gemini");
    recording.run("");
    recording.text_and_json("list");
    recording.assert_matches("status-and-list");
}

#[test]
fn a_machine_without_hosts() {
    let sandbox = Sandbox::new();
    let mut recording = Recording::new(&sandbox);
    for verb in [
        "status",
        "list",
        "patch",
        "restore",
        "heal",
        "install",
        "uninstall",
        "report",
    ] {
        recording.text_and_json(verb);
    }
    recording.assert_matches("no-hosts");
}

/// Plays the same commands on two machines: for text, with the files that change, and for JSON.
fn assert_changes(name: &str, play: impl Fn(&Sandbox, &mut dyn FnMut(&str))) {
    let sandbox = broken_machine();
    let mut recording = Recording::new(&sandbox);
    play(&sandbox, &mut |words| recording.run_and_show_files(words));
    recording.assert_matches(name);

    let sandbox = broken_machine();
    let mut recording = Recording::new(&sandbox);
    if name.starts_with("install") {
        // The ids of hookwright's own hooks are hashes of commands that hold the home's path.
        recording.hide(r"(user:[A-Za-z]+):[0-9a-f]{8}", "$1:[HASH]");
    }
    play(&sandbox, &mut |words| {
        drop(recording.run(&format!("{words} --format json")))
    });
    recording.assert_matches(&format!("{name}-json"));
}

#[test]
fn patch_and_restore() {
    assert_changes("patch-and-restore", |_, run| {
        run("patch --dry-run --verbose");
        run("patch --yes");
        run("patch claude --shared --rule relative-path");
        run("restore");
    });
}

#[test]
fn disable_and_enable() {
    assert_changes("disable-and-enable", |sandbox, run| {
        let listed = sandbox.listed();
        for host in ["claude", "codex", "gemini"] {
            let hook = listed.iter().find(|hook| hook["host"] == host).unwrap();
            let id = hook["id"].as_str().unwrap();
            run(&format!("disable {id} --yes"));
            run(&format!("enable {id} --yes"));
        }
    });
}

#[test]
fn install_heal_and_uninstall() {
    assert_changes("install-heal-and-uninstall", |sandbox, run| {
        let update = |version| {
            let plugin =
                sandbox.claude_plugin_version("demo", version, &hooks("PreToolUse", &[UNQUOTED]));
            plugin.script("a.sh", SCRIPT);
        };
        run("install --yes --guard on");
        update("2.0.0");
        run("heal claude");
        update("3.0.0");
        run("heal --announce --from claude");
        run("heal --changed-only --from claude");
        run("uninstall");
    });
}

#[test]
fn which() {
    let sandbox = broken_machine();
    let mut recording = Recording::new(&sandbox);
    recording.text_and_json("which");
    recording.text_and_json("which python3 --python >=3.13");
    recording.text_and_json("which jq");
    recording.assert_matches("which");
}

#[test]
fn report() {
    let sandbox = broken_machine();
    let prompt = json!({"type": "user", "message": {"role": "user", "content": "do it"}});
    let says = |id: &str, text: &str| {
        let message = json!({"id": id, "content": [{"type": "text", "text": text}], "stop_reason": "end_turn"});
        json!({"type": "assistant", "message": message})
    };
    let failure = json!({"type": "attachment", "attachment": {
        "type": "hook_non_blocking_error", "hookEvent": "Stop", "command": "~/notify.sh", "exitCode": 126,
        "stderr": "Failed with non-blocking status code: /bin/sh: 1: notify.sh: Permission denied", "durationMs": 10,
    }});
    let slow = json!({
        "type": "system", "subtype": "stop_hook_summary", "hookInfos": [{"command": "lint", "durationMs": 2500}],
    });
    let mut transcript = String::new();
    for mut row in [
        prompt.clone(),
        says("a", &leaked_call()),
        failure,
        prompt,
        says("b", " "),
        slow,
    ] {
        row["timestamp"] = "2024-03-01T12:00:00.000Z".into();
        transcript += &format!("{row}\n");
    }
    sandbox.claude.write("projects/p/session.jsonl", transcript);

    let mut recording = Recording::new(&sandbox);
    recording.text_and_json("report");
    recording.run("report --list --strict");
    recording.assert_matches("report");
}
