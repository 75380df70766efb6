//! How Codex starts a hook, and how the launcher is written into its entry.

use hookwright_run::machine::{Dialect, Os, base_name};

use crate::document::{Node, Splice};
use crate::hook::{Hook, Inventory, Launch, Working};
use crate::host::Spelling;
use crate::machine::Machine;

pub(super) const WINDOWS_KEYS: [&str; 2] = ["commandWindows", "command_windows"];

/// The field that holds what runs on this system.
pub(super) fn command_key(handler: &Node, os: Os) -> &'static str {
    WINDOWS_KEYS.into_iter().find(|key| os == Os::Windows && handler.text(key).is_some()).unwrap_or("command")
}

pub(super) fn launch(hook: &Hook, inventory: &Inventory, machine: &dyn Machine) -> Launch {
    // Codex takes the account's shell, which a login puts in SHELL. Hooks that work in bash work in zsh too.
    let dialect = match machine.variable("SHELL").map(|shell| base_name(&shell).into_owned()).as_deref() {
        _ if machine.os() == Os::Windows => Dialect::Pwsh,
        Some("pwsh") => Dialect::Pwsh,
        Some("sh") => Dialect::Sh,
        _ => Dialect::Bash,
    };
    let roots = hook.plugin().into_iter().flat_map(|plugin| {
        let [root, data] = [&plugin.root, &plugin.data].map(|folder| Launch::spell(folder, machine.os()));
        [
            ("PLUGIN_ROOT", root.clone()),
            ("CLAUDE_PLUGIN_ROOT", root),
            ("PLUGIN_DATA", data.clone()),
            ("CLAUDE_PLUGIN_DATA", data),
        ]
    });
    let loses_exit_2 =
        if machine.os() == Os::Windows { inventory.loses_exit_2 } else { dialect == Dialect::Pwsh };
    Launch {
        pastes_roots: true,
        loses_exit_2,
        ..Launch::new(dialect, roots.collect(), &inventory.project, Working::WhereStarted)
    }
}

/// On Windows the launcher goes into `commandWindows`, and `command` stays as its author wrote it.
pub(super) fn rewrite(hook: &Hook, spelling: &Spelling, os: Os) -> Vec<Splice> {
    let (document, handler, line) = (hook.document(), &hook.handler, spelling.line(os));
    let key = match (command_key(handler, os), spelling) {
        ("command", Spelling::Wrapped(_)) if os == Os::Windows => {
            WINDOWS_KEYS.into_iter().find(|key| handler.get(key).is_some()).unwrap_or(WINDOWS_KEYS[0])
        }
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
