//! `--fast-start`: shortens the start that the launcher has planned.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use hookwright_protocol::Runtime;

use super::path_shims::{self, explain, into_process};
use super::route::shortest_route;
use super::start::Start;
use crate::launch::hook::ExpandedCommand;
use crate::launch::plan::Planner;
use crate::launch::simple::DirectCommand;
use crate::process::ProcessSpec;
use crate::runtime::{ResolvedRuntime, RuntimeRequirements};

impl Planner<'_> {
    /// A launcher that a hook's shell calls sees the programs themselves, and not the scripts of the one before it.
    pub(in crate::launch) fn remove_fast_start_shims(&mut self) {
        path_shims::remove_from_path(self.finder.environment_mut());
    }

    /// Leaves the detours out of a process. One that takes none itself gets scripts on PATH, for those that it calls.
    pub(in crate::launch) fn shorten(&self, process: ProcessSpec) -> ProcessSpec {
        let Ok(folder) = env::current_dir() else {
            return process;
        };
        if process.raw_args.is_some() {
            return process;
        }
        let mut route = shortest_route(Start {
            program: process.program,
            arg0: process.arg0,
            args: process.args,
            environment: process.environment,
            folder,
        });
        explain(&route);
        if route.skipped.is_empty() && route.taken.is_none() && !self.on_windows() {
            path_shims::add_to_path(&mut route.start, &self.command_text());
        }
        into_process(route.start)
    }

    fn command_text(&self) -> String {
        match &self.hook.command {
            Some(ExpandedCommand::ShellForm(text)) => text.clone(),
            Some(ExpandedCommand::ExecForm(words)) => {
                words.join(" ".as_ref()).to_string_lossy().into_owned()
            }
            None => String::new(),
        }
    }

    /// The shim that `name` leads to, if it will be skipped and the runtime behind it works. The shim itself then needs
    /// no probe, which would say nothing of the version that this folder chooses.
    pub(in crate::launch) fn runtime_behind_shim(
        &self,
        runtime: Runtime,
        name: &str,
    ) -> Option<ResolvedRuntime> {
        let is_managed = matches!(runtime, Runtime::Python | Runtime::Node);
        if !is_managed || self.finder.configured(runtime).is_some() {
            return None;
        }
        let shim = self.look_up(name.as_ref()).filter(|it| it.is_absolute())?;
        let route = shortest_route(self.start_of(&shim, Vec::new())?);
        if route.skipped.is_empty() || route.taken.is_some() || !route.start.args.is_empty() {
            return None;
        }
        let requirements = RuntimeRequirements {
            python: self.python.as_ref(),
            script: None,
        };
        let program = &route.start.program;
        let resolved = self
            .finder
            .check_requirements(runtime, program, requirements);
        Some(ResolvedRuntime {
            program: shim,
            ..resolved.ok()?
        })
    }

    /// On Windows, starts a simple command's tool with neither Git Bash nor `npx`, where both can be skipped.
    pub(in crate::launch) fn plan_without_git_bash(
        &self,
        simple: &DirectCommand,
    ) -> Option<ProcessSpec> {
        let (name, args) = simple.words.split_first()?;
        if name != "npx" || self.shell_startup_may_affect(name) {
            return None;
        }
        let native = |word: &String| self.to_native_path(&word.into());
        let args: Vec<_> = args.iter().map(native).collect();
        if args.iter().any(may_be_converted_by_git_bash) {
            return None;
        }
        let mut start = self.start_of(name.as_ref(), args)?;
        start.prepend_path(&self.finder.git_bash_path());
        for (name, value) in &simple.variables {
            if name == "PATH" || may_be_converted_by_git_bash(&value.into()) {
                return None;
            }
            start.environment.set(name, value);
        }
        start.program = self.look_up_in(&start.environment, name.as_ref())?;
        let route = shortest_route(start);
        explain(&route);
        (!route.skipped.is_empty()).then(|| into_process(route.start))
    }

    fn start_of(&self, program: &Path, args: Vec<OsString>) -> Option<Start> {
        Some(Start {
            program: program.to_owned(),
            arg0: None,
            args,
            environment: self.environment().clone(),
            folder: env::current_dir().ok()?,
        })
    }
}

/// Git Bash rewrites what looks like one of its paths, or a list of them, on the way to a native program.
fn may_be_converted_by_git_bash(word: &OsString) -> bool {
    let word = word.to_string_lossy();
    let has_drive = matches!(word.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic());
    let rest = if has_drive { &word[2..] } else { &word[..] };
    let is_option_with_path = word.starts_with(['-', '@']) && word.contains('/');
    word.starts_with('/')
        || rest.contains("=/")
        || rest.contains(":/")
        || (is_option_with_path && !is_scoped_package(&word))
}

fn is_scoped_package(word: &str) -> bool {
    word.strip_prefix('@')
        .is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_alphanumeric()))
}
