//! Nothing is lost: each verb is killed, and fails, at each of its writes. strace does the injecting.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::lab::Wine;
use crate::support::{Folder, Output, PRODUCT, Sandbox, feed, find_tool, hooks, json};

const UNQUOTED: &str = "bash ${CLAUDE_PLUGIN_ROOT}/a.sh";
/// Each call that changes a file or can find the disk full, but for the one that copies hookwright.
const STEPS: [&str; 8] = [
    "write",
    "fdatasync",
    "chmod",
    "rename",
    "renameat",
    "mkdir",
    "unlink",
    "rmdir",
];
const SCRIPTS: &str = ".claude/plugins/cache/market/demo/1.0.0";

/// A file repair behind a link, a mode, a text repair, the launcher, a private file and a second host.
fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    let plugin = sandbox.claude_plugin(
        "demo",
        &hooks("Stop", &[UNQUOTED, r#""${CLAUDE_PLUGIN_ROOT}/b.sh""#]),
    );
    plugin.script("real/a.sh", "exit 0\r\n");
    plugin.symlink("a.sh", "real/a.sh");
    plugin.write("b.sh", "#!/bin/sh\n");
    sandbox.user_settings(&hooks("Stop", &["[[ a ]]"]));
    sandbox.claude.chmod("settings.json", 0o600);
    sandbox.codex.write("hooks.json", "{\"hooks\": {}}");
    sandbox
}

fn traced(sandbox: &Sandbox, injection: &str, verb: &str) -> Command {
    let mut command = sandbox
        .command(find_tool("strace").expect("this test needs strace: run `cargo xtask lab`"));
    command
        .args(["-f", "-b", "execve", "-o"])
        .arg(sandbox.root.join("trace"))
        .args(["-e", &format!("inject={injection}"), PRODUCT, verb]);
    command
}

fn copy(sandbox: &Sandbox, from: &Path, to: &Path) {
    sandbox.root.remove(to);
    feed(sandbox.command("cp").arg("-a").args([from, to]), "").exits(0);
}

/// What the hosts would read differently from `snapshot`.
fn differing(snapshot: &crate::support::Snapshot, home: &Folder) -> Vec<String> {
    snapshot
        .changed()
        .into_iter()
        .filter(|name| !name.starts_with(".hookwright") && !home.join(name).is_dir())
        .collect()
}

/// Runs `verb` after `first`, with a fault at each step in turn. `undo` must then bring the original back.
fn assert_nothing_is_lost(steps: &[&str], first: Option<&str>, verb: &str, undo: &str) {
    let sandbox = machine();
    let (home, saved, hit) = (
        &sandbox.home,
        sandbox.root.join("saved"),
        sandbox.root.join("hit"),
    );
    let original = home.snapshot();
    // A fault in asking a stand-in for its version has it replaced by the real thing.
    let differing = |snapshot| {
        let names = differing(snapshot, home).into_iter();
        names
            .filter(|name| steps != STEPS || !name.ends_with("bin/hookwright"))
            .collect::<Vec<_>>()
    };
    // Small stand-ins save copying the whole binary in every round.
    if steps == STEPS {
        let folders = [".hookwright", ".claude/hookwright", ".codex/hookwright"];
        for folder in &folders[..if verb == "install" { 3 } else { 1 }] {
            home.script(
                format!("{folder}/bin/hookwright"),
                "#!/bin/sh\necho hookwright 99.0.0\n",
            );
            home.write(format!("{folder}/state-folder"), "");
        }
    }
    first.inspect(|first| assert!(sandbox.run(&[first]).code <= 1));
    copy(&sandbox, home, &saved);
    let old = home.snapshot();
    let code = sandbox.run(&[verb]).code;
    let (new, mut faults) = (home.snapshot(), 0);
    for (step, fault) in steps
        .iter()
        .flat_map(|step| ["signal=KILL", "error=ENOSPC"].map(|fault| (step, fault)))
    {
        for nth in 1.. {
            copy(&sandbox, &saved, home);
            let output = feed(
                &mut traced(&sandbox, &format!("{step}:{fault}:when={nth}"), verb),
                "",
            );
            let trace = sandbox.root.read("trace");
            if !trace.contains("(INJECTED)") && !trace.contains("killed by SIGKILL") {
                break;
            }
            let case = format!("{verb}, {fault} at {step} {nth}: {output:?}");
            assert!(matches!(output.code, 0 | 1 | 3 | 137), "{case}");
            let (not_old, not_new) = (differing(&old), differing(&new));
            assert!(
                not_old.iter().all(|name| !not_new.contains(name)),
                "{case}\n{not_old:?}\n{not_new:?}"
            );

            copy(&sandbox, home, &hit);
            assert_eq!(
                (sandbox.run(&[verb]).code, differing(&new)),
                (code, vec![]),
                "finishing {case}"
            );
            copy(&sandbox, &hit, home);
            assert_eq!(
                (sandbox.run(&[undo]).code, differing(&original)),
                (0, vec![]),
                "undoing {case}"
            );
            faults += 1;
        }
    }
    assert!(faults > 2 * steps.len() && home.join(SCRIPTS).join("a.sh").is_symlink());
}

#[test]
fn patch() {
    assert_nothing_is_lost(&STEPS, None, "patch", "restore");
}

#[test]
fn heal() {
    assert_nothing_is_lost(&STEPS, None, "heal", "restore");
}

#[test]
fn restore() {
    assert_nothing_is_lost(&STEPS, Some("patch"), "restore", "restore");
}

#[test]
fn install() {
    assert_nothing_is_lost(&STEPS, Some("patch"), "install", "uninstall");
}

#[test]
fn the_copying_of_hookwright() {
    assert_nothing_is_lost(&["copy_file_range"], None, "install", "uninstall");
}

#[test]
fn a_read_only_folder_is_named_and_the_next_run_finishes() {
    const NOBODY: u32 = 65_534;
    let sandbox = machine();
    let program = sandbox
        .root
        .script("hookwright", std::fs::read(PRODUCT).unwrap());
    feed(
        Command::new("chown")
            .args(["-R", &NOBODY.to_string()])
            .arg(&sandbox.root),
        "",
    )
    .exits(0);
    let run = |verb: &str| -> Output { feed(sandbox.command(&program).arg(verb).uid(NOBODY), "") };
    let (plugin, original) = (
        Folder::new(sandbox.home.join(SCRIPTS)),
        sandbox.claude.snapshot(),
    );
    sandbox.home.chmod("", 0o555);
    run("patch").exits(3).complains("nothing was changed");
    sandbox.home.chmod("", 0o755);
    original.assert_unchanged();

    plugin.chmod("hooks", 0o555);
    run("patch")
        .exits(1)
        .prints("hooks.json: Permission denied");
    assert!(
        plugin.read("a.sh") == "exit 0\n" && plugin.read("hooks/hooks.json").contains(UNQUOTED)
    );
    plugin.chmod("hooks", 0o755);
    run("patch").exits(0);
    run("restore").exits(0);
    original.assert_unchanged();
}

#[test]
fn settings_that_the_host_writes_just_before_the_rename_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.home.script("a.sh", "#!/bin/sh\n");
    sandbox.user_settings(&hooks("Stop", &["sh $HOME/a.sh"]));
    // The first sync is the journal's. The second is that of the new settings, and stops the process.
    let patch = traced(&sandbox, "fdatasync:signal=STOP:when=2", "patch")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let stopped = loop {
        let trace = std::fs::read_to_string(sandbox.root.join("trace")).unwrap_or_default();
        match trace
            .lines()
            .find(|line| line.contains("stopped by SIGSTOP"))
        {
            Some(line) => break line.split(' ').next().unwrap().to_owned(),
            None => assert!(!trace.contains("exit_group"), "{trace}"),
        }
    };
    sandbox.user_settings(&json!({"model": "chosen just now"}));
    feed(Command::new("kill").args(["-CONT", &stopped]), "").exits(0);
    Output::from(patch.wait_with_output().unwrap())
        .exits(1)
        .prints("at the same moment");
    sandbox.run(&["patch"]).exits(0);
    sandbox.run(&["restore"]).exits(0);
    let settings = sandbox.claude.read_json("settings.json");
    assert_eq!(
        (&settings["model"], &settings["hooks"]),
        (
            &json!("chosen just now"),
            &hooks("Stop", &["sh $HOME/a.sh"])["hooks"]
        )
    );
}

