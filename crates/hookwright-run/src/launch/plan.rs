//! Decides what to start for a hook. "Could not start" is decided here, and never from an exit code.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::answer::Trouble;
use super::hook::{Command, Hook};
use super::simple::Simple;
use super::{Build, explain, operand, simple};
use crate::machine::process::Start;
use crate::machine::{
    Dialect, Environment, Finder, Os, Runtime, VersionRange, Wanted, base_name, drive_form,
    read_head, real_path,
};

pub(super) struct Planner<'a> {
    pub hook: &'a Hook,
    /// Its environment becomes the hook's.
    pub finder: Finder,
    pub build: Build,
    pub python: Option<VersionRange>,
}

impl Planner<'_> {
    pub(super) fn new(hook: &Hook, finder: Finder, build: Build) -> Planner<'_> {
        let python = hook
            .options
            .python
            .as_ref()
            .and_then(|range| range.parse().ok());
        Planner {
            hook,
            finder,
            build,
            python,
        }
    }

    pub(super) fn plan(&mut self) -> Result<Start, Trouble> {
        let Some(command) = &self.hook.command else {
            return Err(Trouble::mistaken(self.hook));
        };
        self.set_variables();
        let met = self.meet_needs().or_else(|why| {
            if self.shell_meets_a_need() {
                Ok(())
            } else {
                Err(why)
            }
        });
        let planned = met.and_then(|()| match command {
            Command::Text(text) => self.text(text),
            Command::Program(words) => self.program(words),
        });
        planned.map_err(|why| Trouble::could_not_start(&why))
    }

    pub(super) fn environment(&self) -> &Environment {
        self.finder.environment()
    }

    pub(super) fn on_windows(&self) -> bool {
        self.environment().os() == Os::Windows
    }

    pub(super) fn has_bash(&self) -> bool {
        self.finder
            .to_start(Runtime::Bash, None, Wanted::default())
            .is_some()
    }

    fn set_variables(&mut self) {
        let (windows, environment) = (self.on_windows(), self.finder.environment_mut());
        environment.set("PYTHONIOENCODING", "utf-8");
        // This one also changes how a hook reads the files it already has, so it takes a guard's own request.
        if self.hook.options.supervise {
            environment.set("PYTHONUTF8", "1");
        }
        if windows && self.hook.dialect == Some(Dialect::Pwsh) {
            environment.set("PSExecutionPolicyPreference", "Bypass");
        }
    }

    fn text(&mut self, text: &str) -> Result<Start, String> {
        let dialect = self
            .hook
            .dialect
            .unwrap_or(Dialect::default_for(self.environment().os()));
        let simple = simple::read(text, dialect, self.environment());
        let Some(simple) = simple.filter(|simple| !self.is_left_to_shell(simple)) else {
            explain(self.environment(), || {
                format!("the command needs a shell: {dialect}")
            });
            return self.in_shell(text, dialect);
        };
        if let Some(text) = self.after_start_up(text, &simple) {
            explain(self.environment(), || {
                "the shell goes first, since it may change the command".to_owned()
            });
            return self.in_shell(&text, dialect);
        }
        if dialect.is_posix() {
            self.act_like_unix_shell();
        }
        for (name, value) in &simple.variables {
            self.finder.environment_mut().set(name, value);
        }
        self.program(
            &simple
                .words
                .into_iter()
                .map(OsString::from)
                .collect::<Vec<_>>(),
        )
    }

    /// Whether only the shell can say which program a simple command starts.
    fn is_left_to_shell(&self, simple: &Simple) -> bool {
        if !self.hook.is_for_unix_shell() {
            return false;
        }
        let program = &simple.words[0];
        let own_path = simple.variables.iter().rfind(|(name, _)| name == "PATH");
        if self.on_windows() {
            return (own_path.is_some() || is_git_bashs_own(program)) && self.has_bash();
        }
        let Some((_, own_path)) = own_path else {
            // With no PATH, each shell has a list of its own.
            return self.environment().var("PATH").is_none() && !program.contains('/');
        };
        // What the author's own PATH leads to is not the launcher's to replace.
        let mut with_own = self.environment().clone();
        with_own.set("PATH", own_path);
        let found = self.look_up_in(&with_own, program.as_ref());
        own_path.is_empty() || (found.is_some() && found != self.look_up(program.as_ref()))
    }

    /// Sets the variables that a program would have got from the shell.
    fn act_like_unix_shell(&mut self) {
        for folder in self.finder.git_bash_path().iter().rev() {
            self.finder.environment_mut().prepend_path(folder);
        }
        let Ok(folder) = std::env::current_dir() else {
            return;
        };
        // A shell keeps another spelling of the working directory, such as one through a link.
        let inherited = self.environment().var("PWD").map(Path::new);
        let is_right = inherited
            .is_some_and(|pwd| pwd.is_absolute() && (pwd == folder || real_path(pwd) == folder));
        if !is_right && !self.on_windows() {
            self.finder.environment_mut().set("PWD", folder);
        }
    }

    fn program(&mut self, words: &[OsString]) -> Result<Start, String> {
        let words: Vec<_> = words.iter().map(|word| self.native_form(word)).collect();
        let (program, args) = words.split_first().ok_or("it names no program")?;
        let name = program.to_string_lossy();
        let runtime = Runtime::of_program(&name).filter(|_| !self.is_own_script(program.as_ref()));
        let mut start = if runtime.is_some() || base_name(&name) == "sh" {
            let mut args = args.to_vec();
            let mut script = operand::script(runtime.unwrap_or(Runtime::Bash), &args, &self.finder);
            if self.on_windows() {
                script.take_if(|at| is_below_git_bashs_root(&args[*at].to_string_lossy()));
            }
            if let Some(at) = script {
                args[at] = self.existing(args[at].as_ref())?.into();
            }
            let script = script.map(|at| PathBuf::from(&args[at]));
            self.interpreter(&name, args, script.as_deref())?
        } else {
            let file = self.find_program(program.as_ref())?;
            let start = self.file(&file, args)?;
            if start.program == file {
                Start {
                    name: Some(program.clone()),
                    ..start
                }
            } else {
                start
            }
        };
        start.shield_from_git_bash();
        Ok(start)
    }

    /// A plugin's wrapper that is called `node` or `python3` is the hook itself, and nothing may replace it.
    /// Neither may one that only Git Bash can start, as people keep in `~/bin`.
    fn is_own_script(&self, program: &Path) -> bool {
        let is_script = |file: &Path| read_head(file).is_ok_and(|head| head.starts_with(b"#!"));
        if self
            .hook
            .plugin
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

/// A path such as `/usr/bin/env`, which only Git Bash can place.
pub(super) fn is_below_git_bashs_root(word: &str) -> bool {
    word.starts_with('/') && drive_form(word).is_none()
}

/// Only Git Bash knows which of its own programs a name such as `find` or `/usr/bin/env` stands for.
fn is_git_bashs_own(program: &str) -> bool {
    let is_known = Runtime::of_program(program).is_some() || base_name(program) == "sh";
    (!program.contains(['/', '\\']) || is_below_git_bashs_root(program)) && !is_known
}
