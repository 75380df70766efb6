//! `patch` and `restore` over real hook files, laid out as installed plugins and as settings, with stand-in scripts.

use crate::configs::configs;
use crate::pinned::{assert_matches, finding_line};
use crate::support::{Folder, Sandbox, Value, json};

/// Every program that a corpus command starts with is a trap or is absent, so that running one would show.
const TRAPS: &str = "npx bunx bun uv go git npm curl gh perl echo cat";

/// A machine with a space in its home, a dead `python3`, a `python` and a `node`.
pub fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in TRAPS.split(' ') {
        sandbox.bin.remove(name);
        sandbox.bin.script(name, trap(&sandbox));
    }
    sandbox.bin.script("python3", "#!/bin/sh\nexit 49\n");
    for name in ["python", "node"] {
        sandbox.stand_in(name);
        sandbox.bin.script(
            name,
            sandbox.bin.read(name).replace(
                "*) printf",
                &format!("*) : > '{}/ran'; printf", sandbox.root.as_str()),
            ),
        );
    }
    sandbox
}

fn trap(sandbox: &Sandbox) -> String {
    format!("#!/bin/sh\n: > '{}/ran'\n", sandbox.root.as_str())
}

/// Puts a stand-in where the file's commands look for each script, with its first line and mode. Shell scripts get CRLF.
pub fn add_scripts(sandbox: &Sandbox, root: &Folder, config: &Value) {
    for script in config["scripts"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|script| script["exists"] == true)
    {
        let named = script["ref"].as_str().unwrap();
        let below_root = if named.starts_with(['$', '~']) {
            named.split_once('/').map_or(named, |(_, rest)| rest)
        } else {
            named
        };
        let first_line = script["shebang"].as_str().unwrap_or("");
        let is_shell = first_line.ends_with("sh");
        let body = if is_shell {
            trap(sandbox)
                .replace("#!/bin/sh", first_line)
                .replace('\n', "\r\n")
        } else {
            format!("{first_line}\n")
        };
        if !below_root.contains("..") && !below_root.starts_with('/') {
            root.write(below_root, body);
            root.chmod(
                below_root,
                if script["git_mode"] == "100755" {
                    0o755
                } else {
                    0o644
                },
            );
        }
    }
}

/// No panic, no hook lost, nothing run, nothing left for a second `patch`, and an exact `restore`.
/// Returns the report of the first `patch`.
#[track_caller]
pub fn assert_safe(sandbox: &Sandbox, folder: &Folder, name: &str) -> Value {
    let ids = || {
        let mut ids: Vec<_> = sandbox
            .listed()
            .iter()
            .map(|hook| hook["id"].as_str().unwrap().to_owned())
            .collect();
        ids.sort();
        ids
    };
    let patch = || {
        let output = sandbox.run(&["patch", "--format", "json"]);
        assert!(
            matches!(output.code, 0 | 1) && output.stderr.is_empty(),
            "{name}: {output:?}"
        );
        output.json()
    };
    let (original, hooks) = (folder.snapshot(), ids());
    let report = patch();
    assert_eq!(ids(), hooks, "{name}");
    let repaired = folder.snapshot();
    assert_eq!(patch()["repaired"], json!([]), "{name}");
    repaired.assert_unchanged();
    assert!(sandbox.run(&["status"]).code <= 1, "{name}");
    sandbox.run(&["restore"]).exits(0);
    original.assert_unchanged();
    assert!(!sandbox.root.join("ran").exists(), "{name} was run");
    report
}

/// A line for each repair in a report of `patch` and for each finding that is left. `config_of` names its file.
fn outcome<'a>(
    sandbox: &Sandbox,
    report: &Value,
    config_of: impl Fn(&Value) -> &'a Value,
) -> String {
    let mut lines = String::new();
    for (key, label) in [("repaired", "repaired"), ("findings", "left")] {
        for finding in report[key].as_array().unwrap() {
            lines += &format!(
                "{label} {}",
                finding_line(sandbox, config_of(finding), finding)
            );
        }
    }
    lines
}

