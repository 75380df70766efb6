//! What counts from a subfolder and from a linked worktree, and where the search for a project ends.

use super::{frontmatter, listed, machine, says};
use crate::support::{Folder, Sandbox, hooks, json, labels, native, slashed};

/// How the root's local hook `echo a` is listed in a subfolder. On Windows Claude Code does not read it from there.
const ROOTS_LOCAL_HOOK: &str = if cfg!(windows) {
    "local a disabled"
} else {
    "local a works"
};

/// Makes the project a repository, and moves into a worktree of it. Returns the main checkout.
fn enter_worktree(sandbox: &mut Sandbox) -> Folder {
    let (main, worktree) = (
        sandbox.project.clone(),
        sandbox.project.folder("worktrees/w"),
    );
    worktree.write(
        ".git",
        format!("gitdir: {}\n", main.folder(".git/worktrees/w").as_str()),
    );
    sandbox.project = worktree;
    main
}

/// Makes the project a repository, and moves into a folder of it. Returns the root.
fn enter_subfolder(sandbox: &mut Sandbox) -> Folder {
    let root = sandbox.project.clone();
    root.folder(".git");
    sandbox.project = root.folder("src/deep");
    root
}

#[test]
#[cfg(unix)] // On Windows Claude Code reads local settings only in the folder where it starts.
fn from_a_subfolder_the_roots_settings_do_not_run_and_its_local_ones_do() {
    let mut sandbox = machine();
    sandbox.project_settings(&hooks("Stop", &["touch shared"]));
    sandbox.project_settings(&json!({"disableAllHooks": true}));
    sandbox.local_settings(&hooks("Stop", &["touch local"]));
    let root = enter_subfolder(&mut sandbox);
    assert_eq!(
        listed(&sandbox),
        ["local touch local works", "project touch shared disabled"]
    );
    assert_eq!(labels(&sandbox.status()), ["warning unread-file"]);
    sandbox
        .run(&["status", "--verbose"])
        .exits(0)
        .prints(&format!("Start Claude Code in {}", root.as_str()));
    sandbox
        .run(&["fire", "Stop", "--yes"])
        .exits(0)
        .prints("in this folder");
    assert_eq!(
        ["shared", "local"].map(|name| sandbox.project.join(name).exists()),
        [false, true]
    );
}

#[test]
fn a_hook_that_follows_the_agent_into_a_subfolder_judges_the_session_as_it_started() {
    let mut sandbox = machine();
    sandbox.project_settings(&says("a"));
    let root = enter_subfolder(&mut sandbox);
    sandbox.set_env("CLAUDE_PROJECT_DIR", &root);
    assert_eq!(listed(&sandbox), ["project a works"]);
    assert!(labels(&sandbox.status()).is_empty());
}

