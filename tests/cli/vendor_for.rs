//! `vendor --for`, with stand-ins for the launchers. The real hosts load its files in `tests/packages`.

use hookwright_protocol::wrapped::LATER_OPTIONS;

use crate::support::{Output, Sandbox, hooks, json};
use crate::vendor::release;

const GUARD: &str = r#"node "${CLAUDE_PLUGIN_ROOT}/a.js""#;
const ALL: [&str; 6] = ["--for", "codex", "--for", "gemini", "--for", "copilot"];

fn plugin() -> Sandbox {
    let sandbox = Sandbox::new();
    let manifest = json!({"name": "demo", "version": "1.2.3"});
    sandbox
        .project
        .write_json(".claude-plugin/plugin.json", &manifest);
    sandbox
        .project
        .write_json("hooks/hooks.json", &hooks("PreToolUse", &[GUARD]));
    sandbox.project.write("a.js", "");
    sandbox
}

fn vendor(sandbox: &Sandbox, flags: &[&str]) -> Output {
    let release = release(sandbox, &LATER_OPTIONS.join(" "));
    sandbox.run(&[&["vendor", ".", "--from", release.as_str()], flags].concat())
}

#[test]
fn each_host_gets_its_manifest_and_each_hook_once() {
    let sandbox = plugin();
    vendor(&sandbox, &ALL).exits(0);
    for (host, manifest) in [
        ("claude", ".claude-plugin/plugin.json"),
        ("codex", ".codex-plugin/plugin.json"),
        ("gemini", "gemini-extension.json"),
        ("copilot", ".github/plugin/plugin.json"),
    ] {
        assert_eq!(sandbox.project.read_json(manifest)["version"], "1.2.3");
        let report = sandbox
            .run(&["check", "--host", host, "--format", "json"])
            .exits(0)
            .json();
        assert!(report["hooks"] != 0, "{host}: {report:#}");
    }
    sandbox.run(&["check", "--strict"]).exits(0);
    let written = sandbox.project.snapshot();
    vendor(&sandbox, &ALL).exits(0);
    written.assert_unchanged();
}

#[test]
fn a_later_run_keeps_the_files_in_step_without_being_told_the_hosts() {
    let sandbox = plugin();
    vendor(&sandbox, &["--for", "codex"]).exits(0);
    sandbox
        .project
        .write_json("hooks/hooks.json", &hooks("Stop", &[GUARD]));
    vendor(&sandbox, &[]).exits(0);
    let file = sandbox.project.read_json("hooks/codex.json");
    let events: Vec<_> = file["hooks"].as_object().unwrap().keys().collect();
    assert_eq!(events, ["Stop"]);
}

#[test]
fn an_authors_own_file_is_not_overwritten() {
    for (file, content) in [
        ("hooks/codex.json", hooks("Stop", &["exit 0"])),
        (
            ".codex-plugin/plugin.json",
            json!({"name": "demo", "hooks": "./mine.json"}),
        ),
    ] {
        let sandbox = plugin();
        sandbox.project.write_json(file, &content);
        let before = sandbox.project.snapshot();
        vendor(&sandbox, &["--for", "codex"])
            .exits(3)
            .complains("your own");
        before.assert_unchanged();
    }
}

#[test]
fn a_launcher_that_cannot_translate_is_refused() {
    let sandbox = plugin();
    let before = sandbox.project.snapshot();
    let old = release(&sandbox, "old");
    sandbox
        .run(&["vendor", ".", "--from", old.as_str(), "--for", "copilot"])
        .exits(3)
        .complains("--written-for");
    before.assert_unchanged();
}
