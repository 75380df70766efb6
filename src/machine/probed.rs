//! This machine, as its probes find it.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use foldhash::HashMap;
use hookwright_run::machine::process::run_briefly;
use hookwright_run::machine::{
    Dialect, Environment, Finder, GIT_BUILDS, Os, Runtime, Unfit, Version, Wanted, base_name,
    drive_form, is_shortage,
};
use hookwright_run::state::State;

use super::{LauncherHealth, Machine, Presence, Sh};
use crate::files::Files;

pub struct Probed {
    finder: Finder,
    of_hooks: Environment,
    state: Option<State>,
    programs: RefCell<HashMap<(String, bool), Presence>>,
    runtimes: RefCell<HashMap<&'static str, bool>>,
    git_tools: OnceCell<Vec<PathBuf>>,
    git_bash_path: OnceCell<Vec<PathBuf>>,
    sh: OnceCell<Sh>,
    found_launcher: OnceCell<LauncherHealth>,
    expects_launcher: Cell<bool>,
}

impl Probed {
    /// The host gives its hooks `environment`, and `settings` on top. Nothing under `untrusted` is ever started.
    pub fn new(
        mut environment: Environment,
        settings: &[(String, String)],
        untrusted: Vec<PathBuf>,
        files: &Files,
        state: Option<State>,
    ) -> Self {
        let mut of_hooks = environment.clone();
        for (name, value) in settings {
            of_hooks.set(name, value);
            if says_where_programs_are(name) {
                environment.set(name, value);
            }
        }
        Self {
            finder: Finder::fresh_with(environment, untrusted, |folder| files.real(folder)),
            of_hooks,
            state,
            programs: RefCell::default(),
            runtimes: RefCell::default(),
            git_tools: OnceCell::new(),
            git_bash_path: OnceCell::new(),
            sh: OnceCell::new(),
            found_launcher: OnceCell::new(),
            expects_launcher: Cell::new(false),
        }
    }

    /// Hands what was learnt to the launcher, so that the first hook need not probe again.
    pub fn save_probes(&self) {
        self.state.iter().for_each(|state| self.finder.save(state));
    }

    /// The launcher as it is on disk, whatever is expected.
    fn found_launcher(&self) -> LauncherHealth {
        let examine = || {
            self.launcher()
                .map_or(LauncherHealth::Missing, |path| examine_launcher(&path))
        };
        self.found_launcher.get_or_init(examine).clone()
    }

    /// Such a file is never probed, and whether a hook gets it depends on the hook's folder and shell.
    fn is_in_relative_entry(&self, name: &str) -> bool {
        let environment = self.finder.environment();
        environment
            .path()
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

    fn look_for(&self, name: &str, in_git_bash: bool) -> Presence {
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
                    .program_at(&folder.join(&*base_name(name)))
                    .is_some()
            })
        };
        if in_git_bash
            && (!is_path || name.starts_with("/bin/") || name.starts_with("/usr/bin/"))
            && in_git_tools()
        {
            return Presence::Works;
        }
        let on_path = self
            .finder
            .on_path(name.rsplit(['/', '\\']).next().unwrap_or(name));
        if is_path {
            // A path that a plugin names is started for a probe only if PATH leads there too.
            match self
                .path(name)
                .and_then(|path| self.finder.program_at(&path))
            {
                None => return Presence::Absent,
                pinned if pinned != on_path => return Presence::Works,
                Some(_) => {}
            }
        }
        match (on_path, Runtime::of_program(name)) {
            (Some(path), Some(runtime)) => match self.finder.probe(runtime, &path) {
                Ok(()) => Presence::Works,
                Err(Unfit::Fails(why)) => Presence::Dead(path, why),
                // It may only be slow, so it is at fault only where the launcher would start another.
                Err(hangs @ Unfit::Hangs) => {
                    match self.finder.to_start(runtime, Some(name), Wanted::default()) {
                        Some(other) if other.program != path => {
                            Presence::Dead(path, hangs.to_string())
                        }
                        _ => Presence::Unknown,
                    }
                }
                Err(Unfit::Unknown(_)) => Presence::Unknown,
            },
            (Some(_), None) => Presence::Works,
            (None, _) if self.is_in_relative_entry(name) => Presence::Unknown,
            (None, _) => self
                .finder
                .locate(name)
                .map_or(Presence::Absent, Presence::OffPath),
        }
    }
}

