//! One run of a hook that the contract judges, and the kind of input that it was given.

use serde_json::Value;

use crate::harness::event_input::Stdin;
use crate::harness::execution::HookExecution;
use crate::harness::outcome::EventOutcome;

pub(super) struct ContractRun<'a> {
    pub input_kind: InputKind,
    /// Names the input in a message that starts with "On".
    pub label: String,
    pub outcome: &'a EventOutcome,
    pub execution: &'a HookExecution,
}

impl ContractRun<'_> {
    pub(super) fn is_well_formed(&self) -> bool {
        let is_json = |bytes: &[u8]| {
            serde_json::from_slice::<Value>(bytes).is_ok_and(|json| json.is_object())
        };
        self.input_kind.is_well_formed()
            && !matches!(&self.outcome.input.stdin, Stdin::Bytes(bytes) if !is_json(bytes))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum InputKind {
    /// One of the author's cases.
    Case,
    Ordinary,
    Empty,
    Malformed,
    MissingFields,
    Multiline,
    NonAscii,
    StopHookActive,
    /// With markers in its prompt, code and paths.
    WithMarkers,
}

impl InputKind {
    /// Whether a host could send it.
    pub(super) fn is_well_formed(self) -> bool {
        !matches!(self, Self::Empty | Self::Malformed | Self::MissingFields)
    }
}
