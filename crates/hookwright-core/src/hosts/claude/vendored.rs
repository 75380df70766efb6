//! The entry that starts a plugin's own copy of the launcher.

use hookwright_protocol::Os;
use hookwright_protocol::wrapped::WrappedCommand;
use serde_json::Value;

use super::copilot;

/// Exec form needs no shell, and on Windows finds the `.exe`. Codex would ignore its `args`, so a handler that is
/// not `is_alone` gets a line.
pub(super) fn handler_fields(
    entry: &WrappedCommand,
    path: &str,
    is_alone: bool,
) -> Vec<(&'static str, Value)> {
    let launcher = format!("${{CLAUDE_PLUGIN_ROOT}}/{path}");
    let mut fields = if is_alone {
        vec![
            ("command", launcher.into()),
            ("args", entry.to_args().into()),
        ]
    } else {
        vec![(
            "command",
            format!("\"{launcher}\" {}", entry.to_shell_args(Os::Windows)).into(),
        )]
    };
    fields.extend(copilot::vendored_lines(entry, path).map(|(key, line)| (key, line.into())));
    fields
}
