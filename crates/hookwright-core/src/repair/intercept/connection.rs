//! The variable that has a host's shell run hookwright's script before a hook.

use std::path::{Path, PathBuf};

use hookwright_protocol::{Dialect, Os};
use hookwright_run::intercept::{BASH_SCRIPT, PREFIX_SCRIPT, is_intercept_script};

use crate::hosts::variable_file::{BASH_START_UP, ZSH_START_UP};
use crate::hosts::{HostContext, ShellPrefix};
use crate::model::{Hook, HookInvocation, VariableFile};

/// Makes bash a subshell, as it is under a host that was started from a terminal. The terminal's own value wins.
pub(super) const SHELL_LEVEL: (&str, &str) = ("SHLVL", "1");

pub(super) struct Connection {
    pub variable: &'static str,
    /// The script's path, or for zsh its folder's.
    pub value: String,
}

impl Connection {
    /// The error says why no script can come before this hook.
    pub fn for_hook(context: HostContext, folder: &Path, hook: &Hook) -> Result<Self, String> {
        let host = context.host;
        let Some(command) = hook.command.as_ref().filter(|it| it.args.is_none()) else {
            return Err(format!(
                "{} starts the hook with no shell",
                host.display_name()
            ));
        };
        let invocation = host.invocation(hook, command, context.inventory, context.target);
        match (shell_prefix(context), invocation.dialect) {
            (Some(prefix), Dialect::Sh) => Ok(Self::for_prefix(context, folder, prefix)),
            _ if invocation.is_zsh => Ok(Self::new(context, ZSH_START_UP, folder.to_owned())),
            (None, Dialect::Bash) => {
                Ok(Self::new(context, BASH_START_UP, folder.join(BASH_SCRIPT)))
            }
            (_, dialect) => Err(format!(
                "{} starts the hook in {}, which reads no file of this machine's first",
                host.display_name(),
                dialect.as_str()
            )),
        }
    }

    pub fn for_prefix(context: HostContext, folder: &Path, prefix: &ShellPrefix) -> Self {
        Self::new(context, prefix.variable, folder.join(PREFIX_SCRIPT))
    }

    fn new(context: HostContext, variable: &'static str, path: PathBuf) -> Self {
        let value = HookInvocation::with_forward_slashes(&path, context.target.os());
        Self { variable, value }
    }

    /// The file whose value for the variable counts, if one sets it.
    pub fn holder<'a>(&self, context: HostContext<'a>) -> Option<&'a VariableFile> {
        let files = &context.inventory.variable_files;
        files
            .iter()
            .rfind(|file| file.value_of(self.variable).is_some())
    }

    pub fn is_made(&self, context: HostContext) -> bool {
        let value = self
            .holder(context)
            .and_then(|file| file.value_of(self.variable));
        value == Some(&self.value) && !self.is_taken(context)
    }

    /// Whether somebody else has a use for the variable. The target never shows a value of hookwright's own.
    pub fn is_taken(&self, context: HostContext) -> bool {
        let in_file = self
            .holder(context)
            .and_then(|file| file.value_of(self.variable));
        in_file.is_some_and(|value| !is_intercept_script(value))
            || context.target.variable(self.variable).is_some()
    }

    /// bash expands the value, a `.env` file has no escapes, and a host takes a prefix apart at " -".
    pub fn has_plain_value(&self) -> bool {
        let special = ['"', '$', '`', '\\', '\n', '\r', char::REPLACEMENT_CHARACTER];
        let is_split = self.value.ends_with(PREFIX_SCRIPT) && self.value.contains(" -");
        !self.value.contains(special) && !is_split
    }
}

/// `/bin/sh` reads no start-up file, so there the host's prefix is the only way in. Git Bash needs none.
pub(super) fn shell_prefix(context: HostContext) -> Option<&'static ShellPrefix> {
    let prefix = context.host.shell_prefix();
    prefix.filter(|_| context.target.os() != Os::Windows)
}
