//! This machine, as its probes find it.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use foldhash::HashMap;
use hookwright_protocol::{Dialect, Os, Runtime, Version, program_name};
use hookwright_run::process::run_with_timeout;
use hookwright_run::runtime::{
    Environment, GIT_FOR_WINDOWS_PREFIXES, ProbeFailure, RuntimeFinder, RuntimeRequirements,
    git_bash_to_windows_path, is_resource_shortage,
};
use hookwright_run::state::StateDir;

use super::{LauncherHealth, ProgramStatus, ShImplementation, Target};
use crate::fs::Files;

pub struct ThisMachine {
    finder: RuntimeFinder,
    hook_environment: Environment,
    state: Option<StateDir>,
    programs: RefCell<HashMap<(String, bool), ProgramStatus>>,
    runtimes: RefCell<HashMap<&'static str, bool>>,
    git_tools: OnceCell<Vec<PathBuf>>,
    git_bash_path: OnceCell<Vec<PathBuf>>,
    sh: OnceCell<ShImplementation>,
    installed_launcher_health: OnceCell<LauncherHealth>,
    assumes_launcher_installed: Cell<bool>,
}

impl ThisMachine {
    /// The host gives its hooks `environment`, and `settings` on top. Nothing under `untrusted` is ever started.
    pub fn new(
        mut environment: Environment,
        settings: &[(String, String)],
        untrusted: Vec<PathBuf>,
        files: &Files,
        state: Option<StateDir>,
    ) -> Self {
        let mut of_hooks = environment.clone();
        for (name, value) in settings {
            of_hooks.set(name, value);
            if affects_program_lookup(name) {
                environment.set(name, value);
            }
        }
        Self {
            finder: RuntimeFinder::uncached_with_resolver(environment, untrusted, |folder| {
                files.real_path(folder)
            }),
            hook_environment: of_hooks,
            state,
            programs: RefCell::default(),
            runtimes: RefCell::default(),
            git_tools: OnceCell::new(),
            git_bash_path: OnceCell::new(),
            sh: OnceCell::new(),
            installed_launcher_health: OnceCell::new(),
            assumes_launcher_installed: Cell::new(false),
        }
    }

    /// Hands what was learnt to the launcher, so that the first hook need not probe again.
    pub fn save_probes(&self) {
        self.state.iter().for_each(|state| self.finder.save(state));
    }

    /// The launcher as it is on disk, whatever is expected.
    fn installed_launcher_health(&self) -> LauncherHealth {
        let examine = || {
            self.launcher_path()
                .map_or(LauncherHealth::Missing, |path| check_launcher_health(&path))
        };
        self.installed_launcher_health.get_or_init(examine).clone()
    }

    /// Such a file is never probed, and whether a hook gets it depends on the hook's folder and shell.
    fn is_in_relative_path_entry(&self, name: &str) -> bool {
        let environment = self.finder.environment();
        environment
            .path_entries()
            .into_iter()
            .filter(|entry| entry.is_relative())
            .any(|entry| {
                let in_home = entry
                    .strip_prefix("~")
                    .ok()
                    .zip(environment.shell_home())
                    .map(|(rest, home)| home.join(rest));
                self.finder
                    .program_at(&in_home.unwrap_or(entry).join(name))
                    .is_some()
            })
    }

    fn probe_program(&self, name: &str, in_git_bash: bool) -> ProgramStatus {
        let is_path = name.contains(['/', '\\']);
        let in_git_tools = || {
            let folders = if is_path {
                self.git_tools
                    .get_or_init(|| self.finder.git_tool_folders())
            } else {
                self.git_bash_path
                    .get_or_init(|| self.finder.git_bash_path())
            };
            folders.iter().any(|folder| {
                self.finder
                    .program_at(&folder.join(&*program_name(name)))
                    .is_some()
            })
        };
        if in_git_bash
            && (!is_path || name.starts_with("/bin/") || name.starts_with("/usr/bin/"))
            && in_git_tools()
        {
            return ProgramStatus::Works;
        }
        let on_path = self
            .finder
            .on_path(name.rsplit(['/', '\\']).next().unwrap_or(name));
        if is_path {
            // A path that a plugin names is started for a probe only if PATH leads there too.
            match self
                .local_path(name)
                .and_then(|path| self.finder.program_at(&path))
            {
                None => return ProgramStatus::Absent,
                pinned if pinned != on_path => return ProgramStatus::Works,
                Some(_) => {}
            }
        }
        match (on_path, Runtime::from_program(name)) {
            (Some(path), Some(runtime)) => match self.finder.probe(runtime, &path) {
                Ok(()) => ProgramStatus::Works,
                Err(ProbeFailure::Fails(why)) => ProgramStatus::Broken(path, why),
                // It may only be slow, so it is at fault only where the launcher would start another.
                Err(hangs @ ProbeFailure::Hangs) => {
                    match self.finder.choose_runtime(
                        runtime,
                        Some(name),
                        RuntimeRequirements::default(),
                    ) {
                        Some(other) if other.program != path => {
                            ProgramStatus::Broken(path, hangs.to_string())
                        }
                        _ => ProgramStatus::Unknown,
                    }
                }
                Err(ProbeFailure::Unknown(_)) => ProgramStatus::Unknown,
            },
            (Some(_), None) => ProgramStatus::Works,
            (None, _) if self.is_in_relative_path_entry(name) => ProgramStatus::Unknown,
            (None, _) => self
                .finder
                .locate(name)
                .map_or(ProgramStatus::Absent, ProgramStatus::OffPath),
        }
    }
}

