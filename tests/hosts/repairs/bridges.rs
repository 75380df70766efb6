//! Guards as they are written on a Mac, which the launcher's options for Windows bring to work.

use super::forget_runs;
use crate::lab::{Claude, Model, Reply, Session, Wine, installed};
use crate::support::{Folder, Sandbox, Value, json, labels};

const SWITCH: &str = "CLAUDE_CODE_USE_POWERSHELL_TOOL";

/// The last byte of the rule's warning sign is no letter in code page 1252.
const RULE: &str = "forbidden-word\n⚠️ Not that word\n";
const RULES_PY: &str = r#"import glob, json, os, sys
command = json.load(sys.stdin.buffer)["tool_input"]["command"]
for name in glob.glob(os.path.join("rules", "*.md")):
    try:
        with open(name, "r") as file:
            word, reason = file.read().splitlines()
    except ValueError:
        continue
    if word in command:
        print(reason, file=sys.stderr)
        sys.exit(2)
"#;
/// It shows what it was given, and needs the lab's sed, grep, awk and `HOME`.
const SECRETS_SH: &str = r#"payload=$(cat)
path=$(echo "$payload" | jq -r .tool_input.file_path)
if echo "$path" | grep -q '/secrets/'; then
  echo "$payload" | sed 's/^/no secrets for /' | awk -v home="$HOME" '{print home, $0}' >&2
  exit 2
fi
"#;
/// With slashes it would lose its second refusal.
const NATIVE_PY: &str = r#"import json, os, sys
path = json.load(sys.stdin.buffer)["tool_input"]["file_path"]
if "vault/" in path or path.startswith(os.path.join(os.getcwd(), "keys")):
    print("no keys", file=sys.stderr)
    sys.exit(2)
"#;
const LOGS_JS: &str = r#"const fs = require("fs");
const { command } = JSON.parse(fs.readFileSync(0, "utf8")).tool_input;
fs.appendFileSync("/tmp/commands.log", command);
if (command.includes("logged-word")) {
  console.error("logged");
  process.exit(2);
}
"#;

fn install(sandbox: &Sandbox) -> Folder {
    let group = |matcher: &str, runtime: &str, script: &str| {
        let command = format!("{runtime} \"${{CLAUDE_PLUGIN_ROOT}}/{script}\"");
        json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]})
    };
    let groups = [
        group("Bash", "python", "rules.py"),
        group("Bash", "node", "logs.js"),
        group("Write", "bash", "secrets.sh"),
        group("Write", "python", "native.py"),
    ];
    let plugin = sandbox.claude_plugin("mac", &json!({"hooks": {"PreToolUse": groups}}));
    plugin.write("rules.py", RULES_PY);
    plugin.write("logs.js", LOGS_JS);
    plugin.write("secrets.sh", SECRETS_SH);
    plugin.write("native.py", NATIVE_PY);
    sandbox.project.write("rules/word.md", RULE);
    let teams_command = r#"bash "$CLAUDE_PROJECT_DIR/tokens.sh""#;
    let teams_guard =
        json!({"matcher": "Write", "hooks": [{"type": "command", "command": teams_command}]});
    sandbox.project_settings(&json!({"hooks": {"PreToolUse": [teams_guard]}}));
    sandbox
        .project
        .write("tokens.sh", SECRETS_SH.replace("secrets", "tokens"));
    sandbox.user_settings(&json!({"env": {SWITCH: "1"}}));
    plugin
}

fn refusals(session: &Session) -> Vec<bool> {
    session.tools().iter().map(|call| call.blocked).collect()
}

fn errors(report: &Value) -> Vec<String> {
    let mut labels = labels(report);
    labels.retain(|label| label.starts_with("error"));
    labels
}

