//! The plugin `demo` and the helpers that the tests of `install`, `heal`, `disable` and `restore` share.

use crate::support::{Folder, Sandbox, Value, hooks};

pub const UNQUOTED: &str = "bash ${CLAUDE_PLUGIN_ROOT}/a.sh";
pub const QUOTED: &str = r#"bash "${CLAUDE_PLUGIN_ROOT}/a.sh""#;

/// The folder below the home in which `install --path` puts the command, or the one that it makes for it.
pub const ON_PATH: &str = if cfg!(windows) {
    "AppData/Local/Microsoft/WindowsApps"
} else {
    ".local"
};

/// Whether anything is left of `install --path`. On Windows the folder is the system's, and stays.
pub fn has_command_on_path(sandbox: &Sandbox) -> bool {
    let folder = sandbox.home.join(ON_PATH);
    if cfg!(windows) {
        folder
            .read_dir()
            .is_ok_and(|mut files| files.next().is_some())
    } else {
        folder.exists()
    }
}

/// Installs or updates the plugin `demo`.
pub fn release(sandbox: &Sandbox, version: &str, hooks: &Value) -> Folder {
    let plugin = sandbox.claude_plugin_version("demo", version, hooks);
    plugin.script("a.sh", "#!/bin/bash\necho ok\n");
    plugin
}

pub fn broken(sandbox: &Sandbox, version: &str) -> Folder {
    release(sandbox, version, &hooks("PreToolUse", &[UNQUOTED]))
}

pub fn entry(plugin: &Folder) -> Value {
    plugin.read_json("hooks/hooks.json")["hooks"]["PreToolUse"][0]["hooks"][0].clone()
}

pub fn state(sandbox: &Sandbox) -> Folder {
    Folder::new(sandbox.home.join(".hookwright"))
}
