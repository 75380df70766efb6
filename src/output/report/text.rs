//! The report for people: what was read, the hooks, the incidents, and what became of the stalled turns.

use std::path::Path;

use super::{View, chart, hooks};
use crate::output::{BAD, DOUBTFUL, GOOD, STRONG, clean, count};
use crate::report::{Fate, Incident, Kind, Report};

const KINDS: [Kind; 5] = [
    Kind::Leak,
    Kind::Empty,
    Kind::MalformedRetry,
    Kind::EmptyRetry,
    Kind::ApiError,
];

pub fn text(view: &View) -> String {
    let report = view.report;
    let mut parts = vec![scope(view)];
    if report.scanned_files > 0 {
        parts.extend([
            hooks::troubles(view),
            hooks::times(view),
            incidents(report),
            chart::chart(report),
        ]);
        parts.extend([list(view), turns(report)]);
    }
    let parts = parts
        .iter()
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join("\n") + "\n");
    parts.collect::<Vec<_>>().join("\n")
}

fn scope(view: &View) -> Vec<String> {
    let report = view.report;
    let roots: Vec<_> = report.roots.iter().map(|root| name(root)).collect();
    let mut read = format!(
        "Read {} in {}",
        count(report.scanned_files, "transcript"),
        roots.join(", ")
    );
    read.extend(
        view.since
            .moment()
            .map(|moment| format!(", since {} UTC", moment.strftime("%F %R"))),
    );
    match report.days.first().zip(report.days.last()) {
        Some((first, last)) if first == last => read += &format!(": {first}"),
        Some((first, last)) => {
            read += &format!(
                ": {} from {first} to {last}",
                count(report.days.len(), "active day")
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
        .map(|(lines, what)| count(*lines as usize, what))
        .collect();
    let lost = (!lost.is_empty()).then(|| format!("Passed over {}.", lost.join(", ")));
    let skipped = report
        .skipped
        .iter()
        .map(|(file, why)| format!("{DOUBTFUL}Could not read{DOUBTFUL:#} {}: {why}", name(file)));
    [read + "."]
        .into_iter()
        .chain(lost)
        .chain(skipped)
        .collect()
}

fn incidents(report: &Report) -> Vec<String> {
    if report.files.is_empty() {
        return vec![format!(
            "{GOOD}No tool call written as text, no empty turn and no API error.{GOOD:#}"
        )];
    }
    let mut lines = vec![format!(
        "{STRONG}{:38}{STRONG:#}{:>7}{:>10}{:>9}",
        "Incidents", "count", "sessions", "per day"
    )];
    for kind in KINDS {
        let rate = if report.days.is_empty() {
            "-".into()
        } else {
            format!("{:.2}", report.per_day(kind))
        };
        lines.push(format!(
            "  {:36}{:>7}{:>10}{rate:>9}",
            title(kind),
            report.count(kind),
            report.sessions_with(kind)
        ));
        if kind == Kind::Leak && report.count(kind) > 0 {
            lines.push(format!(
                "    by stop reason: {}",
                shares(&report.leaks_by(Incident::stop_reason_key))
            ));
            lines.push(format!(
                "    by stray token: {}",
                shares(&report.leaks_by(Incident::token_key))
            ));
        }
    }
    lines
}

fn list(view: &View) -> Vec<String> {
    let line = |(file, incident): (&Path, &Incident)| {
        let mut line = format!(
            "{}:{}: {}",
            name(file),
            incident.at.line,
            title(incident.kind)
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
                clean(incident.stop_reason_key())
            );
        }
        line.extend(
            incident
                .fate
                .map(|fate| format!("; the turn {}", outcome(fate))),
        );
        line
    };
    view.report
        .incidents()
        .filter(|_| view.lists)
        .map(line)
        .collect()
}

fn turns(report: &Report) -> Vec<String> {
    let (stalled, died) = (report.turns(|_| true), report.turns(Fate::is_death));
    if stalled == 0 {
        return Vec::new();
    }
    let style = if died > 0 { BAD } else { GOOD };
    let mut lines = vec![format!(
        "{STRONG}{} stalled,{STRONG:#} {style}and {died} died{style:#}",
        count(stalled, "turn")
    )];
    let fates = Fate::ALL.map(|fate| (fate, report.turns(|other| other == fate)));
    lines.extend(
        fates
            .iter()
            .filter(|(_, turns)| *turns > 0)
            .map(|(fate, turns)| format!("  {turns:>5} {}", outcome(*fate))),
    );
    if report.turns(|fate| fate == Fate::DiedUnguarded) > 0 {
        lines.push("  `hookwright install --guard on` switches the guard on.".into());
    }
    lines
}

fn title(kind: Kind) -> &'static str {
    match kind {
        Kind::Leak => "tool call written as text",
        Kind::Empty => "empty turn",
        Kind::MalformedRetry => "host's retry after a malformed call",
        Kind::EmptyRetry => "host's retry after an empty turn",
        Kind::ApiError => "API error",
    }
}

/// Follows "the turn" or a number.
fn outcome(fate: Fate) -> &'static str {
    match fate {
        Fate::RescuedByGuard => "got rescued by the guard or another Stop hook",
        Fate::RescuedByHost => "got rescued by the host's own retry",
        Fate::WentOn => "went on unaided",
        Fate::Interrupted => "got interrupted",
        Fate::DiedUnguarded => "died where the guard would have asked for a retry",
        Fate::DiedAfterRetry => "died although a Stop hook asked for a retry",
        Fate::DiedBeforeStop => "died before any Stop hook could help",
    }
}

fn shares(counts: &[(&str, usize)]) -> String {
    counts
        .iter()
        .map(|(key, count)| format!("{} {count}", clean(key)))
        .collect::<Vec<_>>()
        .join(", ")
}

fn name(file: &Path) -> String {
    clean(&file.to_string_lossy()).into()
}
