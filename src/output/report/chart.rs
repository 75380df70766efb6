//! The incidents of the latest days, with bars in a terminal.

use std::collections::BTreeMap;
use std::io::IsTerminal;

use anstyle::Style;

use super::view::RECENT_DAYS;
use crate::output::{BAD, FAINT, STRONG, WARNING};
use crate::transcript::{IncidentKind, TranscriptReport};

const WIDTH: usize = 28;
/// Each kind has a shade as well as a colour, which not everyone sees.
const COLUMNS: [(IncidentKind, &str, &str, Style); 4] = [
    (IncidentKind::Leak, "as text", "█", BAD),
    (IncidentKind::EmptyTurn, "empty", "▓", WARNING),
    (IncidentKind::MalformedRetry, "malformed", "▒", Style::new()),
    (IncidentKind::ApiError, "API", "░", FAINT),
];

/// The lines of the chart. There are none when no incident has a date.
pub(super) fn chart(report: &TranscriptReport) -> Vec<String> {
    let days: Vec<_> = report.by_day().into_iter().collect();
    let days = &days[days.len().saturating_sub(RECENT_DAYS)..];
    let Some(most) = days
        .iter()
        .map(|(_, counts)| counts.values().sum::<usize>())
        .max()
    else {
        return Vec::new();
    };
    let has_bars = std::io::stdout().is_terminal();
    let heading = COLUMNS.map(|(_, title, shade, style)| {
        if has_bars {
            format!("  {style}{shade}{style:#} {title}")
        } else {
            format!("    {title}")
        }
    });
    let mut lines = vec![format!(
        "{STRONG}Per day (UTC){STRONG:#}{}",
        heading.concat()
    )];
    for (day, counts) in days {
        let figures = COLUMNS.map(|(kind, title, ..)| {
            format!("{:1$}", counts.get(&kind).unwrap_or(&0), title.len() + 4)
        });
        let bar = if has_bars {
            bar(counts, most)
        } else {
            String::new()
        };
        lines.push(format!("  {day} {}{bar}", figures.concat()));
    }
    lines
}

fn bar(counts: &BTreeMap<IncidentKind, usize>, most: usize) -> String {
    let parts = COLUMNS.iter().filter_map(|(kind, _, shade, style)| {
        let cells = (counts.get(kind)? * WIDTH).div_ceil(most.max(WIDTH));
        Some(format!("{style}{}{style:#}", shade.repeat(cells)))
    });
    format!("  {}", parts.collect::<String>())
}
