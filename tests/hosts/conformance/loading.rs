//! Which files a host loads: the hooks that `list` calls working must be those that the host runs.

use std::process::Command;

use super::Host;
use crate::lab::{Claude, Codex, Gemini, Model, Reply, Session, installed};
use crate::support::{Folder, Sandbox, Value, feed, hooks, json, labels};

/// A command that notes its word, so that every host's hooks can be followed alike.
fn note(sandbox: &Sandbox, word: &str) -> String {
    format!("echo {word} >>{}/notes", sandbox.root.as_str())
}

fn noting(sandbox: &Sandbox, host: Host, word: &str) -> Value {
    hooks(host.event("Stop"), &[&note(sandbox, word)])
}

fn skill(name: &str, command: &str) -> String {
    format!(
        "---\nname: {name}\ndescription: d\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: {command}\n---\nGo.\n"
    )
}

fn using(skills: &[&str]) -> Model {
    Model::new(
        skills
            .iter()
            .map(|name| Reply::tool("Skill", json!({"skill": name}))),
    )
}

fn git(sandbox: &Sandbox, folder: &Folder, script: &str) {
    let script = format!(
        "git() {{ command git -c user.name=t -c user.email=t@example.invalid \"$@\"; }}; {script}"
    );
    feed(
        Command::new("sh")
            .args(["-ec", &script])
            .current_dir(folder)
            .env("HOME", sandbox.home.as_str()),
        "",
    )
    .exits(0);
}

/// Commits a folder, and returns an address under which git finds it.
fn publish(sandbox: &Sandbox, folder: &Folder) -> String {
    sandbox.link_tools(&["git"]);
    let address = format!(
        "https://git.invalid/{}.git",
        folder.file_name().unwrap().display()
    );
    let alias = format!(
        "git config --global url.{}.insteadOf {address}",
        folder.as_str()
    );
    git(
        sandbox,
        folder,
        &format!("git init -q; git add -A; git commit -qm first; {alias}"),
    );
    address
}

/// Commits what the project has so far, and returns a worktree of that.
fn add_worktree(sandbox: &Sandbox) -> Folder {
    let script = "git init -q; git add -A; git commit -qm first --allow-empty; git worktree add -q ../linked";
    git(sandbox, &sandbox.project, script);
    sandbox.root.folder("linked")
}

fn skills_folder_plugin(
    sandbox: &Sandbox,
    above: &Folder,
    folder: &str,
    manifest: &Value,
) -> Folder {
    let plugin = above.folder("skills").folder(folder);
    plugin.write_json(".claude-plugin/plugin.json", manifest);
    plugin.write_json("hooks/hooks.json", &noting(sandbox, Host::Claude, folder));
    plugin
}

/// A marketplace NAME with one plugin NAME, whose hook notes that name.
fn marketplace(sandbox: &Sandbox, name: &str) -> Folder {
    let market = sandbox.root.folder(name);
    let catalogue = json!({"name": name, "owner": {"name": "tests"}, "plugins": [{"name": name, "source": "./p"}]});
    market.write_json(".claude-plugin/marketplace.json", &catalogue);
    market.write_json(
        "p/.claude-plugin/plugin.json",
        &json!({"name": name, "version": "1.0.0"}),
    );
    market.write_json("p/hooks/hooks.json", &noting(sandbox, Host::Claude, name));
    market
}

fn install(sandbox: &Sandbox, name: &str, source: &str) {
    Claude(sandbox)
        .run(&["plugin", "marketplace", "add", source])
        .exits(0);
    Claude(sandbox)
        .run(&["plugin", "install", &format!("{name}@{name}")])
        .exits(0);
}

