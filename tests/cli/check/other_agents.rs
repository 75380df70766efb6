//! What belongs to an agent that hookwright does not know is neither judged nor edited.

use super::{found, plugin_in, report};
use crate::support::{Sandbox, hooks, json};

#[test]
fn a_manifest_or_folder_that_is_not_known_is_not_claude_codes() {
    for (manifest, file) in [
        (".factory-plugin/plugin.json", "hooks/hooks.json"),
        (".newagent-plugin/plugin.json", "hooks/hooks.json"),
        ("kimi.plugin.json", "hooks/extra.json"),
        ("newagent-extension.json", "hooks/hooks.json"),
        ("README.json", "kimi.plugin.json"),
        ("README.json", ".newagent-plugin/plugin.json"),
        ("README.json", ".newagent/settings.json"),
        ("README.json", ".newagent/hooks/hooks.json"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.project.write_json(manifest, &json!({"name": "x"}));
        sandbox
            .project
            .write_json(file, &hooks("SessionStart", &["cmd.exe /c echo hi"]));
        let before = sandbox.project.snapshot();
        for path in [".", file] {
            assert_eq!(
                found(&sandbox, &[path, "--fix"]),
                "note other-host",
                "{manifest} {file} {path}"
            );
        }
        before.assert_unchanged();
    }
}

#[test]
fn a_plugin_for_both_is_still_judged_and_so_is_one_whose_host_is_named() {
    let sandbox = Sandbox::new();
    let plugin = plugin_in(&sandbox.project, &hooks("stop", &["true"]));
    plugin.write_json(".factory-plugin/plugin.json", &json!({"name": "x"}));
    assert_eq!(found(&sandbox, &[]), "error unknown-event");
    plugin.remove(".claude-plugin");
    assert_eq!(
        found(&sandbox, &["--host", "claude"]),
        "error unknown-event"
    );
}

#[test]
fn a_file_in_a_hosts_folder_is_that_hosts_whatever_the_repository_is_called() {
    let sandbox = Sandbox::new();
    sandbox.project.write_json(
        "codex-setup/.claude/settings-qwen.json",
        &hooks("Stop", &["true"]),
    );
    assert_eq!(report(&sandbox, &[])["hosts"], json!(["claude"]));
}

#[test]
fn a_template_may_get_its_scripts_from_another_layer() {
    for (project, other, expected) in [
        ("templates/a", "templates/common", "warning missing-script"),
        ("stacks/a", "stacks/base", "warning missing-script"),
        ("packages/a", "packages/b", "error missing-script"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .project
            .folder(project)
            .write_json(".claude/settings.json", &hooks("Stop", &["node bin/a.js"]));
        sandbox.project.folder(other).write("bin/a.js", "\n");
        assert_eq!(found(&sandbox, &[]), expected, "{project}");
    }
}
