//! Five usual hooks, written for Claude Code with no thought of another host. They need `python3` and `jq`.

use serde_json::{Value, json};

use super::folder::Folder;

const COMMAND_GUARD: &str = r#"#!/bin/bash
if jq -r .tool_input.command | grep -q forbidden; then
  echo "That command is not allowed." >&2
  exit 2
fi
"#;
const FILE_GUARD: &str = r#"import json, sys
if json.load(sys.stdin)["tool_input"]["file_path"].endswith("secret.txt"):
    print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse",
        "permissionDecision": "deny", "permissionDecisionReason": "That file holds secrets."}}))
"#;
const CONTEXT: &str = "echo 'This project indents with tabs.'";
const PROMPT_FILTER: &str = r#"#!/bin/bash
if jq -r .prompt | grep -q password; then
  echo "That prompt holds a password." >&2
  exit 2
fi
"#;
const KEEP_GOING: &str = r#"import json, sys
payload = json.load(sys.stdin)
if not payload["stop_hook_active"] and "done" in payload["last_assistant_message"]:
    print("Run the tests first.", file=sys.stderr)
    sys.exit(2)
"#;

impl Folder {
    /// Writes their scripts here, and returns their entries, which name this folder as `root`.
    pub fn five_hooks(&self, root: &str) -> Value {
        self.script("command.sh", COMMAND_GUARD);
        self.write("file.py", FILE_GUARD);
        self.script("prompt.sh", PROMPT_FILTER);
        self.write("stop.py", KEEP_GOING);
        let command = |text: String| json!([{"type": "command", "command": text}]);
        json!({"hooks": {
            "PreToolUse": [
                {"matcher": "Bash", "hooks": command(format!("\"{root}/command.sh\""))},
                {"matcher": "Edit|Write", "hooks": command(format!("python3 \"{root}/file.py\""))},
            ],
            "SessionStart": [{"matcher": "startup", "hooks": command(CONTEXT.into())}],
            "UserPromptSubmit": [{"hooks": command(format!("\"{root}/prompt.sh\""))}],
            "Stop": [{"hooks": command(format!("python3 \"{root}/stop.py\""))}],
        }})
    }
}
