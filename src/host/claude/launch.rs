//! How Claude Code starts a hook, and how the launcher is written into its entry.

use std::path::Path;

use hookwright_run::entry::Target;
use hookwright_run::machine::{Dialect, Os};

use crate::document::Splice;
use crate::hook::{Command, Hook, Inventory, Launch, Working};
use crate::host::Spelling;
use crate::machine::Machine;

pub(super) fn launch(hook: &Hook, command: &Command, inventory: &Inventory, machine: &dyn Machine) -> Launch {
    let is_windows = machine.os() == Os::Windows;
    let dialect = match command.shell {
        Some(Dialect::Pwsh) => Dialect::Pwsh,
        // `shell: "bash"` still means /bin/sh.
        _ if !is_windows => Dialect::Sh,
        None if !machine.has_git_bash() => Dialect::Pwsh,
        _ => Dialect::Bash,
    };
    let spell = |folder: &Path| Launch::spell(folder, machine.os());
    let mut roots = Vec::new();
    if let Some(plugin) = hook.plugin() {
        roots.extend([
            ("CLAUDE_PLUGIN_ROOT", spell(&plugin.root)),
            ("CLAUDE_PLUGIN_DATA", spell(&plugin.data)),
        ]);
    }
    roots.push(("CLAUDE_PROJECT_DIR", spell(&inventory.project)));
    let is_git_bash = is_windows && dialect == Dialect::Bash && command.args.is_none();
    Launch {
        starts_sh_files: is_git_bash,
        ..Launch::new(dialect, roots, &inventory.project, Working::WithAgent)
    }
}

pub(super) fn refuses_launcher(hook: &Hook) -> Option<&'static str> {
    let command = hook.summary();
    if command.contains("${user_config.") {
        Some("it uses a plugin option, which only Claude Code itself can fill in")
    } else if hook.source.holder.origin.is_settings() && command.contains("${CLAUDE_PLUGIN_") {
        Some("Claude Code refuses a hook in settings that names a plugin's folder")
    } else {
        None
    }
}

pub(super) fn rewrite(
    hook: &Hook,
    spelling: &Spelling,
    inventory: &Inventory,
    machine: &dyn Machine,
) -> Vec<Splice> {
    let (command, args) = match spelling {
        Spelling::Plain(Target::Text(text)) => (text.clone(), None),
        Spelling::Plain(Target::Program(words)) => {
            (words.first().cloned().unwrap_or_default(), Some(words.iter().skip(1).cloned().collect()))
        }
        Spelling::Wrapped(wrapper) if inventory.has_exec_form => {
            (wrapper.launcher.clone(), Some(wrapper.entry.to_args()))
        }
        Spelling::Wrapped(wrapper) => (wrapper.entry.to_line(&wrapper.launcher, machine.os()), None),
    };
    let (document, handler) = (hook.document(), &hook.handler);
    let command =
        (handler.text("command") != Some(&command)).then(|| document.set(handler, "command", command, ""));
    let args = match args {
        Some(args) => Some(document.set(handler, "args", args, "command")),
        None => document.remove(handler, "args"),
    };
    command.into_iter().chain(args).collect()
}