/// hookwright is asked first, since a host may put its own files right as it starts.
#[track_caller]
fn assert_agreement<T>(sandbox: &Sandbox, count: usize, turn: impl FnOnce() -> T) -> T {
    let working = sandbox
        .listed()
        .into_iter()
        .filter(|hook| hook["state"] == "works");
    let mut listed: Vec<_> = working
        .map(|hook| hook["summary"].as_str().unwrap().to_owned())
        .collect();
    sandbox.root.write("notes", "");
    let outcome = turn();
    let mut ran: Vec<_> = sandbox
        .root
        .read("notes")
        .lines()
        .map(|word| note(sandbox, word))
        .collect();
    listed.sort();
    ran.sort();
    assert_eq!(listed, ran, "in {}", sandbox.project.as_str());
    assert_eq!(ran.len(), count, "{ran:?}");
    outcome
}

#[track_caller]
fn assert_claude_agrees(sandbox: &Sandbox, count: usize, skills: &[&str]) -> Session {
    assert_agreement(sandbox, count, || Claude(sandbox).turn(&using(skills)))
}

#[test]
fn claude_loads_from_subfolders_and_worktrees_what_list_says() {
    let mut sandbox = Sandbox::new();
    let (root, says) = (sandbox.project.clone(), |sandbox: &Sandbox, word| {
        noting(sandbox, Host::Claude, word)
    });
    sandbox.user_settings(&json!({}));
    sandbox.project_settings(&says(&sandbox, "shared"));
    root.write(
        ".claude/skills/tracked/SKILL.md",
        skill("tracked", &note(&sandbox, "tracked")),
    );
    skills_folder_plugin(
        &sandbox,
        &root.folder(".claude"),
        "folder",
        &json!({"name": "ours"}),
    );
    let worktree = add_worktree(&sandbox);
    sandbox.local_settings(&says(&sandbox, "local"));
    root.write(
        ".claude/skills/untracked/SKILL.md",
        skill("untracked", &note(&sandbox, "untracked")),
    );
    root.write(
        ".claude/commands/command.md",
        skill("command", &note(&sandbox, "command")),
    );
    root.write_json("own/.claude/settings.json", &says(&sandbox, "own"));
    worktree.write_json(".claude/settings.local.json", &says(&sandbox, "worktree"));
    let skills = ["tracked", "untracked", "command"];
    assert_claude_agrees(&sandbox, 5, &skills);

    let trust = json!({"projects": {root.as_str(): {"hasTrustDialogAccepted": true}}});
    sandbox.claude.merge_json(".claude.json", &trust);
    let starts = [
        (root.folder("plain"), 4),
        (root.folder("own"), 5),
        (root, 6),
        (worktree.folder("plain"), 3),
    ];
    for (start, count) in starts.into_iter().chain([(worktree, 6)]) {
        sandbox.project = start;
        assert_claude_agrees(&sandbox, count, &skills);
    }
    sandbox.project.remove(".claude/settings.json");
    assert_claude_agrees(&sandbox, 5, &skills);
    assert_eq!(labels(&sandbox.status()), ["warning unread-file"]);
}

#[test]
fn claude_loads_the_skills_commands_and_skills_folder_plugins_that_list_says() {
    let sandbox = Sandbox::new();
    let write = |folder: &Folder, file: &str, name: &str| {
        folder.write(file, skill(name, &note(&sandbox, name)))
    };
    let manifest = json!({"name": "named", "skills": ["./more", "./one"]});
    let plugin = skills_folder_plugin(&sandbox, &sandbox.claude, "folder", &manifest);
    for (file, name) in [
        ("more/a/SKILL.md", "a"),
        ("one/SKILL.md", "one"),
        ("commands/c.md", "c"),
        ("SKILL.md", "top"),
    ] {
        write(&plugin, file, name);
    }
    write(&sandbox.claude, "commands/x/y/deep.md", "deep");
    for (folder, manifest) in [
        ("twin", json!({"name": "pair"})),
        ("other-twin", json!({"name": "pair"})),
        ("nameless", json!({})),
        ("off", json!({"name": "other"})),
    ] {
        skills_folder_plugin(&sandbox, &sandbox.claude, folder, &manifest);
    }
    sandbox.user_settings(
        &json!({"enabledPlugins": {"folder@skills-dir": false, "other@skills-dir": false}}),
    );
    let session = assert_claude_agrees(
        &sandbox,
        6,
        &["named:a", "named:one", "named:c", "folder", "x:y:deep"],
    );
    assert!(!session.model_saw("Unknown skill"), "{session:?}");
}

