//! How Codex starts a hook, and how the launcher is written into its entry.

use hookwright_protocol::wrapped::WrappedCommand;
use hookwright_protocol::{Dialect, Os, program_name};
use hookwright_syntax::document::{Node, TextEdit};

use crate::hosts::CommandForm;
use crate::model::{Hook, HookInvocation, Inventory, WorkingDirPolicy};
use crate::target::Target;

pub(super) const WINDOWS_KEYS: [&str; 2] = ["commandWindows", "command_windows"];

/// The field that holds what runs on this system.
pub(super) fn command_key(handler: &Node, os: Os) -> &'static str {
    WINDOWS_KEYS
        .into_iter()
        .find(|key| os == Os::Windows && handler.get_str(key).is_some())
        .unwrap_or("command")
}

fn login_shell(machine: &dyn Target) -> Option<String> {
    machine
        .variable("SHELL")
        .map(|shell| program_name(&shell).into_owned())
}

/// On macOS, zsh also stands in for a shell that Codex does not know.
fn is_zsh(machine: &dyn Target) -> bool {
    match login_shell(machine).as_deref() {
        Some("zsh") => machine.os() != Os::Windows,
        Some("bash" | "sh" | "pwsh") => false,
        _ => machine.os() == Os::Macos,
    }
}

/// There is no dialect for zsh. An entry that names none gets the account's shell.
pub(super) fn for_login_shell(entry: &WrappedCommand) -> WrappedCommand {
    WrappedCommand {
        dialect: entry.dialect.filter(|dialect| *dialect != Dialect::Bash),
        ..entry.clone()
    }
}

pub(super) fn invocation(
    hook: &Hook,
    inventory: &Inventory,
    machine: &dyn Target,
) -> HookInvocation {
    // Codex takes the account's shell, which a login puts in SHELL. The rules read zsh's commands as bash's.
    let dialect = match login_shell(machine).as_deref() {
        _ if machine.os() == Os::Windows => Dialect::Pwsh,
        Some("pwsh") => Dialect::Pwsh,
        Some("sh") => Dialect::Sh,
        _ => Dialect::Bash,
    };
    let roots = hook.plugin().into_iter().flat_map(|plugin| {
        let [root, data] = [&plugin.root, &plugin.data_dir]
            .map(|folder| HookInvocation::with_forward_slashes(folder, machine.os()));
        [
            ("PLUGIN_ROOT", root.clone()),
            ("CLAUDE_PLUGIN_ROOT", root),
            ("PLUGIN_DATA", data.clone()),
            ("CLAUDE_PLUGIN_DATA", data),
        ]
    });
    let loses_exit_2 = if machine.os() == Os::Windows {
        inventory.loses_exit_2
    } else {
        dialect == Dialect::Pwsh
    };
    HookInvocation {
        substitutes_roots: true,
        loses_exit_2,
        is_zsh: is_zsh(machine),
        ..HookInvocation::new(
            dialect,
            roots.collect(),
            &inventory.project,
            WorkingDirPolicy::SessionStart,
        )
    }
}

/// On Windows the launcher goes into `commandWindows`, and `command` stays as its author wrote it.
pub(super) fn rewrite(hook: &Hook, spelling: &CommandForm, machine: &dyn Target) -> Vec<TextEdit> {
    let (document, handler, os) = (hook.document(), &hook.handler, machine.os());
    let line = match spelling {
        CommandForm::Wrapped(wrapper) if is_zsh(machine) && hook.wrapper().is_none() => {
            for_login_shell(&wrapper.wrapped).to_shell_line(&wrapper.launcher, os)
        }
        _ => spelling.to_shell_line(os),
    };
    let key = match (command_key(handler, os), spelling) {
        ("command", CommandForm::Wrapped(_)) if os == Os::Windows => WINDOWS_KEYS
            .into_iter()
            .find(|key| handler.get(key).is_some())
            .unwrap_or(WINDOWS_KEYS[0]),
        (key, _) => key,
    };
    if key != "command" && handler.get_str("command") == Some(&line) {
        return document.remove_member(handler, key).into_iter().collect();
    }
    (handler.get_str(key) != Some(&line))
        .then(|| document.set_member(handler, key, line, "command"))
        .into_iter()
        .collect()
}
