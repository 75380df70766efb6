//! Counts the retries that an agent has been asked for, so that the guard never loops.
//!
//! The count is a file of the guard's own. The hosts' flag stays set after progress, and a transcript can be absent.

use std::fs;
use std::path::PathBuf;

use hookwright_core::hosts::transcript::RowKind;
use hookwright_protocol::payload::HookPayload;
use hookwright_run::runtime::Environment;
use hookwright_run::state::{StateDir, file_name_for, remove_stale, write_atomically};
use serde::{Deserialize, Serialize};

use super::settings::StopSettings;
use super::transcript::LiveTranscript;
use super::turn::{self, TurnEnding};

const VERSION: u32 = 1;
/// Without this limit, a model that makes one idle call between leaks would be retried for ever.
const MAX_TOTAL_RETRIES: u32 = 25;

/// The retries since the prompt, or since the agent's last turn that ended well.
#[derive(Debug, Default, Serialize, Deserialize)]
struct RetryCount {
    version: u32,
    in_all: u32,
    without_progress: u32,
    /// How long the transcript was at the last retry.
    transcript_length: u64,
}

/// Where one agent's count is kept, if anywhere.
pub(super) struct RetryCounter(Option<PathBuf>);

impl RetryCounter {
    pub(super) fn for_agent(payload: &HookPayload, environment: &Environment) -> RetryCounter {
        let agent = [
            payload.session_id(),
            payload.agent_id(),
            payload.transcript_path(),
        ];
        let name = file_name_for(&agent.map(Option::unwrap_or_default).join("\n"));
        RetryCounter(
            StateDir::locate(environment)
                .map(|state| state.dir().join("retries").join(name + ".json")),
        )
    }

    pub(super) fn reset(&self) {
        if let Some(file) = &self.0 {
            let _ = fs::remove_file(file);
        }
    }

    /// Whether one more retry may be asked for. If so, it is counted.
    pub(super) fn try_increment(
        &self,
        payload: &HookPayload,
        transcript: Option<&LiveTranscript>,
        settings: &StopSettings,
    ) -> bool {
        let previous = if payload.is_first_stop() {
            None
        } else {
            self.read()
        };
        let in_all = previous.as_ref().map_or(0, |count| count.in_all);
        if in_all >= MAX_TOTAL_RETRIES {
            self.reset();
            return false;
        }
        let has_progressed = |transcript: &LiveTranscript| {
            let read = |transcript: &LiveTranscript| {
                has_progressed_since_block(transcript, previous.as_ref(), settings)
            };
            transcript
                .read_when_stable(read, |has_progressed| *has_progressed)
                .unwrap_or(false)
        };
        let spent = if !payload.was_blocked() || transcript.is_some_and(has_progressed) {
            0
        } else {
            previous.as_ref().map_or(1, |count| count.without_progress)
        };
        let transcript_length = transcript.map_or(0, LiveTranscript::length);
        let count = RetryCount {
            version: VERSION,
            in_all: in_all + 1,
            without_progress: spent + 1,
            transcript_length,
        };
        // A retry that cannot be counted is safe only as the first.
        spent < settings.max_retries && (self.write(&count) || !payload.was_blocked())
    }

    fn read(&self) -> Option<RetryCount> {
        let count: RetryCount = serde_json::from_slice(&fs::read(self.0.as_ref()?).ok()?).ok()?;
        (count.version == VERSION).then_some(count)
    }

    fn write(&self, count: &RetryCount) -> bool {
        let (Some(file), Ok(bytes)) = (&self.0, serde_json::to_vec(count)) else {
            return false;
        };
        if let Some(folder) = file.parent() {
            remove_stale(folder);
        }
        write_atomically(file, &bytes, 0o600).is_ok()
    }
}

/// Whether a tool has run since the last block, or that block was another hook's, of a turn that had ended well.
fn has_progressed_since_block(
    transcript: &LiveTranscript,
    previous: Option<&RetryCount>,
    settings: &StopSettings,
) -> bool {
    let mut rows =
        transcript.rows_newest_first(previous.map_or(0, |count| count.transcript_length));
    while let Some(row) = rows.next() {
        match row {
            Ok(RowKind::ToolResult) => return true,
            // Its result may be a line too long to read.
            Ok(RowKind::Reply(reply)) if reply.has_call => return true,
            Ok(RowKind::StopBlocked) => {
                let blocked = turn::last_turn(&mut rows);
                let ended_well = matches!(blocked, TurnEnding::Replied(_))
                    && blocked.as_dead_turn(&settings.tokens).is_none();
                return previous.is_none() && ended_well;
            }
            Ok(RowKind::Prompt) => return false,
            _ => {}
        }
    }
    false
}
