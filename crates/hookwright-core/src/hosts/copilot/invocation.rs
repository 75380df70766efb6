//! What Copilot CLI does otherwise than its `HostSpec` alone would say, when it starts a hook.

use std::path::PathBuf;

use hookwright_protocol::first_word;
use hookwright_protocol::keys::entry::EXEC;

use crate::hosts::PluginFolders;
use crate::hosts::package_layout::join_normalized;
use crate::model::{Hook, HookCommand, HookInvocation, Inventory};
use crate::target::Target;

pub(super) fn invocation(
    hook: &Hook,
    command: &HookCommand,
    inventory: &Inventory,
    target: &dyn Target,
) -> HookInvocation {
    let folders = PluginFolders::of(hook);
    let usual = crate::hosts::invocation::invocation(hook, command, folders, inventory, target);
    let dialect = command.shell.unwrap_or(usual.dialect);
    HookInvocation {
        dialect,
        // PowerShell makes 1 of it, and wherever 2 refuses, so does 1.
        loses_exit_2: false,
        substitutes_roots: hook.plugin().is_some(),
        sets_exec_bit: starts_with_written_path(hook, command),
        working_dir: working_dir(hook, inventory, &usual.roots),
        ..usual
    }
}

/// Copilot CLI looks at the first word before any shell has expanded it.
fn starts_with_written_path(hook: &Hook, command: &HookCommand) -> bool {
    let word = first_word(command.node.as_str().unwrap_or_default());
    let is_pasted = hook.plugin().is_some() && word.starts_with("${");
    hook.entry.get(EXEC).is_none()
        && command.outer_wrapper().is_none()
        && word.contains('/')
        && (is_pasted || !word.contains(['$', '~']))
}

/// `cwd` starts from the project, even in a plugin. Without it, a plugin's hook runs in the plugin's folder.
fn working_dir(hook: &Hook, inventory: &Inventory, roots: &[(&str, String)]) -> PathBuf {
    match (hook.entry.get_str("cwd"), hook.plugin()) {
        (None, None) => inventory.project.clone(),
        (None, Some(plugin)) => plugin.root.clone(),
        (Some(folder), None) => join_normalized(&inventory.project, folder),
        (Some(folder), Some(_)) => {
            let folder = roots.iter().fold(folder.to_owned(), |text, (name, root)| {
                text.replace(&format!("${{{name}}}"), root)
            });
            join_normalized(&inventory.project, &folder)
        }
    }
}
