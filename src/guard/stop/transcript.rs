//! The transcript of the agent that is stopping, which the host may still be writing.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use hookwright_core::hosts::transcript::ReverseRows;
use hookwright_protocol::HostName;
use hookwright_protocol::payload::HookPayload;

use super::turn::Rows;

/// How long the file must stay as it is to count as complete. Claude Code 2.1.358 lags by 60 to 95 ms.
const QUIET_PERIOD: Duration = Duration::from_millis(500);
const MAX_WAIT: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub(super) struct LiveTranscript<'a> {
    path: &'a Path,
    host: HostName,
    is_subagent: bool,
}

impl<'a> LiveTranscript<'a> {
    pub(super) fn from_payload(payload: &'a HookPayload) -> Option<LiveTranscript<'a>> {
        let path = Path::new(payload.transcript_path()?);
        Some(LiveTranscript {
            path,
            host: payload.host,
            is_subagent: payload.is_subagent_stop(),
        })
    }

    pub(super) fn length(&self) -> u64 {
        fs::metadata(self.path).map_or(0, |metadata| metadata.len())
    }

    /// This agent's rows after the first `skipped` bytes, last first. A file that cannot be read has none.
    pub(super) fn rows_newest_first(&self, skipped: u64) -> impl Rows {
        let rows = ReverseRows::open(self.path, self.host, skipped)
            .into_iter()
            .flatten();
        let own =
            rows.filter(|row| self.is_subagent || !row.as_ref().is_ok_and(|row| row.is_sidechain));
        own.map(|row| row.map(|row| row.kind))
    }

    /// Calls `read` until `is_sure` accepts its result or the file stops growing. `None` if it is still growing after
    /// [`MAX_WAIT`].
    pub(super) fn read_when_stable<T>(
        &self,
        read: impl Fn(&Self) -> T,
        is_sure: impl Fn(&T) -> bool,
    ) -> Option<T> {
        let started = Instant::now();
        while started.elapsed() < MAX_WAIT {
            let length = self.length();
            let found = read(self);
            if is_sure(&found) || !self.wait_for_change(length) {
                return Some(found);
            }
        }
        None
    }

    fn wait_for_change(&self, length: u64) -> bool {
        let started = Instant::now();
        while started.elapsed() < QUIET_PERIOD {
            sleep(POLL_INTERVAL);
            if self.length() != length {
                return true;
            }
        }
        false
    }
}
