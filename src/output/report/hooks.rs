//! The report's part on hooks: those that failed with their causes, then where the time went.

use std::cmp::Reverse;

use hookwright_core::hosts::transcript::UNNAMED;
use hookwright_protocol::HostName;

use super::view::{HookToday, ReportView};
use crate::output::shorten::shorten_apart;
use crate::output::{BAD, FAINT, GOOD, STRONG, WARNING, pluralise, sanitise, with_command_name};
use crate::transcript::{Cause, HookHistory};

/// How many hooks the table of times holds without `--list`. Slow ones are shown beyond that.
const MAX_TIMED_HOOKS: usize = 5;
const COMMAND_CHARS: usize = 100;
const MESSAGE_CHARS: usize = 240;

pub(super) fn failures_section(view: &ReportView) -> Vec<String> {
    let failing: Vec<_> = view
        .hooks
        .iter()
        .filter(|hook| hook.runs.failure_count() > 0)
        .collect();
    if failing.is_empty() {
        return vec![format!(
            "{GOOD}No hook is recorded as failing or timing out.{GOOD:#}"
        )];
    }
    let mut lines = vec![format!(
        "{STRONG}{} went wrong{STRONG:#}",
        pluralise(failing.len(), "hook")
    )];
    for (hook, command) in failing.iter().zip(command_texts(&failing)) {
        lines.push(format!(
            "  {STRONG}{}{STRONG:#} ({}): {command}",
            sanitise(&hook.event),
            origin_text(hook)
        ));
        lines.push(format!(
            "    {BAD}{}{BAD:#}{}",
            failure_counts_text(hook),
            last_failure_text(hook)
        ));
        if let Some(message) = hook.runs.message() {
            lines.push(format!("    said: {}", shorten(message, MESSAGE_CHARS)));
        }
        let today = (view.today)(hook);
        if today != Some(HookToday::Repaired) {
            lines.extend(hook.causes.iter().map(|cause| cause_line(hook, cause)));
        }
        lines.extend(today.map(today_line));
    }
    let is_open = |hook: &&&HookHistory| (view.today)(hook) != Some(HookToday::Repaired);
    let causes = || failing.iter().filter(is_open).flat_map(|hook| &hook.causes);
    if causes().any(|cause| cause.is_repairable) {
        lines.push(with_command_name(
            "  `hookwright patch` repairs what it can.",
        ));
    }
    if causes().next().is_some() {
        lines.push(with_command_name(
            "  `hookwright explain RULE` explains a rule.",
        ));
    }
    lines
}

fn today_line(today: HookToday) -> String {
    match today {
        HookToday::Failing => with_command_name(&format!(
            "    {BAD}still failing{BAD:#}: `hookwright status --verbose` says what to do"
        )),
        HookToday::Repaired => format!("    {GOOD}repaired since{GOOD:#}"),
        HookToday::Recovered => format!("    {GOOD}has run without failing since{GOOD:#}"),
    }
}

pub(super) fn unrecorded_section(view: &ReportView) -> Vec<String> {
    let line = |host: &HostName| {
        with_command_name(&format!(
            "{} records no hook runs, so its hooks may fail without a trace here. `hookwright status` checks them.",
            host.spec().display_name
        ))
    };
    view.hosts_without_hook_records.iter().map(line).collect()
}

pub(super) fn timing_section(view: &ReportView) -> Vec<String> {
    let mut timed: Vec<_> = view
        .hooks
        .iter()
        .filter(|hook| hook.runs.percentile(50).is_some())
        .collect();
    if timed.is_empty() {
        return Vec::new();
    }
    timed.sort_by_key(|hook| Reverse(hook.runs.total_milliseconds()));
    let is_shown = |(rank, hook): &(usize, &&HookHistory)| {
        view.lists_all || *rank < MAX_TIMED_HOOKS || hook.runs.is_slow()
    };
    let shown = timed.iter().enumerate().filter(is_shown);
    let shown: Vec<_> = shown.map(|(_, hook)| *hook).collect();
    let rows = shown.iter().zip(command_texts(&shown));
    let rows: Vec<_> = rows
        .map(|(hook, command)| time_row(hook, &command))
        .collect();
    let hidden = timed.len() - rows.len();
    let heading = format!(
        "{STRONG}Time in hooks{STRONG:#}\n  {:>7}{:>10}{:>10}{:>10}",
        "runs", "median", "95%", "total"
    );
    let mut lines = vec![heading];
    lines.extend(rows);
    if hidden > 0 {
        lines.push(format!("  {FAINT}and {hidden} more: see --list{FAINT:#}"));
    }
    lines
}

