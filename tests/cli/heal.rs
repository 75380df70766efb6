//! What `heal` does and leaves, and what it costs when nothing has changed.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::demo_plugin::{QUOTED, UNQUOTED, broken, entry, release, state};
use crate::support::{Sandbox, hooks, json, json_lines, labels};

fn announced(sandbox: &Sandbox) -> String {
    let output = sandbox
        .run(&["heal", "--announce", "--from", "claude"])
        .exits(0);
    assert_eq!((output.stdout.lines().count(), &*output.stderr), (1, ""));
    output.json()["systemMessage"].as_str().unwrap().into()
}

/// Runs `heal` as the hook before each prompt does, and says whether it made a full run.
fn prompt(sandbox: &Sandbox) -> bool {
    let log = || std::fs::read(state(sandbox).join("heals.jsonl")).ok();
    let before = log();
    assert_eq!(
        sandbox
            .run(&["heal", "--changed-only", "--from", "claude"])
            .exits(0)
            .stdout,
        ""
    );
    log() != before
}

#[test]
fn the_announcement_is_one_line_with_the_counts_and_the_next_step() {
    let sandbox = Sandbox::new();
    let plugin = broken(&sandbox, "1.0.0");
    sandbox
        .claude_plugin("bad", &json!({}))
        .write("hooks/hooks.json", "{ nonsense");
    let line = announced(&sandbox);
    for part in [
        "Claude Code: 1 hook checked, 1 repaired, 1 still open",
        "demo@market:PreToolUse:",
        "/reload-plugins",
    ] {
        assert!(line.contains(part), "{line}");
    }
    assert_eq!(entry(&plugin)["command"], QUOTED);
    assert!(!announced(&sandbox).contains("/reload-plugins"));
}

#[test]
fn only_a_change_by_somebody_else_starts_a_full_run() {
    let sandbox = Sandbox::new();
    let plugin = broken(&sandbox, "1.0.0");
    assert_eq!([prompt(&sandbox), prompt(&sandbox)], [true, false]);

    // The same size and the same file, with only an older time.
    let path = plugin.write(
        "hooks/hooks.json",
        plugin.read("hooks/hooks.json").replace("\\\"", "  "),
    );
    File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(9000))
        .unwrap();
    assert_eq!([prompt(&sandbox), prompt(&sandbox)], [true, false]);
    assert!(
        entry(&plugin)["command"]
            .as_str()
            .unwrap()
            .contains(r#""${CLAUDE_PLUGIN_ROOT}/a.sh""#)
    );

    let update = broken(&sandbox, "2.0.0");
    assert_eq!([prompt(&sandbox), prompt(&sandbox)], [true, false]);
    assert_eq!(entry(&update)["command"], QUOTED);
}

