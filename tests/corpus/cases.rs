//! Sets up each small plugin and project of `corpus/cases.jsonl`, and holds hookwright to the row's right result.
//!
//! These were written for the corpus, so `fire` and `test` may run them.

use std::net::TcpListener;
use std::thread;

use self::Expectation::{Finds, Keeps, Lacks, Omits, Prints, Repairs};
use crate::support::{Folder, Output, Sandbox, Value, feed, json, json_lines, shared};

/// Each starts with hookwright's arguments, in which `PATH` is the row's plugin, project or settings file.
enum Expectation {
    /// A finding with this rule and one of these severities, whose message or advice has the phrase.
    Finds(&'static str, &'static str, &'static str, &'static str),
    /// No finding has this rule or severity.
    Lacks(&'static str, &'static str),
    /// No finding has this phrase.
    Omits(&'static str, &'static str),
    /// Stdout has this text.
    Prints(&'static str, &'static str),
    /// No file changes.
    Keeps(&'static str),
    /// A finding with this rule is repaired.
    Repairs(&'static str, &'static str),
}

const STATUS: &str = "status";
const CHECK: &str = "check PATH";
const FIX: &str = "check PATH --fix";
const FIRE: &str = "fire PreToolUse PATH";
const FIRE_TOUCH: &str = r#"fire PreToolUse PATH --input {"command":"touch"}"#;
const FIRE_PUSH: &str = r#"fire PreToolUse PATH --input {"command":"push\u0020-f"}"#;
const CONTRACT: &str = "test PATH --contract";
const ERROR: &str = "error";
const WARNING: &str = "warning";
/// For a row that asks only for a report.
const EITHER: &str = "error or warning";

#[rustfmt::skip]
const EXPECTATIONS: &[(&str, &[Expectation])] = &[
    ("curl-app-closed", &[
        Finds(STATUS, "failing-hook", ERROR, "|| true"),
        Finds("fire Stop PATH", "failing-hook", ERROR, "could not connect (exit code 7), and its message is thrown away"),
        Prints(CONTRACT, "runs: On an ordinary payload it exits 7"),
        Prints(CONTRACT, "|| true"),
    ]),
    ("gemini-hooks-enabled", &[
        Finds(STATUS, "invalid-entry", WARNING, "hooks.enabled"),
        Repairs(FIX, "invalid-entry"),
        Prints(CHECK, "Checked 1 hook"),
    ]),
    ("guard-exits-1", &[
        Finds(STATUS, "lost-refusal", EITHER, "exit"),
        Finds(FIRE_TOUCH, "lost-refusal", EITHER, "2"),
    ]),
    ("npx-slow", &[
        Finds(STATUS, "slow-start", WARNING, "`npx`"),
        Finds(CHECK, "slow-start", WARNING, "`npx`"),
        Finds(FIRE, "slow-start", WARNING, "is slow"),
        Prints(CONTRACT, "is slow"),
    ]),
    ("python-package-name", &[
        Finds(STATUS, "missing-import", ERROR, "rulekit"),
        Prints(FIRE_TOUCH, "No module named 'rulekit'"),
        Prints("test PATH", "FAIL refuses"),
    ]),
    ("set-e-grep", &[
        Finds(STATUS, "failing-hook", ERROR, "1"),
        Finds(FIRE, "failing-hook", ERROR, "`set -e` ended pre.sh at line 4"),
        Prints(CONTRACT, "runs: On an ordinary payload it exits 1"),
    ]),
    ("uv-run-user-project", &[
        Finds(STATUS, "slow-start", WARNING, "--no-project"),
        Finds(CHECK, "slow-start", WARNING, "--no-project"),
    ]),
    ("worktree-no-settings", &[Finds(STATUS, "unread-file", EITHER, "worktree")]),
    ("check-fix-user-settings", &[Lacks(CHECK, ERROR), Keeps(FIX)]),
    ("codex-bracket-text", &[Finds(STATUS, "bad-output", ERROR, "starts like JSON")]),
    ("codex-nested-field", &[
        Finds(STATUS, "bad-output", ERROR, "systemMessage"),
        Finds(CHECK, "bad-output", ERROR, "systemMessage"),
    ]),
    ("container-home", &[Prints("list", "x.sh"), Lacks(STATUS, ERROR)]),
    ("decision-allow", &[
        Finds(STATUS, "bad-output", ERROR, "decision"),
        Finds(CHECK, "bad-output", ERROR, "decision"),
    ]),
    ("merge-conflict", &[Finds(STATUS, "wrong-shell", ERROR, "merge")]),
    ("no-event-name", &[Finds(STATUS, "bad-output", ERROR, "hookEventName")]),
    ("path-without-version", &[
        Finds(CHECK, "missing-script", ERROR, "${CLAUDE_PLUGIN_ROOT}/scripts/bye.js"),
        Finds(STATUS, "missing-script", ERROR, "${CLAUDE_PLUGIN_ROOT}/scripts/bye.js"),
        Repairs("patch", "missing-script"),
        Lacks(STATUS, ERROR),
    ]),
    ("prompt-on-sessionstart", &[
        Finds(STATUS, "invalid-entry", ERROR, "`prompt`"),
        Finds(CHECK, "invalid-entry", ERROR, "`prompt`"),
    ]),
    ("worktree-no-helper", &[Finds(STATUS, "missing-script", ERROR, "untracked")]),
    ("badfix-deletes-hook", &[Keeps(FIX), Finds(FIX, "invalid-entry", ERROR, r#"{"hooks": {"Stop""#)]),
    ("badfix-stringio", &[Keeps(FIX)]),
    ("false-droid", &[Lacks(CHECK, ERROR), Finds(CHECK, "other-host", "note", "Factory"), Keeps(FIX)]),
    ("false-fallback-never-refuses", &[Omits(CHECK, "refusal")]),
    ("false-kimi", &[Lacks(CHECK, ERROR), Finds(CHECK, "other-host", "note", "another agent")]),
    ("false-template-overlay", &[Lacks(CHECK, ERROR)]),
    ("js-bare-package", &[Finds(CHECK, "missing-import", EITHER, "some-yaml-parser")]),
    ("js-import-path", &[Finds(CHECK, "not-portable", EITHER, "import")]),
    ("js-require-in-esm", &[Finds(CHECK, "syntax-error", ERROR, "require")]),
    ("js-spawn-npx", &[Finds(CHECK, "not-portable", EITHER, "npx")]),
    ("py-310-syntax", &[Finds(CHECK, "syntax-error", WARNING, "3.10")]),
    ("py-stdout-emoji", &[Finds(CHECK, "python-encoding", EITHER, "")]),
    ("py-syntax-error", &[Finds(CHECK, "syntax-error", ERROR, "")]),
    ("py-third-party", &[Finds(CHECK, "missing-import", EITHER, "yaml")]),
    ("py-tmp", &[Finds(CHECK, "not-portable", WARNING, "/tmp")]),
    ("sh-background-pipe", &[Finds(CHECK, "hangs", WARNING, "background")]),
    ("sh-dev-tty", &[Finds(CHECK, "not-portable", WARNING, "/dev/tty")]),
    ("sh-empty-array", &[Finds(CHECK, "wrong-shell", EITHER, "3.2")]),
    ("sh-exit-1-guard", &[Finds(CHECK, "lost-refusal", EITHER, "2"), Finds(FIRE_PUSH, "lost-refusal", EITHER, "2")]),
    ("sh-no-event-name", &[Finds(CHECK, "bad-output", ERROR, "hookEventName")]),
    ("sh-reason-on-stdout", &[
        Finds(CHECK, "lost-refusal", EITHER, "stderr"),
        Finds(FIRE_PUSH, "lost-refusal", EITHER, "stderr"),
    ]),
    ("sh-redirect-no-folder", &[Finds(CHECK, "missing-script", EITHER, ".notes/logs")]),
    ("sh-top-level-context", &[
        Finds(CHECK, "bad-output", EITHER, "additionalContext"),
        Finds("fire SessionStart PATH", "bad-output", EITHER, "additionalContext"),
    ]),
    ("sh-wrong-field", &[Finds(CHECK, "phantom-input", EITHER, "agent_type")]),
    ("noise-per-hook", &[
        Finds(CHECK, "missing-tool", WARNING, "`bun`"),
        Prints(CHECK, "and 3 more hooks"),
        Prints(CHECK, ": 1 warning."),
    ]),
];

#[test]
fn each_row_gets_its_right_result() {
    let rows = json_lines(&shared().read("corpus/cases.jsonl"));
    let mut ids: Vec<_> = rows.iter().map(|row| row["id"].as_str().unwrap()).collect();
    let mut expected_ids: Vec<_> = EXPECTATIONS.iter().map(|(id, _)| *id).collect();
    ids.sort_unstable();
    expected_ids.sort_unstable();
    assert_eq!(expected_ids, ids, "each row needs its expectations");

    let mut wrong = Vec::new();
    thread::scope(|scope| {
        let workers: Vec<_> = rows
            .chunks(rows.len().div_ceil(4))
            .map(|rows| scope.spawn(|| rows.iter().flat_map(try_row).collect::<Vec<_>>()))
            .collect();
        wrong.extend(
            workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap()),
        );
    });
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// One message for each expectation that is not met.
fn try_row(row: &Value) -> Vec<String> {
    let id = row["id"].as_str().unwrap();
    let (_, expectations) = EXPECTATIONS.iter().find(|(own, _)| *own == id).unwrap();
    let case = Case::set_up(row);
    let failures = expectations
        .iter()
        .filter_map(|expectation| case.failure(expectation));
    failures.map(|failure| format!("{id}: {failure}")).collect()
}

struct Case {
    sandbox: Sandbox,
    /// What `PATH` stands for.
    path: String,
}

impl Case {
    fn set_up(row: &Value) -> Self {
        let mut sandbox = Sandbox::with_home("jo");
        sandbox.link_tools(&["curl", "git", "node", "python3"]);
        sandbox.set_env("MARKS", sandbox.root.folder("marks"));
        sandbox.environment.remove("HOOKWRIGHT_SLOW_SECONDS");
        git(&sandbox, "init -q");

        let files = row["files"].as_object().unwrap();
        let mut path = sandbox.project.to_path_buf();
        // The author's checkout, and the copy that the host has installed.
        let mut plugins = Vec::new();
        if let Some(manifest) = files.get("plugin/.claude-plugin/plugin.json") {
            let manifest: Value = serde_json::from_str(manifest.as_str().unwrap()).unwrap();
            let name = manifest["name"].as_str().unwrap();
            plugins = vec![
                sandbox.root.folder(name),
                sandbox.claude_plugin(name, &json!({})),
            ];
            path = plugins[0].to_path_buf();
        } else if files.contains_key("home/.claude/settings.json") {
            path = sandbox.claude.join("settings.json");
        }
        let port = closed_port().to_string();
        for (name, text) in files {
            let text = text
                .as_str()
                .unwrap()
                .replace("@HOME@", sandbox.home.as_str())
                .replace("45871", &port);
            let (folders, name) = match name.split_once('/') {
                Some(("plugin", rest)) => (plugins.clone(), rest),
                Some(("home", rest)) => (vec![sandbox.home.clone()], rest),
                Some(("bin", rest)) => (vec![sandbox.bin.clone()], rest),
                Some(("project", rest)) => (vec![sandbox.project.clone()], rest),
                _ => (vec![sandbox.project.clone()], name.as_str()),
            };
            for folder in folders {
                match name.strip_suffix('*') {
                    Some(name) => folder.script(name, &text),
                    None => folder.write(name, &text),
                };
            }
        }
        git(&sandbox, "add -A");
        prepare_machine(row["id"].as_str().unwrap(), &mut sandbox, &plugins);
        let path = path.to_str().unwrap().to_owned();
        Self { sandbox, path }
    }

    fn run(&self, words: &str, format: &str) -> Output {
        let mut args: Vec<_> = words.split(' ').collect();
        for arg in args.iter_mut().filter(|arg| **arg == "PATH") {
            *arg = &self.path;
        }
        args.extend(["--format", format]);
        self.sandbox.run(&args)
    }

    /// Each item of a list in the JSON report, as its rule, its severity and its words.
    fn findings(&self, words: &str, list: &str) -> Vec<[String; 3]> {
        let describe = |finding: &Value| {
            let [rule, severity, message, advice] = ["rule", "severity", "message", "advice"]
                .map(|key| finding[key].as_str().unwrap_or_default());
            [rule.into(), severity.into(), format!("{message} {advice}")]
        };
        let report = self.run(words, "json").json();
        report[list]
            .as_array()
            .unwrap()
            .iter()
            .map(describe)
            .collect()
    }

    fn failure(&self, expectation: &Expectation) -> Option<String> {
        match *expectation {
            Finds(words, rule, severities, phrase) => {
                let found = self.findings(words, "findings");
                let is_found = found.iter().any(|[own, severity, text]| {
                    own == rule && severities.contains(severity) && text.contains(phrase)
                });
                (!is_found).then(|| {
                    format!("`{words}` has no {severities} {rule} with {phrase:?}: {found:?}")
                })
            }
            Lacks(words, kind) => {
                let mut found = self.findings(words, "findings");
                found.retain(|[rule, severity, _]| rule == kind || severity == kind);
                (!found.is_empty()).then(|| format!("`{words}` has {found:?}"))
            }
            Omits(words, phrase) => {
                let mut found = self.findings(words, "findings");
                found.retain(|[.., text]| text.contains(phrase));
                (!found.is_empty()).then(|| format!("`{words}` has {found:?}"))
            }
            Prints(words, text) => {
                let output = self.run(words, "text");
                (!output.stdout.contains(text))
                    .then(|| format!("`{words}` does not print {text:?}: {output:?}"))
            }
            Keeps(words) => {
                let before = self.sandbox.root.snapshot();
                let output = self.run(words, "text");
                let changed = before.changed();
                (output.code > 1 || !changed.is_empty())
                    .then(|| format!("`{words}` changes {changed:?}: {output:?}"))
            }
            Repairs(words, rule) => {
                let repaired = self.findings(words, "repaired");
                let is_repaired = repaired.iter().any(|[own, ..]| own == rule);
                (!is_repaired).then(|| format!("`{words}` repairs no {rule}: {repaired:?}"))
            }
        }
    }
}

/// Does what a row's `machine` and `host_did` say in words.
fn prepare_machine(id: &str, sandbox: &mut Sandbox, plugins: &[Folder]) {
    match id {
        "curl-app-closed" => record_failure(
            sandbox,
            &sandbox.claude.read_json("settings.json"),
            "Stop",
            7,
        ),
        "set-e-grep" => record_failure(
            sandbox,
            &plugins[1].read_json("hooks/hooks.json"),
            "PreToolUse",
            1,
        ),
        "python-package-name" => {
            let case =
                "event = 'PreToolUse'\ninput.command = 'touch x'\nexpect.verdict = 'block'\n";
            plugins[0].write("tests/hooks/refuses.toml", case);
        }
        "uv-run-user-project" => drop(sandbox.bin.program("uv", "exit 0")),
        "codex-nested-field" => sandbox.codex_trusts_project(),
        "container-home" => {
            for name in [
                "plugins/installed_plugins.json",
                "plugins/known_marketplaces.json",
            ] {
                let text = sandbox
                    .claude
                    .read(name)
                    .replace(sandbox.home.as_str(), "/Users/someone");
                sandbox.claude.write(name, text);
            }
        }
        "worktree-no-settings" | "worktree-no-helper" => {
            git(
                sandbox,
                "-c user.name=Jo -c user.email=jo@example.com commit -qm first",
            );
            git(sandbox, "worktree add -q worktrees/w -b w");
            sandbox.user_settings(&json!({}));
            sandbox.project = sandbox.project.folder("worktrees/w");
        }
        _ => {}
    }
}

/// Writes the transcript in which Claude Code notes that the event's first hook failed without a word.
fn record_failure(sandbox: &Sandbox, file: &Value, event: &str, exit_code: i32) {
    let attachment = json!({
        "type": "hook_non_blocking_error",
        "hookName": event,
        "hookEvent": event,
        "command": file["hooks"][event][0]["hooks"][0]["command"],
        "stderr": "Failed with non-blocking status code: No stderr output",
        "stdout": "",
        "exitCode": exit_code,
        "durationMs": 10,
    });
    // Later than the hook's files, on a file system with coarse times too.
    let time = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(2);
    let row = json!({
        "attachment": attachment,
        "type": "attachment",
        "timestamp": format!("{time:.3}"),
        "cwd": sandbox.project.as_str(),
    });
    sandbox
        .claude
        .write("projects/project/session.jsonl", format!("{row}\n"));
}

fn git(sandbox: &Sandbox, words: &str) {
    feed(sandbox.command("git").args(words.split(' ')), "").exits(0);
}

/// A port of the loopback address that this test has bound and closed.
fn closed_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}
