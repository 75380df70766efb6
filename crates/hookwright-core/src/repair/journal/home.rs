//! Where the home and the state folder are, which the journal stores to notice that they have moved.

use std::path::{Path, PathBuf};

use hookwright_run::runtime::real_path;
use hookwright_run::state::StateDir;
use serde::{Deserialize, Serialize};

use crate::hosts::SearchRoots;

/// Both are real paths.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct HomeAndStateDirs {
    pub home: PathBuf,
    pub state: PathBuf,
}

impl HomeAndStateDirs {
    pub fn new(state: &StateDir, roots: &SearchRoots) -> Self {
        let home = real_path(&roots.home);
        // The state folder may not be there yet.
        let state = match state.dir().strip_prefix(&roots.home) {
            Ok(rest) => home.join(rest),
            Err(_) => real_path(state.dir()),
        };
        Self { home, state }
    }

    /// Whether this is the home that `earlier` was. Two homes can also share one state folder.
    pub fn was_moved_from(&self, earlier: &Self) -> bool {
        let below_home = |dirs: &Self| dirs.state.strip_prefix(&dirs.home).map(Path::to_owned).ok();
        let came_along = below_home(self).is_some() && below_home(self) == below_home(earlier);
        self.home != earlier.home && (came_along || !earlier.home.exists())
    }
}
