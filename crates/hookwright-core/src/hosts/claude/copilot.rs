//! The fields that make a wrapped entry work on Copilot CLI too.
//!
//! Copilot CLI 1.0.102 runs a project's Claude Code settings, and Claude Code's plugins. It drops `args`, and prefers
//! `bash` or `powershell` to `command`. Claude Code ignores those two.

use hookwright_protocol::keys::entry::{ARGS, COMMAND};
use hookwright_protocol::wrapped::{OriginalCommand, WrappedCommand};
use hookwright_protocol::{Dialect, Os};

use super::selection::deduplicates;
use crate::model::{Hook, HookCommand, Inventory, SourceKind, Wrapper};

pub(super) const SHELL_KEYS: [&str; 2] = ["bash", "powershell"];

/// Copilot CLI reads neither the user's settings nor the plugins that Claude Code has installed. A twin of a hook
/// that it does read gets the fields too, so that the two entries stay alike.
pub(super) fn needs_keys(hook: &Hook, inventory: &Inventory) -> bool {
    let is_read = |hook: &Hook| {
        matches!(
            hook.file.hook_source.kind,
            SourceKind::Project | SourceKind::Local
        ) && hook.event != super::status_line::KEY
    };
    is_read(hook)
        || inventory
            .hooks
            .iter()
            .any(|other| is_read(other) && deduplicates(hook, other))
}

/// The value of each of [`SHELL_KEYS`] that starts this machine's launcher.
pub(super) fn shell_lines(wrapper: &Wrapper, os: Os) -> [String; 2] {
    let entry = with_copilots_shell(&wrapper.wrapped);
    let mut quoted = String::new();
    for c in wrapper.launcher.chars() {
        // PowerShell takes each of these for a single quote.
        if matches!(c, '\'' | '\u{2018}'..='\u{201b}') {
            quoted.push(c);
        }
        quoted.push(c);
    }
    [
        entry.to_shell_line(&wrapper.launcher, os),
        format!("& '{quoted}' {}", entry.to_shell_args(os)),
    ]
}

/// What belongs in the field `key` once Copilot CLI has no repair of its own there. `None` unless Claude Code's part of
/// the entry has the launcher in front of `original`.
pub(in crate::hosts) fn companion_line(
    hook: &Hook,
    original: &OriginalCommand,
    key: &str,
    os: Os,
) -> Option<String> {
    let command = HookCommand::from_nodes(hook.entry.get(COMMAND)?, hook.entry.get(ARGS), None)?;
    let wrapper = command
        .outer_wrapper()
        .filter(|_| command.original == *original)?;
    let mut lines = SHELL_KEYS.into_iter().zip(shell_lines(wrapper, os));
    lines.find(|(own, _)| *own == key).map(|(_, line)| line)
}

/// The same for the launcher at `path` in the hook's own plugin.
pub(super) fn vendored_lines(entry: &WrappedCommand, path: &str) -> [(&'static str, String); 2] {
    let words = with_copilots_shell(entry).to_shell_args(Os::Windows);
    [
        (
            SHELL_KEYS[0],
            format!("\"$CLAUDE_PLUGIN_ROOT/{path}\" {words}"),
        ),
        (
            SHELL_KEYS[1],
            format!("& \"${{env:CLAUDE_PLUGIN_ROOT}}/{path}.exe\" {words}"),
        ),
    ]
}

/// Where Claude Code gives a command to `sh`, Copilot CLI gives it to bash.
fn with_copilots_shell(entry: &WrappedCommand) -> WrappedCommand {
    let mut entry = entry.clone();
    if entry.dialect == Some(Dialect::Sh) {
        entry.dialect = Some(Dialect::Bash);
    }
    entry
}
