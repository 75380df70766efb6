//! The log of dead turns: one line of JSON each, where stop-guard keeps its own and under the same names.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use hookwright_protocol::payload::HookPayload;
use hookwright_run::runtime::set_mode;
use hookwright_run::state::{create_folders, inherit_owner};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::settings::{StopSettings, print_to_stderr};
use super::turn::DeadTurn;

const VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum StopAction {
    Block,
    Observe,
    GiveUp,
}

impl StopAction {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            StopAction::Block => "block",
            StopAction::Observe => "observe",
            StopAction::GiveUp => "give-up",
        }
    }
}

/// A log that cannot be written is worth a warning, but does not change the decision.
pub(super) fn append(
    dead_turn: &DeadTurn,
    action: StopAction,
    payload: &HookPayload,
    settings: &StopSettings,
) {
    let Some(file) = &settings.log_path else {
        return;
    };
    if let Err(error) = write_line(
        file,
        &format!("{}\n", log_record(dead_turn, action, payload, settings)),
    ) {
        print_to_stderr(&format!(
            "WARNING: detection NOT logged: cannot write to \"{}\": {error}",
            file.display()
        ));
    }
}

fn log_record(
    dead_turn: &DeadTurn,
    action: StopAction,
    payload: &HookPayload,
    settings: &StopSettings,
) -> Value {
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_secs());
    let token = if let DeadTurn::Leak(leak) = dead_turn {
        leak.token.as_deref()
    } else {
        None
    };
    let session = payload.session_id();
    let transcript = payload.transcript_path();
    let mut fields: Vec<(&str, Value)> = vec![("ts", now.into())];
    if settings.logs_paths {
        fields.extend([
            ("session_id", session.into()),
            ("transcript", transcript.into()),
        ]);
    }
    fields.extend([
        ("signature", dead_turn.signature().into()),
        ("token", token.into()),
        ("action", action.as_str().into()),
    ]);
    if !settings.logs_paths {
        fields.extend([
            ("session", session.map(short_hash).into()),
            ("transcript_id", transcript.map(short_hash).into()),
        ]);
    }
    fields.extend([
        ("host", payload.host.as_str().into()),
        ("version", VERSION.into()),
    ]);
    fields
        .into_iter()
        .map(|(key, value)| (key.to_owned(), value))
        .collect::<Map<_, _>>()
        .into()
}

fn short_hash(text: &str) -> String {
    Sha256::digest(text)
        .iter()
        .take(6)
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// One write, so that the lines of parallel sessions do not mix.
fn write_line(path: &Path, line: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), create_folders)?;
    let mut file = File::options().append(true).create(true).open(path)?;
    if file
        .metadata()
        .is_ok_and(|metadata| metadata.is_file() && metadata.len() == 0)
    {
        // Some file systems have no modes.
        let _ = set_mode(path, 0o600);
        inherit_owner(path, path.parent().unwrap_or(path));
    }
    file.write_all(line.as_bytes())
}