#[test]
fn under_wine_a_file_that_is_held_for_a_moment_is_written_from_a_draft_near_it() {
    let wine = Wine::new();
    let plugin = wine
        .sandbox
        .claude_plugin("demo", &hooks("Stop", &[UNQUOTED]));
    plugin.write("a.sh", "exit 0\n");
    let file = wine.sandbox.spell(plugin.join("hooks/hooks.json"));
    // It lets go a little after the draft has appeared, and so after the first try.
    let holds = "import os, subprocess, sys, time\nheld = open(sys.argv[1])\n\
        patch = subprocess.Popen(['hookwright', 'patch'])\n\
        while not any('-draft-' in name for name in os.listdir(sys.argv[2])): assert patch.poll() is None\n\
        time.sleep(0.2); held.close(); sys.exit(patch.wait())\n";
    let script = wine
        .sandbox
        .spell(wine.sandbox.root.write("holds.py", holds));
    feed(
        wine.command("python").args([
            &script,
            &file,
            &wine.sandbox.spell(wine.sandbox.claude.join("plugins")),
        ]),
        "",
    )
    .exits(0);
    assert!(!plugin.read("hooks/hooks.json").contains(UNQUOTED));
}

#[test]
fn under_wine_a_locked_file_stays_whole_and_the_next_run_finishes() {
    let wine = Wine::new();
    let plugin = wine
        .sandbox
        .claude_plugin("demo", &hooks("Stop", &[UNQUOTED]));
    plugin.write("a.sh", "exit 0\n");
    let (original, file) = (
        plugin.snapshot(),
        wine.sandbox.spell(plugin.join("hooks/hooks.json")),
    );
    // Python opens a file without leave to delete it, as editors and virus scanners do.
    let holds = "import subprocess, sys; held = open(sys.argv[1]); sys.exit(subprocess.call(['hookwright', 'patch']))";
    feed(wine.command("python").args(["-c", holds, &file]), "")
        .exits(1)
        .prints("It is as it was");
    original.assert_unchanged();
    wine.run(&["patch"]).exits(0);
    wine.run(&["restore"]).exits(0);
    original.assert_unchanged();
}