impl Machine for Probed {
    fn name(&self) -> &'static str {
        self.os().as_str()
    }

    fn os(&self) -> Os {
        self.finder.environment().os()
    }

    fn variable(&self, name: &str) -> Option<String> {
        let environment = &self.of_hooks;
        match name {
            "HOME" if self.os() == Os::Windows => {
                let home = environment.shell_home()?.to_str()?.replace('\\', "/");
                Some(drive_form(&home).unwrap_or(home))
            }
            _ => environment.text(name).map(String::from),
        }
    }

    fn program(&self, name: &str, shell: Option<Dialect>) -> Presence {
        let in_git_bash = self.os() == Os::Windows && shell.is_some_and(Dialect::is_posix);
        let mut programs = self.programs.borrow_mut();
        programs
            .entry((name.into(), in_git_bash))
            .or_insert_with(|| self.look_for(name, in_git_bash))
            .clone()
    }

    fn has_runtime(&self, runtime: Runtime) -> bool {
        *self
            .runtimes
            .borrow_mut()
            .entry(runtime.as_str())
            .or_insert_with(|| {
                self.finder
                    .to_start(runtime, None, Wanted::default())
                    .is_some()
            })
    }

    fn has_git_bash(&self) -> bool {
        self.os() == Os::Windows && self.finder.git_bash().is_some()
    }

    fn sh(&self) -> Sh {
        *self.sh.get_or_init(|| {
            let stand_in = self
                .finder
                .environment()
                .var("HOOKWRIGHT_SYSTEM_ROOT")
                .map(Path::new);
            let root = stand_in
                .filter(|root| root.join("bin/sh").exists())
                .unwrap_or(Path::new("/"));
            Sh::installed(self.os(), root)
        })
    }

    fn splits(&self, folder: &str) -> bool {
        folder.contains([' ', '\t', '\n'])
    }

    /// On Windows, a path with no drive is one of Git Bash's own, or was meant for another system.
    fn path(&self, absolute: &str) -> Option<PathBuf> {
        if self.os() != Os::Windows || !absolute.starts_with('/') {
            return Some(absolute.into());
        }
        let is_git_bash_own = absolute[1..].split_once('/').is_some_and(|(top, _)| {
            ["tmp", "usr", "bin", "etc"].contains(&top) || GIT_BUILDS.contains(&top)
        });
        drive_form(absolute)
            .or_else(|| (!is_git_bash_own).then(|| absolute.into()))
            .map(PathBuf::from)
    }

    fn launcher(&self) -> Option<PathBuf> {
        self.state.as_ref().map(State::launcher)
    }

    fn launcher_health(&self) -> LauncherHealth {
        if self.expects_launcher.get() {
            LauncherHealth::Sound
        } else {
            self.found_launcher()
        }
    }

    fn expect_launcher(&self) {
        self.expects_launcher.set(true);
    }
}

/// A project's settings could name any other variable, and `LD_PRELOAD` or `NODE_OPTIONS` would put its code into a probe.
fn says_where_programs_are(variable: &str) -> bool {
    let overrides = Runtime::ALL.iter().map(|runtime| runtime.variable());
    let mut names = ["PATH", "PATHEXT", "CLAUDE_CODE_GIT_BASH_PATH"]
        .into_iter()
        .chain(overrides);
    names.any(|name| name.eq_ignore_ascii_case(variable))
}

/// Asks a copy of hookwright for its version.
fn examine_launcher(path: &Path) -> LauncherHealth {
    if !path.exists() {
        return LauncherHealth::Missing;
    }
    let mut command = Command::new(path);
    command.arg("--version");
    // A start that fails for lack of resources says nothing against the copy.
    let printed = match run_briefly(command, Duration::from_secs(10), 256) {
        Ok(finished) if finished.was_busy => return LauncherHealth::Sound,
        Ok(finished) => String::from_utf8_lossy(&finished.stdout.bytes).into_owned(),
        Err(error) if is_shortage(&error) => return LauncherHealth::Sound,
        Err(_) => String::new(),
    };
    match printed.trim().strip_prefix("hookwright ") {
        Some(version) if Version::within(version) < Version::within(env!("CARGO_PKG_VERSION")) => {
            LauncherHealth::Older(version.into())
        }
        Some(_) => LauncherHealth::Sound,
        None => LauncherHealth::Damaged,
    }
}
