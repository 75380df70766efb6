//! The probe cache: what each runtime answered when it was last asked.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{State, VERSION, write_whole};
use crate::machine::{Environment, Finder, Probe};

#[derive(Serialize, Deserialize)]
struct Cache {
    version: u32,
    probes: Vec<Probe>,
}

impl State {
    fn cache_file(&self) -> PathBuf {
        self.dir.join("probes.json")
    }

    fn read_cache(&self) -> Option<Vec<Probe>> {
        let cache: Cache = serde_json::from_slice(&std::fs::read(self.cache_file()).ok()?).ok()?;
        (cache.version == VERSION).then_some(cache.probes)
    }
}

impl Finder {
    /// Starts from the launcher's cache. A damaged or missing cache is an empty one.
    pub fn cached(environment: Environment) -> Finder {
        let probes = State::locate(&environment).and_then(|state| state.read_cache());
        Finder::remembering(environment, probes.unwrap_or_default())
    }

    /// Adds what this finder knows to the launcher's cache, in which hooks that run in parallel keep their answers
    /// too. Failing to costs only time, so it is not an error.
    pub fn save(&self, state: &State) {
        let mut probes = self.probes();
        let mut others = state.read_cache().unwrap_or_default();
        probes.retain(|own| !others.iter().any(|other| own.is_slow_repeat_of(other)));
        others.retain(|other| {
            other.is_current() && !probes.iter().any(|own| own.asks_the_same_as(other))
        });
        probes.append(&mut others);
        if let Ok(bytes) = serde_json::to_vec(&Cache {
            version: VERSION,
            probes,
        }) {
            let _ = state
                .create()
                .and_then(|()| write_whole(&state.cache_file(), &bytes, 0o600));
        }
    }

    /// Saves, if anything had to be probed.
    pub fn save_news(&self) {
        if let Some(state) = self
            .has_news()
            .then(|| State::locate(self.environment()))
            .flatten()
        {
            self.save(&state);
        }
    }
}
