//! The folders from which the search for hooks starts.

use std::path::{Path, PathBuf};

use anyhow::Context;
use hookwright_run::machine::{Environment, real_path};

#[derive(Debug, Clone)]
pub struct Places {
    pub environment: Environment,
    pub home: PathBuf,
    /// The project that holds the working directory.
    pub project: PathBuf,
}

const PROJECT_MARKERS: [&str; 4] = [".git", ".claude", ".codex", ".gemini"];

/// The project that holds `folder`, or else that folder itself.
pub fn project_of(folder: &Path, home: &Path) -> PathBuf {
    let real_home = real_path(home);
    let is_project = |folder: &&Path| PROJECT_MARKERS.iter().any(|marker| folder.join(marker).exists());
    let mut below_home = folder.ancestors().take_while(|folder| *folder != home && *folder != real_home);
    below_home.find(is_project).unwrap_or(folder).to_owned()
}

impl Places {
    pub fn here() -> anyhow::Result<Self> {
        let environment = Environment::current().without_own_wrappers();
        let home = environment.home().context("cannot tell where your home folder is: set HOME")?;
        let folder = std::env::current_dir().unwrap_or_else(|_| home.clone());
        let project = project_of(&folder, &home);
        Ok(Self { environment, home, project })
    }

    /// The folder that a variable names, if it is set.
    pub fn folder(&self, variable: &str) -> Option<PathBuf> {
        self.environment.var(variable).and_then(|value| std::path::absolute(value).ok())
    }

    /// A machine-wide folder. `HOOKWRIGHT_SYSTEM_ROOT` stands in for `/` or the drive, for tests and images.
    pub fn system(&self, absolute: &str) -> PathBuf {
        let below_root = absolute.split_once(['/', '\\']).map_or(absolute, |(_, rest)| rest);
        self.folder("HOOKWRIGHT_SYSTEM_ROOT").map_or_else(|| absolute.into(), |root| root.join(below_root))
    }
}
