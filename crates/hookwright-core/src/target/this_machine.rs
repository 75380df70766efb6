//! This machine, as its probes find it.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::Debug;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use hookwright_protocol::keys::variable::GIT_BASH_PATH;
use hookwright_protocol::{Dialect, Os, Runtime, Version, VersionRange, program_name};

use hookwright_run::intercept::is_intercept_script;
use hookwright_run::launch::fast_start::Detour;
use hookwright_run::runtime::{
    Environment, GIT_FOR_WINDOWS_PREFIXES, ProbeFailure, ResolvedRuntime, RuntimeFinder,
    RuntimeRequirements, git_bash_to_windows_path, python_search_path,
};
use hookwright_run::state::StateDir;

use super::answers::{TargetAnswers, TargetQuestion, TargetRecorder};
use super::detours::DetourMemo;
use super::interface::{LauncherHealth, ProgramStatus, Target};
use super::sh::ShImplementation;
use super::version_managers::is_under_node_manager;
use crate::fs::Files;

pub struct ThisMachine {
    finder: RuntimeFinder,
    hook_environment: Environment,
    state: Option<StateDir>,
    programs: RefCell<HashMap<(String, bool), ProgramStatus>>,
    runtimes: RefCell<HashMap<&'static str, bool>>,
    resolved_runtimes: RefCell<HashMap<String, Option<ResolvedRuntime>>>,
    python_search_paths: RefCell<HashMap<PathBuf, Option<Vec<PathBuf>>>>,
    git_tools: OnceCell<Vec<PathBuf>>,
    git_bash_path: OnceCell<Vec<PathBuf>>,
    sh: OnceCell<ShImplementation>,
    /// Tells the health of the launcher as it is on disk, even if it is assumed to be installed.
    installed_launcher_health: Box<dyn Fn() -> LauncherHealth>,
    assumes_launcher_installed: Cell<bool>,
    recorder: Option<TargetRecorder>,
    /// Whether PATH is known to be the host's, and not just that of the terminal in which hookwright runs.
    has_hosts_path: bool,
    terminal_only: RefCell<HashMap<String, bool>>,
    detours: DetourMemo,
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
        let mut hook_environment = environment.clone();
        for (name, value) in settings
            .iter()
            .filter(|(_, value)| !is_intercept_script(value))
        {
            hook_environment.set(name, value);
            if affects_program_lookup(name) {
                environment.set(name, value);
            }
        }
        Self {
            finder: RuntimeFinder::uncached_with_resolver(environment, untrusted, |folder| {
                files.real_path(folder)
            }),
            hook_environment,
            state,
            programs: RefCell::default(),
            runtimes: RefCell::default(),
            resolved_runtimes: RefCell::default(),
            python_search_paths: RefCell::default(),
            git_tools: OnceCell::new(),
            git_bash_path: OnceCell::new(),
            sh: OnceCell::new(),
            installed_launcher_health: Box::new(|| LauncherHealth::Missing),
            assumes_launcher_installed: Cell::new(false),
            recorder: None,
            has_hosts_path: settings
                .iter()
                .any(|(name, _)| name.eq_ignore_ascii_case("PATH")),
            terminal_only: RefCell::default(),
            detours: DetourMemo::default(),
        }
    }

    /// Hands what was learnt to the launcher, so that the first hook need not probe again.
    pub fn save_probes(&self) {
        if let Some(state) = &self.state {
            self.finder.save(state);
        }
    }

    /// Sets the function that tells the installed launcher's health. Without one, the launcher counts as missing.
    pub fn with_launcher_health(self, health: impl Fn() -> LauncherHealth + 'static) -> Self {
        Self {
            installed_launcher_health: Box::new(health),
            ..self
        }
    }

    /// Says whether the environment has the PATH that the host was seen to have.
    pub fn with_hosts_path(mut self, is_recorded: bool) -> Self {
        self.has_hosts_path |= is_recorded;
        self
    }

    /// Has every answer noted, but for the launcher's health, which the caller supplies.
    pub fn with_recorder(self, recorder: TargetRecorder) -> Self {
        Self {
            recorder: Some(recorder),
            ..self
        }
    }

    /// Whether the machine gives each of these answers now. Interpreters are probed again: a version manager's shim
    /// or a removed library changes what one does, and leaves its file as it was.
    pub fn still_gives(self, answers: &TargetAnswers) -> bool {
        let recorder = TargetRecorder::default();
        let machine = self.with_recorder(recorder.clone());
        for question in &answers.questions {
            question.ask(&machine);
        }
        recorder.answers() == *answers
    }

    /// Passes an answer on, and notes it if there is a recorder.
    fn noted<T: Debug>(&self, answer: T, question: impl FnOnce() -> TargetQuestion) -> T {
        if let Some(recorder) = &self.recorder {
            recorder.note(question(), &answer);
        }
        answer
    }

    fn hook_variable(&self, name: &str) -> Option<String> {
        let environment = &self.hook_environment;
        match name {
            "HOME" if self.os() == Os::Windows => {
                let home = environment.shell_home()?.to_str()?.replace('\\', "/");
                Some(git_bash_to_windows_path(&home).unwrap_or(home))
            }
            _ => environment.var_str(name).map(String::from),
        }
    }

    /// Whether a relative entry of `PATH` holds the program.
    ///
    /// Such a file is never probed, and whether a hook gets it depends on the hook's folder and shell.
    fn is_in_relative_path_entry(&self, name: &str) -> bool {
        let environment = self.finder.environment();
        environment
            .path_entries()
            .into_iter()
            .filter(|entry| entry.is_relative())
            .any(|entry| {
                let folder = if let Ok(rest) = entry.strip_prefix("~")
                    && let Some(home) = environment.shell_home()
                {
                    home.join(rest)
                } else {
                    entry
                };
                self.finder.program_at(&folder.join(name)).is_some()
            })
    }

    /// The runtime that a name starts: the one on `PATH`, or where that is dead the one that the launcher would take.
    fn resolve_runtime(&self, name: &str) -> Option<ResolvedRuntime> {
        let runtime = Runtime::from_program(name)?;
        let bare = name.rsplit(['/', '\\']).next().unwrap_or(name);
        // A path that a plugin names is started for a probe only if PATH leads there too.
        if bare != name && self.finder.on_path(bare) != self.finder.program_at(Path::new(name)) {
            return None;
        }
        let mut resolved = self.resolved_runtimes.borrow_mut();
        let choose = || {
            self.finder
                .choose_runtime(runtime, Some(bare), RuntimeRequirements::default())
        };
        resolved.entry(bare.into()).or_insert_with(choose).clone()
    }

    fn search_path_of(&self, python: &ResolvedRuntime) -> Option<Vec<PathBuf>> {
        let mut paths = self.python_search_paths.borrow_mut();
        paths
            .entry(python.program.clone())
            .or_insert_with(|| python_search_path(self.finder.environment(), python))
            .clone()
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
                Err(ProbeFailure::Fails(reason)) => ProgramStatus::Broken(path, reason),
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

/// Every answer that can change from one run to the next must pass through [`ThisMachine::noted`].
impl Target for ThisMachine {
    fn name(&self) -> &'static str {
        self.os().as_str()
    }

    fn os(&self) -> Os {
        self.finder.environment().os()
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.noted(self.hook_variable(name), || {
            TargetQuestion::Variable(name.into())
        })
    }

    fn program_status(&self, name: &str, shell: Option<Dialect>) -> ProgramStatus {
        let in_git_bash = self.os() == Os::Windows && shell.is_some_and(Dialect::is_posix);
        let mut programs = self.programs.borrow_mut();
        let status = programs
            .entry((name.into(), in_git_bash))
            .or_insert_with(|| self.probe_program(name, in_git_bash));
        self.noted(status.clone(), || TargetQuestion::ProgramStatus {
            name: name.into(),
            in_git_bash,
        })
    }

    fn is_only_in_terminal(&self, name: &str) -> bool {
        let look_up = || {
            let mut found = self.finder.all_on_path(name);
            let is_managed = |program: PathBuf| is_under_node_manager(&program, self.os());
            found.next().is_some_and(is_managed) && found.all(is_managed)
        };
        let mut known = self.terminal_only.borrow_mut();
        let answer = !self.has_hosts_path && *known.entry(name.into()).or_insert_with(look_up);
        self.noted(answer, || TargetQuestion::IsOnlyInTerminal(name.into()))
    }

    fn skippable_detours(&self, words: &[String], folder: &Path) -> Vec<Detour> {
        let skipped = self
            .detours
            .skippable(words, folder, &self.hook_environment);
        self.noted(skipped, || TargetQuestion::SkippableDetours {
            words: words.to_vec(),
            folder: folder.to_string_lossy().into_owned(),
        })
    }

    fn has_runtime(&self, runtime: Runtime) -> bool {
        let is_found = *self
            .runtimes
            .borrow_mut()
            .entry(runtime.as_str())
            .or_insert_with(|| {
                self.finder
                    .choose_runtime(runtime, None, RuntimeRequirements::default())
                    .is_some()
            });
        self.noted(is_found, || {
            TargetQuestion::HasRuntime(runtime.as_str().into())
        })
    }

    fn has_python(&self, versions: &VersionRange) -> bool {
        let requirements = RuntimeRequirements {
            python: Some(versions),
            script: None,
        };
        let python = self.finder.find_runtime_for(Runtime::Python, requirements);
        self.noted(python.is_some(), || {
            TargetQuestion::HasPython(versions.to_string())
        })
    }

    fn runtime_version(&self, name: &str) -> Option<Version> {
        let version = self
            .resolve_runtime(name)
            .map(|runtime| runtime.version)
            .filter(|version| version.major().is_some());
        self.noted(version, || TargetQuestion::RuntimeVersion(name.into()))
    }

    fn python_search_path(&self, name: &str) -> Option<Vec<PathBuf>> {
        let folders = self
            .resolve_runtime(name)
            .and_then(|python| self.search_path_of(&python));
        self.noted(folders, || TargetQuestion::PythonSearchPath(name.into()))
    }

    fn python_search_path_within(&self, versions: &VersionRange) -> Option<Vec<PathBuf>> {
        let requirements = RuntimeRequirements {
            python: Some(versions),
            script: None,
        };
        let python = self
            .finder
            .choose_runtime(Runtime::Python, Some("python3"), requirements);
        let folders = python.and_then(|python| self.search_path_of(&python));
        self.noted(folders, || {
            TargetQuestion::PythonSearchPathWithin(versions.to_string())
        })
    }

    fn has_git_bash(&self) -> bool {
        let is_found = self.os() == Os::Windows && self.finder.git_bash().is_some();
        self.noted(is_found, || TargetQuestion::HasGitBash)
    }

    fn sh(&self) -> ShImplementation {
        let sh = *self.sh.get_or_init(|| {
            let override_root = self
                .finder
                .environment()
                .var("HOOKWRIGHT_SYSTEM_ROOT")
                .map(Path::new);
            let root = override_root
                .filter(|root| root.join("bin/sh").exists())
                .unwrap_or(Path::new("/"));
            ShImplementation::detect(self.os(), root)
        });
        self.noted(sh, || TargetQuestion::Sh)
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
        match git_bash_to_windows_path(absolute) {
            Some(path) => Some(path.into()),
            None if is_git_bash_own => None,
            None => Some(absolute.into()),
        }
    }

    fn launcher_path(&self) -> Option<PathBuf> {
        self.state.as_ref().map(StateDir::launcher_path)
    }

    fn launcher_health(&self) -> LauncherHealth {
        if self.assumes_launcher_installed.get() {
            LauncherHealth::Healthy
        } else {
            (self.installed_launcher_health)()
        }
    }

    fn assume_launcher_installed(&self) {
        self.assumes_launcher_installed.set(true);
    }
}

/// Whether a variable from the settings is passed on to probes.
///
/// A project's settings could name any other variable, and `LD_PRELOAD` or `NODE_OPTIONS` would put its code into a probe.
fn affects_program_lookup(variable: &str) -> bool {
    let overrides = Runtime::ALL
        .iter()
        .map(|runtime| runtime.override_variable());
    let mut names = ["PATH", "PATHEXT", GIT_BASH_PATH]
        .into_iter()
        .chain(overrides);
    names.any(|name| name.eq_ignore_ascii_case(variable))
}
