//! Claude Code's own entries, which Copilot CLI runs from a project's settings and from plugins.

use std::rc::Rc;

use hookwright_protocol::keys::entry::{ARGS, BASH, COMMAND, POWERSHELL};
use hookwright_protocol::keys::layout::PLUGIN_HOOKS_FILE;
use hookwright_protocol::wrapped::{OriginalCommand, WrappedCommand};
use hookwright_protocol::{HostName, Os};
use hookwright_syntax::document::Node;

use super::command::{SHELL_KEYS, shell_key};
use super::dropped_args::is_line_for_args;
use super::plugin::first_manifest;
use super::selection::is_pascal_case;
use crate::fs::Files;
use crate::hosts::package_layout::join_normalized;
use crate::hosts::reader::InventoryReader;
use crate::model::{ConfigFault, ConfigFaultKind as Kind, Hook, HookCommand, HookFile, LoadState};

/// An entry in which the author has written a command for Copilot CLI is not foreign.
pub(super) fn is_foreign(hook: &Hook, files: &Files) -> bool {
    let handler = &hook.entry;
    let is_generated = |line: &str| {
        WrappedCommand::from_shell_line(line).is_some() || is_line_for_args(handler, line)
    };
    let mut own_keys = SHELL_KEYS.iter().filter(|key| **key != COMMAND);
    is_pascal_case(&hook.event)
        && handler.get(COMMAND).is_some()
        && own_keys.all(|key| handler.get_str(key).is_none_or(is_generated))
        && is_claudes_file(&hook.file, files)
}

pub(super) fn is_claudes_settings(file: &HookFile) -> bool {
    let folder = file.document.path.parent();
    file.hook_source.plugin.is_none()
        && folder.is_some_and(|folder| folder.ends_with(HostName::Claude.spec().folders.name))
}

fn is_claudes_file(file: &HookFile, files: &Files) -> bool {
    let Some(plugin) = &file.hook_source.plugin else {
        return is_claudes_settings(file);
    };
    let in_plugin = |name| join_normalized(&plugin.root, name);
    let claudes = in_plugin(HostName::Claude.spec().folders.plugin_manifest);
    first_manifest(files, &plugin.root).is_none_or(|first| first == claudes)
        || (files.is_file(&claudes) && file.document.path == in_plugin(PLUGIN_HOOKS_FILE))
}

/// A hook for an event that only Claude Code has is no mistake, and is simply not for this host.
pub(super) fn pass_over_other_events(reader: &mut InventoryReader<'_>) {
    let files = reader.files;
    reader.set_load_state(0, LoadState::Disabled, |hook| {
        hook.known_event().is_none()
            && HostName::Claude.spec().event(&hook.event).is_some()
            && is_claudes_file(&hook.file, files)
    });
}

/// A repair for Copilot CLI alone holds a copy of `command`, which the user may have edited since.
pub(super) fn check_copy(file: &Rc<HookFile>, handler: &Node, os: Os) -> Option<ConfigFault> {
    let key = shell_key(handler, os).filter(|key| [BASH, POWERSHELL].contains(key))?;
    let (launcher, copy) = WrappedCommand::from_shell_line(handler.get_str(key)?)?;
    let original =
        HookCommand::from_nodes(handler.get(COMMAND)?, handler.get(ARGS), None)?.original;
    let is_current = copy.command == original
        || matches!(&copy.command, OriginalCommand::ShellForm(line) if is_line_for_args(handler, line));
    if is_current || copy.host != Some(HostName::Copilot) || !is_claudes_settings(file) {
        return None;
    }
    let usual = HostName::Copilot.spec().shell.default_dialect(os);
    let dialect = match original {
        OriginalCommand::ShellForm(_) => copy.dialect.or(Some(usual)),
        OriginalCommand::ExecForm(_) => None,
    };
    let fresh = WrappedCommand {
        command: original,
        dialect,
        ..copy
    };
    let edit = file
        .document
        .set_member(handler, key, fresh.to_shell_line(&launcher, os), "");
    let message =
        format!("Copilot CLI runs `{key}`, which holds an older copy of this hook's `command`.");
    let fault = ConfigFault::at_span(
        Kind::IgnoredArguments,
        file,
        &handler.get(key)?.span,
        message,
    );
    Some(
        fault
            .with_advice(format!("Take `{key}` out."))
            .with_edits([edit]),
    )
}
