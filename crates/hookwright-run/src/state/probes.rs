//! The probe cache: what each runtime answered when it was last asked.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::dir::{FORMAT_VERSION, StateDir};
use super::storage::write_atomically;
use crate::environment::Environment;
use crate::runtime::{ProbeRecord, RuntimeFinder};

#[derive(Serialize, Deserialize)]
struct ProbeCacheFile {
    version: u32,
    probes: Vec<ProbeRecord>,
}

impl StateDir {
    fn cache_file(&self) -> PathBuf {
        self.dir.join("probes.json")
    }

    fn read_cache(&self) -> Option<Vec<ProbeRecord>> {
        let cache: ProbeCacheFile =
            serde_json::from_slice(&std::fs::read(self.cache_file()).ok()?).ok()?;
        (cache.version == FORMAT_VERSION).then_some(cache.probes)
    }
}

impl RuntimeFinder {
    /// Starts from the launcher's cache. A damaged or missing cache is an empty one.
    pub fn cached(environment: Environment) -> RuntimeFinder {
        let probes = StateDir::locate(&environment).and_then(|state| state.read_cache());
        RuntimeFinder::with_probes(environment, probes.unwrap_or_default())
    }

    /// Adds what this finder knows to the launcher's cache, in which hooks that run in parallel keep their answers
    /// too. Failing to costs only time, so it is not an error.
    pub fn save(&self, state: &StateDir) {
        let mut probes = self.probes();
        let mut others = state.read_cache().unwrap_or_default();
        probes.retain(|own| !others.iter().any(|other| own.is_slow_repeat_of(other)));
        others
            .retain(|other| other.is_fresh() && !probes.iter().any(|own| own.has_same_key(other)));
        probes.append(&mut others);
        if let Ok(bytes) = serde_json::to_vec(&ProbeCacheFile {
            version: FORMAT_VERSION,
            probes,
        }) {
            let _ = state
                .create()
                .and_then(|()| write_atomically(&state.cache_file(), &bytes, 0o600));
        }
    }

    /// Saves, if anything had to be probed.
    pub fn save_if_changed(&self) {
        if self.has_new_probes()
            && let Some(state) = StateDir::locate(self.environment())
        {
            self.save(&state);
        }
    }
}