#[test]
fn the_roots_settings_are_still_repaired_from_a_subfolder() {
    let mut sandbox = machine();
    sandbox.project_settings(&json!({"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}}));
    let root = enter_subfolder(&mut sandbox);
    sandbox.run(&["patch", "--shared"]).exits(0);
    assert_eq!(
        root.read_json(".claude/settings.json")["hooks"]["Stop"][0]["hooks"][0]["type"],
        "command"
    );
}

#[test]
fn gemini_reads_no_project_settings_from_a_subfolder() {
    let mut sandbox = machine();
    sandbox
        .project
        .write_json(".gemini/settings.json", &hooks("AfterAgent", &["node -v"]));
    enter_subfolder(&mut sandbox);
    assert_eq!(labels(&sandbox.status()), ["warning unread-file"]);
}

#[test]
fn a_subfolder_with_settings_of_its_own_also_gets_the_roots_local_ones_and_skills() {
    let mut sandbox = machine();
    sandbox.local_settings(&says("root"));
    sandbox
        .project
        .write(".claude/skills/s/SKILL.md", frontmatter("echo skill"));
    enter_subfolder(&mut sandbox);
    sandbox.local_settings(&says("own"));
    assert_eq!(
        listed(&sandbox),
        [
            "local own works",
            #[cfg(unix)]
            "local root works",
            "skill skill works"
        ]
    );
}

#[test]
fn a_worktree_gets_the_main_checkouts_local_settings_and_is_told_what_it_lacks() {
    let mut sandbox = machine();
    sandbox.project_settings(&says("untracked"));
    sandbox.local_settings(&says("main"));
    sandbox
        .project
        .write(".claude/commands/c.md", frontmatter("echo command"));
    sandbox
        .project
        .write_json(".gemini/settings.json", &hooks("AfterAgent", &["node -v"]));
    sandbox.gemini_settings(&json!({}));
    sandbox.user_settings(&json!({}));
    enter_worktree(&mut sandbox);
    assert_eq!(
        listed(&sandbox),
        [
            #[cfg(unix)]
            "local main works",
            "skill command works"
        ]
    );
    // On Windows the main checkout's local settings are not read either.
    let unread_local = usize::from(cfg!(windows));
    assert_eq!(
        labels(&sandbox.status()),
        vec!["warning unread-file"; 2 + unread_local]
    );
    sandbox
        .run(&["status", "--verbose"])
        .exits(0)
        .prints("main checkout")
        .prints(&native(".claude/settings.json is not tracked"));

    sandbox.project_settings(&says("copied"));
    sandbox.project.folder(".claude/commands");
    assert_eq!(
        listed(&sandbox),
        [
            #[cfg(unix)]
            "local main works",
            "project copied works"
        ]
    );
    assert_eq!(
        labels(&sandbox.status()),
        vec!["warning unread-file"; 1 + unread_local]
    );
}

#[test]
fn a_script_in_the_main_checkout_is_not_this_machines_to_change() {
    let mut sandbox = machine();
    sandbox.project = sandbox.home.folder("work");
    let script = sandbox
        .project
        .script("a.sh", "\u{feff}#!/bin/sh\r\necho a\r\n");
    sandbox.local_settings(&hooks("Stop", &[&format!("'{}'", slashed(script))]));
    sandbox.user_settings(&json!({}));
    let before = enter_worktree(&mut sandbox).snapshot();
    sandbox.run(&["heal"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn codex_takes_a_worktrees_hooks_from_the_main_checkout() {
    let mut sandbox = machine();
    sandbox.codex_trusts_project();
    sandbox
        .project
        .write_json(".codex/hooks.json", &says("main"));
    let main = enter_worktree(&mut sandbox);
    assert!(listed(&sandbox).is_empty());
    sandbox
        .run(&["status", "--verbose"])
        .exits(0)
        .prints("main checkout")
        .prints("It may be empty");

    sandbox
        .project
        .write_json(".codex/hooks.json", &says("main"));
    assert_eq!(
        sandbox.listed()[0]["file"],
        json!(main.join(".codex/hooks.json"))
    );
    // Codex takes no plain text on Stop.
    assert_eq!(
        labels(&sandbox.status()),
        ["error bad-output", "error unapproved"]
    );

    sandbox
        .project
        .write_json(".codex/hooks.json", &says("edited"));
    assert_eq!(listed(&sandbox), ["project main broken"]);
    assert_eq!(
        labels(&sandbox.status()),
        [
            "error bad-output",
            "error unapproved",
            "warning unread-file"
        ]
    );
}

#[test]
fn another_accounts_folder_is_not_taken_for_a_project() {
    let mut sandbox = machine();
    sandbox.user_settings(&says("mine"));
    // Above this home, beside it, and anywhere that Claude Code has been at home.
    sandbox
        .root
        .write_json("elsewhere/.claude.json", &json!({}));
    sandbox.root.folder("elsewhere/.git");
    sandbox.root.folder("elsewhere/.claude/projects");
    for account in [
        sandbox.root.clone(),
        sandbox.root.folder("home/other"),
        sandbox.root.folder("elsewhere"),
    ] {
        account.write_json(".claude/settings.json", &says("theirs"));
        account.write_json(".claude/settings.local.json", &says("theirs"));
        account.write(".claude/skills/s/SKILL.md", frontmatter("echo theirs"));
        account.write_json(".codex/hooks.json", &says("theirs"));
        account.write_json(
            ".gemini/settings.json",
            &hooks("AfterAgent", &["echo theirs"]),
        );
        sandbox.project = account.folder("work/deep");
        assert_eq!(
            listed(&sandbox),
            ["user mine works"],
            "below {}",
            account.as_str()
        );
    }
}

#[test]
fn a_repository_with_a_claude_json_of_its_own_is_a_project() {
    let mut sandbox = machine();
    sandbox.local_settings(&says("a"));
    enter_subfolder(&mut sandbox).write(".claude.json", "{}");
    assert_eq!(listed(&sandbox), [ROOTS_LOCAL_HOOK]);
}

#[test]
fn a_repository_that_holds_the_home_is_a_project() {
    let sandbox = machine();
    sandbox.root.folder(".git");
    sandbox
        .root
        .write_json(".claude/settings.local.json", &says("a"));
    assert_eq!(listed(&sandbox), [ROOTS_LOCAL_HOOK]);
}

#[test]
fn a_script_that_only_the_main_checkout_has_is_named_as_such() {
    let mut sandbox = machine();
    sandbox.project.write(".claude/helpers/sync.js", "\n");
    enter_worktree(&mut sandbox);
    sandbox.project_settings(&hooks(
        "Stop",
        &[r#"node "$CLAUDE_PROJECT_DIR/.claude/helpers/sync.js""#],
    ));
    sandbox
        .run(&["status", "--verbose"])
        .exits(1)
        .prints("missing-script")
        .prints("main checkout")
        .prints("untracked");
}

#[test]
#[cfg(unix)] // On Windows Claude Code reads local settings only in the folder where it starts.
fn a_local_hook_misses_the_roots_script_from_a_subfolder_and_is_left_alone() {
    let mut sandbox = machine();
    sandbox.project.write("a.js", "\n");
    sandbox.local_settings(&hooks("Stop", &[r#"node "$CLAUDE_PROJECT_DIR/a.js""#]));
    sandbox.run(&["status"]).exits(0);
    let before = enter_subfolder(&mut sandbox).snapshot();
    sandbox
        .run(&["patch", "--verbose"])
        .exits(1)
        .prints("src/deep/a.js does not exist");
    before.assert_unchanged();
}
