//! The moment from which a report counts.

use std::str::FromStr;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

/// By default, the beginning of time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct StartTime(Option<Timestamp>);

impl StartTime {
    pub fn timestamp(self) -> Option<Timestamp> {
        self.0
    }

    /// Whether a report counts this time. What has no time is counted rather than hidden.
    pub fn includes(self, time: Option<Timestamp>) -> bool {
        match (self.0, time) {
            (Some(since), Some(time)) => time >= since,
            _ => true,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("give a length of time such as 30m, 12h or 7d, or a date such as 2026-03-01")]
pub struct InvalidStartTime;

impl FromStr for StartTime {
    type Err = InvalidStartTime;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let ago = || {
            Timestamp::now()
                .to_zoned_datetime(TimeZone::UTC)
                .checked_sub(text.parse::<Span>().ok()?.abs())
                .ok()
        };
        let local = || {
            text.parse::<DateTime>()
                .ok()?
                .to_zoned_datetime(TimeZone::system())
                .ok()
        };
        let moment = text
            .parse()
            .ok()
            .or_else(|| Some(ago().or_else(local)?.timestamp()));
        moment
            .map(|moment| Self(Some(moment)))
            .ok_or(InvalidStartTime)
    }
}