fn time_row(hook: &HookHistory, command: &str) -> String {
    let [median, high] =
        [50, 95].map(|percent| format_duration(hook.runs.percentile(percent).unwrap_or(0).into()));
    let runs = hook.runs.total;
    let total = format_duration(hook.runs.total_milliseconds());
    let slow = if hook.runs.is_slow() {
        format!("{WARNING}slow{WARNING:#} ")
    } else {
        String::new()
    };
    format!(
        "  {runs:>7}{median:>10}{high:>10}{total:>10}  {slow}{} ({}): {}",
        sanitise(&hook.event),
        origin_text(hook),
        command
    )
}

fn failure_counts_text(hook: &HookHistory) -> String {
    let runs = &hook.runs;
    let kinds = [
        ("failed", runs.failed - runs.blocked_by_accident),
        (
            "could not run and so blocked the action",
            runs.blocked_by_accident,
        ),
        ("timed out", runs.timed_out),
        ("gave unusable output", runs.bad_output),
        ("kept a turn in a loop", runs.looped),
    ];
    let parts = kinds
        .iter()
        .filter(|(_, times)| *times > 0)
        .map(|(what, times)| format!("{what} {}", pluralise(*times, "time")));
    parts.collect::<Vec<_>>().join(", ")
}

fn last_failure_text(hook: &HookHistory) -> String {
    hook.runs
        .last_failure_time
        .map(|time| format!(", last on {} UTC", time.strftime("%F at %R")))
        .unwrap_or_default()
}

fn cause_line(hook: &HookHistory, cause: &Cause) -> String {
    let reason = match (&cause.finding, cause.rule) {
        (Some(finding), _) => sanitise(finding),
        (None, "hangs") => {
            "the host ended it at its time limit, and went on without its answer".into()
        }
        (None, "stop-loop") => "it blocked again and again, with no tool call in between".into(),
        (None, "bad-output") => {
            "it must print one JSON object that the host accepts, and nothing else".into()
        }
        (None, _) if hook.candidates.is_empty() => "a guess from that message".into(),
        (None, _) => "a guess from that message, as no rule finds a fault in the hook now".into(),
    };
    format!("    rule {STRONG}{}{STRONG:#}: {reason}", cause.rule)
}

fn origin_text(hook: &HookHistory) -> String {
    let mut sources: Vec<_> = hook
        .candidates
        .iter()
        .map(|hook| hook.file.hook_source.display_name())
        .collect();
    if sources.is_empty() {
        sources.extend(hook.runs.plugins.iter().map(|id| format!("plugin {id}")));
    }
    sources.dedup();
    if sources.is_empty() {
        "not in use here".into()
    } else {
        sanitise(&sources.join(" or ")).into()
    }
}

fn command_texts(hooks: &[&HookHistory]) -> Vec<String> {
    let whole: Vec<_> = hooks.iter().map(|hook| command_text(hook)).collect();
    shorten_apart(&whole, COMMAND_CHARS)
}

fn command_text(hook: &HookHistory) -> String {
    if hook.command.is_empty() {
        "a background hook".into()
    } else if hook.command == UNNAMED {
        "a hook that its record does not name".into()
    } else {
        sanitise(&hook.command).into()
    }
}

fn shorten(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}...", sanitise(&text[..end])),
        None => sanitise(text).into(),
    }
}

fn format_duration(milliseconds: u64) -> String {
    let seconds = milliseconds as f64 / 1000.0;
    match milliseconds {
        0..1000 => format!("{milliseconds} ms"),
        1000..100_000 => format!("{seconds:.1} s"),
        100_000..6_000_000 => format!("{:.1} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}