#[test]
fn claude_names_a_skills_folders_to_its_hooks_as_fire_does() {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    let files = [
        (
            "skills/root/SKILL.md",
            "root",
            "echo ${CLAUDE_PLUGIN_ROOT} $CLAUDE_PLUGIN_DATA",
        ),
        ("skills/data/SKILL.md", "data", "echo ${CLAUDE_PLUGIN_DATA}"),
        (
            "commands/command.md",
            "command",
            "echo ${CLAUDE_PLUGIN_ROOT} command",
        ),
    ];
    for (file, name, command) in files {
        sandbox
            .project
            .write(format!(".claude/{file}"), skill(name, command));
    }
    let session = Claude(&sandbox).turn(&using(&files.map(|(_, name, _)| name)));
    let fired = Host::Claude.fire(&sandbox, "Stop", ".", &[]);
    let mut real: Vec<_> = session.hooks.iter().map(|hook| &*hook.stdout).collect();
    let ours = fired["hooks"].as_array().unwrap().iter();
    let mut ours: Vec<_> = ours
        .map(|hook| hook["stdout"].as_str().unwrap_or_default())
        .collect();
    real.sort_unstable();
    ours.sort_unstable();
    assert_eq!(ours, real);
    assert_eq!(real.len(), files.len());
}

#[test]
fn claude_runs_the_copy_of_a_plugin_that_list_names() {
    let mut sandbox = Sandbox::new();
    let file = marketplace(&sandbox, "file");
    install(
        &sandbox,
        "file",
        file.join(".claude-plugin/marketplace.json")
            .to_str()
            .unwrap(),
    );
    file.write_json(
        "p/hooks/hooks.json",
        &noting(&sandbox, Host::Claude, "source-not-copy"),
    );
    install(
        &sandbox,
        "cloned",
        &publish(&sandbox, &marketplace(&sandbox, "cloned")),
    );
    for name in [
        "plugins/installed_plugins.json",
        "plugins/known_marketplaces.json",
    ] {
        sandbox.claude.write(
            name,
            sandbox
                .claude
                .read(name)
                .replace(sandbox.home.as_str(), "/Users/someone"),
        );
    }
    assert_claude_agrees(&sandbox, 2, &[]);

    let seed = sandbox.root.folder("seed");
    std::fs::rename(sandbox.claude.join("plugins"), &seed).unwrap();
    sandbox.claude.write_json(
        "settings.json",
        &json!({"enabledPlugins": {"cloned@cloned": true}}),
    );
    sandbox.set_env("CLAUDE_CODE_PLUGIN_SEED_DIR", &seed);
    let before_first_start = sandbox.listed();
    // A headless first start registers the seed's plugin too late for its own turn.
    Claude(&sandbox).turn(&Model::default());
    assert_eq!(sandbox.listed(), before_first_start);
    assert_claude_agrees(&sandbox, 1, &[]);

    sandbox.environment.remove("CLAUDE_CODE_PLUGIN_SEED_DIR");
    sandbox.user_settings(&json!({"env": {"CLAUDE_CODE_PLUGIN_CACHE_DIR": seed.as_str()}}));
    assert_claude_agrees(&sandbox, 1, &[]);
}

