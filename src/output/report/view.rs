//! What the report is made from, whichever format shows it.

use hookwright_protocol::HostName;

use crate::transcript::{HookHistory, StartTime, TranscriptReport};

/// How many days the chart and `recent_days` hold.
pub(super) const RECENT_DAYS: usize = 14;

pub struct ReportView<'a> {
    pub report: &'a TranscriptReport,
    pub hooks: &'a [HookHistory],
    /// What has become of a hook that went wrong, if that is known.
    pub today: &'a dyn Fn(&HookHistory) -> Option<HookToday>,
    /// The hosts of which transcripts were read that can say nothing of hooks.
    pub hosts_without_hook_records: &'a [HostName],
    pub since: StartTime,
    /// Whether to name every incident and every hook.
    pub lists_all: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookToday {
    Failing,
    Repaired,
    /// It is unchanged, and has run soundly since.
    Recovered,
}

impl HookToday {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Failing => "failing",
            Self::Repaired => "repaired",
            Self::Recovered => "recovered",
        }
    }
}
