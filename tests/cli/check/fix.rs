//! `check --fix`.

use super::{found, plugin, plugin_in, report, rooted};
use crate::support::{Sandbox, Value, hooks, json, labels};

#[test]
fn it_makes_the_smallest_portable_edits_in_one_pass_and_a_dry_run_only_shows_them() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &[]);
    let file = |event: &str, command: &str, timeout: u32| {
        let handler = format!(
            r#"{{"type":"command","command":"{}", "timeout" : {timeout}}}"#,
            rooted(command)
        );
        format!(
            "{{\r\n\t\"description\": \"\\u00e9\", \"hooks\": {{\"{event}\": [{{\"hooks\": [{handler}]}}]}}\r\n}}"
        )
    };
    plugin.write(
        "hooks/hooks.json",
        format!(
            "\u{feff}{}",
            file("pretooluse", "R/b.sh && node a.js", 30000)
        ),
    );
    plugin.write("b.sh", "#!/bin/sh\r\nexit 0\r\n");
    let before = plugin.snapshot();
    let dry_run = sandbox.run(&["check", "--dry-run"]).exits(1).prints("+++ ");
    assert_eq!(
        dry_run.stdout.contains("mode 644 becomes 755"),
        cfg!(unix),
        "only Unix has an exec bit to set"
    );
    before.assert_unchanged();

    sandbox.run(&["check", "--fix"]).exits(0);
    assert_eq!(
        plugin.read("hooks/hooks.json"),
        file("PreToolUse", r#"\"R/b.sh\" && node \"R/a.js\""#, 30)
    );
    assert_eq!(
        (before.changed(), plugin.read("b.sh")),
        (
            vec!["b.sh".into(), "hooks/hooks.json".into()],
            "#!/bin/sh\nexit 0\n".into()
        )
    );
    let fixed = sandbox.root.snapshot();
    sandbox.run(&["check", "--fix"]).exits(0);
    fixed.assert_unchanged();
    assert!(!sandbox.home.join(".hookwright").exists());
}

#[test]
fn where_only_the_launcher_helps_it_recommends_vendor() {
    let sandbox = Sandbox::new();
    let before = plugin(&sandbox, &["python3 -m json.tool"]).snapshot();
    sandbox
        .run(&["check", "--fix", "--os", "windows"])
        .exits(1)
        .prints("hookwright vendor");
    before.assert_unchanged();
    assert_eq!(found(&sandbox, &[]), "warning dead-interpreter");
}

/// A plugin's hooks, with a root that needs quotes.
fn unquoted() -> Value {
    hooks("PreToolUse", &[&rooted("node R/a.js")])
}

#[test]
fn the_users_own_settings_are_known_as_such_and_left_to_patch() {
    for (variable, folder) in [
        ("UNUSED", ".claude"),
        ("CLAUDE_CONFIG_DIR", "work"),
        ("CODEX_HOME", "cx"),
    ] {
        let mut sandbox = Sandbox::new();
        let own = sandbox.home.folder(folder);
        sandbox.set_env(variable, &own);
        let commands = [
            format!("node '{}'", own.write("hooks/x.js", "\n").display()),
            "node $HOME/y.js".into(),
        ];
        let name = if variable == "CODEX_HOME" {
            "hooks.json"
        } else {
            "settings.json"
        };
        let file = own.write_json(name, &hooks("Stop", &[&commands[0], &commands[1]]));
        let before = sandbox.home.snapshot();
        for path in [file.to_str().unwrap(), own.as_str(), sandbox.home.as_str()] {
            let report = report(&sandbox, &[path, "--fix", "--os", "linux"]);
            assert_eq!(labels(&report), ["error unquoted-path"], "{path}");
            assert_eq!(report["findings"][0]["owner"], "user");
            assert!(
                report["findings"][0]["obstacle"]
                    .as_str()
                    .unwrap()
                    .contains("hookwright patch")
            );
        }
        before.assert_unchanged();
    }
}

