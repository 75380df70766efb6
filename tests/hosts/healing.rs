//! After one `install`, the real hosts keep their hooks repaired by themselves.

mod system_limits;

use std::process::Stdio;

use crate::lab::{Claude, Codex, Gemini, Model, Reply, Wine};
use crate::support::{Folder, Sandbox, hooks, json, json_lines, leaked_call};

const GUARD: &str = "#!/bin/bash\r\necho no >&2\r\nexit 2\r\n";

/// A guard with an unquoted path and CRLF, which lets everything through.
fn update(sandbox: &Sandbox, version: &str) -> Folder {
    let file = hooks("PreToolUse", &["bash ${CLAUDE_PLUGIN_ROOT}/guard.sh"]);
    let plugin = sandbox.claude_plugin_version("guard", version, &file);
    plugin.write("guard.sh", GUARD);
    plugin
}

#[test]
fn an_update_is_healed_at_the_start_of_claude_code_also_with_the_state_folder_gone() {
    let (sandbox, model) = (Sandbox::new(), Model::runs("echo ok"));
    update(&sandbox, "1.0.0");
    sandbox.run(&["install"]).exits(0);
    update(&sandbox, "2.0.0");
    sandbox.home.remove(".hookwright");

    let first = Claude(&sandbox).turn(&model);
    assert!(
        first
            .hook("SessionStart")
            .stdout
            .contains("1 hook checked, 1 repaired, 0 still open"),
        "{first:?}"
    );
    assert_eq!(
        (
            first.hook("UserPromptSubmit").code,
            &*first.hook("UserPromptSubmit").stdout
        ),
        (Some(0), "")
    );
    let second = Claude(&sandbox).turn(&model);
    assert!(second.tool().blocked, "{second:?}");
    assert_eq!(sandbox.status()["healing"]["claude"], "working");
    assert!(
        second.model_saw("bad interpreter"),
        "the agent is offered the skill"
    );
    assert!(
        Claude(&sandbox)
            .turn_with(&Model::default(), &["/hookwright"])
            .model_saw(".hookwright/bin/hookwright' patch")
    );

    sandbox.run(&["uninstall"]).exits(0);
    let last = Claude(&sandbox).turn(&model);
    assert!(
        last.hooks_of("SessionStart").is_empty() && !last.tool().blocked,
        "{last:?}"
    );
}

#[test]
fn the_second_start_of_claude_code_reuses_the_result_of_the_first() {
    let (sandbox, model) = (Sandbox::new(), Model::runs("echo ok"));
    let command = r#"echo "export ID=$CLAUDE_CODE_SESSION_ID-$CLAUDE_PID" >> "$CLAUDE_ENV_FILE""#;
    sandbox.claude_plugin("exports", &hooks("SessionStart", &[command]));
    sandbox.run(&["install"]).exits(0);
    let reused = [(); 2].map(|()| {
        Claude(&sandbox).turn(&model);
        let mut log = json_lines(&sandbox.home.read(".hookwright/heals.jsonl"));
        log.retain(|line| line["trigger"] == "session-start");
        log.last().unwrap()["reused"] == true
    });
    assert_eq!(reused, [false, true]);
}

#[test]
fn an_update_in_the_middle_of_a_session_works_after_reload_plugins() {
    let sandbox = Sandbox::new();
    sandbox.claude_plugin("guard", &hooks("PreToolUse", &["true"]));
    sandbox.run(&["install"]).exits(0);
    let terminal = Claude(&sandbox).terminal(&Model::new([
        Reply::text("first answer"),
        Reply::shell("touch ran"),
        Reply::text("second answer"),
    ]));
    terminal.wait_for("1 hook checked, 0 repaired");
    update(&sandbox, "2.0.0");
    terminal.enter("one");
    terminal.wait_for("first answer");
    terminal.enter("/reload-plugins");
    terminal.wait_for("Reloaded");
    terminal.enter("two");
    terminal.wait_for("second answer");
    assert!(
        terminal.session().tool().blocked && !sandbox.project.join("ran").exists(),
        "{}",
        terminal.screen()
    );
}

#[test]
fn the_installed_guard_rescues_a_turn_and_a_disabled_hook_does_not_run() {
    let sandbox = Sandbox::new();
    update(&sandbox, "1.0.0");
    sandbox.run(&["install", "--guard", "on"]).exits(0);
    let listed = sandbox.listed();
    sandbox
        .run(&[
            "disable",
            listed
                .iter()
                .find(|hook| hook["event"] == "PreToolUse")
                .unwrap()["id"]
                .as_str()
                .unwrap(),
        ])
        .exits(0);
    let session = Claude(&sandbox).turn(&Model::new([
        Reply::text(&leaked_call()),
        Reply::shell("touch ran"),
    ]));
    assert!(
        sandbox.project.join("ran").exists() && session.codes("PreToolUse") == [0],
        "{session:?}"
    );
}

