//! The report for people: what was read, the hooks, the incidents, and what became of the stalled turns.

use std::path::Path;

use super::view::ReportView;
use super::{chart, hooks};
use crate::output::{BAD, GOOD, STRONG, WARNING, pluralise, sanitise, with_command_name};
use crate::transcript::{Incident, IncidentKind, StallOutcome, TranscriptReport};

const KINDS: [IncidentKind; 5] = [
    IncidentKind::Leak,
    IncidentKind::EmptyTurn,
    IncidentKind::MalformedRetry,
    IncidentKind::EmptyRetry,
    IncidentKind::ApiError,
];

pub fn text(view: &ReportView) -> String {
    let report = view.report;
    let mut parts = vec![header_section(view)];
    if report.scanned_files > 0 {
        parts.extend([
            hooks::failures_section(view),
            hooks::unrecorded_section(view),
            hooks::timing_section(view),
            incidents_section(report),
            chart::chart(report),
            incident_list_section(view),
            turns_section(report),
        ]);
    } else if !view.hooks.is_empty() {
        parts.extend([hooks::failures_section(view), hooks::timing_section(view)]);
    }
    let parts = parts
        .iter()
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join("\n") + "\n");
    parts.collect::<Vec<_>>().join("\n")
}

fn header_section(view: &ReportView) -> Vec<String> {
    let report = view.report;
    if report.roots.is_empty() {
        return vec!["There are no transcripts, so this has only the traced runs.".into()];
    }
    let roots: Vec<_> = report
        .roots
        .iter()
        .map(|root| sanitised_path(root))
        .collect();
    let mut read = format!(
        "Read {} in {}",
        pluralise(report.scanned_files, "transcript"),
        roots.join(", ")
    );
    if let Some(time) = view.since.timestamp() {
        read += &format!(", since {} UTC", time.strftime("%F %R"));
    }
    match report.date_span() {
        Some((first, last)) if first == last => read += &format!(": {first}"),
        Some((first, last)) => {
            read += &format!(
                ": {} from {first} to {last}",
                pluralise(report.active_days.len(), "active day")
            )
        }
        None => {}
    }
    let lines = &report.lines;
    let lost = [
        (lines.damaged, "damaged line"),
        (lines.too_long, "overlong line"),
        (lines.unknown, "unknown row"),
    ];
    let lost: Vec<_> = lost
        .iter()
        .filter(|(lines, _)| *lines > 0)
        .map(|(lines, what)| pluralise(*lines as usize, what))
        .collect();
    let mut section = vec![read + "."];
    if !lost.is_empty() {
        section.push(format!("Passed over {}.", lost.join(", ")));
    }
    for (file, error) in &report.skipped {
        section.push(format!(
            "{WARNING}Could not read{WARNING:#} {}: {error}",
            sanitised_path(file)
        ));
    }
    section
}

fn incidents_section(report: &TranscriptReport) -> Vec<String> {
    if report.incidents_by_file.is_empty() {
        return vec![format!(
            "{GOOD}No tool call written as text, no empty turn and no API error.{GOOD:#}"
        )];
    }
    let mut lines = vec![format!(
        "{STRONG}{:38}{STRONG:#}{:>7}{:>10}{:>9}",
        "Incidents", "count", "sessions", "per day"
    )];
    for kind in KINDS {
        let rate = if report.active_days.is_empty() {
            "-".into()
        } else {
            format!("{:.2}", report.per_day(kind))
        };
        lines.push(format!(
            "  {:36}{:>7}{:>10}{rate:>9}",
            kind_title(kind),
            report.count(kind),
            report.sessions_with(kind)
        ));
        if kind == IncidentKind::Leak && report.count(kind) > 0 {
            lines.push(format!(
                "    by stop reason: {}",
                counts_text(&report.leaks_by(Incident::stop_reason_key))
            ));
            lines.push(format!(
                "    by stray token: {}",
                counts_text(&report.leaks_by(Incident::token_key))
            ));
        }
    }
    lines
}

fn incident_list_section(view: &ReportView) -> Vec<String> {
    if !view.lists_all {
        return Vec::new();
    }
    let line = |(file, incident): (&Path, &Incident)| {
        let mut line = format!(
            "{}:{}: {}",
            sanitised_path(file),
            incident.position.line,
            kind_title(incident.kind)
        );
        if let Some(leak) = &incident.leak {
            let token = leak
                .token
                .as_ref()
                .map(|token| format!("/{token}"))
                .unwrap_or_default();
            line += &format!(
                " [{}{token}] stop={}",
                leak.signature(),
                sanitise(incident.stop_reason_key())
            );
        }
        if let Some(outcome) = incident.outcome {
            line += &format!("; the turn {}", outcome_text(outcome));
        }
        line
    };
    view.report.incidents().map(line).collect()
}

fn turns_section(report: &TranscriptReport) -> Vec<String> {
    let stalled = report.count_stalls(|_| true);
    let died = report.count_stalls(StallOutcome::is_death);
    if stalled == 0 {
        return Vec::new();
    }
    let style = if died > 0 { BAD } else { GOOD };
    let mut lines = vec![format!(
        "{STRONG}{} stalled,{STRONG:#} {style}and {died} died{style:#}",
        pluralise(stalled, "turn")
    )];
    for outcome in StallOutcome::ALL {
        let turns = report.count_stalls(|other| other == outcome);
        if turns > 0 {
            lines.push(format!("  {turns:>5} {}", outcome_text(outcome)));
        }
    }
    if report.count_stalls(|outcome| outcome == StallOutcome::DiedUnguarded) > 0 {
        lines.push(with_command_name(
            "  `hookwright install --guard on` switches the guard on.",
        ));
    }
    lines
}

fn kind_title(kind: IncidentKind) -> &'static str {
    match kind {
        IncidentKind::Leak => "tool call written as text",
        IncidentKind::EmptyTurn => "empty turn",
        IncidentKind::MalformedRetry => "host's retry after a malformed call",
        IncidentKind::EmptyRetry => "host's retry after an empty turn",
        IncidentKind::ApiError => "API error",
    }
}

/// The words for an outcome. They follow "the turn" or a number.
fn outcome_text(outcome: StallOutcome) -> &'static str {
    match outcome {
        StallOutcome::RescuedByGuard => "got rescued by the guard or another Stop hook",
        StallOutcome::RescuedByHost => "got rescued by the host's own retry",
        StallOutcome::ContinuedUnaided => "went on unaided",
        StallOutcome::Interrupted => "got interrupted",
        StallOutcome::DiedUnguarded => "died where the guard would have asked for a retry",
        StallOutcome::DiedAfterRetry => "died although a Stop hook asked for a retry",
        StallOutcome::DiedBeforeStop => "died before any Stop hook could help",
    }
}

fn counts_text(counts: &[(&str, usize)]) -> String {
    counts
        .iter()
        .map(|(key, count)| format!("{} {count}", sanitise(key)))
        .collect::<Vec<_>>()
        .join(", ")
}

fn sanitised_path(file: &Path) -> String {
    sanitise(&file.to_string_lossy()).into()
}
