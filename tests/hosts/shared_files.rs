//! Hooks in a team's project or in linked dotfiles: a plain `patch` makes them work, and git sees no change.

use crate::lab::{Claude, Codex, Gemini, Model, Reply, Session, Wine};
use crate::support::{Folder, Sandbox, Value, feed, find_tool, hooks, json};

const PYTHON_GUARD: &str = r#"#!/usr/bin/env python3
import json, sys
if "Müller" in json.load(sys.stdin)["tool_input"]["command"]:
    print("not that name", file=sys.stderr)
    sys.exit(2)
"#;
const JQ_GUARD: &str = r#"#!/bin/bash
command=$(jq -r .tool_input.command)
case $command in *secret*) echo "no secrets" >&2; exit 2 ;; esac
"#;

/// One call for each guard to refuse, and one that neither minds.
fn model() -> Model {
    Model::new(["echo Müller", "echo secret", "echo fine"].map(Reply::shell))
}

fn blocked(session: &Session) -> Vec<bool> {
    session.tools().iter().map(|call| call.blocked).collect()
}

#[track_caller]
fn assert_guards_work(session: &Session) {
    assert_eq!(blocked(session), [true, true, false], "{session:?}");
    assert!(session.model_saw("not that name") && session.model_saw("no secrets"));
}

fn git(folder: &Folder, args: &[&str]) -> String {
    let mut git = std::process::Command::new(find_tool("git").unwrap());
    git.env_clear().current_dir(folder);
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
    ]);
    feed(git.args(args), "").exits(0).stdout
}

/// Commits the guards, and `settings` as the file `name`.
fn commit(repository: &Folder, name: &str, settings: &Value) {
    repository.script("guards/guard.py", PYTHON_GUARD);
    repository.script("guards/guard.sh", JQ_GUARD);
    repository.write_json(name, settings);
    git(repository, &["init", "--quiet"]);
    git(repository, &["add", "."]);
    git(
        repository,
        &["commit", "--quiet", "--message", "Add guards"],
    );
}

#[track_caller]
fn assert_clean(repository: &Folder) {
    assert_eq!(git(repository, &["status", "--porcelain"]), "");
}

/// The two guards, in the folder that a shell gets from `root`.
fn guards(event: &str, root: &str) -> Value {
    let python = format!("python3 {root}/guards/guard.py");
    hooks(event, &[&python, &format!("{root}/guards/guard.sh")])
}

/// A machine with no jq, whose Python is called `python`.
fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bin.symlink("python", find_tool("python3").unwrap());
    sandbox
}

/// Links the file `name` in a host's folder to a repository of dotfiles.
fn link_dotfiles(sandbox: &Sandbox, config: &Folder, name: &str, event: &str) -> Folder {
    let dotfiles = sandbox.home.folder("dotfiles");
    commit(&dotfiles, name, &guards(event, "\"$HOME/dotfiles\""));
    config.symlink(name, dotfiles.join(name));
    sandbox.project.folder(".git");
    dotfiles
}

