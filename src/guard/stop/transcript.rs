//! The transcript of the agent that is stopping, which the host may still be writing.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use hookwright_run::entry::HostName;

use super::turn::Entries;
use crate::host::received::Received;
use crate::host::transcript::Tail;

/// How long the file must stay as it is to count as complete. Claude Code 2.1.358 lags by 60 to 95 ms.
const QUIET: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

pub(super) struct Transcript<'a> {
    path: &'a Path,
    host: HostName,
    is_a_subagents: bool,
}

impl<'a> Transcript<'a> {
    pub(super) fn of(received: &'a Received) -> Option<Transcript<'a>> {
        let path = Path::new(received.transcript()?);
        Some(Transcript {
            path,
            host: received.host,
            is_a_subagents: received.is_subagent_stop(),
        })
    }

    pub(super) fn length(&self) -> u64 {
        fs::metadata(self.path).map_or(0, |found| found.len())
    }

    /// This agent's entries after the first `skipped` bytes, last first. A file that cannot be read has none.
    pub(super) fn entries(&self, skipped: u64) -> impl Entries {
        let rows = Tail::open(self.path, self.host, skipped)
            .into_iter()
            .flatten();
        let own = rows
            .filter(|row| self.is_a_subagents || !row.as_ref().is_ok_and(|row| row.is_sidechain));
        own.map(|row| row.map(|row| row.entry))
    }

    /// What `read` finds once that is sure, or the file has stopped growing. `None` if it never stops.
    pub(super) fn settled<T>(
        &self,
        read: impl Fn(&Self) -> T,
        is_sure: impl Fn(&T) -> bool,
    ) -> Option<T> {
        let started = Instant::now();
        while started.elapsed() < LONGEST_WAIT {
            let length = self.length();
            let found = read(self);
            if is_sure(&found) || !self.changes_from(length) {
                return Some(found);
            }
        }
        None
    }

    fn changes_from(&self, length: u64) -> bool {
        let started = Instant::now();
        while started.elapsed() < QUIET {
            sleep(POLL);
            if self.length() != length {
                return true;
            }
        }
        false
    }
}
