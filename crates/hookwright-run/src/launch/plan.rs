//! Decides what to start for a hook. "Could not start" is decided here, and never from an exit code.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hookwright_protocol::{Dialect, Os, Runtime, VersionRange, program_name};

use super::answer::LaunchFailure;
use super::debug::debug_log;
use super::error::PlanError;
use super::hook::{ExpandedCommand, PreparedHook};
use super::script_argument;
use super::simple::{self, DirectCommand};
use crate::process::ProcessSpec;
use crate::runtime::{
    Environment, RuntimeFinder, RuntimeRequirements, git_bash_to_windows_path, read_head, real_path,
};

/// Which binary this is: only the full one has a jq built in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum BinaryKind {
    Full,
    Slim,
}

/// Turns a hook into the process to start. Its methods are spread over the files beside this one, by topic.
pub(super) struct Planner<'a> {
    pub hook: &'a PreparedHook,
    /// Its environment becomes the hook's.
    pub finder: RuntimeFinder,
    pub binary: BinaryKind,
    pub python: Option<VersionRange>,
}

impl Planner<'_> {
    pub(super) fn new(
        hook: &PreparedHook,
        finder: RuntimeFinder,
        binary: BinaryKind,
    ) -> Planner<'_> {
        let python = hook
            .options
            .python
            .as_ref()
            .and_then(|range| range.parse().ok());
        Planner {
            hook,
            finder,
            binary,
            python,
        }
    }

    pub(super) fn plan(&mut self) -> Result<ProcessSpec, LaunchFailure> {
        let Some(command) = &self.hook.command else {
            return Err(LaunchFailure::bad_arguments(self.hook));
        };
        self.set_variables();
        self.supply_python_packages();
        let is_fast = self.hook.options.fast_start;
        if is_fast {
            self.remove_fast_start_shims();
        }
        match self.plan_command(command) {
            Ok(process) if is_fast => Ok(self.shorten(process)),
            Ok(process) => Ok(process),
            Err(error) => Err(LaunchFailure::could_not_start(&error.to_string())),
        }
    }

    fn plan_command(&mut self, command: &ExpandedCommand) -> Result<ProcessSpec, PlanError> {
        if let Err(error) = self.meet_needs()
            && !self.shell_meets_a_need()
        {
            return Err(error);
        }
        match command {
            ExpandedCommand::ShellForm(text) => self.plan_shell_form(text),
            ExpandedCommand::ExecForm(words) => self.plan_exec_form(words),
        }
    }

    pub(super) fn environment(&self) -> &Environment {
        self.finder.environment()
    }

    pub(super) fn on_windows(&self) -> bool {
        self.environment().os() == Os::Windows
    }

    pub(super) fn has_bash(&self) -> bool {
        self.finder
            .choose_runtime(Runtime::Bash, None, RuntimeRequirements::default())
            .is_some()
    }

    fn set_variables(&mut self) {
        let windows = self.on_windows();
        let environment = self.finder.environment_mut();
        environment.set("PYTHONIOENCODING", "utf-8");
        // This one also changes how a hook reads the files it already has, so not every hook gets it.
        if self.hook.options.supervise || self.hook.options.python_utf8 {
            environment.set("PYTHONUTF8", "1");
        }
        if windows && self.hook.dialect == Some(Dialect::Pwsh) {
            environment.set("PSExecutionPolicyPreference", "Bypass");
        }
    }

    fn plan_shell_form(&mut self, text: &str) -> Result<ProcessSpec, PlanError> {
        let dialect = self
            .hook
            .dialect
            .unwrap_or(Dialect::default_for(self.environment().os()));
        let simple = simple::parse(text, dialect, self.environment());
        if self.hook.options.fast_start
            && self.on_windows()
            && dialect.is_posix()
            && let Some(simple) = &simple
            && let Some(process) = self.plan_without_git_bash(simple)
        {
            return Ok(process);
        }
        let Some(simple) = simple.filter(|simple| !self.needs_shell_lookup(simple)) else {
            debug_log(self.environment(), || {
                format!("the command needs a shell: {dialect}")
            });
            return self.plan_in_shell(text, dialect);
        };
        if let Some(text) = self.relaunch_through_shell(text, &simple) {
            debug_log(self.environment(), || {
                "the shell goes first, since it may change the command".to_owned()
            });
            return self.plan_in_shell(&text, dialect);
        }
        if dialect.is_posix() {
            self.set_unix_shell_variables();
        }
        for (name, value) in &simple.variables {
            self.finder.environment_mut().set(name, value);
        }
        let words: Vec<_> = simple.words.into_iter().map(OsString::from).collect();
        self.plan_exec_form(&words)
    }

    /// Whether only the shell can say which program a simple command starts.
    fn needs_shell_lookup(&self, simple: &DirectCommand) -> bool {
        if !self.hook.is_for_unix_shell() {
            return false;
        }
        let program = &simple.words[0];
        let own_path = simple.variables.iter().rfind(|(name, _)| name == "PATH");
        if self.on_windows() {
            return (own_path.is_some() || needs_git_bash_lookup(program)) && self.has_bash();
        }
        let Some((_, own_path)) = own_path else {
            // With no PATH, each shell has a list of its own.
            return self.environment().var("PATH").is_none() && !program.contains('/');
        };
        // What the author's own PATH leads to is not the launcher's to replace.
        let mut environment = self.environment().clone();
        environment.set("PATH", own_path);
        let found = self.look_up_in(&environment, program.as_ref());
        own_path.is_empty() || (found.is_some() && found != self.look_up(program.as_ref()))
    }

    /// Sets the variables that a program would have got from the shell.
    pub(super) fn set_unix_shell_variables(&mut self) {
        for folder in self.finder.git_bash_path().iter().rev() {
            self.finder.environment_mut().prepend_path(folder);
        }
        let Ok(folder) = std::env::current_dir() else {
            return;
        };
        // A shell keeps another path to the working directory, such as one through a link.
        let inherited = self.environment().var("PWD").map(Path::new);
        let is_right = inherited
            .is_some_and(|pwd| pwd.is_absolute() && (pwd == folder || real_path(pwd) == folder));
        if !is_right && !self.on_windows() {
            self.finder.environment_mut().set("PWD", folder);
        }
    }

    fn plan_exec_form(&mut self, words: &[OsString]) -> Result<ProcessSpec, PlanError> {
        let words: Vec<_> = words.iter().map(|word| self.to_native_path(word)).collect();
        let (program, args) = words.split_first().ok_or(PlanError::NoProgram)?;
        let name = program.to_string_lossy();
        let runtime = match Runtime::from_program(&name) {
            Some(_) if self.is_wrapper_script(program.as_ref()) => None,
            runtime => runtime,
        };
        let mut spec = if runtime.is_some() || program_name(&name) == "sh" {
            let mut args = args.to_vec();
            let mut script = script_argument::script_index(
                runtime.unwrap_or(Runtime::Bash),
                &args,
                &self.finder,
            );
            if self.on_windows() {
                script.take_if(|index| is_git_bash_path(&args[*index].to_string_lossy()));
            }
            if let Some(index) = script {
                args[index] = self.require_existing(args[index].as_ref())?.into();
            }
            let script = script.map(|index| PathBuf::from(&args[index]));
            self.plan_interpreter(&name, args, script.as_deref())?
        } else {
            let file = self.find_program(program.as_ref())?;
            let mut spec = self.plan_file(&file, args)?;
            if spec.program == file {
                spec.arg0 = Some(program.clone());
            }
            spec
        };
        spec.protect_args_from_git_bash();
        Ok(spec)
    }

    /// A plugin's wrapper that is called `node` or `python3` is the hook itself, and nothing may replace it.
    /// Neither may one that only Git Bash can start, as people keep in `~/bin`.
    pub(super) fn is_wrapper_script(&self, program: &Path) -> bool {
        let is_script = |file: &Path| read_head(file).is_ok_and(|head| head.starts_with(b"#!"));
        if self
            .hook
            .plugin_root
            .as_ref()
            .is_some_and(|root| program.starts_with(root))
        {
            return is_script(program);
        }
        let has_no_native_twin =
            |file: &PathBuf| self.finder.program_at(file).as_ref() == Some(file);
        self.on_windows()
            && self.hook.is_for_unix_shell()
            && self
                .look_up(program)
                .filter(has_no_native_twin)
                .is_some_and(|file| is_script(&file))
    }
}

/// A path such as `/usr/bin/env`, which only Git Bash can resolve.
pub(super) fn is_git_bash_path(word: &str) -> bool {
    word.starts_with('/') && git_bash_to_windows_path(word).is_none()
}

/// Only Git Bash knows which of its own programs a name such as `find` or `/usr/bin/env` stands for.
fn needs_git_bash_lookup(program: &str) -> bool {
    let is_known = Runtime::from_program(program).is_some() || program_name(program) == "sh";
    (!program.contains(['/', '\\']) || is_git_bash_path(program)) && !is_known
}
