//! `hookwright.toml`.

use super::{found, plugin, report};
use crate::support::{Sandbox, json};

#[test]
fn a_waiver_covers_its_path_or_hook_and_no_more() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &["jq .a", "jq .b", r#"bash "R/x.sh""#]);
    plugin.write("x.sh", "#!/bin/bash\njq .\n");
    for (scope, left) in [
        ("hook = 'jq .a'", 2),
        ("path = '*.sh'", 2),
        ("path = 'hooks'", 0),
        ("", 0),
    ] {
        plugin.write(
            "hookwright.toml",
            format!("\u{feff}[[check.ignore]]\r\nrule = 'missing-tool'\r\nreason = 'documented'\r\n{scope}"),
        );
        assert_eq!(
            report(&sandbox, &[])["findings"].as_array().unwrap().len(),
            left,
            "{scope}"
        );
    }
    plugin.write(
        "hookwright.toml",
        "[[check.ignore]]\nrule = 'missing-tool'\nreason = 'documented'\nhook = 'jq .c'",
    );
    assert_eq!(
        found(&sandbox, &[]),
        "warning missing-tool, warning unused-waiver"
    );
}

#[test]
fn it_sets_the_default_systems_and_hosts() {
    let sandbox = Sandbox::new();
    plugin(&sandbox, &["[[ a ]]"]).write(
        "hookwright.toml",
        "[check]\nos = ['macos']\nhosts = ['codex']\n",
    );
    let usual = report(&sandbox, &[]);
    assert_eq!(
        json!([usual["os"], usual["hosts"], usual["findings"]]),
        json!([["macos"], ["codex"], []])
    );
    assert_eq!(
        found(&sandbox, &["--os", "linux", "--host", "claude"]),
        "error wrong-shell"
    );
}

#[test]
fn a_mistake_in_it_names_the_line() {
    for (text, cause) in [
        (
            "[[check.ignore]]\nrule = 'crfl'\nreason = 'x'",
            "line 2: no rule is called `crfl`. The nearest is `crlf`",
        ),
        ("[[check.ignore]]\nrule = 'crlf'", "missing field `reason`"),
        ("[check]\n\nos = ['bsd']", "line 3"),
        (
            "[check]\nrequires = ['bun==1']",
            "line 2: `bun==1` is not a requirement",
        ),
        ("version = 2", "update it"),
    ] {
        let sandbox = Sandbox::new();
        plugin(&sandbox, &["true"]).write("hookwright.toml", text);
        sandbox
            .run(&["check"])
            .exits(3)
            .complains("hookwright.toml")
            .complains(cause);
    }
}

#[test]
fn one_above_the_home_is_another_accounts() {
    let sandbox = Sandbox::new();
    let plugin = super::plugin_in(
        &sandbox.home.folder("plugin"),
        &crate::support::hooks("stop", &["true"]),
    );
    let waiver = "[[check.ignore]]\nrule = 'unknown-event'\nreason = 'mine'";
    sandbox.root.write("hookwright.toml", waiver);
    assert_eq!(found(&sandbox, &[plugin.as_str()]), "error unknown-event");
    sandbox.home.write("hookwright.toml", waiver);
    assert_eq!(found(&sandbox, &[plugin.as_str()]), "");
}

#[test]
fn a_waiver_may_name_a_hook_by_the_id_without_its_condition() {
    let sandbox = Sandbox::new();
    let handler = json!({"command": "echo a", "if": "Bash(git *)", "timeout": 30_000});
    sandbox.project.write_json(
        ".claude/settings.json",
        &crate::support::handlers("PreToolUse", [handler]),
    );
    let waiver = "[[check.ignore]]\nrule = 'timeout-unit'\nreason = 'slow'\nhook = 'project:PreToolUse:56b216ed'";
    sandbox.project.write("hookwright.toml", waiver);
    assert_eq!(report(&sandbox, &["--os", "linux"])["waived"], 1);
}
