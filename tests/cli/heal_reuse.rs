//! The start of a session reuses the last result while nothing that it rests on has changed, and only then.

use std::fs::{self, File};
use std::path::PathBuf;

use crate::demo_plugin::{broken, release, state};
use crate::support::{Folder, Sandbox, feed, hooks, json, json_lines};

const START: [&str; 4] = ["heal", "--announce", "--from", "claude"];
const NODE: &str = r#"node "${CLAUDE_PLUGIN_ROOT}/hook.js""#;

#[derive(Debug, PartialEq)]
struct Start {
    announcement: String,
    /// The hooks that are checked, repaired and open, by the log.
    counts: [u64; 3],
    is_reused: bool,
}

fn start(sandbox: &Sandbox) -> Start {
    let output = sandbox.run(&START).exits(0);
    assert_eq!(output.stderr, "");
    let line = json_lines(&state(sandbox).read("heals.jsonl"))
        .pop()
        .unwrap();
    Start {
        announcement: output.json()["systemMessage"].as_str().unwrap().into(),
        counts: ["checked", "repaired", "open"].map(|key| line[key].as_u64().unwrap()),
        is_reused: line["reused"] == true,
    }
}

/// Starts a session that must judge afresh and leave `open` hooks open, and then one that must reuse its result.
#[track_caller]
fn assert_judged_afresh(sandbox: &Sandbox, open: u64) {
    let (fresh, next) = (start(sandbox), start(sandbox));
    assert_eq!(
        (fresh.is_reused, fresh.counts[2]),
        (false, open),
        "{fresh:?}"
    );
    assert_eq!((next.is_reused, next.counts[2]), (true, open), "{next:?}");
    // A repair and a new hook are each announced only once.
    if fresh.counts[1] == 0 && !fresh.announcement.contains("new hook") {
        assert_eq!(
            (next.announcement, next.counts),
            (fresh.announcement, fresh.counts)
        );
    }
}

fn result_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let entries = state(sandbox).join("results").read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// A plugin whose hook works, and imports `lib.js`.
fn node_plugin(sandbox: &Sandbox) -> Folder {
    sandbox.stand_in("node");
    let plugin = release(sandbox, "1.0.0", &hooks("PreToolUse", &[NODE]));
    plugin.write("hook.js", "require('./lib');\n");
    plugin.write("lib.js", "let a = 1;\n");
    plugin
}

#[test]
fn after_a_repair_the_next_start_says_what_a_full_run_would() {
    let sandbox = Sandbox::new();
    broken(&sandbox, "1.0.0");
    sandbox.claude_plugin("misspelt", &hooks("pretooluse", &["echo"]));
    sandbox.codex_hooks(&hooks("Stop", &["echo"]));
    assert_eq!(start(&sandbox).counts[1], 1);
    let reused = start(&sandbox);
    state(&sandbox).remove("results");
    let full = start(&sandbox);
    for part in ["0 repaired", "Codex skips 1 hook", "can repair more"] {
        assert!(full.announcement.contains(part), "{full:?}");
    }
    assert!(!full.is_reused);
    assert_eq!(
        reused,
        Start {
            is_reused: true,
            ..full
        }
    );
    assert_eq!(state(&sandbox).read("heals.jsonl").lines().count(), 3);
}

#[test]
fn an_imported_file_that_is_edited_removed_or_added_is_noticed() {
    let sandbox = Sandbox::new();
    let plugin = node_plugin(&sandbox);
    assert_judged_afresh(&sandbox, 0);

    // The same file, size and time.
    let time = plugin
        .join("lib.js")
        .metadata()
        .unwrap()
        .modified()
        .unwrap();
    let edited = plugin.write("lib.js", "let a = (;\n");
    let edited = File::options().write(true).open(edited).unwrap();
    edited.set_modified(time).unwrap();
    drop(edited);
    assert_judged_afresh(&sandbox, 1);

    plugin.remove("lib.js");
    assert_judged_afresh(&sandbox, 1);
    plugin.write("lib/index.js", "");
    assert_judged_afresh(&sandbox, 0);
}

