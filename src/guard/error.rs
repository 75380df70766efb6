//! What a guard does when it cannot do its job: it keeps a record, and tells the user once.

use hookwright_protocol::answer;
use hookwright_protocol::payload::HookPayload;
use hookwright_run::runtime::{Environment, sanitize_line};
use hookwright_run::state::{FailureKind, FailureRecord, StateDir};
use serde_json::Value;

#[derive(Debug)]
pub struct GuardError {
    pub kind: FailureKind,
    /// The guard as it was called, such as `hookwright guard stop`.
    pub command: String,
    /// The rest of a sentence that starts with "the hook".
    pub reason: String,
}

impl GuardError {
    /// Records it for `status`, and gives the answer that decides nothing but tells the user, once in a session.
    pub fn fail_open(&self, payload: &HookPayload, environment: &Environment) -> Option<Value> {
        self.record(payload, environment);
        let claim = |session| {
            let key = format!("{}\n{session}", self.command);
            StateDir::with_fallback(environment).find_map(|state| state.claim_notice(&key))
        };
        let is_first = payload.session_id().and_then(claim).unwrap_or(true);
        if !is_first {
            return None;
        }
        Some(answer::notice_for(
            payload.host,
            &format!("{} It guards nothing meanwhile.", self.message()),
        ))
    }

    pub fn record(&self, payload: &HookPayload, environment: &Environment) {
        let failure = FailureRecord {
            host: Some(payload.host.as_str().to_owned()),
            event: payload.event().map(str::to_owned),
            ..FailureRecord::new(self.kind, self.command.clone(), None, self.reason.clone())
        };
        if let Some(state) = StateDir::locate(environment) {
            let _ = state.record_failure(&failure);
        }
    }

    pub fn message(&self) -> String {
        sanitize_line(&format!(
            "hookwright: the hook `{}` {}.",
            self.command, self.reason
        ))
    }
}
