//! `install`, `heal`, `disable`, and taking over from win-hooks.
#![cfg(unix)]

mod folders;
mod heal;
mod install;
mod switch;
mod undo;
mod win_hooks;

use crate::support::{Folder, Sandbox, Value, hooks};

const UNQUOTED: &str = "bash ${CLAUDE_PLUGIN_ROOT}/a.sh";
const QUOTED: &str = r#"bash "${CLAUDE_PLUGIN_ROOT}/a.sh""#;

/// Installs or updates the plugin `demo`.
fn release(sandbox: &Sandbox, version: &str, hooks: &Value) -> Folder {
    let plugin = sandbox.claude_plugin_version("demo", version, hooks);
    plugin.script("a.sh", "#!/bin/bash\necho ok\n");
    plugin
}

fn broken(sandbox: &Sandbox, version: &str) -> Folder {
    release(sandbox, version, &hooks("PreToolUse", &[UNQUOTED]))
}

fn entry(plugin: &Folder) -> Value {
    plugin.read_json("hooks/hooks.json")["hooks"]["PreToolUse"][0]["hooks"][0].clone()
}

fn state(sandbox: &Sandbox) -> Folder {
    Folder::new(sandbox.home.join(".hookwright"))
}
