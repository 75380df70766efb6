//! Repairs for this machine only, of hooks in shared files.

use super::{machine, without_powershell_tool};
use crate::support::{Sandbox, feed, handlers, hooks, json, labels};

const GUARD: &str = r#"test "$(jq -r .word)" != stop || exit 2"#;
const LOCAL: &str = ".claude/settings.local.json";
const VARIABLE: &str = if cfg!(windows) {
    "BASH_ENV"
} else {
    "CLAUDE_CODE_SHELL_PREFIX"
};

fn team_project() -> Sandbox {
    let sandbox = without_powershell_tool(machine());
    sandbox.project.folder(".git");
    sandbox.project_settings(&hooks("PreToolUse", &[GUARD]));
    sandbox
}

#[cfg(unix)]
fn script(sandbox: &Sandbox) -> String {
    sandbox.project.read_json(LOCAL)["env"][VARIABLE]
        .as_str()
        .unwrap()
        .into()
}

/// Starts a command as Claude Code starts a hook of `project`.
#[cfg(unix)]
fn start_in(
    sandbox: &Sandbox,
    script: &str,
    project: &str,
    command: &str,
) -> crate::support::Output {
    let mut shell = sandbox.command(script);
    shell.arg(command).env("CLAUDE_PROJECT_DIR", project);
    feed(&mut shell, r#"{"word": "stop"}"#)
}

#[cfg(unix)]
fn start(sandbox: &Sandbox, command: &str) -> crate::support::Output {
    start_in(sandbox, &script(sandbox), sandbox.project.as_str(), command)
}

#[test]
#[cfg(unix)] // Windows has no prefix. The real host tries its script under Wine.
fn only_the_repaired_command_in_its_own_project_gets_the_launcher() {
    let sandbox = team_project();
    sandbox.run(&["patch"]).exits(0);
    let script = script(&sandbox);
    assert_eq!(start(&sandbox, GUARD).exits(2).stderr, "");
    start(&sandbox, "jq .").exits(127);
    start(&sandbox, "cat; exit 7").exits(7).prints("stop");
    let other = sandbox.root.folder("other");
    start_in(&sandbox, &script, other.as_str(), GUARD)
        .exits(0)
        .complains("jq");

    // A session that is still open keeps the variable.
    sandbox.run(&["restore"]).exits(0);
    start_in(&sandbox, &script, sandbox.project.as_str(), GUARD)
        .exits(0)
        .complains("jq");
}

#[test]
#[cfg(unix)] // As above.
fn a_commands_text_stays_text_in_the_script() {
    let sandbox = team_project();
    let odd = "jq -n --arg a 'it'\\''s `touch ran` $(touch ran) ;; esac *' '$a'\n# é \"";
    sandbox.project_settings(&hooks("PreToolUse", &[odd]));
    sandbox.run(&["patch"]).exits(0);
    start(&sandbox, odd)
        .exits(0)
        .prints("it's `touch ran` $(touch ran) ;; esac *");
    start(&sandbox, "true").exits(0);
    assert!(!sandbox.project.join("ran").exists());
}

#[test]
fn restore_removes_what_was_made_and_keeps_later_edits() {
    let sandbox = team_project();
    let before = sandbox.project.snapshot();
    sandbox
        .run(&["patch", "--dry-run"])
        .exits(1)
        .prints(VARIABLE);
    before.assert_unchanged();
    sandbox.run(&["patch"]).exits(0);
    assert_eq!(
        sandbox.project.read(".git/info/exclude"),
        format!("/{LOCAL}\n")
    );
    sandbox
        .run(&["patch"])
        .exits(0)
        .prints("Nothing was changed");
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
    assert_eq!(labels(&sandbox.status()), ["error missing-tool"]);

    // One file gets a repair of its own hook too, and is then edited.
    sandbox.local_settings(&hooks("Stop", &["jq ."]));
    sandbox.run(&["patch"]).exits(0);
    sandbox.local_settings(&json!({"permissions": {"allow": ["Read"]}}));
    let exclude = sandbox.project.read(".git/info/exclude");
    sandbox
        .project
        .write(".git/info/exclude", exclude + "notes\n");
    sandbox.run(&["restore"]).exits(0);
    let mut expected = hooks("Stop", &["jq ."]);
    expected["permissions"] = json!({"allow": ["Read"]});
    assert_eq!(sandbox.project.read_json(LOCAL), expected);
    assert_eq!(sandbox.project.read(".git/info/exclude"), "notes\n");
}

#[test]
fn fire_starts_the_hook_as_the_host_now_does() {
    let sandbox = team_project();
    let guard = r#"test "$(jq -r .tool_name)" != Bash || exit 2"#;
    sandbox.project_settings(&hooks("PreToolUse", &[guard]));
    let fire = || {
        sandbox
            .run(&["fire", "PreToolUse", "--yes", "--format", "json"])
            .json()
    };
    assert_eq!(fire()["verdict"], "pass");
    sandbox.run(&["patch"]).exits(0);
    assert_eq!(fire()["verdict"], "block");
}

#[test]
fn a_diff_shows_none_of_the_other_variables() {
    let sandbox = team_project();
    sandbox.local_settings(&json!({"env": {"API_KEY": "hunter2"}}));
    for format in ["text", "json"] {
        let output = sandbox.run(&["patch", "--dry-run", "--format", format]);
        let output = output.prints("sets the variable");
        assert!(!output.stdout.contains("hunter2"), "{output:?}");
    }
}

#[test]
fn restore_needs_no_journal() {
    let sandbox = team_project();
    sandbox.run(&["patch"]).exits(0);
    sandbox.home.remove(".hookwright");
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(sandbox.project.read_json(LOCAL), json!({}));
}

#[test]
fn heal_keeps_the_repair_and_never_makes_the_first() {
    let sandbox = team_project();
    sandbox.run(&["heal"]).exits(0);
    assert!(!sandbox.project.join(LOCAL).exists());
    sandbox.run(&["patch"]).exits(0);

    let accidents: [fn(&Sandbox); 4] = [
        |sandbox| drop(sandbox.project_settings(&hooks("PreToolUse", &["jq -e .changed"]))),
        |sandbox| sandbox.project.remove(LOCAL),
        |sandbox| {
            drop(
                sandbox
                    .home
                    .write(".hookwright/intercepts/claude/table.json", "{"),
            )
        },
        |sandbox| sandbox.home.remove(".hookwright"),
    ];
    for accident in accidents {
        accident(&sandbox);
        sandbox.run(&["status"]).exits(1);
        sandbox.run(&["heal"]).exits(0);
        sandbox.run(&["status"]).exits(0);
    }
}

#[test]
#[cfg(unix)] // Only a prefix fails when its script is gone.
fn a_prefix_that_leads_nowhere_is_an_error_even_with_nothing_left_to_repair() {
    let mut sandbox = team_project();
    sandbox.run(&["patch"]).exits(0);
    sandbox.stand_in("jq");
    sandbox.home.remove(".hookwright");
    sandbox.set_env("HOOKWRIGHT_HOME", sandbox.root.join("moved"));
    assert_eq!(labels(&sandbox.status()), ["error stale-launcher"]);
    sandbox.run(&["patch"]).exits(0);
    start(&sandbox, "exit 7").exits(7);
}

#[test]
fn what_cannot_be_intercepted_stays_an_error_with_its_reason() {
    type Prepare = fn(&mut Sandbox);
    let cases: [(Prepare, &str); 4] = [
        (
            |sandbox| sandbox.set_env(VARIABLE, "/their/own"),
            "already in use",
        ),
        (
            |sandbox| drop(sandbox.user_settings(&json!({"env": {VARIABLE: "/their/own"}}))),
            "already in use",
        ),
        (
            |sandbox| {
                drop(sandbox.project_settings(&handlers(
                    "PreToolUse",
                    [json!({"command": "jq", "args": ["."]})],
                )))
            },
            "with no shell",
        ),
        (
            |sandbox| {
                drop(sandbox.home.write(
                    ".hookwright/intercepts/claude/table.json",
                    r#"{"version": 2}"#,
                ))
            },
            "newer release",
        ),
    ];
    for (prepare, reason) in cases {
        let mut sandbox = team_project();
        prepare(&mut sandbox);
        let before = sandbox.project.snapshot();
        // A start-up file of the user's own may put jq on PATH, so with one there is no finding.
        if VARIABLE != "BASH_ENV" || reason != "already in use" {
            sandbox
                .run(&["patch", "--format", "json"])
                .exits(1)
                .prints(reason);
        }
        let id = sandbox.listed()[0]["id"].as_str().unwrap().to_owned();
        sandbox.run(&["disable", &id]).exits(3).complains(reason);
        before.assert_unchanged();
    }
}

#[test]
fn an_edit_for_everyone_never_puts_the_launcher_into_the_shared_file() {
    let sandbox = team_project();
    sandbox.project_settings(&hooks("PreToolUse", &["jq . $HOME/notes"]));
    sandbox.run(&["patch"]).exits(1);
    sandbox.run(&["patch", "--shared"]).exits(0);
    let expected = hooks("PreToolUse", &[r#"jq . "$HOME/notes""#]);
    assert_eq!(sandbox.project.read_json(".claude/settings.json"), expected);
}

#[test]
fn disabling_never_switches_off_another_hook_with_the_same_command() {
    let sandbox = team_project();
    let states = || -> Vec<_> {
        sandbox
            .listed()
            .iter()
            .map(|hook| hook["state"].clone())
            .collect()
    };
    let id = sandbox.listed()[0]["id"].as_str().unwrap().to_owned();
    sandbox.run(&["disable", &id]).exits(0);
    assert_eq!(states(), ["disabled"]);
    sandbox.run(&["enable", &id]).exits(0);
    assert_eq!(states(), ["works"]);

    sandbox.run(&["disable", &id]).exits(0);
    sandbox.project_settings(&hooks("UserPromptSubmit", &[GUARD]));
    sandbox.run(&["heal"]).exits(0);
    assert_eq!(states(), ["works", "works"]);
    sandbox
        .run(&["disable", &id])
        .exits(3)
        .complains("same command")
        .complains("disableAllHooks");
}

#[test]
fn the_status_line_is_judged_and_repaired_without_args() {
    let sandbox = machine();
    let line = |command: &str| json!({"statusLine": {"type": "command", "command": command, "padding": 1}});
    sandbox.user_settings(&line("no-such-program"));
    // Only the last file's line is drawn.
    sandbox.local_settings(&line("jq -r .model.display_name"));
    let before = sandbox.project.snapshot();
    let status = sandbox.status();
    assert_eq!(labels(&status), ["error missing-tool"]);
    assert_eq!(status["findings"][0]["event"], "statusLine");

    sandbox.run(&["patch"]).exits(0);
    let repaired = &sandbox.project.read_json(LOCAL)["statusLine"];
    assert_eq!(repaired.as_object().unwrap().len(), 3, "{repaired}");
    let mut shell = sandbox.sh(repaired["command"].as_str().unwrap());
    feed(&mut shell, r#"{"model": {"display_name": "Big"}}"#)
        .exits(0)
        .prints("Big");
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}
