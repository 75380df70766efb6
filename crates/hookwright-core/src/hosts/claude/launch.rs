//! How the launcher is written into an entry of Claude Code's.

use hookwright_protocol::Os;
use hookwright_protocol::wrapped::{OriginalCommand, WrappedCommand};
use hookwright_syntax::document::{Node, TextEdit};

use super::{copilot, status_line};
use crate::hosts::CommandForm;
use crate::model::{Hook, Inventory};
use crate::target::Target;

pub(super) fn launcher_obstacle(hook: &Hook) -> Option<&'static str> {
    let command = hook.summary();
    if command.contains("${user_config.") {
        Some("it uses a plugin option, which only Claude Code itself can fill in")
    } else if hook.file.hook_source.kind.is_settings() && command.contains("${CLAUDE_PLUGIN_") {
        Some("Claude Code refuses a hook in settings that names a plugin's folder")
    } else if super::roots::refused_placeholder(&hook.file, |name| command.contains(name)).is_some()
    {
        Some("Claude Code refuses a hook in this file that names a plugin's folder")
    } else {
        None
    }
}

/// Gives no edit for an entry that is already as it should be.
pub(super) fn rewrite(
    hook: &Hook,
    form: &CommandForm,
    inventory: &Inventory,
    target: &dyn Target,
) -> Vec<TextEdit> {
    let (command, args): (String, Option<Vec<String>>) = match form {
        CommandForm::Plain(OriginalCommand::ShellForm(text)) => (text.clone(), None),
        CommandForm::Plain(OriginalCommand::ExecForm(words)) => (
            words.first().cloned().unwrap_or_default(),
            Some(words.iter().skip(1).cloned().collect()),
        ),
        CommandForm::Wrapped(wrapper)
            if inventory.has_exec_form && !needs_shell_form(hook, inventory, target) =>
        {
            (wrapper.launcher.clone(), Some(wrapper.wrapped.to_args()))
        }
        CommandForm::Wrapped(wrapper) => (
            wrapper
                .wrapped
                .to_shell_line(&wrapper.launcher, target.os()),
            None,
        ),
    };
    let document = hook.document();
    let handler = &hook.entry;
    let mut edits = Vec::new();
    if handler.get_str("command") != Some(&command) {
        edits.push(document.set_member(handler, "command", command, ""));
    }
    let last = if args.is_some() && handler.get("args").is_some() {
        "args"
    } else {
        "command"
    };
    match args {
        Some(args) if handler.get("args").and_then(Node::as_strings).as_ref() == Some(&args) => {}
        Some(args) => edits.push(document.set_member(handler, "args", args, "command")),
        None => edits.extend(document.remove_member(handler, "args")),
    }
    let lines = match form {
        CommandForm::Wrapped(wrapper) => copilot::shell_lines(wrapper, target.os()).map(Some),
        CommandForm::Plain(_) => [None, None],
    };
    for (key, line) in copilot::SHELL_KEYS.into_iter().zip(lines) {
        let is_ours = handler
            .get_str(key)
            .is_some_and(|old| starts_the_same_hook(old, hook));
        let is_wanted =
            is_ours || (handler.get(key).is_none() && copilot::needs_keys(hook, inventory));
        match line {
            Some(line) if is_wanted && handler.get_str(key) != Some(&line) => {
                edits.push(document.set_member(handler, key, line, last));
            }
            None if is_ours => edits.extend(document.remove_member(handler, key)),
            _ => {}
        }
    }
    edits
}

/// Cursor's editor runs all of Claude Code's hooks, drops `args` and has no field of its own, so on a machine that
/// has it the launcher is written as a line. Not for PowerShell, which would turn the line's exit 2 into 1. The
/// status line has no `args` at all.
fn needs_shell_form(hook: &Hook, inventory: &Inventory, target: &dyn Target) -> bool {
    let has_unix_shell = target.os() != Os::Windows || target.has_git_bash();
    let is_for_cursor = has_unix_shell
        && hook.entry.get_str("shell") != Some("powershell")
        && inventory.home.join(".cursor").is_dir();
    is_for_cursor || hook.event == status_line::KEY
}

/// Whether `line` is the launcher in front of this wrapped hook's own command, and so neither the author's nor
/// a repair for Copilot CLI alone.
fn starts_the_same_hook(line: &str, hook: &Hook) -> bool {
    let wrapped = WrappedCommand::from_shell_line(line).zip(hook.outer_wrapper());
    wrapped.is_some_and(|((_, entry), wrapper)| {
        entry.command == wrapper.wrapped.command && entry.host == wrapper.wrapped.host
    })
}
