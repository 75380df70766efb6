//! What a guard does when it cannot do its job: it keeps a record, and tells the user once.

use hookwright_run::machine::{Environment, on_one_line};
use hookwright_run::state::{Failure, FailureKind, State};
use serde_json::{Value, json};

use crate::host::received::Received;

#[derive(Debug)]
pub struct Trouble {
    pub kind: FailureKind,
    /// The guard as it was called, such as `hookwright guard stop`.
    pub command: String,
    /// The rest of a sentence that starts with "the hook".
    pub reason: String,
}

impl Trouble {
    /// Records it for `status`, and gives the answer that decides nothing but tells the user, once in a session.
    pub fn pass(&self, received: &Received, environment: &Environment) -> Option<Value> {
        self.record(received, environment);
        let claim = |session| {
            let key = format!("{}\n{session}", self.command);
            State::with_fallback(environment).find_map(|state| state.claim_notice(&key))
        };
        let is_first = received.session().and_then(claim).unwrap_or(true);
        is_first
            .then(|| json!({"systemMessage": format!("{} It guards nothing meanwhile.", self.sentence())}))
    }

    pub fn record(&self, received: &Received, environment: &Environment) {
        let failure = Failure {
            host: Some(received.host.as_str().to_owned()),
            event: received.event().map(str::to_owned),
            ..Failure::new(self.kind, self.command.clone(), None, self.reason.clone())
        };
        if let Some(state) = State::locate(environment) {
            let _ = state.record(&failure);
        }
    }

    pub fn sentence(&self) -> String {
        on_one_line(&format!(
            "hookwright: the hook `{}` {}.",
            self.command, self.reason
        ))
    }
}