#[test]
#[cfg(unix)]
fn a_package_that_is_installed_or_a_mode_that_is_lost_is_noticed() {
    let sandbox = Sandbox::new();
    let packages = sandbox.root.folder("site-packages");
    let python = format!(
        "#!/bin/sh\ncase \"$*\" in *sys.path*) printf %s '{}' ;; *) echo hookwright-ok 3.12.1 ;; esac\n",
        packages.as_str()
    );
    sandbox.bin.program("python3", python);
    let plugin = release(
        &sandbox,
        "1.0.0",
        &hooks("Stop", &[r#""${CLAUDE_PLUGIN_ROOT}/hook.py""#]),
    );
    plugin.script("hook.py", "#!/usr/bin/env python3\nimport yaml\n");
    assert_judged_afresh(&sandbox, 1);
    packages.write("yaml/__init__.py", "");
    assert_judged_afresh(&sandbox, 0);

    plugin.chmod("hook.py", 0o644);
    assert_judged_afresh(&sandbox, 0);
    assert_eq!(plugin.mode("hook.py") & 0o100, 0o100);
}

#[test]
fn a_program_that_appears_breaks_or_is_upgraded_is_noticed() {
    let mut sandbox = Sandbox::new();
    sandbox.project_settings(&hooks(
        "Stop",
        &["some-tool", r#"python3 "$CLAUDE_PROJECT_DIR/hook.py""#],
    ));
    sandbox
        .project
        .write("hook.py", "match 1:\n    case 1: pass\n");
    // As with a version manager's shim, the program's own file never changes.
    let shim = "#!/bin/sh\nread version < \"$HOME/version\" && echo hookwright-ok $version\n";
    sandbox.bin.program("python3", shim);
    sandbox.home.write("version", "3.9.1\n");
    assert_judged_afresh(&sandbox, 2);
    sandbox.home.write("version", "3.12.1\n");
    assert_judged_afresh(&sandbox, 1);

    sandbox.bin.program("some-tool", "#!/bin/sh\n");
    assert_judged_afresh(&sandbox, 0);
    sandbox.home.remove("version");
    assert_judged_afresh(&sandbox, 1);
    sandbox.set_env("PATH", sandbox.root.folder("empty"));
    assert_judged_afresh(&sandbox, 2);
}

#[test]
fn a_variable_counts_once_it_is_read_and_its_value_is_not_stored() {
    let mut sandbox = Sandbox::new();
    let command = r#"sh "$TOOLS/a.sh" "$TOKEN"; echo "Bearer $TOKEN" > /dev/null"#;
    sandbox.project_settings(&hooks("Stop", &[command]));
    sandbox.root.script("tools/a.sh", "#!/bin/sh\n");
    sandbox.set_env("TOOLS", sandbox.root.join("tools"));
    sandbox.set_env("TOKEN", "a-secret");
    assert_judged_afresh(&sandbox, 0);
    assert!(
        !fs::read_to_string(&result_files(&sandbox)[0])
            .unwrap()
            .contains("a-secret")
    );

    sandbox.set_env("UNREAD", "1");
    assert!(start(&sandbox).is_reused);
    sandbox.set_env("TOKEN", "another");
    assert_judged_afresh(&sandbox, 0);
}

#[test]
fn hooks_and_choices_that_change_are_noticed() {
    let sandbox = Sandbox::new();
    node_plugin(&sandbox);
    assert_judged_afresh(&sandbox, 0);
    sandbox.project_settings(&hooks("Stop", &["no-such-tool"]));
    assert_judged_afresh(&sandbox, 1);
    sandbox.user_settings(&json!({"disableAllHooks": true}));
    assert_judged_afresh(&sandbox, 0);
    sandbox.user_settings(&json!({"disableAllHooks": false}));
    sandbox.project.remove(".claude/settings.json");
    assert_judged_afresh(&sandbox, 0);

    // A choice of the user's is in the journal alone.
    let id = sandbox.listed()[0]["id"].as_str().unwrap().to_owned();
    sandbox.run(&["disable", &id]).exits(0);
    node_plugin(&sandbox);
    assert!(!start(&sandbox).is_reused);
    assert_eq!(sandbox.listed()[0]["state"], "disabled");
}

#[test]
fn hookwrights_own_copies_and_records_are_noticed() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("python");
    release(&sandbox, "1.0.0", &hooks("Stop", &["python3 -m json.tool"]));
    assert_judged_afresh(&sandbox, 0);

    fs::write(sandbox.launcher(), "damaged").unwrap();
    assert_judged_afresh(&sandbox, 0);
    assert!(sandbox.launcher().metadata().unwrap().len() > 1000);

    sandbox
        .run(&["run", "--host", "claude", "--", "no-such-tool"])
        .exits(0);
    assert_judged_afresh(&sandbox, 0);

    // A copy of hookwright keeps its original's size and time, so only its inode tells it apart.
    if cfg!(unix) {
        feed(sandbox.command(sandbox.launcher()).args(START), "").exits(0);
        let log = json_lines(&state(&sandbox).read("heals.jsonl"));
        assert_eq!(log.last().unwrap().get("reused"), None);
    }
}

#[test]
fn what_every_session_changes_costs_no_full_run() {
    let mut sandbox = Sandbox::new();
    // With no version in its path, Claude Code's is read from the newest transcript.
    sandbox.bin.program("claude", "#!/bin/sh\n");
    sandbox.project.folder(".git");
    sandbox.project.write(
        ".claude/skills/own/.claude-plugin/plugin.json",
        r#"{"name": "own"}"#,
    );
    release(&sandbox, "1.0.0", &hooks("SessionStart", &[crate::demo_plugin::QUOTED])).script(
        "a.sh",
        "#!/bin/bash\necho \"export ID=$CLAUDE_CODE_SESSION_ID\" >> \"$CLAUDE_ENV_FILE\"\ndate >> \"$HOME/log\"\n",
    );
    for session in 1..=3 {
        sandbox.claude.write(
            format!("projects/p/{session}.jsonl"),
            "{\"version\": \"2.1.358\"}\n",
        );
        sandbox.claude.write(format!("new-{session}"), "");
        sandbox
            .claude
            .write_json(".claude.json", &json!({"numStartups": session}));
        sandbox.project.write(format!("work-{session}"), "");
        sandbox.home.write("log", "line\n".repeat(session));
        sandbox.set_env("CLAUDE_CODE_SESSION_ID", session.to_string());
        sandbox.set_env(
            "CLAUDE_ENV_FILE",
            sandbox.claude.join(format!("session-env/{session}")),
        );
        assert_eq!(start(&sandbox).is_reused, session > 1);
    }
}

#[test]
fn projects_and_hosts_take_turns_and_the_oldest_results_make_room() {
    let mut sandbox = Sandbox::new();
    node_plugin(&sandbox);
    sandbox.project_settings(&hooks("Stop", &["no-such-tool"]));
    let projects = [sandbox.project.clone(), sandbox.root.folder("other")];
    for is_reused in [false, true] {
        for (project, open) in projects.iter().zip([1, 0]) {
            project.folder(".git");
            sandbox.project = project.clone();
            let started = start(&sandbox);
            assert_eq!((started.is_reused, started.counts[2]), (is_reused, open));
            sandbox
                .run(&["heal", "--announce", "--from", "codex"])
                .exits(0);
        }
    }
    assert_eq!(result_files(&sandbox).len(), 4);

    for number in 0..100 {
        state(&sandbox).write(format!("results/{number}.result"), "");
    }
    sandbox.project = sandbox.root.folder("third");
    sandbox.project.folder(".git");
    assert_judged_afresh(&sandbox, 0);
    assert_eq!(result_files(&sandbox).len(), 64);
}

#[test]
fn a_result_that_cannot_be_read_or_written_costs_only_a_full_run() {
    let sandbox = Sandbox::new();
    node_plugin(&sandbox);
    let first = start(&sandbox);
    let file = &result_files(&sandbox)[0];
    let sound = fs::read_to_string(file).unwrap();
    for damaged in [
        sound[..sound.len() / 2].to_owned(),
        sound.replace(r#""checked":1"#, r#""checked":7"#),
        sound.replace("result 1", "result 2"),
    ] {
        fs::write(file, damaged).unwrap();
        assert_eq!(start(&sandbox), first);
        assert!(start(&sandbox).is_reused);
    }

    state(&sandbox).remove("results");
    state(&sandbox).write("results", "a file, where the folder belongs");
    for _ in 0..2 {
        assert_eq!(start(&sandbox), first);
    }
}
