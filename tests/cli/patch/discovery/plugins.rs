//! Where a plugin, a skill or an extension really lies, and what it is called.

use super::{frontmatter, listed, machine, says};
use crate::patch::{PYTHON, UNQUOTED, plugin};
use crate::support::{Folder, Sandbox, Value, hooks, in_json, json, labels, path_list, slashed};

fn skills_folder_plugin(above: &Folder, folder: &str, name: &str) -> Folder {
    let plugin = above.folder("skills").folder(folder);
    plugin.write_json(".claude-plugin/plugin.json", &json!({"name": name}));
    plugin.write_json("hooks/hooks.json", &says(folder));
    plugin
}

fn ids(sandbox: &Sandbox) -> Vec<String> {
    let owner = |hook: &Value| {
        hook["id"]
            .as_str()
            .unwrap()
            .split(':')
            .next()
            .unwrap()
            .into()
    };
    sandbox.listed().iter().map(owner).collect()
}

#[test]
fn a_skills_folder_plugin_goes_by_the_name_in_its_manifest() {
    let sandbox = machine();
    skills_folder_plugin(&sandbox.claude, "folder", "named");
    assert_eq!(ids(&sandbox), ["named@skills-dir"]);
    sandbox.user_settings(&json!({"enabledPlugins": {"folder@skills-dir": false}}));
    assert_eq!(listed(&sandbox), ["plugin folder works"]);
    sandbox.user_settings(&json!({"enabledPlugins": {"named@skills-dir": false}}));
    assert_eq!(listed(&sandbox), ["plugin folder disabled"]);
}

#[test]
fn a_skills_folder_plugin_with_no_name_or_a_taken_one_does_not_load() {
    let sandbox = machine();
    sandbox.claude_plugin("taken", &says("installed"));
    skills_folder_plugin(&sandbox.claude, "second", "taken");
    skills_folder_plugin(&sandbox.claude, "nameless", "").write(".claude-plugin/plugin.json", "{}");
    assert_eq!(
        listed(&sandbox),
        [
            "plugin installed works",
            "plugin nameless broken",
            "plugin second disabled"
        ]
    );
    assert_eq!(
        labels(&sandbox.status()),
        ["error invalid-entry", "warning unread-file"]
    );
}

#[test]
fn a_projects_skills_folder_plugin_runs_once_the_project_is_trusted() {
    let sandbox = machine();
    skills_folder_plugin(&sandbox.project.folder(".claude"), "ours", "ours");
    assert_eq!(listed(&sandbox), ["plugin ours disabled"]);
    sandbox
        .run(&["status", "--verbose"])
        .exits(0)
        .prints("trust this project");
    let trust = json!({"projects": {sandbox.project.as_str(): {"hasTrustDialogAccepted": true}}});
    sandbox.claude.write_json(".claude.json", &trust);
    assert_eq!(listed(&sandbox), ["plugin ours works"]);
}

#[test]
fn commands_and_the_skills_that_a_manifest_names_are_read() {
    let sandbox = machine();
    sandbox
        .claude
        .write("commands/a/b/mine.md", frontmatter("echo a"));
    #[cfg(unix)] // Symlinks.
    sandbox
        .claude
        .symlink("commands/a/loop", sandbox.claude.join("commands/a"));
    sandbox
        .project
        .write(".claude/commands/ours.md", frontmatter("echo b"));
    let plugin = sandbox.claude_plugin("p", &json!({}));
    plugin.merge_json(
        ".claude-plugin/plugin.json",
        &json!({"skills": ["./more", "./one", "./skills/", "../x"]}),
    );
    for (file, word) in [
        ("more/s", "c"),
        ("one", "d"),
        ("skills/s2", "e"),
        ("../x", "outside"),
    ] {
        plugin.write(
            format!("{file}/SKILL.md"),
            frontmatter(&format!("echo {word}")),
        );
    }
    plugin.write("commands/theirs.md", frontmatter("echo f"));
    sandbox
        .claude_plugin("single", &json!({}))
        .write("SKILL.md", frontmatter("echo g"));
    let expected = [
        "a works",
        "b works",
        "c works",
        "d works",
        "e works",
        "f disabled",
        "g works",
    ];
    assert_eq!(
        listed(&sandbox),
        expected.map(|rest| format!("skill {rest}"))
    );
    assert!(ids(&sandbox).contains(&"skill/single@market".into()));
}

#[test]
fn a_placeholder_that_a_skill_or_command_does_not_get_is_refused() {
    let sandbox = machine();
    sandbox.claude.write(
        "skills/s/SKILL.md",
        frontmatter("echo ${CLAUDE_PLUGIN_DATA}"),
    );
    sandbox
        .claude
        .write("commands/c.md", frontmatter("echo ${CLAUDE_PLUGIN_ROOT}"));
    assert_eq!(labels(&sandbox.status()), ["error invalid-entry"; 2]);
}

#[test]
fn a_skill_outside_any_plugin_has_its_own_folder_for_a_root() {
    let sandbox = machine();
    sandbox.claude.write(
        "skills/s/SKILL.md",
        frontmatter("sh \"${CLAUDE_PLUGIN_ROOT}/a.sh\""),
    );
    sandbox
        .run(&["status", "--verbose"])
        .exits(1)
        .prints("skills/s/a.sh does not exist");
    sandbox.claude.write("skills/s/a.sh", "true\n");
    assert!(labels(&sandbox.status()).is_empty());
}