#[test]
fn codex_heals_every_host_once_approved_and_config_toml_is_never_written() {
    let sandbox = Sandbox::new();
    sandbox.codex_config("# mine");
    sandbox.run(&["install", "codex"]).exits(1);
    assert_eq!(sandbox.codex.read("config.toml"), "# mine\n");
    for hook in Codex(&sandbox).list()["hooks"].as_array().unwrap() {
        sandbox.codex_approves(
            hook["key"].as_str().unwrap(),
            hook["currentHash"].as_str().unwrap(),
        );
    }
    let config = sandbox.codex.read("config.toml");
    sandbox.run(&["install", "codex"]).exits(0);
    assert_eq!(sandbox.codex.read("config.toml"), config);

    let plugin = update(&sandbox, "1.0.0");
    let session = Codex(&sandbox).exec_with(&Model::says("hello"), &["hi"]);
    assert!(
        session.hooks.len() == 3
            && session
                .hooks
                .iter()
                .all(|hook| hook.record["status"] == "completed"),
        "{session:?}"
    );
    assert!(!plugin.read("guard.sh").contains('\r'));
    assert!(
        session.model_saw("hookwright/SKILL.md"),
        "the agent is offered the skill"
    );
    assert_eq!(sandbox.status()["healing"]["codex"], "working");
}

#[test]
fn gemini_heals_an_updated_extension() {
    let sandbox = Sandbox::new();
    sandbox.gemini.folder("");
    sandbox.run(&["install"]).exits(0);
    let extension = sandbox.gemini_extension(
        "guard",
        &hooks("BeforeTool", &["bash ${extensionPath}/guard.sh"]),
    );
    extension.write("guard.sh", GUARD);
    let first = Gemini(&sandbox).turn(&Model::says("hello"));
    assert!(
        first
            .hook("SessionStart")
            .stdout
            .contains("Gemini CLI: 1 hook checked, 1 repaired"),
        "{first:?}"
    );
    assert!(
        first.codes("BeforeAgent") == [0]
            && first.codes("AfterAgent") == [0]
            && first.model_saw("bad interpreter"),
        "{first:?}"
    );
    let second = Gemini(&sandbox).turn(&Model::runs("echo ok"));
    assert_eq!(
        (
            second.hook("BeforeTool").code,
            second.hook("BeforeTool").stderr.trim()
        ),
        (Some(2), "no")
    );
}

#[test]
fn under_wine_both_hosts_heal_and_a_running_copy_is_replaced() {
    let wine = Wine::new();
    let sandbox = &wine.sandbox;
    sandbox.claude.folder("");
    sandbox.codex.folder("");
    wine.run(&["install"]).exits(1);
    update(sandbox, "1.0.0");
    assert!(
        wine.claude(&Model::says("hello"))
            .hook("SessionStart")
            .stdout
            .contains("1 repaired")
    );
    assert!(wine.claude(&Model::runs("echo ok")).tool().blocked);
    let session = wine.codex(&Model::says("hello"));
    assert!(
        session.hooks.len() == 3
            && session
                .hooks
                .iter()
                .all(|hook| hook.record["status"] == "completed"),
        "{session:?}"
    );

    // An older release is today's, with another version in its bytes.
    let (state, version) = (
        Folder::new(sandbox.home.join(".hookwright")),
        env!("CARGO_PKG_VERSION"),
    );
    let mut older = state.read_bytes("bin/hookwright.exe");
    for at in memchr::memmem::find_iter(&older.clone(), version) {
        older[at..at + version.len()].copy_from_slice(
            version
                .replace(|c: char| c.is_ascii_digit(), "0")
                .as_bytes(),
        );
    }
    let launcher = sandbox.spell(state.script("bin/hookwright.exe", &older));
    let waits = "require('fs').writeFileSync('started', ''); require('fs').readFileSync(0)";
    let mut running = wine
        .command(&launcher)
        .args(["run", "--", "node", "-e", waits])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    while !sandbox.project.join("started").exists() {
        assert!(running.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    let report = wine
        .run(&["install", "claude", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(report["installed"][0]["guard"], json!("observe"));
    assert!(
        state.read_bytes("bin/hookwright.exe") != older
            && state.join("bin/hookwright.exe.old").exists()
    );
    drop(running.stdin.take());
    assert!(running.wait().unwrap().success());

    sandbox.bin.remove("hookwright.exe");
    crate::support::feed(
        wine.command(&launcher)
            .args(["install", "claude", "--path"]),
        "",
    )
    .exits(0);
    let shim = sandbox.spell(
        sandbox
            .home
            .join("AppData/Local/Microsoft/WindowsApps/hookwright.cmd"),
    );
    crate::support::feed(
        wine.command("cmd").args(["/c", "call", &shim, "--version"]),
        "",
    )
    .exits(0)
    .prints("hookwright ");
}
