//! The temporary folder of one run of hookwright, and the fresh projects and homes inside it.

use std::cell::{Cell, RefCell};
use std::fs;
use std::num::NonZero;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use hookwright_core::hosts::runtime::{PluginCopy, SessionDirs};
use hookwright_protocol::keys::variable::GIT_BASH_PATH;
use hookwright_protocol::{HostName, Os};
use hookwright_run::process::{OnSignal, OrphanReaper, on_signal};
use hookwright_run::runtime::Environment;
use rayon::prelude::*;
use tempfile::TempDir;

use super::event_input::{EventInput, Fixtures};
use super::suite::Suite;
use super::tree;

/// What the system and the version managers need to find and start a runtime. A case inherits only these,
/// [`GIT_BASH_PATH`] and hookwright's own variables.
const INHERITED_VARIABLES: &str = "PATH LANG LC_ALL LC_CTYPE TZ USER LOGNAME SHELL LD_LIBRARY_PATH DEVELOPER_DIR \
    SystemRoot SystemDrive windir ComSpec PATHEXT ProgramFiles ProgramFiles(x86) ProgramData USERNAME OS \
    PYENV_ROOT PYENV_VERSION ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR NVM_DIR VOLTA_HOME RUSTUP_HOME";

pub struct TempWorkspace {
    folder: PathBuf,
    environment: Environment,
    session_count: Cell<usize>,
    /// The plugins that have a folder for their copies, in the order of those folders' numbers.
    copied_plugins: RefCell<Vec<PathBuf>>,
    workers: rayon::ThreadPool,
    orphan_reaper: OrphanReaper,
    _removed_on_drop: TempDir,
}

impl TempWorkspace {
    /// `jobs` sessions run at once: by default one for each processor, and at least four.
    pub fn open(outside: &Environment, jobs: Option<NonZero<usize>>) -> Result<Self> {
        on_signal(OnSignal::EndAll);
        let temporary =
            TempDir::with_prefix("hookwright-").context("cannot make a temporary folder")?;
        let mut environment = Environment::new(outside.os(), &[("PYTHONDONTWRITEBYTECODE", "1")]);
        let own = outside.variables().filter_map(|(name, _)| name.to_str());
        let own = own.filter(|name| name.starts_with("HOOKWRIGHT_") && *name != "HOOKWRIGHT_HOME");
        for name in INHERITED_VARIABLES
            .split_whitespace()
            .chain([GIT_BASH_PATH])
            .chain(own)
        {
            if let Some(value) = outside.var(name) {
                environment.set(name, value);
            }
        }
        let processors = std::thread::available_parallelism().map_or(1, NonZero::get);
        Ok(Self {
            folder: dunce::canonicalize(temporary.path())?,
            environment,
            session_count: Cell::new(0),
            copied_plugins: RefCell::default(),
            workers: rayon::ThreadPoolBuilder::new()
                .num_threads(jobs.map_or(processors.max(4), NonZero::get))
                .build()?,
            orphan_reaper: OrphanReaper::start(),
            _removed_on_drop: temporary,
        })
    }

    /// The variables that every session starts from.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Names the copies from which a host runs the suite's plugins. All sessions share them.
    pub fn plugin_copies(&self, suite: &Suite, host: HostName) -> Vec<PluginCopy> {
        let mut known = self.copied_plugins.borrow_mut();
        let mut copies = Vec::new();
        for installation in suite.installations.iter().filter(|one| one.host == host) {
            let source = installation.source.clone();
            let number = known
                .iter()
                .position(|path| *path == source)
                .unwrap_or(known.len());
            if number == known.len() {
                known.push(source.clone());
            }
            copies.push(PluginCopy {
                source,
                folder: self
                    .folder
                    .join(format!("plugin-{number}"))
                    .join(&installation.folder),
                keeps_links: hookwright_core::hosts::host(host)
                    .package_layout()
                    .installs_links,
            });
        }
        copies
    }