#[test]
fn fire_gives_a_skill_its_own_folder() {
    let sandbox = machine();
    sandbox.project.write(
        ".claude/skills/s/SKILL.md",
        frontmatter("echo ${CLAUDE_PLUGIN_ROOT}"),
    );
    let fired = sandbox
        .run(&["fire", "Stop", ".", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(
        fired["hooks"][0]["stdout"],
        format!("{}/.claude/skills/s\n", slashed(&sandbox.project))
    );
}

#[test]
fn a_plugin_of_a_marketplace_that_is_a_file_runs_from_its_source() {
    let sandbox = machine();
    sandbox.claude_plugin("p", &says("copy"));
    let market = sandbox.home.folder("work/market");
    let catalogue = json!({"plugins": [{"name": "p", "source": "./plugins/p"}]});
    let source = json!({"source": "file", "path": market.write_json("any/list.json", &catalogue)});
    market.write_json("plugins/p/hooks/hooks.json", &says("source"));
    let known = json!({"market": {"source": source, "installLocation": market.as_str()}});
    sandbox
        .claude
        .write_json("plugins/known_marketplaces.json", &known);
    assert_eq!(listed(&sandbox), ["plugin source works"]);
}

#[test]
fn a_registry_that_names_another_home_leads_to_this_ones_cache() {
    for other in ["/Users/someone", r"C:\\Users\\someone"] {
        let sandbox = machine();
        let plugin = plugin(&sandbox, "p", &[UNQUOTED]);
        for file in [
            "plugins/installed_plugins.json",
            "plugins/known_marketplaces.json",
        ] {
            let moved = sandbox
                .claude
                .read(file)
                .replace(&in_json(sandbox.home.as_str()), other);
            let (from, to) = if other.starts_with('C') {
                ("/", r"\\")
            } else {
                (r"\\", "/")
            };
            sandbox.claude.write(file, moved.replace(from, to));
        }
        sandbox
            .run(&["patch", "--verbose"])
            .exits(0)
            .prints("repaired[unquoted-path]");
        assert!(!plugin.read("hooks/hooks.json").contains(UNQUOTED));
    }
}

#[test]
fn a_seeds_plugin_is_judged_in_place_and_never_written() {
    let mut sandbox = machine();
    plugin(&sandbox, "p", &[PYTHON]);
    let (registry, seed) = (
        sandbox.claude.read("plugins/installed_plugins.json"),
        sandbox.root.join("seed"),
    );
    std::fs::rename(sandbox.claude.join("plugins"), seed).unwrap();
    let seed = sandbox.root.folder("seed");
    let variable = json!({"env": {"CLAUDE_CODE_PLUGIN_SEED_DIR": seed.as_str()}});
    sandbox.project_settings(&variable);
    assert!(listed(&sandbox).is_empty(), "a project cannot name a seed");

    sandbox.set_env(
        "CLAUDE_CODE_PLUGIN_SEED_DIR",
        path_list(&[&"/no/such/seed", &seed]),
    );
    let before = seed.snapshot();
    sandbox
        .run(&["patch", "--shared", "--verbose"])
        .exits(1)
        .prints("dead-interpreter");
    // After its first start the host has a record, which names a folder that it never makes.
    sandbox
        .claude
        .write("plugins/installed_plugins.json", registry);
    sandbox.environment.remove("CLAUDE_CODE_PLUGIN_SEED_DIR");
    sandbox.user_settings(&variable);
    sandbox
        .run(&["patch", "--shared", "--verbose"])
        .exits(1)
        .prints("dead-interpreter");
    assert_eq!(sandbox.listed().len(), 1);
    before.assert_unchanged();
}

#[test]
fn an_extension_that_gemini_cloned_is_repaired_and_the_users_own_clone_is_not() {
    let sandbox = machine();
    let [installed, own] = ["installed", "own"].map(|name| {
        let extension = sandbox.gemini_extension(
            name,
            &hooks("BeforeAgent", &["python3 \"${extensionPath}/a.py\""]),
        );
        extension.write("a.py", "print()\n");
        // An index that cannot be read counts as tracking every file.
        extension.write(".git/index", "DIRC");
        extension
    });
    let record = json!({"source": "https://git.invalid/e.git", "type": "git"});
    installed.write_json(".gemini-extension-install.json", &record);
    let before = [installed.snapshot(), own.snapshot()];
    sandbox.run(&["heal"]).exits(0);
    assert!(
        installed
            .read("hooks/hooks.json")
            .contains(" run --host gemini ")
    );
    before[1].assert_unchanged();
    sandbox.run(&["restore"]).exits(0);
    before[0].assert_unchanged();
}

#[test]
fn a_plugin_that_nothing_enables_here_does_not_run_and_is_still_repaired() {
    let sandbox = machine();
    plugin(&sandbox, "p", &[UNQUOTED]);
    sandbox.claude.write_json("settings.json", &json!({}));
    sandbox
        .run(&["patch", "--verbose"])
        .exits(0)
        .prints("repaired[unquoted-path]");
    assert_eq!(sandbox.listed()[0]["state"], "disabled");
}