#[test]
#[cfg(unix)] // Symlinks.
fn settings_that_are_linked_from_a_repository_keep_their_absolute_paths() {
    let sandbox = Sandbox::new();
    let command = format!(
        "node '{}'",
        sandbox.project.write(".claude/x.js", "\n").display()
    );
    let file = sandbox
        .project
        .write_json(".claude/settings.json", &hooks("Stop", &[&command]));
    sandbox.claude.symlink("settings.json", file);
    let before = sandbox.project.snapshot();
    sandbox.run(&["check", "--fix"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn an_installed_copy_of_a_plugin_is_left_to_patch() {
    let sandbox = Sandbox::new();
    let installed = plugin_in(&sandbox.claude_plugin("demo", &json!({})), &unquoted());
    let before = installed.snapshot();
    sandbox
        .run(&["check", "--fix", installed.as_str()])
        .exits(1)
        .prints("hookwright patch");
    before.assert_unchanged();
}

#[test]
fn no_fix_removes_what_was_meant_as_a_hook() {
    for declared in [
        json!({"Stop": "./h.sh"}),
        json!({"command": "make lint"}),
        json!({"onStop": "sh h.sh"}),
    ] {
        let sandbox = Sandbox::new();
        sandbox.project.write_json(
            ".codex-plugin/plugin.json",
            &json!({"name": "x", "hooks": declared}),
        );
        let before = sandbox.project.snapshot();
        sandbox
            .run(&["check", "--fix"])
            .exits(1)
            .prints("a hook would be lost");
        before.assert_unchanged();
    }
}

#[test]
fn a_fix_after_which_a_hook_is_gone_is_taken_back_and_the_others_are_made() {
    // Once Codex accepts the manifest's path, it leaves out the default file.
    let sandbox = Sandbox::new();
    let plugin = &sandbox.project;
    plugin.write_json(
        ".codex-plugin/plugin.json",
        &json!({"name": "x", "hooks": "more.json"}),
    );
    plugin.write_json("more.json", &hooks("Stop", &["echo more"]));
    plugin.write_json("hooks/hooks.json", &hooks("pretooluse", &["echo guard"]));
    let before = plugin.snapshot();
    sandbox
        .run(&["check", "--fix"])
        .exits(1)
        .prints("a hook would be lost");
    assert_eq!(before.changed(), ["hooks/hooks.json"]);
    assert_eq!(
        plugin.read_json("hooks/hooks.json"),
        hooks("PreToolUse", &["echo guard"])
    );
}

#[test]
fn only_what_a_host_loads_is_fixed_unless_it_is_named() {
    let sandbox = Sandbox::new();
    let top = plugin_in(&sandbox.project, &unquoted());
    for folder in [
        "backup",
        "demo.bak",
        "tests/fixtures/broken",
        "plugins/db-backup",
        "plugins/other",
    ] {
        plugin_in(&top.folder(folder), &unquoted());
    }
    let offered = json!([{"name": "db", "source": "./plugins/db-backup"}]);
    top.write_json(
        ".claude-plugin/marketplace.json",
        &json!({"name": "market", "plugins": offered}),
    );
    for file in [
        "v1/hooks/hooks.json",
        "hooks/draft.json",
        ".claude-plugin/hooks/hooks.json",
    ] {
        top.write_json(file, &unquoted());
    }
    top.write_json("old/.claude/settings.json", &hooks("stop", &["true"]));
    let before = top.snapshot();
    sandbox
        .run(&["check", "--fix"])
        .exits(1)
        .prints("name them on the command line");
    let loaded = [
        "hooks/hooks.json",
        "plugins/db-backup/hooks/hooks.json",
        "plugins/other/hooks/hooks.json",
    ];
    assert_eq!(before.changed(), loaded);

    let before = top.snapshot();
    sandbox
        .run(&[
            "check",
            "--fix",
            "backup",
            "hooks/draft.json",
            ".claude-plugin/hooks/hooks.json",
        ])
        .exits(1);
    assert_eq!(
        before.changed(),
        ["backup/hooks/hooks.json", "hooks/draft.json"]
    );
}

#[test]
fn a_command_is_put_under_bash_only_where_it_stays_readable() {
    let sandbox = Sandbox::new();
    let commands = [
        "[[ -f a ]] || true",
        "[[ -f 'a b' ]] || true",
        "[[ -f a ]]\ntrue",
    ];
    let plugin = plugin(&sandbox, &commands);
    sandbox.run(&["check", "--fix"]).exits(1);
    let expected = ["bash -c '[[ -f a ]] || true'", commands[1], commands[2]];
    assert_eq!(
        plugin.read_json("hooks/hooks.json"),
        hooks("PreToolUse", &expected)
    );
}

#[test]
fn a_line_end_rule_covers_one_script_and_is_no_matter_to_git_bash() {
    let sandbox = Sandbox::new();
    let plugin = plugin(
        &sandbox,
        &[r#""R/a.sh""#, r#""R/my bin/{b}.sh""#, r#""R/lib/c.sh""#],
    );
    plugin.folder(".git");
    plugin.script("my bin/{b}.sh", "#!/bin/sh\n");
    plugin.script("lib/c.sh", "#!/bin/sh\n");
    plugin.write("lib/.gitattributes", "*.{sh,bash} text eol=lf\n");
    assert_eq!(found(&sandbox, &["--os", "windows"]), "");
    assert_eq!(found(&sandbox, &[]), "warning crlf");
    assert_eq!(found(&sandbox, &["--fix"]), "");
    assert_eq!(
        plugin.read(".gitattributes"),
        "/a.sh text eol=lf\n\"/my bin/{b}.sh\" text eol=lf\n"
    );
    assert_eq!(
        plugin.read("lib/.gitattributes"),
        "*.{sh,bash} text eol=lf\n/c.sh text eol=lf\n"
    );
}

#[test]
fn line_ends_are_pinned_for_all_that_a_hook_sources_or_for_none() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &[r#"bash "R/x.sh""#]);
    plugin.folder(".git");
    plugin.write("x.sh", "#!/bin/bash\n. \"$(cat where)\"\n");
    sandbox
        .run(&["check", "--fix"])
        .exits(0)
        .prints("each file that the hook sources");
    assert!(!plugin.join(".gitattributes").exists());
}

#[test]
fn a_hook_under_an_invented_event_is_not_reshaped() {
    let sandbox = Sandbox::new();
    let file = json!({"hooks": {"PreToolUse:Edit": {"command": "true"}}});
    sandbox.project.write_json(".claude/settings.json", &file);
    sandbox
        .run(&["check", "--fix"])
        .exits(1)
        .prints("a name that is no event");
    assert_eq!(sandbox.project.read_json(".claude/settings.json"), file);
}

#[test]
fn a_fix_that_cannot_be_staged_says_why() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &[r#"bash "R/a.sh""#]);
    plugin.folder(".git");
    // As in UTF-16, which Windows PowerShell writes. No line can be added to such a file.
    plugin.write(".gitattributes", "#\0\n\0");
    let before = plugin.snapshot();
    for flag in ["--dry-run", "--fix"] {
        sandbox
            .run(&["check", flag])
            .prints("--fix leaves it, because .gitattributes holds bytes that are not valid text.");
    }
    before.assert_unchanged();
}