    /// Names the folders of a new session. [`create_session`] makes them.
    pub fn new_session_dirs(
        &self,
        root: &Path,
        plugin_copies: Vec<PluginCopy>,
        input: &EventInput,
        settings: &[(String, String)],
    ) -> SessionDirs {
        let number = self.session_count.get();
        self.session_count.set(number + 1);
        let folder = self.folder.join(number.to_string());
        let home = folder.join("home");
        let mut environment = self.environment.clone();
        let mut folders = vec![("HOME", home.clone()), ("TMPDIR", folder.join("tmp"))];
        if environment.os() == Os::Windows {
            folders.extend([
                ("USERPROFILE", home.clone()),
                ("TEMP", folder.join("tmp")),
                ("TMP", folder.join("tmp")),
            ]);
            folders.extend([
                ("APPDATA", home.join(r"AppData\Roaming")),
                ("LOCALAPPDATA", home.join(r"AppData\Local")),
            ]);
        }
        for (name, path) in &folders {
            environment.set(name, path);
        }
        let mut dirs = SessionDirs {
            project: folder.join(&input.project_name),
            home,
            plugin_data: Some(folder.join("data")),
            session: folder,
            root: root.to_owned(),
            plugin_copies,
            environment,
        };
        dirs.root = dirs.running_folder(root).to_owned();
        for (name, value) in settings.iter().chain(&input.environment) {
            dirs.environment.set(name, dirs.expand_placeholders(value));
        }
        dirs
    }

    /// The results of `work` for each item, in order.
    pub fn in_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        self.workers
            .install(|| items.par_iter().with_max_len(1).map(&work).collect())
    }

    /// Ends the daemons that hooks left, says how many there were, and removes the folder.
    pub fn close(self) -> usize {
        let orphans = self.orphan_reaper.kill_orphans();
        tree::remove(&self.folder);
        orphans
    }
}

/// Makes a session's folders and starting files.
pub fn create_session(dirs: &SessionDirs, fixtures: &Fixtures) -> Result<()> {
    let temporary = dirs.session.join("tmp");
    for folder in [&dirs.session, &dirs.project, &dirs.home, &temporary]
        .into_iter()
        .chain(&dirs.plugin_data)
    {
        fs::create_dir(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    fs::write(dirs.transcript(), "")?;
    for (from, name) in &fixtures.copies {
        tree::copy(from, &dirs.project.join(name))
            .with_context(|| format!("cannot copy {}", from.display()))?;
    }
    for (name, text) in &fixtures.files {
        tree::write(
            &resolve_in_session(name, dirs),
            &dirs.expand_placeholders(text),
        )
        .with_context(|| format!("cannot write {name}"))?;
    }
    Ok(())
}

/// Makes the session's folders, calls `work`, and removes them.
pub fn with_session<R>(
    dirs: &SessionDirs,
    fixtures: &Fixtures,
    work: impl FnOnce() -> R,
) -> Result<R> {
    let result = create_session(dirs, fixtures).map(|()| work());
    tree::remove(&dirs.session);
    result
}

const PLACEHOLDER_PREFIXES: [&str; 4] = ["~/", "{{home}}/", "{{data}}/", "{{project}}/"];

/// Whether a file's name stays inside a session's folders.
pub fn stays_in_session(name: &str) -> bool {
    let rest = PLACEHOLDER_PREFIXES
        .iter()
        .find_map(|folder| name.strip_prefix(folder))
        .unwrap_or(name);
    let is_plain = Path::new(rest)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    name == "{{transcript}}" || (is_plain && !rest.is_empty() && !rest.contains("{{"))
}

/// The path for a name that passes [`stays_in_session`].
pub fn resolve_in_session(name: &str, dirs: &SessionDirs) -> PathBuf {
    match name.strip_prefix("~/") {
        Some(rest) => dirs.home.join(rest),
        None => dirs.project.join(dirs.expand_placeholders(name)),
    }
}
