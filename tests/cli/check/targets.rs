//! What `check` can be pointed at.

use super::{found, plugin_in, report, rooted};
use crate::support::{Sandbox, hooks, json};

#[test]
fn a_repository_with_many_kinds_is_walked_and_each_can_be_named_alone() {
    let (sandbox, broken) = (
        Sandbox::new(),
        hooks("PreToolUse", &[&rooted("node R/a.js")]),
    );
    let top = &sandbox.project;
    top.folder(".git");
    top.write(".gitignore", "build/\n");
    plugin_in(&top.folder("build/copy"), &broken);
    plugin_in(&top.folder("plugins/one"), &broken);
    let entry = json!({"name": "one", "source": "./plugins/one", "hooks": hooks("Stop", &["[[ a ]]"])["hooks"]});
    top.write_json(
        ".claude-plugin/marketplace.json",
        &json!({"name": "market", "plugins": [entry]}),
    );
    top.write_json("app/.claude/settings.json", &hooks("Stop", &["true"]));
    top.write_json(
        "extension/gemini-extension.json",
        &json!({"name": "e", "version": "1.0.0"}),
    );
    top.write_json(
        "extension/hooks/hooks.json",
        &hooks("BeforeTool", &["echo hi"]),
    );
    top.write_json(
        ".windsurf/hooks.json",
        &json!({"hooks": {"post_write_code": [{"command": "./gone.sh"}]}}),
    );

    assert_eq!(
        found(&sandbox, &[]),
        "error unquoted-path, error wrong-shell, note other-host"
    );
    for (path, count) in [
        (".", 4),
        ("plugins/one/hooks/hooks.json", 1),
        ("app", 1),
        ("extension", 1),
        ("build/copy", 1),
    ] {
        assert_eq!(report(&sandbox, &[path])["hooks"], count, "{path}");
    }
    assert_eq!(
        report(&sandbox, &["plugins/one", "--host", "codex"])["hosts"],
        json!(["codex"])
    );
    assert_eq!(
        found(&sandbox, &[".windsurf/hooks.json"]),
        "note other-host"
    );
}

#[test]
fn ignore_lists_are_read_as_git_reads_them() {
    let (sandbox, sound) = (Sandbox::new(), hooks("Stop", &["true"]));
    let top = &sandbox.project;
    top.folder(".git");
    top.write(".gitignore", "\u{feff}old*\r\n/all/anchored\r\n");
    top.write("all/.gitignore", "!old-but-kept\nnear/\n");
    top.folder("all/own-repository/.git");
    let kept = ["old-but-kept", "deep/anchored", "own-repository/old"];
    for name in kept
        .iter()
        .chain(&["old", "anchored", "deep/near", "node_modules/x"])
    {
        plugin_in(&top.folder("all").folder(name), &sound);
    }
    #[cfg(unix)] // Symlinks.
    top.symlink("all/loop", top.join("all"));
    for path in [".", "all"] {
        assert_eq!(report(&sandbox, &[path])["hooks"], kept.len(), "{path}");
    }
}

#[test]
fn a_script_outside_the_plugin_does_not_reach_its_users() {
    let sandbox = Sandbox::new();
    plugin_in(
        &sandbox.project.folder("plugin"),
        &hooks("Stop", &[&rooted(r#"node "R/../shared.js""#)]),
    );
    sandbox.project.write("shared.js", "\n");
    assert_eq!(found(&sandbox, &[]), "error missing-script");
}

#[test]
fn completions_are_offered_for_each_shell() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Sandbox::new()
            .run(&["completions", shell])
            .exits(0)
            .prints("uninstall")
            .prints("dry-run");
    }
}

#[test]
fn a_brace_in_an_ignore_list_is_a_plain_character() {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox
        .project
        .write(".gitignore", "{a,b}\n{{name}}/\nc[{]\n");
    for name in ["a", "b", "{a,b}", "{{name}}", "c{"] {
        plugin_in(&sandbox.project.folder(name), &hooks("Stop", &["true"]));
    }
    assert_eq!(report(&sandbox, &[])["hooks"], 2);
}
