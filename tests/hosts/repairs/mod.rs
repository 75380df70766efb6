//! Repairs, with the real Claude Code as the judge: dead before `patch`, working after, and restored byte for byte.

mod bridges;
mod discovery;
mod given_up;
mod left_alone;
mod meaning;
mod never_worse;
mod rules;
mod scripts;
mod windows;

use crate::lab::{Claude, Model, Session};
use crate::support::{Folder, Sandbox, Value, hooks};

/// What follows each recorder's exit code on its command line.
const ARGUMENTS: &str = r#"'two words' 'a\d' "" '50% "é"'"#;
const RECORDED: &str = r#"[two words][a\d][][50% "é"]"#;
const SOUND_CODE: i32 = 10;

/// Each reports its arguments and stdin, and exits with its first argument.
const RECORD_SH: &str =
    "#!/bin/bash\ncode=$1\nshift\n{ printf '[%s]' \"$@\"; cat; } >&2\nexit \"$code\"\n";
const RECORD_PY: &str = "#!/usr/bin/env python3\nimport sys\n\
    sys.stderr.write(''.join(f'[{word}]' for word in sys.argv[2:]) + sys.stdin.read())\nsys.exit(int(sys.argv[1]))\n";
const RECORD_JS: &str = "const [code, ...words] = process.argv.slice(2);\n\
    process.stderr.write(words.map(word => `[${word}]`).join('') + require('fs').readFileSync(0, 'utf8'));\n\
    process.exitCode = Number(code);\n";

/// A machine with a space in its home, whose Python is called `python`, and that has no jq.
fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["node", "timeout"]);
    sandbox
        .bin
        .symlink("python", crate::support::find_tool("python3").unwrap());
    plugin(
        &sandbox,
        "sound",
        &hooks(
            "PreToolUse",
            &[&call(r#"bash "R/record.sh" @"#, SOUND_CODE)],
        ),
    );
    sandbox
}

fn add_recorders(folder: &Folder) {
    folder.script("record.sh", RECORD_SH);
    folder.script("record.py", RECORD_PY);
    folder.write("record.js", RECORD_JS);
}

fn plugin(sandbox: &Sandbox, name: &str, hooks: &Value) -> Folder {
    let plugin = sandbox.claude_plugin(name, hooks);
    add_recorders(&plugin);
    plugin
}

/// `R/` stands for the plugin's root, and `@` for the exit code and the arguments.
fn call(command: &str, code: i32) -> String {
    command
        .replace("R/", "${CLAUDE_PLUGIN_ROOT}/")
        .replace('@', &format!("{code} {ARGUMENTS}"))
}

fn turn(sandbox: &Sandbox) -> Session {
    let session = Claude(sandbox).turn(&Model::runs("touch ran"));
    forget_runs(sandbox);
    session
}

/// Recorders tell who they are by their exit codes, which `status` would take for failures if it saw the transcripts.
fn forget_runs(sandbox: &Sandbox) {
    sandbox.claude.remove("projects");
}

/// Whether the recorder with this code ran once, with its author's arguments and the stdin that the sound one got.
fn works(session: &Session, code: i32) -> bool {
    let stderr = |code| {
        session
            .hooks
            .iter()
            .filter(|hook| hook.code == Some(code))
            .map(|hook| &hook.stderr)
            .collect::<Vec<_>>()
    };
    let sound = stderr(SOUND_CODE);
    assert!(
        sound.len() == 1 && sound[0].starts_with(&format!("{RECORDED}{{\"session_id\"")),
        "{session:?}"
    );
    stderr(code) == sound
}

/// The hooks and their scripts, without what the host writes as it runs.
fn snapshot(sandbox: &Sandbox) -> Vec<(std::path::PathBuf, Vec<u8>, std::fs::Permissions)> {
    let found = crate::support::feed(
        std::process::Command::new("find")
            .args([
                sandbox.claude.join("plugins/cache"),
                sandbox.claude.join("settings.json"),
            ])
            .args(["-type", "f", "-not", "-path", "*/.in_use*"]),
        "",
    );
    let mut paths: Vec<_> = found
        .exits(0)
        .stdout
        .lines()
        .map(std::path::PathBuf::from)
        .collect();
    paths.sort();
    paths
        .into_iter()
        .map(|path| {
            (
                path.clone(),
                std::fs::read(&path).unwrap(),
                path.metadata().unwrap().permissions(),
            )
        })
        .collect()
}

/// Runs a turn, patches, runs another and restores. `rule` must be the only error, and `patch` must exit with `exit`.
#[track_caller]
fn before_and_after(sandbox: &Sandbox, rule: &str, exit: i32) -> [Session; 2] {
    let dead = turn(sandbox);
    sandbox.project.remove("ran");
    let original = snapshot(sandbox);
    let mut found = crate::support::labels(&sandbox.status());
    found.dedup();
    assert_eq!(found, [format!("error {rule}")]);
    sandbox.run(&["patch"]).exits(exit);
    let repaired = turn(sandbox);
    sandbox.run(&["restore"]).exits(0);
    assert!(original == snapshot(sandbox), "restore is not exact");
    [dead, repaired]
}

/// The recorders with codes 11 up to `10 + count` are dead before and work after.
#[track_caller]
fn assert_repaired(sandbox: &Sandbox, rule: &str, count: i32) {
    let [dead, repaired] = before_and_after(sandbox, rule, 0);
    for code in (1..=count).map(|number| SOUND_CODE + number) {
        assert!(!works(&dead, code), "{code} was not dead: {dead:?}");
        assert!(works(&repaired, code), "{code} does not work: {repaired:?}");
    }
}
