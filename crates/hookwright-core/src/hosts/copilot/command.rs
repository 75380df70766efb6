//! Which field of an entry Copilot CLI runs on each system, and how a repair writes that field.
//!
//! Claude Code reads `command` and `args` and ignores the fields that Copilot CLI prefers to them. So a command for
//! Copilot CLI alone goes into one of those, and what Claude Code runs stays as it is.

use hookwright_protocol::keys::entry::{ARGS, BASH, COMMAND, EXEC, POWERSHELL};
use hookwright_protocol::wrapped::{OriginalCommand, WrappedCommand};
use hookwright_protocol::{Dialect, HostName, Os};
use hookwright_syntax::document::{Node, TextEdit};

use crate::hosts::CommandForm;
use crate::hosts::claude::companion_line;
use crate::model::{Hook, HookCommand, Wrapper};

/// The fields that hold a command for a shell. The last three are VS Code's.
pub(super) const SHELL_KEYS: [&str; 6] = [COMMAND, BASH, POWERSHELL, "linux", "osx", "windows"];

/// The fields that count on a system, the first before the others: the system's own, that of its usual shell, the one
/// for any shell, and that of the other shell.
fn keys_by_rank(os: Os) -> [&'static str; 4] {
    match os {
        Os::Linux => ["linux", BASH, COMMAND, POWERSHELL],
        Os::Macos => ["osx", BASH, COMMAND, POWERSHELL],
        Os::Windows => ["windows", POWERSHELL, COMMAND, BASH],
    }
}

/// The field whose command a shell is given on this system.
pub(super) fn shell_key(handler: &Node, os: Os) -> Option<&'static str> {
    let mut keys = keys_by_rank(os).into_iter();
    keys.find(|key| handler.get(key).is_some())
}

pub(super) fn parse(handler: &Node, os: Os) -> Option<HookCommand> {
    let Some(program) = handler.get(EXEC) else {
        return parse_field(handler, shell_key(handler, os)?, os);
    };
    let mut command = HookCommand::from_nodes(program, handler.get(ARGS), None)?;
    if command.args.is_none() {
        command.original = OriginalCommand::ExecForm(vec![program.as_str()?.into()]);
        (command.wrapper, command.tracer) = (None, None);
    }
    Some(command)
}

fn parse_field(handler: &Node, key: &str, os: Os) -> Option<HookCommand> {
    let other_shell = match (key, os) {
        (BASH, Os::Windows) => Some(Dialect::Bash),
        (POWERSHELL, Os::Linux | Os::Macos) => Some(Dialect::Pwsh),
        _ => None,
    };
    let mut command = HookCommand::from_nodes(handler.get(key)?, None, other_shell)?;
    if key == COMMAND {
        let args = handler.get(ARGS).and_then(Node::as_strings);
        command.dropped_args = args.unwrap_or_default();
    }
    Some(command)
}

/// Gives no edit for an entry that is already as it should be.
pub(super) fn rewrite(hook: &Hook, form: &CommandForm, os: Os) -> Vec<TextEdit> {
    match form {
        CommandForm::Plain(OriginalCommand::ExecForm(words)) if hook.entry.get(EXEC).is_some() => {
            set_program(hook, words)
        }
        CommandForm::Plain(original) => unwrap(hook, original, form.to_shell_line(os), os),
        CommandForm::Wrapped(wrapper) => wrap(hook, wrapper, os),
    }
}

fn wrap(hook: &Hook, wrapper: &Wrapper, os: Os) -> Vec<TextEdit> {
    // A line that names Claude Code as its host is written anew by each of Claude Code's repairs.
    let mut wrapped = WrappedCommand {
        host: Some(HostName::Copilot),
        ..wrapper.wrapped.clone()
    };
    // Behind the launcher, a program gets back the arguments that Copilot CLI drops.
    if let Some(command) = hook
        .command
        .as_ref()
        .filter(|it| !it.dropped_args.is_empty())
    {
        let words = [vec![hook.summary()], command.dropped_args.clone()].concat();
        (wrapped.command, wrapped.dialect) = (OriginalCommand::ExecForm(words), None);
    }
    if hook.entry.get(EXEC).is_some() {
        let words = [vec![wrapper.launcher.clone()], wrapped.to_args()].concat();
        return set_program(hook, &words);
    }
    let line = wrapped.to_shell_line(&wrapper.launcher, os);
    set_field(hook, own_key(&hook.entry, os), line, os)
}

fn unwrap(hook: &Hook, original: &OriginalCommand, line: String, os: Os) -> Vec<TextEdit> {
    let handler = &hook.entry;
    let key = own_key(handler, os);
    if let Some(line) = companion_line(hook, original, key, os) {
        return set_field(hook, key, line, os);
    }
    let mut lower_keys = keys_by_rank(os)
        .into_iter()
        .skip_while(|other| *other != key)
        .skip(1);
    let fallback = lower_keys.find_map(|other| parse_field(handler, other, os));
    if fallback.is_some_and(|other| other.outer_wrapper().is_none() && other.original == *original)
    {
        return Vec::from_iter(hook.document().remove_member(handler, key));
    }
    set_field(hook, key, line, os)
}

/// The field that this system reads first, and no other host.
fn own_key(handler: &Node, os: Os) -> &'static str {
    let [of_system, of_shell, ..] = keys_by_rank(os);
    if handler.get(of_system).is_some() {
        of_system
    } else {
        of_shell
    }
}

fn set_field(hook: &Hook, key: &str, line: String, os: Os) -> Vec<TextEdit> {
    let handler = &hook.entry;
    if handler.get_str(key) == Some(&line) {
        return Vec::new();
    }
    let neighbour = match handler.get(ARGS) {
        Some(_) => ARGS,
        None => shell_key(handler, os).unwrap_or_default(),
    };
    vec![hook.document().set_member(handler, key, line, neighbour)]
}

fn set_program(hook: &Hook, words: &[String]) -> Vec<TextEdit> {
    let (document, handler) = (hook.document(), &hook.entry);
    let Some((program, args)) = words.split_first() else {
        return Vec::new();
    };
    let mut edits = Vec::new();
    if handler.get_str(EXEC) != Some(program) {
        edits.push(document.set_member(handler, EXEC, program.as_str(), ""));
    }
    let old_args = handler.get(ARGS).and_then(Node::as_strings);
    if old_args.unwrap_or_default() == args {
        return edits;
    }
    if args.is_empty() {
        edits.extend(document.remove_member(handler, ARGS));
    } else {
        edits.push(document.set_member(handler, ARGS, args, EXEC));
    }
    edits
}
