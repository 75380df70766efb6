//! The launcher's records of the hooks for which it had to answer.

use std::path::Path;

use hookwright_core::model::Hook;
use hookwright_run::state::{FailureKind, FailureRecord};
use jiff::{SignedDuration, Timestamp};

use super::record::{Failure, Source};
use crate::transcript::RunResult;

/// The host records the launcher's answer a little after the launcher has recorded the failure behind it.
const RECORDING_DELAY: SignedDuration = SignedDuration::from_secs(2);
/// How long the launcher's records last.
pub(super) const RETENTION: SignedDuration = SignedDuration::from_hours(7 * 24);

/// The newest record that has this hook's command, plugin, host and event.
pub(super) fn latest_record<'a>(
    hook: &Hook,
    newest_first: &'a [FailureRecord],
) -> Option<&'a FailureRecord> {
    if newest_first.is_empty() || (hook.wrapper().is_none() && hook.built_in().is_none()) {
        return None;
    }
    let label = FailureRecord::label_for(&hook.summary());
    let root = hook.plugin().map(|plugin| plugin.root.as_path());
    newest_first.iter().find(|record| {
        record.command == label
            && record.plugin.as_deref().map(Path::new) == root
            && record
                .host
                .as_deref()
                .is_none_or(|host| host == hook.host.as_str())
            && record
                .event
                .as_ref()
                .is_none_or(|event| *event == hook.event)
    })
}

/// The launcher drops such a record as soon as the hook starts. The others stay, however well it runs later.
pub(super) fn is_dropped_when_over(record: &FailureRecord) -> bool {
    matches!(
        record.kind,
        FailureKind::CouldNotStart | FailureKind::BadArguments
    )
}

/// The launcher answers for a failed hook with exit code 0, which a host records as a success. This is the time up to
/// which a success of a hook behind the launcher may be such an answer.
pub(super) fn answered_until(hook: &Hook, record: Option<&FailureRecord>) -> Option<Timestamp> {
    match record {
        Some(record) if is_dropped_when_over(record) => Some(Timestamp::MAX),
        Some(record) => time(record).checked_add(RECORDING_DELAY).ok(),
        None => hook.wrapper().map(|_| Timestamp::now() - RETENTION),
    }
}

pub(super) fn as_failure(record: &FailureRecord) -> Failure {
    Failure {
        source: Source::Launcher,
        result: match record.kind {
            FailureKind::TimedOut => RunResult::TimedOut,
            FailureKind::InvalidOutput => RunResult::BadOutput,
            _ => RunResult::Failed,
        },
        message: record.reason.clone(),
        exit_code: None,
        time: time(record),
        count: record.count as usize,
        other_project: None,
        doubt: None,
    }
}

/// A record has whole seconds. The time of its file adds the rest, unless the file has been copied since.
fn time(record: &FailureRecord) -> Timestamp {
    let second = i64::try_from(record.last).unwrap_or_default();
    let written = record.written.and_then(|it| Timestamp::try_from(it).ok());
    let exact = written.filter(|written| written.as_second().abs_diff(second) <= 1);
    let time = exact.or(Timestamp::from_second(second).ok());
    time.unwrap_or_default().min(Timestamp::now())
}
