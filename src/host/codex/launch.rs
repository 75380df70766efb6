//! How Codex starts a hook, and how the launcher is written into its entry.

use hookwright_run::entry::Entry;
use hookwright_run::machine::{Dialect, Os, base_name};

use crate::document::{Node, Splice};
use crate::hook::{Hook, Inventory, Launch, Working};
use crate::host::Spelling;
use crate::machine::Machine;

pub(super) const WINDOWS_KEYS: [&str; 2] = ["commandWindows", "command_windows"];

/// The field that holds what runs on this system.
pub(super) fn command_key(handler: &Node, os: Os) -> &'static str {
    WINDOWS_KEYS
        .into_iter()
        .find(|key| os == Os::Windows && handler.text(key).is_some())
        .unwrap_or("command")
}

fn account_shell(machine: &dyn Machine) -> Option<String> {
    machine
        .variable("SHELL")
        .map(|shell| base_name(&shell).into_owned())
}

/// On macOS, zsh also stands in for a shell that Codex does not know.
fn is_zsh(machine: &dyn Machine) -> bool {
    match account_shell(machine).as_deref() {
        Some("zsh") => machine.os() != Os::Windows,
        Some("bash" | "sh" | "pwsh") => false,
        _ => machine.os() == Os::Macos,
    }
}

/// There is no dialect for zsh. An entry that names none gets the account's shell.
pub(super) fn for_account_shell(entry: &Entry) -> Entry {
    Entry {
        dialect: entry.dialect.filter(|dialect| *dialect != Dialect::Bash),
        ..entry.clone()
    }
}

pub(super) fn launch(hook: &Hook, inventory: &Inventory, machine: &dyn Machine) -> Launch {
    // Codex takes the account's shell, which a login puts in SHELL. The rules read zsh's commands as bash's.
    let dialect = match account_shell(machine).as_deref() {
        _ if machine.os() == Os::Windows => Dialect::Pwsh,
        Some("pwsh") => Dialect::Pwsh,
        Some("sh") => Dialect::Sh,
        _ => Dialect::Bash,
    };
    let roots = hook.plugin().into_iter().flat_map(|plugin| {
        let [root, data] =
            [&plugin.root, &plugin.data].map(|folder| Launch::spell(folder, machine.os()));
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
    Launch {
        pastes_roots: true,
        loses_exit_2,
        is_zsh: is_zsh(machine),
        ..Launch::new(
            dialect,
            roots.collect(),
            &inventory.project,
            Working::WhereStarted,
        )
    }
}

/// On Windows the launcher goes into `commandWindows`, and `command` stays as its author wrote it.
pub(super) fn rewrite(hook: &Hook, spelling: &Spelling, machine: &dyn Machine) -> Vec<Splice> {
    let (document, handler, os) = (hook.document(), &hook.handler, machine.os());
    let line = match spelling {
        Spelling::Wrapped(wrapper) if is_zsh(machine) && hook.wrapper().is_none() => {
            for_account_shell(&wrapper.entry).to_line(&wrapper.launcher, os)
        }
        _ => spelling.line(os),
    };
    let key = match (command_key(handler, os), spelling) {
        ("command", Spelling::Wrapped(_)) if os == Os::Windows => WINDOWS_KEYS
            .into_iter()
            .find(|key| handler.get(key).is_some())
            .unwrap_or(WINDOWS_KEYS[0]),
        (key, _) => key,
    };
    if key != "command" && handler.text("command") == Some(&line) {
        return document.remove(handler, key).into_iter().collect();
    }
    (handler.text(key) != Some(&line))
        .then(|| document.set(handler, key, line, "command"))
        .into_iter()
        .collect()
}