fn claude_files() -> Vec<Value> {
    configs()
        .into_iter()
        .filter(|config| config["host_guess"] == "claude")
        .collect()
}

/// Counted from the file alone: the handlers in the lists of its events.
fn handlers_in(config: &Value) -> usize {
    let file: Value = serde_json::from_str(config["text"].as_str().unwrap()).unwrap();
    let events = file["hooks"]
        .as_object()
        .into_iter()
        .flat_map(|events| events.values());
    let groups = events.flat_map(|groups| groups.as_array().into_iter().flatten());
    groups
        .filter_map(|group| group["hooks"].as_array())
        .flatten()
        .filter(|handler| handler.is_object())
        .count()
}

#[test]
fn as_installed_plugins() {
    let (sandbox, files) = (machine(), claude_files());
    for (number, config) in files.iter().enumerate() {
        let plugin = sandbox.claude_plugin(&format!("p{number}"), &json!({}));
        plugin.write("hooks/hooks.json", config["text"].as_str().unwrap());
        add_scripts(&sandbox, &plugin, config);
    }
    let listed = sandbox.listed();
    for (number, config) in files.iter().enumerate() {
        let own = listed
            .iter()
            .filter(|hook| hook["plugin"] == format!("p{number}@market"))
            .count();
        assert!(own >= handlers_in(config), "{}", config["path"]);
    }
    assert!(
        !sandbox
            .run(&["status", "--verbose"])
            .stdout
            .contains("hookwright's limits"),
        "a real hook is past a limit"
    );
    let report = assert_safe(&sandbox, &sandbox.claude, "all plugins");
    let config_of = |finding: &Value| {
        let number = finding["owner"]
            .as_str()
            .unwrap()
            .trim_start_matches('p')
            .trim_end_matches("@market");
        &files[number.parse::<usize>().unwrap()]
    };
    assert_matches("patch-plugins", &outcome(&sandbox, &report, config_of));
}

#[test]
fn as_user_settings() {
    let mut lines = String::new();
    for config in claude_files()
        .iter()
        .filter(|config| !config["text"].as_str().unwrap().contains("PLUGIN_ROOT"))
    {
        let sandbox = machine();
        sandbox
            .claude
            .write("settings.json", config["text"].as_str().unwrap());
        add_scripts(&sandbox, &sandbox.home, config);
        let report = assert_safe(&sandbox, &sandbox.claude, config["path"].as_str().unwrap());
        lines += &outcome(&sandbox, &report, |_| config);
    }
    assert_matches("patch-settings", &lines);
}

/// A file that names its plugin's folder is laid out as a plugin, and every file as the user's own.
#[test]
fn the_files_of_codex_and_gemini() {
    let mut lines = String::new();
    for config in configs()
        .iter()
        .filter(|config| config["host_guess"] == "codex" || config["host_guess"] == "gemini")
    {
        let (text, is_codex) = (
            config["text"].as_str().unwrap(),
            config["host_guess"] == "codex",
        );
        for is_plugin in [true, false] {
            let sandbox = machine();
            let (root, name) = match (is_codex, is_plugin) {
                (true, true) => (sandbox.codex_plugin("p", &json!({})), "hooks/hooks.json"),
                (false, true) => (
                    sandbox.gemini_extension("p", &json!({})),
                    "hooks/hooks.json",
                ),
                (true, false) => (sandbox.codex.clone(), "hooks.json"),
                (false, false) => (sandbox.gemini.clone(), "settings.json"),
            };
            root.write(name, text);
            add_scripts(
                &sandbox,
                if is_plugin { &root } else { &sandbox.home },
                config,
            );
            assert!(
                sandbox.listed().len() >= handlers_in(config),
                "{}",
                config["path"]
            );
            let folder = if is_codex {
                &sandbox.codex
            } else {
                &sandbox.gemini
            };
            let report = assert_safe(&sandbox, folder, config["path"].as_str().unwrap());
            lines += if is_plugin {
                "as a plugin:\n"
            } else {
                "as the user's own:\n"
            };
            lines += &outcome(&sandbox, &report, |_| config);
        }
    }
    assert_matches("patch-codex-and-gemini", &lines);
}