impl Target for ThisMachine {
    fn name(&self) -> &'static str {
        self.os().as_str()
    }

    fn os(&self) -> Os {
        self.finder.environment().os()
    }

    fn variable(&self, name: &str) -> Option<String> {
        let environment = &self.hook_environment;
        match name {
            "HOME" if self.os() == Os::Windows => {
                let home = environment.shell_home()?.to_str()?.replace('\\', "/");
                Some(git_bash_to_windows_path(&home).unwrap_or(home))
            }
            _ => environment.var_str(name).map(String::from),
        }
    }

    fn program_status(&self, name: &str, shell: Option<Dialect>) -> ProgramStatus {
        let in_git_bash = self.os() == Os::Windows && shell.is_some_and(Dialect::is_posix);
        let mut programs = self.programs.borrow_mut();
        programs
            .entry((name.into(), in_git_bash))
            .or_insert_with(|| self.probe_program(name, in_git_bash))
            .clone()
    }

    fn has_runtime(&self, runtime: Runtime) -> bool {
        *self
            .runtimes
            .borrow_mut()
            .entry(runtime.as_str())
            .or_insert_with(|| {
                self.finder
                    .choose_runtime(runtime, None, RuntimeRequirements::default())
                    .is_some()
            })
    }

    fn has_git_bash(&self) -> bool {
        self.os() == Os::Windows && self.finder.git_bash().is_some()
    }

    fn sh(&self) -> ShImplementation {
        *self.sh.get_or_init(|| {
            let stand_in = self
                .finder
                .environment()
                .var("HOOKWRIGHT_SYSTEM_ROOT")
                .map(Path::new);
            let root = stand_in
                .filter(|root| root.join("bin/sh").exists())
                .unwrap_or(Path::new("/"));
            ShImplementation::detect(self.os(), root)
        })
    }

    fn splits_unquoted(&self, folder: &str) -> bool {
        folder.contains([' ', '\t', '\n'])
    }

    /// On Windows, a path with no drive is one of Git Bash's own, or was meant for another system.
    fn local_path(&self, absolute: &str) -> Option<PathBuf> {
        if self.os() != Os::Windows || !absolute.starts_with('/') {
            return Some(absolute.into());
        }
        let is_git_bash_own = absolute[1..].split_once('/').is_some_and(|(top, _)| {
            ["tmp", "usr", "bin", "etc"].contains(&top) || GIT_FOR_WINDOWS_PREFIXES.contains(&top)
        });
        git_bash_to_windows_path(absolute)
            .or_else(|| (!is_git_bash_own).then(|| absolute.into()))
            .map(PathBuf::from)
    }

    fn launcher_path(&self) -> Option<PathBuf> {
        self.state.as_ref().map(StateDir::launcher_path)
    }

    fn launcher_health(&self) -> LauncherHealth {
        if self.assumes_launcher_installed.get() {
            LauncherHealth::Healthy
        } else {
            self.installed_launcher_health()
        }
    }

    fn assume_launcher_installed(&self) {
        self.assumes_launcher_installed.set(true);
    }
}

/// A project's settings could name any other variable, and `LD_PRELOAD` or `NODE_OPTIONS` would put its code into a probe.
fn affects_program_lookup(variable: &str) -> bool {
    let overrides = Runtime::ALL
        .iter()
        .map(|runtime| runtime.override_variable());
    let mut names = ["PATH", "PATHEXT", "CLAUDE_CODE_GIT_BASH_PATH"]
        .into_iter()
        .chain(overrides);
    names.any(|name| name.eq_ignore_ascii_case(variable))
}

/// Asks a copy of hookwright for its version.
fn check_launcher_health(path: &Path) -> LauncherHealth {
    if !path.exists() {
        return LauncherHealth::Missing;
    }
    let mut command = Command::new(path);
    command.arg("--version");
    // A start that fails for lack of resources says nothing against the copy.
    let printed = match run_with_timeout(command, Duration::from_secs(10), 256) {
        Ok(finished) if finished.was_busy => return LauncherHealth::Healthy,
        Ok(finished) => String::from_utf8_lossy(&finished.stdout.bytes).into_owned(),
        Err(error) if is_resource_shortage(&error) => return LauncherHealth::Healthy,
        Err(_) => String::new(),
    };
    match printed.trim().strip_prefix("hookwright ") {
        Some(version)
            if Version::find_in(version) < Version::find_in(env!("CARGO_PKG_VERSION")) =>
        {
            LauncherHealth::Outdated(version.into())
        }
        Some(_) => LauncherHealth::Healthy,
        None => LauncherHealth::Damaged,
    }
}
