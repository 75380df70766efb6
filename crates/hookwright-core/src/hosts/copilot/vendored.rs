//! The entry that starts a plugin's own copy of the launcher.

use hookwright_protocol::Os;
use hookwright_protocol::keys::entry::{ARGS, BASH, EXEC, POWERSHELL};
use hookwright_protocol::wrapped::{OriginalCommand, WrappedCommand};
use serde_json::Value;

/// A line for each system's shell. An entry with `exec` keeps that form, since it may have no other beside it.
pub(super) fn handler_fields(
    entry: &WrappedCommand,
    path: &str,
    os: Os,
) -> Vec<(&'static str, Value)> {
    let has_exec = matches!(entry.command, OriginalCommand::ExecForm(_));
    if has_exec && entry.options.written_for.is_none() {
        let launcher = format!("${{PLUGIN_ROOT}}/{path}");
        return vec![(EXEC, launcher.into()), (ARGS, entry.to_args().into())];
    }
    let words = entry.to_shell_args(os);
    let (key, line) = match os {
        Os::Windows => (
            POWERSHELL,
            format!("& \"${{env:PLUGIN_ROOT}}/{path}.exe\" {words}"),
        ),
        Os::Linux | Os::Macos => (BASH, format!("\"$PLUGIN_ROOT/{path}\" {words}")),
    };
    vec![(key, line.into())]
}