#[test]
fn claude_spares_the_hooks_that_list_takes_for_managed() {
    let sandbox = Sandbox::new();
    for name in ["vetted", "mine"] {
        install(&sandbox, name, marketplace(&sandbox, name).as_str());
    }
    sandbox.user_settings(&noting(&sandbox, Host::Claude, "user"));
    let mut policy = noting(&sandbox, Host::Claude, "managed");
    policy["enabledPlugins"] = json!({"vetted@vetted": true});
    // The host reads its policy only from /etc, so it starts in a mount namespace of its own with ours laid over that.
    let turn = || {
        let script =
            r#"mount -t overlay overlay -o "lowerdir=$1/etc:/etc" /etc && exec "$2" "$3" -p hi"#;
        let mut command = Command::new("unshare");
        command.args([
            "--mount",
            "--propagation=private",
            "sh",
            "-c",
            script,
            "sh",
            sandbox.system.as_str(),
        ]);
        command.args([
            concat!(env!("CARGO_MANIFEST_DIR"), "/lab/run-claude.sh"),
            sandbox.root.as_str(),
        ]);
        feed(command.env("HOOKWRIGHT_LAB", installed("")), "").exits(0)
    };
    for (managed, user, count) in [(true, false, 2), (false, true, 2)] {
        policy["allowManagedHooksOnly"] = managed.into();
        sandbox
            .system
            .write_json("etc/claude-code/managed-settings.json", &policy);
        sandbox.user_settings(&json!({"disableAllHooks": user}));
        assert_agreement(&sandbox, count, turn);
    }
}

#[test]
fn codex_loads_a_worktrees_hooks_and_approvals_as_list_says() {
    let mut sandbox = Sandbox::new();
    let worktree = add_worktree(&sandbox);
    Host::Codex.declare(&sandbox, &noting(&sandbox, Host::Codex, "main"));
    let hook = Codex(&sandbox).list()["hooks"][0].clone();
    sandbox.codex_approves(
        hook["key"].as_str().unwrap(),
        hook["currentHash"].as_str().unwrap(),
    );
    sandbox.project = worktree;
    let turn = || Codex(&sandbox).exec_with(&Model::default(), &["hi"]);
    assert_agreement(&sandbox, 0, turn);
    sandbox.project.write_json(
        ".codex/hooks.json",
        &noting(&sandbox, Host::Codex, "worktree"),
    );
    assert_agreement(&sandbox, 1, turn);
}

#[test]
fn gemini_loads_what_list_says_and_complains_of_what_status_does() {
    let mut sandbox = Sandbox::new();
    let source = sandbox.root.folder("extension");
    source.write_json(
        "gemini-extension.json",
        &json!({"name": "e", "version": "1.0.0"}),
    );
    source.write_json(
        "hooks/hooks.json",
        &hooks("BeforeAgent", &["python3 \"${extensionPath}/a.py\""]),
    );
    source.write("a.py", "");
    Gemini(&sandbox)
        .run(&[
            "extensions",
            "install",
            &publish(&sandbox, &source),
            "--consent",
        ])
        .exits(0);
    sandbox.bin.symlink("python", "/usr/bin/python3");
    assert!(
        Gemini(&sandbox).turn(&Model::default()).requests.is_empty(),
        "a dead python3 blocks the prompt"
    );
    sandbox
        .run(&["patch", "--verbose"])
        .exits(0)
        .prints("repaired[dead-interpreter]");
    assert_eq!(
        Gemini(&sandbox)
            .turn(&Model::default())
            .hook("BeforeAgent")
            .code,
        Some(0)
    );
    sandbox.gemini.remove("extensions");

    let mut settings = noting(&sandbox, Host::Gemini, "project");
    settings["hooks"]["enabled"] = true.into();
    Host::Gemini.declare(&sandbox, &settings);
    assert_agreement(&sandbox, 1, || Gemini(&sandbox).turn(&Model::default()))
        .output
        .complains("hooks.enabled");
    assert_eq!(labels(&sandbox.status()), ["warning invalid-entry"]);
    sandbox.project = sandbox.project.folder("plain");
    assert_agreement(&sandbox, 0, || Gemini(&sandbox).turn(&Model::default()));
}