#[test]
fn one_hosts_trigger_heals_the_others_even_one_that_arrives_later() {
    let mut sandbox = Sandbox::new();
    sandbox.put_bash_on_path();
    broken(&sandbox, "1.0.0");
    prompt(&sandbox);
    let extension = sandbox.gemini_extension(
        "demo",
        &hooks("BeforeTool", &["bash ${extensionPath}/a.sh"]),
    );
    let plugin = sandbox.codex_plugin("demo", &hooks("PreToolUse", &[UNQUOTED]));
    for folder in [&extension, &plugin] {
        folder.script("a.sh", "#!/bin/bash\n");
    }
    assert!(prompt(&sandbox));
    assert!(
        extension
            .read("hooks/hooks.json")
            .contains(r#"\"${extensionPath}/a.sh\""#)
    );
    assert_eq!(entry(&plugin)["command"], QUOTED);
    assert!(announced(&sandbox).contains("Codex skips 1 hook that you have not approved"));
}

#[test]
fn what_a_user_has_never_seen_waits_for_patch_and_is_then_redone_after_updates() {
    let sandbox = Sandbox::new();
    let handler = |word: &str| json!([{"type": "command", "command": format!("echo {word}")}]);
    let slow = json!([{"type": "command", "command": "echo c", "timeout": "5"}]);
    let file = json!({"hooks": {"pretooluse": [{"hooks": handler("a")}], "PostToolUse": [{"matcher": "bash", "hooks": handler("b")}, {"hooks": slow}]}});
    let (first, dead) = (
        release(&sandbox, "1.0.0", &file),
        r#"{"hooks": {"Stop": [],}}"#,
    );
    sandbox.codex.write("hooks.json", dead);
    let untouched = first.snapshot();
    assert!(announced(&sandbox).contains("`hookwright patch` can repair more"));
    untouched.assert_unchanged();
    assert_eq!(sandbox.codex.read("hooks.json"), dead);

    sandbox.run(&["patch"]).exits(0);
    let second = release(&sandbox, "2.0.0", &file);
    sandbox.codex.write("hooks.json", dead);
    prompt(&sandbox);
    assert_eq!(
        second.read("hooks/hooks.json"),
        first.read("hooks/hooks.json")
    );
    assert_eq!(sandbox.codex.read("hooks.json"), dead);
}

#[test]
fn a_projects_files_are_left_to_patch() {
    let sandbox = Sandbox::new();
    sandbox.home.script("a.sh", "#!/bin/sh\n");
    sandbox.local_settings(&hooks("Stop", &["sh $HOME/a.sh"]));
    let project = sandbox.project.snapshot();
    sandbox
        .run(&["heal"])
        .exits(0)
        .prints("`hookwright patch` changes it");
    project.assert_unchanged();
}

#[test]
fn the_log_keeps_fifty_lines_and_status_shows_the_last() {
    let sandbox = Sandbox::new();
    broken(&sandbox, "1.0.0");
    announced(&sandbox);
    let first = state(&sandbox).read("heals.jsonl");
    let line = &json_lines(&first)[0];
    assert_eq!(
        json!([
            line["trigger"],
            line["checked"],
            line["repaired"],
            line["open"]
        ]),
        json!(["session-start", 1, 1, 0])
    );
    assert!(line["duration_ms"].is_u64() && line["time"].as_str().unwrap().ends_with('Z'));
    state(&sandbox).write("heals.jsonl", first.repeat(50));
    sandbox.run(&["heal"]).exits(0);
    assert_eq!(state(&sandbox).read("heals.jsonl").lines().count(), 50);
    sandbox
        .run(&["status", "--verbose"])
        .exits(0)
        .prints("command: 1 checked, 0 repaired, 0 open");
}

#[test]
fn damaged_records_are_set_aside_and_rebuilt_with_a_notice() {
    let sandbox = Sandbox::new();
    broken(&sandbox, "1.0.0");
    announced(&sandbox);
    let state = state(&sandbox);
    let watch = state
        .join("watch")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    for file in [
        state.join("journal.json"),
        state.join("heals.jsonl"),
        state.join("healers.json"),
        watch,
    ] {
        state.write(&file, b"{\"torn\xff");
        let line = announced(&sandbox);
        assert!(
            line.contains(&format!("{} is damaged", file.display())),
            "{line}"
        );
        let aside =
            file.with_extension(format!("damaged-1.{}", file.extension().unwrap().display()));
        assert_eq!(state.read_bytes(aside), b"{\"torn\xff");
        assert!(!announced(&sandbox).contains("damaged") && !prompt(&sandbox));
    }
}

#[test]
fn its_own_failure_is_a_notice_and_never_an_exit_code() {
    let sandbox = Sandbox::new();
    broken(&sandbox, "1.0.0");
    sandbox
        .run(&["heal", "--anounce"])
        .exits(0)
        .prints("systemMessage");
    assert_eq!(
        sandbox
            .run(&["heal", "--changed-only", "--nonsense"])
            .exits(0)
            .stdout,
        ""
    );
    state(&sandbox).write("journal.json", r#"{"version": 99}"#);
    assert!(announced(&sandbox).contains("a newer hookwright wrote it"));
    assert_eq!(state(&sandbox).read("journal.json"), r#"{"version": 99}"#);
    sandbox
        .run(&["status", "--verbose"])
        .prints("`hookwright heal` failed");
}

#[test]
fn eight_at_once_leave_the_same_files_as_one() {
    let outcome = |count: usize| {
        let sandbox = Sandbox::new();
        sandbox.stand_in("python");
        let plugin = release(
            &sandbox,
            "1.0.0",
            &hooks("PreToolUse", &[UNQUOTED, "python3 -m json.tool"]),
        );
        let original = sandbox.claude.snapshot();
        let start = |_| {
            sandbox
                .hookwright(&["heal", "--changed-only"])
                .spawn()
                .unwrap()
        };
        for mut child in (0..count).map(start).collect::<Vec<_>>() {
            assert!(child.wait().unwrap().success());
        }
        assert_eq!(
            (
                labels(&sandbox.status()).len(),
                state(&sandbox).read("heals.jsonl").lines().count()
            ),
            (0, 1)
        );
        let files = [
            plugin.read("hooks/hooks.json"),
            state(&sandbox).read("journal.json"),
        ];
        sandbox.run(&["restore"]).exits(0);
        original.assert_unchanged();
        let random_name = sandbox.root.file_name().unwrap().to_str().unwrap();
        files.map(|text| text.replace(random_name, ""))
    };
    assert_eq!(outcome(8), outcome(1));
}

#[test]
fn hooks_are_judged_on_the_path_that_their_host_has() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("Stop", &["only-for-the-host"]));
    let tools = sandbox.root.folder("tools");
    tools.program("only-for-the-host", "#!/bin/sh\n");
    assert_eq!(labels(&sandbox.status()), ["error missing-tool"]);
    let mut from_host = sandbox.hookwright(&["heal", "--announce", "--from", "claude"]);
    crate::support::feed(from_host.env("PATH", tools.as_str()), "").prints("0 still open");
    assert_eq!(labels(&sandbox.status()), [""; 0]);
}
