//! Counts the retries that an agent has been asked for, so that the guard never loops.
//!
//! The count is a file of the guard's own. The hosts' flag stays set after progress, and a transcript can be absent.

use std::fs;
use std::path::PathBuf;

use hookwright_run::machine::Environment;
use hookwright_run::state::{State, file_name_for, remove_stale, write_whole};
use serde::{Deserialize, Serialize};

use super::Settings;
use super::transcript::Transcript;
use super::turn::{self, Turn};
use crate::host::received::Received;
use crate::host::transcript::Entry;

const VERSION: u32 = 1;
/// Ends the run of a model that makes one idle call between leaks, for ever.
const MOST_IN_ALL: u32 = 25;

/// The retries since the prompt, or since the agent's last turn that ended well.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Count {
    version: u32,
    in_all: u32,
    without_progress: u32,
    /// How long the transcript was at the last retry.
    transcript_length: u64,
}

/// Where one agent's count is kept, if anywhere.
pub(super) struct Retries(Option<PathBuf>);

impl Retries {
    pub(super) fn of(received: &Received, environment: &Environment) -> Retries {
        let agent = [
            received.session(),
            received.agent_id(),
            received.transcript(),
        ];
        let name = file_name_for(&agent.map(Option::unwrap_or_default).join("\n"));
        Retries(
            State::locate(environment)
                .map(|state| state.dir().join("retries").join(name + ".json")),
        )
    }

    pub(super) fn forget(&self) {
        let _ = self.0.as_ref().map(fs::remove_file);
    }

    /// Whether one more retry may be asked for. If so, it is counted.
    pub(super) fn claim(
        &self,
        received: &Received,
        transcript: Option<&Transcript>,
        settings: &Settings,
    ) -> bool {
        let known = self.read().filter(|_| !received.is_first_stop());
        let in_all = known.as_ref().map_or(0, |count| count.in_all);
        if in_all >= MOST_IN_ALL {
            self.forget();
            return false;
        }
        let is_fresh = |transcript: &Transcript| {
            let read =
                |transcript: &Transcript| is_a_fresh_start(transcript, known.as_ref(), settings);
            transcript
                .settled(read, |is_fresh| *is_fresh)
                .unwrap_or(false)
        };
        let spent = if !received.was_blocked() || transcript.is_some_and(is_fresh) {
            0
        } else {
            known.as_ref().map_or(1, |count| count.without_progress)
        };
        let transcript_length = transcript.map_or(0, Transcript::length);
        let count = Count {
            version: VERSION,
            in_all: in_all + 1,
            without_progress: spent + 1,
            transcript_length,
        };
        // A retry that cannot be counted is safe only as the first.
        spent < settings.retries && (self.write(&count) || !received.was_blocked())
    }

    fn read(&self) -> Option<Count> {
        let count: Count = serde_json::from_slice(&fs::read(self.0.as_ref()?).ok()?).ok()?;
        (count.version == VERSION).then_some(count)
    }

    fn write(&self, count: &Count) -> bool {
        let (Some(file), Ok(bytes)) = (&self.0, serde_json::to_vec(count)) else {
            return false;
        };
        file.parent().inspect(|folder| remove_stale(folder));
        write_whole(file, &bytes, 0o600).is_ok()
    }
}

/// Whether a tool has run since the last block, or that block was another hook's, of a turn that had ended well.
fn is_a_fresh_start(transcript: &Transcript, known: Option<&Count>, settings: &Settings) -> bool {
    let mut entries = transcript.entries(known.map_or(0, |count| count.transcript_length));
    while let Some(entry) = entries.next() {
        match entry {
            Ok(Entry::ToolResult) => return true,
            // Its result may be a line too long to read.
            Ok(Entry::Reply(reply)) if reply.has_call => return true,
            Ok(Entry::StopBlocked) => {
                let blocked = turn::last(&mut entries);
                let ended_well = matches!(blocked, Turn::Replied(_))
                    && blocked.death(&settings.tokens).is_none();
                return known.is_none() && ended_well;
            }
            Ok(Entry::Prompt) => return false,
            _ => {}
        }
    }
    false
}
