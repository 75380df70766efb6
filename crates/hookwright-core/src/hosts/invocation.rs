//! Works out from a host's `HostSpec` how it would start a hook on a target.

use std::path::Path;

use hookwright_protocol::wrapped::OriginalCommand;
use hookwright_protocol::{
    Dialect, Meaning, Os, Pasting, ShellContext, UnixShell, WindowsShell, program_name,
};

use crate::model::{Hook, HookCommand, HookInvocation, Inventory};
use crate::target::Target;

/// The folders of a plugin that a host names to a hook.
#[derive(Debug, Clone, Copy, Default)]
pub struct PluginFolders<'a> {
    pub root: Option<&'a Path>,
    pub data: Option<&'a Path>,
}

impl<'a> PluginFolders<'a> {
    /// Those of the plugin that declares this hook.
    pub fn of(hook: &'a Hook) -> Self {
        match hook.plugin() {
            Some(plugin) => Self {
                root: Some(&plugin.root),
                data: Some(&plugin.data_dir),
            },
            None => Self::default(),
        }
    }
}

pub(super) fn invocation(
    hook: &Hook,
    command: &HookCommand,
    folders: PluginFolders<'_>,
    inventory: &Inventory,
    target: &dyn Target,
) -> HookInvocation {
    let spec = hook.host.spec();
    let os = target.os();
    let account_shell = match spec.shell.unix {
        UnixShell::Login => target.variable("SHELL"),
        UnixShell::Sh | UnixShell::Bash => None,
    };
    let account_shell = account_shell.as_deref().map(program_name);
    let prefers_git_bash = os == Os::Windows && spec.shell.windows == WindowsShell::GitBash;
    let dialect = spec.shell.dialect(ShellContext {
        os,
        requested: command.shell,
        has_git_bash: prefers_git_bash && target.has_git_bash(),
        account_shell: account_shell.as_deref(),
    });

    let mut roots = Vec::new();
    let mut separators = Vec::new();
    for variable in spec.variables {
        if variable.pasting == Pasting::AtLoad && hook.plugin().is_none() {
            continue;
        }
        let folder = match variable.meaning {
            Meaning::PluginRoot => folders.root,
            Meaning::PluginData => folders.data,
            Meaning::Project => Some(inventory.project.as_path()),
            Meaning::PathSeparator => {
                separators.push(format!("${{{}}}", variable.name));
                None
            }
            Meaning::SessionId | Meaning::Plans => None,
        };
        if let Some(folder) = folder {
            roots.push((
                variable.name,
                HookInvocation::with_forward_slashes(folder, os),
            ));
        }
    }
    let quoted_roots = spec.variables.iter().filter(|variable| {
        variable.pasting == Pasting::Quoted && variable.meaning == Meaning::Project
    });

    HookInvocation {
        dialect,
        roots,
        substitutes_roots: spec.pastes_into_shell_form(),
        quoted_roots: quoted_roots.map(|variable| variable.name).collect(),
        separators,
        loses_exit_2: dialect == Dialect::Pwsh
            && (inventory.loses_exit_2 || spec.shell.powershell_suffix(os).is_empty()),
        runs_sh_files_with_bash: prefers_git_bash
            && dialect == Dialect::Bash
            && (command.args.is_none() || is_traced_line(command)),
        sets_exec_bit: false,
        calls_quoted_program: false,
        is_zsh: spec.shell.is_zsh(os, account_shell.as_deref()),
        working_dir: inventory.project.clone(),
        working_dir_policy: spec.working_dir,
    }
}

fn is_traced_line(command: &HookCommand) -> bool {
    command.tracer.is_some() && matches!(command.untraced(), OriginalCommand::ShellForm(_))
}