#[test]
fn guards_from_a_mac_refuse_on_windows_after_patch() {
    let wine = Wine::new();
    let sandbox = &wine.sandbox;
    let plugin = install(sandbox);
    let write = |path: &str| {
        let path = format!(r"{}\{path}", sandbox.spell(&sandbox.project));
        Reply::tool("Write", json!({"file_path": path, "content": r"a\b"}))
    };
    let model = Model::new([
        Reply::tool("Bash", json!({"command": "echo forbidden-word"})),
        Reply::tool("Bash", json!({"command": "echo logged-word"})),
        Reply::tool("PowerShell", json!({"command": "echo forbidden-word"})),
        write(r"secrets\a.txt"),
        write(r"keys\a.txt"),
        write("notes.txt"),
        write(r"tokens\a.txt"),
    ]);
    let dead = wine.claude(&model);
    assert_eq!(
        refusals(&dead),
        [false, false, false, false, true, false, false],
        "{dead:?}"
    );
    forget_runs(sandbox);
    sandbox.project.remove("secrets");
    sandbox.project.remove("notes.txt");
    sandbox.project.remove("tokens");
    let original = plugin.snapshot();
    let patch = |options: &[&str]| {
        wine.run(&[&["patch", "--format=json"], options].concat())
            .json()
    };
    let has_option = |option: &str| plugin.read("hooks/hooks.json").matches(option).count();

    // A rule in the code page works today, and would not in UTF-8 mode.
    sandbox
        .project
        .write("rules/old.md", b"old-word\nNot caf\xe9\n");
    patch(&[]);
    assert_eq!(has_option("--python-utf8"), 0);
    sandbox.project.remove("rules/old.md");

    assert_eq!(errors(&patch(&[])), ["error not-portable"]);
    patch(&["--rule", "dead-matcher"]);
    assert_eq!(
        ["--python-utf8", "--forward-slashes", "--make-tmp"].map(has_option),
        [1; 3]
    );

    let repaired = wine.claude(&model);
    assert_eq!(
        refusals(&repaired),
        [true, true, true, true, true, false, true],
        "{repaired:?}"
    );
    let results: Vec<_> = repaired
        .tools()
        .into_iter()
        .map(|call| call.result)
        .collect();
    assert!(results[0].contains("⚠️ Not that word"), "{results:?}");
    for part in [
        "/c/users/Jo Doe no secrets",
        r#"/secrets/a.txt","content":"a\\b""#,
    ] {
        assert!(results[3].contains(part), "{results:?}");
    }
    assert!(
        sandbox
            .root
            .read("tmp/commands.log")
            .contains("logged-word")
    );
    forget_runs(sandbox);

    // A script that learns of backslashes gets them back.
    let edited = format!("{SECRETS_SH}[[ $path != *\\\\keys\\\\* ]] || exit 2\n");
    plugin.write("secrets.sh", &edited);
    sandbox.project.write("tokens.sh", &edited);
    let status = wine.run(&["status", "--format=json"]).json();
    assert_eq!(errors(&status), ["error not-portable"; 3]);
    assert_eq!(errors(&patch(&[])), ["error not-portable"]);
    assert_eq!(["--forward-slashes", "--supply"].map(has_option), [0, 1]);
    plugin.write("secrets.sh", SECRETS_SH);

    wine.run(&["restore"]).exits(0);
    original.assert_unchanged();
}

#[test]
fn the_advised_switch_turns_the_powershell_tool_off() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env(SWITCH, "1");
    let guard = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "exit 2"}]});
    sandbox.claude_plugin("guard", &json!({"hooks": {"PreToolUse": [guard]}}));
    sandbox
        .bin
        .symlink("pwsh", installed("windows/bin/pwsh-linux"));
    let is_offered = || {
        let session = Claude(&sandbox).turn(&Model::default());
        let tools = session.requests[0]["tools"].as_array().unwrap();
        tools.iter().any(|tool| tool["name"] == "PowerShell")
    };
    assert!(is_offered());

    let status = sandbox.status();
    let advice = status["findings"][0]["advice"].as_str().unwrap();
    let (_, instruction) = advice.split_once(r#"put "env": "#).unwrap();
    let (variables, place) = instruction.split_once(" into ").unwrap();
    assert!(
        place.starts_with(&sandbox.spell(sandbox.claude.join("settings.json"))),
        "{advice}"
    );
    let mut settings = sandbox.claude.read_json("settings.json");
    settings["env"] = serde_json::from_str(variables).unwrap();
    sandbox.claude.write_json("settings.json", &settings);

    assert!(!is_offered());
    assert!(labels(&sandbox.status()).is_empty());
}
