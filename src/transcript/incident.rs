//! One thing that went wrong in a turn, and what became of that turn.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use crate::leak::Leak;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum IncidentKind {
    /// The host asked again after a malformed tool call.
    MalformedRetry,
    Leak,
    EmptyTurn,
    ApiError,
    /// The host asked again after a response with nothing to see.
    EmptyRetry,
}

impl IncidentKind {
    /// The kinds that stop-guard's scan counts, in its order.
    pub const CATEGORIES: [Self; 4] = [
        Self::MalformedRetry,
        Self::Leak,
        Self::EmptyTurn,
        Self::ApiError,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::MalformedRetry => "malformed_retry_injected",
            Self::Leak => "invoke_leak",
            Self::EmptyTurn => "empty_end_turn",
            Self::ApiError => "api_error",
            Self::EmptyRetry => "empty_retry_injected",
        }
    }
}

/// How a stalled turn came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StallOutcome {
    /// A Stop hook asked for a retry, and that gave an answer or a real tool call.
    RescuedByGuard,
    RescuedByHost,
    /// The turn went on without anyone's help.
    ContinuedUnaided,
    Interrupted,
    /// It died where the stop guard would have asked for a retry.
    DiedUnguarded,
    /// It died although a Stop hook asked for a retry.
    DiedAfterRetry,
    /// It died before any Stop hook was asked: the host gave up, or was ended.
    DiedBeforeStop,
}

impl StallOutcome {
    pub const ALL: [Self; 7] = [
        Self::RescuedByGuard,
        Self::RescuedByHost,
        Self::ContinuedUnaided,
        Self::Interrupted,
        Self::DiedUnguarded,
        Self::DiedAfterRetry,
        Self::DiedBeforeStop,
    ];

    pub fn is_death(self) -> bool {
        matches!(
            self,
            Self::DiedUnguarded | Self::DiedAfterRetry | Self::DiedBeforeStop
        )
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::RescuedByGuard => "rescued_by_guard",
            Self::RescuedByHost => "rescued_by_host",
            Self::ContinuedUnaided => "went_on",
            Self::Interrupted => "interrupted",
            Self::DiedUnguarded => "died_unguarded",
            Self::DiedAfterRetry => "died_after_retry",
            Self::DiedBeforeStop => "died_before_stop",
        }
    }
}

/// Where and when a row was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RowPosition {
    /// Counted from 1.
    pub line: u64,
    pub time: Option<Timestamp>,
}

#[derive(Debug, Clone)]
pub struct Incident {
    pub kind: IncidentKind,
    pub position: RowPosition,
    pub leak: Option<Leak>,
    pub stop_reason: Option<String>,
    /// `None` for what is no stall: an API error, or the host's retry after an empty response.
    pub outcome: Option<StallOutcome>,
    /// Whether it is the last of the failures in a row that share this outcome.
    pub ends_stall: bool,
}

impl Incident {
    pub(super) fn new(kind: IncidentKind, position: RowPosition) -> Self {
        Self {
            kind,
            position,
            leak: None,
            stop_reason: None,
            outcome: None,
            ends_stall: false,
        }
    }

    pub fn day(&self) -> Option<Date> {
        self.position.time.map(utc_date)
    }

    /// The stop reason, spelt as in stop-guard's scan.
    pub fn stop_reason_key(&self) -> &str {
        self.stop_reason.as_deref().unwrap_or("null")
    }

    /// The leak's stray token, spelt as in stop-guard's scan.
    pub fn token_key(&self) -> &str {
        self.leak
            .as_ref()
            .and_then(|leak| leak.token.as_deref())
            .unwrap_or("(bare-invoke-element)")
    }
}

pub(super) fn utc_date(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}
