//! Hands a hook's text to the shell that its host would have used.

use std::path::PathBuf;

use hookwright_protocol::wrapped::{LauncherOptions, OriginalCommand, WrappedCommand};
use hookwright_protocol::{
    Dialect, Runtime, UnixShell, login_shell_name, posix_quote, program_name,
};

use super::error::PlanError;
use super::hook::ExpandedCommand;
use super::plan::{Planner, is_git_bash_path};
use super::simple::{self, DirectCommand};
use crate::process::{ProcessExit, ProcessSpec, run_with_timeout};
use crate::runtime::{Shell, may_execute};

/// bash reads the first as it starts, and takes options from the others.
const START_UP_VARIABLES: [&str; 3] = ["BASH_ENV", "SHELLOPTS", "BASHOPTS"];

impl Planner<'_> {
    pub(super) fn plan_in_shell(
        &mut self,
        text: &str,
        dialect: Dialect,
    ) -> Result<ProcessSpec, PlanError> {
        self.apply_python_range()?;
        Ok(self
            .find_shell(dialect)?
            .process_spec(text, self.environment().clone()))
    }

    fn find_shell(&self, dialect: Dialect) -> Result<Shell, PlanError> {
        match self.login_shell() {
            Some(program) => Ok(Shell { dialect, program }),
            None => Ok(Shell::find(dialect, &self.finder)?),
        }
    }

    /// The shell of a host that takes the account's, as Codex does. A login puts that in SHELL. Its bash may not be the
    /// first on PATH, and an entry that names no dialect gets zsh wherever the host would start that.
    pub(super) fn login_shell(&self) -> Option<PathBuf> {
        let environment = self.environment();
        let uses_login_shell = self.hook.host?.spec().shell.unix == UnixShell::Login;
        if !uses_login_shell
            || self.hook.dialect != Some(Dialect::Bash)
            || self.on_windows()
            || self.finder.configured(Runtime::Bash).is_some()
        {
            return None;
        }
        let account = environment.var_str("SHELL").unwrap_or_default();
        let name = program_name(account);
        let program = match login_shell_name(environment.os(), Some(&name)) {
            "bash" if name == "bash" => account,
            "zsh" if self.hook.has_explicit_dialect => return None,
            "zsh" if name == "zsh" => account,
            "zsh" => "/bin/zsh",
            _ => return None,
        };
        Some(PathBuf::from(program)).filter(|program| program.is_absolute() && may_execute(program))
    }

    /// Whether the hook's shell, as it starts, runs code or takes options or functions that bear on `program`.
    pub(super) fn shell_startup_may_affect(&self, program: &str) -> bool {
        if !self.hook.is_for_unix_shell()
            || !matches!(self.hook.command, Some(ExpandedCommand::ShellForm(_)))
        {
            return false;
        }
        let environment = self.environment();
        let is_zsh = self
            .login_shell()
            .is_some_and(|shell| shell.ends_with("zsh"));
        let is_function = |name: &str| {
            ["%%", "()"].iter().any(|ending| {
                environment
                    .var(&format!("BASH_FUNC_{name}{ending}"))
                    .is_some()
            })
        };
        let has_functions = is_function(program) || is_function("command_not_found_handle");
        let has_start_up = START_UP_VARIABLES
            .iter()
            .any(|name| environment.var(name).is_some());
        is_zsh || ((has_functions || has_start_up) && (!self.on_windows() || self.has_bash()))
    }

    /// Where the shell may read a simple command otherwise than the launcher does, the text with which the shell
    /// expands the words and then calls the launcher on them. A function, alias or built-in of that name wins.
    pub(super) fn relaunch_through_shell(
        &self,
        text: &str,
        simple: &DirectCommand,
    ) -> Option<String> {
        let program = &simple.words[0];
        if !self.shell_startup_may_affect(program) && !self.has_paths_for_git_bash(simple) {
            return None;
        }
        let text = simple::trimmed(text);
        let Some(launcher) = std::env::current_exe()
            .ok()
            .and_then(|path| path.into_os_string().into_string().ok())
        else {
            return Some(text.to_owned());
        };
        let launcher = if self.on_windows() {
            launcher.replace('\\', "/")
        } else {
            launcher
        };
        let LauncherOptions {
            on_failure,
            python,
            fast_start,
            ..
        } = self.hook.options.clone();
        let options = LauncherOptions {
            on_failure,
            python,
            fast_start,
            ..LauncherOptions::default()
        };

        let wrapped = WrappedCommand {
            host: self.hook.host,
            dialect: self.hook.dialect,
            options,
            command: OriginalCommand::ExecForm(Vec::new()),
        };
        let call: Vec<_> = [launcher]
            .iter()
            .chain(&wrapped.to_args())
            .map(|word| posix_quote(word))
            .collect();
        let (assignments, words) = text.split_at(text.len() - simple.length_of_words);
        let launched = format!("{assignments}{} {words}", call.join(" "));
        if self.is_path(program.as_ref()) {
            return Some(launched);
        }
        let lookup = format!(
            "command -v -- {} || command -v command_not_found_handle || command -v command_not_found_handler",
            posix_quote(program)
        );
        Some(format!(
            "case $({lookup}) in\n''|/*) {launched}\n;; *) {text}\n;; esac"
        ))
    }

    /// Git Bash turns an argument such as `/etc/x` into a path that a native program can open.
    fn has_paths_for_git_bash(&self, simple: &DirectCommand) -> bool {
        self.on_windows()
            && self.hook.is_for_unix_shell()
            && matches!(
                Runtime::from_program(&simple.words[0]),
                Some(Runtime::Python | Runtime::Node)
            )
            && simple.words[1..].iter().any(|word| is_git_bash_path(word))
            && self.has_bash()
    }

    /// Whether the shell, once it has started, has a needed program that the launcher cannot see.
    pub(super) fn shell_meets_a_need(&self) -> bool {
        let LauncherOptions { needs, supply, .. } = &self.hook.options;
        let names = needs
            .iter()
            .map(String::as_str)
            .chain(supply.iter().map(|program| program.as_str()));
        names
            .filter(|name| !self.is_path(name.as_ref()) && self.shell_startup_may_affect(name))
            .any(|name| self.shell_finds_other_program(name))
    }

    /// Asks the shell what `name` means to it. In doubt the answer is yes, so that the hook starts.
    fn shell_finds_other_program(&self, name: &str) -> bool {
        let Some(Ok(shell)) = self.hook.dialect.map(|dialect| self.find_shell(dialect)) else {
            return false;
        };
        let spec = shell.process_spec(
            &format!("command -v -- {}", posix_quote(name)),
            self.environment().clone(),
        );
        let Ok(output) = run_with_timeout(spec.to_command(), self.finder.probe_timeout(), 4096)
        else {
            return true;
        };
        let printed = String::from_utf8_lossy(&output.stdout.bytes);
        match output.exit {
            ProcessExit::Exited(0) => self
                .look_up(name.as_ref())
                .is_none_or(|file| !printed.contains(&*file.to_string_lossy())),
            ProcessExit::Exited(_) => false,
            ProcessExit::Signalled(_) | ProcessExit::TimedOut => true,
        }
    }
}
