//! Writes a table's rows as plugins, and judges all those for one target in one run.

use std::collections::BTreeSet;
use std::path::Path;

use super::table::{self, Row};
use crate::check::report;
use crate::support::{Folder, Sandbox, Value, hooks, json};

/// Declared as required, so that `check` says nothing of a row's use of them.
const PROGRAMS: &str = r#"["bun", "curl", "git", "jq", "node", "npx", "pwsh", "python3", "uv"]"#;

/// These judge how a command names its interpreter, which no row is about.
const IGNORED_RULES: [&str; 2] = ["dead-interpreter", "slow-start"];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Saved {
    Plainly,
    /// With CRLF and a byte-order mark, in a folder whose name has a space and other letters than ASCII's.
    AsOnWindows,
}

/// Each row has just the findings that are marked in it, however its files are saved.
#[track_caller]
pub fn assert_table(table: &'static str) {
    let rows = table::parse(table);
    assert!(!rows.is_empty());
    let targets: BTreeSet<_> = rows.iter().map(|row| row.target).collect();
    let mut wrong = Vec::new();
    for target in targets {
        let copies: Vec<_> = rows
            .iter()
            .filter(|row| row.target == target)
            .flat_map(|row| [(row, Saved::Plainly), (row, Saved::AsOnWindows)])
            .collect();
        let report = match target {
            "status" => status_of(&copies),
            os => check_of(&copies, os),
        };
        for (index, (row, saved)) in copies.iter().enumerate() {
            let found = findings_of(&report, &plugin_name(index));
            if found != row.expected {
                wrong.push(format!(
                    "{} ({saved:?}): expected {:?}, found {found:?}",
                    row.title, row.expected
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn plugin_name(index: usize) -> String {
    format!("row{index:03}")
}

fn check_of(copies: &[(&Row, Saved)], os: &str) -> Value {
    let sandbox = Sandbox::new();
    let project = &sandbox.project;
    project.folder(".git");
    project.write(".gitattributes", "*.sh text eol=lf\n");
    project.write("hookwright.toml", format!("[check]\nrequires = {PROGRAMS}"));
    for (index, (row, saved)) in copies.iter().enumerate() {
        let name = plugin_name(index);
        let parent = match saved {
            Saved::Plainly => project.folder(&name),
            Saved::AsOnWindows => project.folder(format!("Zoë 项目 {name}")),
        };
        let manifest = match row.host {
            "claude" => ".claude-plugin/plugin.json",
            "codex" => ".codex-plugin/plugin.json",
            "gemini" => "gemini-extension.json",
            other => panic!("{}: `{other}` is no host", row.title),
        };
        let plugin = parent.folder("demo");
        plugin.write_json(manifest, &json!({"name": name, "version": "1.0.0"}));
        write_files(&plugin, row, *saved);
    }
    let report = report(&sandbox, &["--os", os]);
    assert_eq!(report["hooks"], hook_count(copies));
    report
}

/// On a machine with Claude Code, Python 3.9 and node 20, and no bun or uv.
fn status_of(copies: &[(&Row, Saved)]) -> Value {
    let sandbox = Sandbox::with_home("Zoë 项目");
    sandbox.bin.runtime("python3", "python3", "3.9.6");
    sandbox.bin.runtime("node", "node", "20.11.0");
    for (index, (row, saved)) in copies.iter().enumerate() {
        let plugin = sandbox.claude_plugin(&plugin_name(index), &json!({}));
        write_files(&plugin, row, *saved);
    }
    let report = sandbox.status();
    assert_eq!(report["hooks"], hook_count(copies));
    report
}

/// A row that was never loaded would pass for one with no finding.
fn hook_count(copies: &[(&Row, Saved)]) -> usize {
    let counts = copies
        .iter()
        .map(|(row, _)| hooks_file(row)["hooks"].as_object().unwrap().len());
    counts.sum()
}

fn write_files(plugin: &Folder, row: &Row, saved: Saved) {
    // On one line, so that a finding in the command has a known place.
    plugin.write("hooks/hooks.json", hooks_file(row).to_string());
    for (path, lines) in &row.files {
        let mut text = lines.join("\n") + "\n";
        // Shells stand neither change, and nothing may come before a shebang.
        let is_tolerant = matches!(interpreter(path), Some(program) if program != "bash");
        if saved == Saved::AsOnWindows && is_tolerant && !text.starts_with("#!") {
            text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        }
        plugin.write(path, text);
    }
}

fn hooks_file(row: &Row) -> Value {
    let (root, before_tool) = match row.host {
        "gemini" => ("\"${extensionPath}/", "BeforeTool"),
        _ => ("\"${CLAUDE_PLUGIN_ROOT}/", "PreToolUse"),
    };
    let groups = |event: &str, command: &str| {
        hooks(event, &[&command.replace("\"R/", root)])["hooks"][event].take()
    };
    let command = match row.command {
        Some(command) => command.to_owned(),
        None => command_for(row.files[0].0),
    };
    let mut events = json!({});
    for trigger in row.events.unwrap_or(before_tool).split(", ") {
        let (event, matcher) = trigger.split_once(' ').unwrap_or((trigger, ""));
        events[event] = groups(event, &command);
        if !matcher.is_empty() {
            events[event][0]["matcher"] = matcher.into();
        }
    }
    if let Some(setup) = row.setup {
        events["SessionStart"] = groups("SessionStart", setup);
    }
    json!({"hooks": events})
}

/// The usual command for a script, with `R/` for the plugin's root.
pub fn command_for(script: &str) -> String {
    format!("{} \"R/{script}\"", interpreter(script).unwrap())
}

fn interpreter(path: &str) -> Option<&'static str> {
    match path.rsplit('.').next()? {
        "sh" => Some("bash"),
        "py" => Some("python3"),
        "js" | "mjs" | "cjs" => Some("node"),
        "ts" => Some("bun"),
        "ps1" => Some("pwsh -NoProfile -File"),
        _ => None,
    }
}

/// One plugin's findings, each as "warning stop-loop a.sh:2".
pub fn findings_of(report: &Value, plugin: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for finding in report["findings"].as_array().unwrap() {
        let [owner, severity, rule, file] =
            ["owner", "severity", "rule", "file"].map(|key| finding[key].as_str().unwrap());
        if owner.starts_with(plugin) && !IGNORED_RULES.contains(&rule) {
            let name = Path::new(file).file_name().unwrap().display();
            found.insert(format!("{severity} {rule} {name}:{}", finding["line"]));
        }
    }
    found
}
