//! Hooks that look broken to a reader and that the real host runs, and files that must not be edited.

use super::{RECORD_SH, SOUND_CODE, call, machine, plugin, snapshot, turn, works};
use crate::support::{Sandbox, feed, hooks, json};

#[test]
fn guards_that_run_are_not_switched_off() {
    let sandbox = machine();
    sandbox.home.script("tools/myguard", RECORD_SH);
    sandbox
        .home
        .write(".bash_profile", "PATH=$HOME/tools:$PATH\n");
    let commands = [
        r#"bash -lc 'myguard "$0" "$1" "$2" "$3" "$4" 2>&3' @ 3>&2 2>/dev/null"#,
        r#"bash "R/optional.sh" @"#,
        r#"bash scripts/record.sh @ 2>/dev/null || bash "R/record.sh" @"#,
    ];
    let commands: Vec<_> = commands
        .iter()
        .zip(SOUND_CODE + 1..)
        .map(|(text, code)| call(text, code))
        .collect();
    let guards = plugin(
        &sandbox,
        "guards",
        &hooks(
            "PreToolUse",
            &commands.iter().map(|it| &**it).collect::<Vec<_>>(),
        ),
    );
    guards.script("scripts/record.sh", RECORD_SH);
    guards.script(
        "optional.sh",
        "set +o errexit\nlinter 2>/dev/null\n. \"${0%/*}/record.sh\"\n",
    );
    let before = snapshot(&sandbox);
    sandbox.run(&["heal"]).exits(0);
    sandbox
        .run(&["patch"])
        .exits(0)
        .prints("4 with no fault found");
    assert!(before == snapshot(&sandbox), "a hook was changed");
    let session = turn(&sandbox);
    assert!(
        (1..=3).all(|number| works(&session, SOUND_CODE + number)),
        "{session:?}"
    );
}

#[test]
fn a_guard_that_an_earlier_release_switched_off_runs_again_after_heal() {
    let sandbox = machine();
    let command =
        hookwright_protocol::wrapped::escape(&call(r#"bash "R/record.sh" @"#, SOUND_CODE + 1));
    let launcher = sandbox.home.script(
        ".hookwright/bin/hookwright",
        std::fs::read(crate::support::PRODUCT).unwrap(),
    );
    let args = [
        "run",
        "--host",
        "claude",
        "--dialect",
        "sh",
        "--needs",
        "linter",
        "-e",
        &command,
    ];
    plugin(
        &sandbox,
        "guard",
        &crate::support::handlers("PreToolUse", [json!({"command": launcher, "args": args})]),
    );
    assert!(!works(&turn(&sandbox), SOUND_CODE + 1));
    sandbox.run(&["heal"]).exits(0);
    assert!(works(&turn(&sandbox), SOUND_CODE + 1));
}

#[test]
fn a_link_that_git_checked_out_as_text_is_reported_and_never_edited() {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["git"]);
    let git = |args: &str| {
        feed(sandbox.command("git").args(args.split(' ')), "")
            .exits(0)
            .stdout
    };
    sandbox
        .project
        .script(".claude/hooks/real/guard.sh", "#!/bin/sh\nexit 2\n");
    sandbox
        .project
        .symlink(".claude/hooks/guard.sh", "real/guard.sh");
    sandbox.project_settings(&hooks(
        "PreToolUse",
        &[r#"bash "$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh""#],
    ));
    git("init -q");
    git("add .");
    git("config core.symlinks false");
    sandbox.project.remove(".claude/hooks/guard.sh");
    git("checkout .");
    assert_eq!(
        sandbox.project.read(".claude/hooks/guard.sh"),
        "real/guard.sh"
    );
    sandbox
        .run(&["patch", "--shared", "--verbose"])
        .exits(1)
        .prints("core.symlinks");
    sandbox
        .run(&["check", ".", "--fix", "--unsafe-fixes"])
        .exits(1);
    assert_eq!(git("diff --name-only"), "");
}
