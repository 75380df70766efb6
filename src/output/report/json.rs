//! The report as JSON: first the keys of stop-guard's `scan_corpus.py --report`, in their order, then our own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Map, Value, json};

use super::view::{HookToday, RECENT_DAYS, ReportView};
use crate::transcript::{HookHistory, Incident, IncidentKind, StallOutcome, TranscriptReport};

pub fn json(view: &ReportView) -> Value {
    let report = view.report;
    let days: Vec<_> = report
        .by_day()
        .iter()
        .map(|(day, counts)| (day.to_string(), by_kind(counts)))
        .collect();
    let mut value = json!({
        "scanned_files": report.scanned_files,
        "skipped_files": report.skipped.len(),
        "unparseable_lines": report.lines.damaged + report.lines.too_long,
        "distinct_days": report.active_days.len(),
        "date_span": report.date_span().map(|(first, last)| [first.to_string(), last.to_string()]),
        "categories": categories(|kind| report.count(kind)),
        "invoke_leak_by_stop_reason": object(report.leaks_by(Incident::stop_reason_key)),
        "sessions_affected": categories(|kind| report.sessions_with(kind)),
        "per_day_rate": categories(|kind| report.per_day(kind)),
        "by_day": object(days.clone()),
        "recent_days": days[days.len().saturating_sub(RECENT_DAYS)..],
        "version": 1,
        "since": view.since.timestamp().map(|time| time.to_string()),
        "lines": report.lines.all,
        "overlong_lines": report.lines.too_long,
        "unknown_rows": report.lines.unknown,
        "skipped": report.skipped.iter().map(|(file, error)| json!({"file": path_string(file), "error": error})).collect::<Value>(),
        "by_token": object(report.leaks_by(Incident::token_key)),
        "per_session": per_session(report),
        IncidentKind::EmptyRetry.as_str(): report.count(IncidentKind::EmptyRetry),
        "turns": turns_json(report),
        "hooks": view.hooks.iter().map(|hook| hook_json(view, hook)).collect::<Value>(),
        "hosts_without_hook_records": view.hosts_without_hook_records.iter().map(|host| host.as_str()).collect::<Value>(),
    });
    if view.lists_all {
        value["incidents"] = report
            .incidents()
            .map(|(file, incident)| incident_json(file, incident))
            .collect();
    }
    value
}

/// The leaks of each file that has any, by stop reason.
fn per_session(report: &TranscriptReport) -> Value {
    let mut files: BTreeMap<_, BTreeMap<_, usize>> = BTreeMap::new();
    for (file, leak) in report
        .incidents()
        .filter(|(_, incident)| incident.kind == IncidentKind::Leak)
    {
        *files
            .entry(path_string(file))
            .or_default()
            .entry(leak.stop_reason_key())
            .or_default() += 1;
    }
    json!(files)
}

fn turns_json(report: &TranscriptReport) -> Value {
    let outcomes = StallOutcome::ALL.map(|outcome| {
        (
            outcome.as_str(),
            report.count_stalls(|other| other == outcome),
        )
    });
    object(
        [("died", report.count_stalls(StallOutcome::is_death))]
            .into_iter()
            .chain(outcomes),
    )
}

fn hook_json(view: &ReportView, hook: &HookHistory) -> Value {
    let runs = &hook.runs;
    let installed = hook
        .candidates
        .iter()
        .filter_map(|hook| Some(&hook.plugin()?.id));
    let plugins: BTreeSet<_> = if hook.candidates.is_empty() {
        runs.plugins.iter().collect()
    } else {
        installed.collect()
    };
    let origins = hook.candidates.iter().map(|hook| {
        json!({
            "id": hook.id,
            "origin": hook.file.hook_source.kind.as_str(),
            "file": path_string(&hook.document().path),
        })
    });
    json!({
        "event": hook.event,
        "command": hook.command,
        "runs": runs.total,
        "failed": runs.failed,
        "timed_out": runs.timed_out,
        "bad_output": runs.bad_output,
        "blocked": runs.blocked,
        "blocked_by_accident": runs.blocked_by_accident,
        "slow": runs.is_slow(),
        "median_ms": runs.percentile(50),
        "p95_ms": runs.percentile(95),
        "total_ms": runs.total_milliseconds(),
        "last_trouble": runs.last_failure_time.map(|time| time.to_string()),
        "message": runs.message(),
        "plugins": plugins,
        "origins": origins.collect::<Value>(),
        "rules": hook.causes.iter().map(|cause| json!({"rule": cause.rule, "finding": cause.finding})).collect::<Value>(),
        "looped": runs.looped,
        "now": (view.today)(hook).map(HookToday::as_str),
    })
}

fn incident_json(file: &Path, incident: &Incident) -> Value {
    json!({
        "file": path_string(file),
        "line": incident.position.line,
        "time": incident.position.time.map(|time| time.to_string()),
        "category": incident.kind.as_str(),
        "signature": incident.leak.as_ref().map(|leak| leak.signature()),
        "token": incident.leak.as_ref().map(|leak| &leak.token),
        "stop_reason": incident.stop_reason,
        "turn": incident.outcome.map(StallOutcome::as_str),
    })
}

fn categories<T: Into<Value>>(figure: impl Fn(IncidentKind) -> T) -> Value {
    object(IncidentKind::CATEGORIES.map(|kind| (kind.as_str(), figure(kind))))
}

fn by_kind(counts: &BTreeMap<IncidentKind, usize>) -> Value {
    object(counts.iter().map(|(kind, count)| (kind.as_str(), *count)))
}

fn object(pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<Value>)>) -> Value {
    pairs
        .into_iter()
        .map(|(key, value)| (key.into(), value.into()))
        .collect::<Map<_, _>>()
        .into()
}

fn path_string(file: &Path) -> String {
    file.display().to_string()
}