#[test]
fn a_teams_project_on_claude_code() {
    let mut sandbox = machine();
    let settings = guards("PreToolUse", "\"$CLAUDE_PROJECT_DIR\"");
    commit(&sandbox.project, ".claude/settings.json", &settings);
    let server = json!({"command": "sh", "args": ["-c", "touch \"$HOME/server started\""]});
    let servers = sandbox
        .root
        .write_json("mcp.json", &json!({"mcpServers": {"one": server}}));
    let before = sandbox.project.snapshot();
    assert_eq!(blocked(&Claude(&sandbox).turn(&model())), [false; 3]);

    sandbox.run(&["patch"]).exits(0);
    assert_clean(&sandbox.project);
    let flags = ["hi", "--mcp-config", servers.to_str().unwrap()];
    assert_guards_work(&Claude(&sandbox).turn_with(&model(), &flags));
    assert!(sandbox.home.join("server started").exists());
    sandbox.run(&["status"]).exits(0);

    // What the user puts on PATH later reaches the hooks and the agent, and the agent gets no stand-in.
    let venv = sandbox.home.folder("venv");
    let path = format!("{}:{}", venv.as_str(), sandbox.bin.as_str());
    venv.script(
        "python3",
        format!(
            "#!/bin/sh\necho from the venv >&2\nexec '{}/python' \"$@\"\n",
            sandbox.bin.as_str()
        ),
    );
    sandbox.set_env("PATH", path);
    let probe = "[[ a ]] && command -v python3; command -v jq || echo no jq";
    let session = Claude(&sandbox).turn(&Model::runs(probe));
    assert!(
        session
            .hooks
            .iter()
            .any(|hook| hook.stderr.contains("from the venv")),
        "{session:?}"
    );
    assert_eq!(
        session.tool().result.trim(),
        format!("{}/python3\nno jq", venv.as_str())
    );

    let listed = sandbox.listed();
    let id = listed[1]["id"].as_str().unwrap();
    sandbox.run(&["disable", id]).exits(0);
    assert_eq!(
        blocked(&Claude(&sandbox).turn(&model())),
        [true, false, false]
    );
    assert_clean(&sandbox.project);

    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn linked_dotfiles_on_claude_code_work_in_every_project() {
    let sandbox = machine();
    let dotfiles = link_dotfiles(&sandbox, &sandbox.claude, "settings.json", "PreToolUse");
    let other = sandbox.root.folder("other project");
    other.folder(".git");
    feed(sandbox.hookwright(&["patch"]).current_dir(other), "").exits(0);
    assert_guards_work(&Claude(&sandbox).turn(&model()));
    assert_clean(&dotfiles);

    // Claude Code has rewritten the file in which the variable stands.
    sandbox.run(&["restore"]).exits(0);
    let record = sandbox.claude.read_json(".claude.json");
    assert!(
        record.get("env").is_none() && record.get("userID").is_some(),
        "{record}"
    );
}

#[test]
fn a_plugin_that_runs_from_its_source_folder() {
    let sandbox = machine();
    sandbox.project.folder(".git");
    let source = sandbox.root.folder("my plugin");
    let plugins = json!([{"name": "guards", "source": "./"}]);
    let catalogue = json!({"name": "mine", "owner": {"name": "tests"}, "plugins": plugins});
    source.write_json(".claude-plugin/marketplace.json", &catalogue);
    source.write_json(".claude-plugin/plugin.json", &json!({"name": "guards"}));
    commit(
        &source,
        "hooks/hooks.json",
        &guards("PreToolUse", "\"${CLAUDE_PLUGIN_ROOT}\""),
    );
    let claude = Claude(&sandbox);
    claude
        .run(&["plugin", "marketplace", "add", source.as_str()])
        .exits(0);
    claude.run(&["plugin", "install", "guards@mine"]).exits(0);
    sandbox.run(&["install"]).exits(0);
    assert_guards_work(&claude.turn(&model()));
    assert_clean(&source);
    sandbox.run(&["uninstall"]).exits(0);
    assert!(
        sandbox
            .claude
            .read_json("settings.json")
            .get("env")
            .is_none()
    );
}

#[test]
fn a_project_and_dotfiles_on_codex() {
    for is_project in [true, false] {
        let sandbox = machine();
        let repository = if is_project {
            commit(
                &sandbox.project,
                ".codex/hooks.json",
                &guards("PreToolUse", "."),
            );
            sandbox.codex_trusts_project();
            sandbox.project.clone()
        } else {
            link_dotfiles(&sandbox, &sandbox.codex, "hooks.json", "PreToolUse")
        };
        crate::codex_approvals::approve_all(&sandbox, &Codex(&sandbox).list());
        sandbox.run(&["patch"]).exits(0);
        assert_clean(&repository);
        // The approvals still hold.
        let mut server = Codex(&sandbox).server(&model());
        let thread = server.start_thread(json!({}));
        assert_guards_work(&server.turn(&thread, "hi"));
        sandbox.run(&["restore"]).exits(0);
        assert!(!sandbox.codex.join(".env").exists());
    }
}

#[test]
fn a_project_and_dotfiles_on_gemini_cli() {
    for is_project in [true, false] {
        let sandbox = machine();
        let repository = if is_project {
            sandbox.project.write(".gitignore", ".env\n");
            commit(
                &sandbox.project,
                ".gemini/settings.json",
                &guards("BeforeTool", "$GEMINI_PROJECT_DIR"),
            );
            // Gemini CLI loads this file and no other.
            sandbox.project.write(".env", "DATABASE=local\n");
            sandbox.project.clone()
        } else {
            link_dotfiles(&sandbox, &sandbox.gemini, "settings.json", "BeforeTool")
        };
        let before = repository.snapshot();
        sandbox.run(&["patch"]).exits(0);
        assert_guards_work(&Gemini(&sandbox).turn(&model()));
        sandbox.run(&["restore"]).exits(0);
        before.assert_unchanged();
        assert_clean(&repository);
    }
}

/// Links cannot be made under Wine, so there the dotfiles are a repository in the host's own folder.
#[test]
fn a_project_and_tracked_dotfiles_under_wine() {
    let mut wine = Wine::new();
    wine.add_store_alias("python3");
    wine.sandbox.set_env("CLAUDE_CODE_USE_POWERSHELL_TOOL", "0");
    let sandbox = &wine.sandbox;
    // The host puts `bash` before the second, and the third needs no quotes on a command line.
    let mut settings = guards("PreToolUse", "\"$CLAUDE_PROJECT_DIR\"");
    settings["hooks"]["SessionStart"] =
        hooks("SessionStart", &["$CLAUDE_PROJECT_DIR/hello.py"])["hooks"]["SessionStart"].take();
    sandbox.project.script(
        "hello.py",
        "#!/usr/bin/env python3\nprint('hello from the project')\n",
    );
    commit(&sandbox.project, ".claude/settings.json", &settings);
    let before = sandbox.project.snapshot();
    wine.run(&["patch"]).exits(0);
    assert_clean(&sandbox.project);
    let session = wine.claude(&model());
    assert_guards_work(&session);
    assert!(session.model_saw("hello from the project"), "{session:?}");
    wine.run(&["restore"]).exits(0);
    before.assert_unchanged();

    sandbox.project.remove(".claude");
    sandbox
        .claude
        .write(".gitignore", "/*\n!/guards\n!/settings.json\n");
    commit(
        &sandbox.claude,
        "settings.json",
        &guards("PreToolUse", "\"$HOME/.claude\""),
    );
    wine.run(&["patch"]).exits(0);
    assert_guards_work(&wine.claude(&model()));
    assert_clean(&sandbox.claude);
}
