//! The stored result of a probe, and how long it holds.

use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use hookwright_protocol::Version;
use serde::{Deserialize, Serialize};

use crate::files::Identity;

/// What is asked: whether this file works as this runtime and, if there is a script, can see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ProbeKey {
    pub runtime: String,
    pub program: PathBuf,
    pub script: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ProbeResult {
    Works(Version),
    Fails(String),
    Hangs,
    /// The machine was short of something, so nothing was learnt. This is never stored.
    #[serde(skip)]
    Inconclusive(String),
}

/// The result of one probe, tied to the file that gave it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProbeRecord {
    #[serde(rename = "question")]
    pub(super) key: ProbeKey,
    pub(super) identity: Identity,
    #[serde(rename = "answer")]
    pub(super) result: ProbeResult,
    /// In seconds since 1970.
    #[serde(rename = "asked")]
    probed_at: u64,
}

impl ProbeRecord {
    pub(super) fn new(key: ProbeKey, identity: Identity, result: ProbeResult) -> ProbeRecord {
        ProbeRecord {
            key,
            identity,
            result,
            probed_at: now(),
        }
    }

    pub(crate) fn has_same_key(&self, other: &ProbeRecord) -> bool {
        self.key == other.key
    }

    /// Whether this is a time-out of a file that worked when it was asked `earlier`. It is then only slow.
    pub(crate) fn is_slow_repeat_of(&self, earlier: &ProbeRecord) -> bool {
        self.result == ProbeResult::Hangs
            && matches!(earlier.result, ProbeResult::Works(_))
            && self.has_same_key(earlier)
            && self.identity == earlier.identity
    }

    /// Whether the result still holds. Even a success expires: `py` and a version manager's shim outlive the Python behind them.
    pub(crate) fn is_fresh(&self) -> bool {
        let seconds = match self.result {
            ProbeResult::Works(_) => 24 * 60 * 60,
            ProbeResult::Fails(_) => 5 * 60,
            ProbeResult::Hangs => 60,
            ProbeResult::Inconclusive(_) => 0,
        };
        now().abs_diff(self.probed_at) < seconds
    }
}

fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_secs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_out_expires_first_and_a_success_last() {
        let holds_after = |result, seconds| {
            let program = std::env::current_exe().unwrap();
            let identity = Identity::read(&program).unwrap();
            let key = ProbeKey {
                runtime: "node".to_owned(),
                program,
                script: None,
            };
            ProbeRecord {
                key,
                identity,
                result,
                probed_at: now() - seconds,
            }
            .is_fresh()
        };
        assert!(holds_after(ProbeResult::Hangs, 0) && !holds_after(ProbeResult::Hangs, 61));
        assert!(
            holds_after(ProbeResult::Fails(String::new()), 61)
                && !holds_after(ProbeResult::Fails(String::new()), 301)
        );
        assert!(holds_after(ProbeResult::Works(Version::default()), 3600));
    }
}
