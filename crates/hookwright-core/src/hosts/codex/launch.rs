//! How the launcher is written into an entry of Codex's.

use hookwright_protocol::wrapped::WrappedCommand;
use hookwright_protocol::{Dialect, HostName, Os, program_name};
use hookwright_syntax::document::{Node, TextEdit};

use crate::hosts::CommandForm;
use crate::model::Hook;
use crate::target::Target;

pub(super) const WINDOWS_KEYS: [&str; 2] = ["commandWindows", "command_windows"];

/// The field that holds what runs on this system.
pub(super) fn command_key(handler: &Node, os: Os) -> &'static str {
    WINDOWS_KEYS
        .into_iter()
        .find(|key| os == Os::Windows && handler.get_str(key).is_some())
        .unwrap_or("command")
}

fn is_zsh(target: &dyn Target) -> bool {
    let account_shell = target.variable("SHELL");
    let name = account_shell.as_deref().map(program_name);
    HostName::Codex
        .spec()
        .shell
        .is_zsh(target.os(), name.as_deref())
}

/// There is no dialect for zsh. An entry that names none gets the account's shell, unless it is another host's hook.
pub(super) fn for_login_shell(entry: &WrappedCommand) -> WrappedCommand {
    if entry.options.written_for.is_some() {
        return entry.clone();
    }
    WrappedCommand {
        dialect: entry.dialect.filter(|dialect| *dialect != Dialect::Bash),
        ..entry.clone()
    }
}

/// On Windows the launcher goes into `commandWindows`, and `command` stays as its author wrote it.
pub(super) fn rewrite(hook: &Hook, form: &CommandForm, target: &dyn Target) -> Vec<TextEdit> {
    let document = hook.document();
    let handler = &hook.entry;
    let os = target.os();
    let line = match form {
        CommandForm::Wrapped(wrapper) if is_zsh(target) && hook.wrapper().is_none() => {
            for_login_shell(&wrapper.wrapped).to_shell_line(&wrapper.launcher, os)
        }
        _ => form.to_shell_line(os),
    };
    let key = match (command_key(handler, os), form) {
        ("command", CommandForm::Wrapped(_)) if os == Os::Windows => WINDOWS_KEYS
            .into_iter()
            .find(|key| handler.get(key).is_some())
            .unwrap_or(WINDOWS_KEYS[0]),
        (key, _) => key,
    };
    if key != "command" && handler.get_str("command") == Some(&line) {
        return document.remove_member(handler, key).into_iter().collect();
    }
    if handler.get_str(key) == Some(&line) {
        return Vec::new();
    }
    vec![document.set_member(handler, key, line, "command")]
}
