//! The hooks that hookwright lists as working are those that Claude Code runs, in layouts that the host made itself.

use std::process::Command;

use crate::lab::{Claude, Model, Reply};
use crate::support::{Folder, Sandbox, Value, feed, hooks, json};

fn says(event: &str, word: &str) -> Value {
    hooks(event, &[&format!("echo {word}")])
}

/// A marketplace whose one plugin has hooks in a file, in its manifest, and in the marketplace's entry.
fn marketplace(sandbox: &Sandbox, name: &str) -> Folder {
    let market = sandbox.root.folder(name);
    let entry = json!({"name": name, "source": "./p", "hooks": says("Stop", &format!("{name}-entry"))["hooks"]});
    market.write_json(
        ".claude-plugin/marketplace.json",
        &json!({"name": name, "owner": {"name": "tests"}, "plugins": [entry]}),
    );
    let inline = says("UserPromptSubmit", &format!("{name}-inline"));
    market.write_json(
        "p/.claude-plugin/plugin.json",
        &json!({"name": name, "version": "1.0.0", "hooks": inline["hooks"]}),
    );
    market.write_json(
        "p/hooks/hooks.json",
        &says("Stop", &format!("{name}-replaced")),
    );
    market.merge_json(
        "p/hooks/hooks.json",
        &says("SessionStart", &format!("{name}-file")),
    );
    market
}

#[track_caller]
fn assert_agreement(sandbox: &Sandbox, model: &Model, count: usize) {
    let session = Claude(sandbox).turn(model);
    let mut ran: Vec<_> = session
        .hooks
        .iter()
        .map(|hook| format!("echo {}", hook.stdout.trim()))
        .collect();
    let working = sandbox
        .listed()
        .into_iter()
        .filter(|hook| hook["state"] == "works");
    let mut listed: Vec<_> = working
        .map(|hook| hook["summary"].as_str().unwrap().to_owned())
        .collect();
    ran.sort();
    listed.sort();
    assert_eq!(listed, ran);
    assert_eq!(ran.len(), count, "{ran:?}");
}

#[test]
fn plugins_that_the_host_installed_are_read_from_where_they_run() {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["git"]);
    let (local, cloned) = (
        marketplace(&sandbox, "local"),
        marketplace(&sandbox, "cloned"),
    );
    let commit = "git init -q . && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm first";
    feed(
        Command::new("sh")
            .args(["-c", commit])
            .current_dir(&cloned)
            .env("HOME", sandbox.home.as_str()),
        "",
    )
    .exits(0);
    sandbox.home.write(
        ".gitconfig",
        format!(
            "[url \"{}\"]\ninsteadOf = https://git.invalid/cloned.git\n",
            cloned.as_str()
        ),
    );
    for (name, source) in [
        ("local", local.as_str()),
        ("cloned", "https://git.invalid/cloned.git"),
    ] {
        Claude(&sandbox)
            .run(&["plugin", "marketplace", "add", source])
            .exits(0);
        Claude(&sandbox)
            .run(&["plugin", "install", &format!("{name}@{name}")])
            .exits(0);
    }
    local.merge_json(
        "p/hooks/hooks.json",
        &says("SessionStart", "source-not-copy"),
    );
    let catalogue = "plugins/marketplaces/cloned/.claude-plugin/marketplace.json";
    sandbox.claude.write(
        catalogue,
        sandbox
            .claude
            .read(catalogue)
            .replace("cloned-entry", "never-read"),
    );
    let catalogue = ".claude-plugin/marketplace.json";
    local.write(
        catalogue,
        local
            .read(catalogue)
            .replace("local-entry", "catalogue-not-record"),
    );
    let registry = "plugins/installed_plugins.json";
    sandbox.claude.write(
        registry,
        sandbox
            .claude
            .read(registry)
            .replace("echo cloned-entry", "[[ a ]] && echo repaired"),
    );
    sandbox
        .run(&["patch", "--verbose"])
        .exits(0)
        .prints("repaired[wrong-shell]");
    assert!(
        Claude(&sandbox)
            .turn(&Model::says("bye"))
            .hooks
            .iter()
            .any(|hook| hook.stdout == "repaired\n")
    );
    sandbox.run(&["restore"]).exits(0);
    sandbox.claude.write(
        registry,
        sandbox.claude.read(registry).replace("[[ a ]] && ", ""),
    );
    assert_agreement(&sandbox, &Model::says("bye"), 6);

    sandbox.user_settings(&json!({"enabledPlugins": {"local@local": false}}));
    assert_agreement(&sandbox, &Model::says("bye"), 3);
}

#[test]
fn settings_skills_and_skills_folder_plugins_agree_too() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&says("Stop", "user"));
    sandbox.project_settings(&says("Stop", "project"));
    sandbox.local_settings(&says("Stop", "local"));
    sandbox
        .claude
        .write_json("hooks.json", &says("Stop", "never-read"));
    for name in ["on", "off"] {
        sandbox.claude.write_json(
            format!("skills/{name}/.claude-plugin/plugin.json"),
            &json!({"name": name}),
        );
        sandbox.claude.write_json(
            format!("skills/{name}/hooks/hooks.json"),
            &says("Stop", name),
        );
    }
    sandbox.user_settings(&json!({"enabledPlugins": {"off@skills-dir": false}}));
    let skill = |name: &str| {
        format!(
            "---\nname: {name}\ndescription: d\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: echo {name}\n---\nGo.\n"
        )
    };
    sandbox
        .claude
        .write("skills/plain/SKILL.md", skill("plain"));
    sandbox.claude.write(
        "skills/saved/SKILL.md",
        format!("\u{feff}{}", skill("saved").replace('\n', "\r\n")),
    );
    let calls = ["plain", "saved"].map(|name| Reply::tool("Skill", json!({"skill": name})));
    assert_agreement(&sandbox, &Model::new(calls), 6);
}
