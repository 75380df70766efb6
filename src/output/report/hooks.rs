//! The report's part on hooks: those in trouble with their causes, then where the time went.

use std::cmp::Reverse;

use super::View;
use crate::output::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, clean, count};
use crate::report::{Cause, TracedHook};

/// How many hooks that are not slow the table of times holds.
const COSTLIEST: usize = 5;
const COMMAND_CHARS: usize = 100;
const MESSAGE_CHARS: usize = 240;

pub(super) fn troubles(view: &View) -> Vec<String> {
    let troubled: Vec<_> = view
        .hooks
        .iter()
        .filter(|hook| hook.runs.troubles() > 0)
        .collect();
    if troubled.is_empty() {
        return vec![format!(
            "{GOOD}No hook is recorded as failing or timing out.{GOOD:#}"
        )];
    }
    let mut lines = vec![format!(
        "{STRONG}{} went wrong{STRONG:#}",
        count(troubled.len(), "hook")
    )];
    for hook in &troubled {
        lines.push(format!(
            "  {STRONG}{}{STRONG:#} ({}): {}",
            clean(&hook.event),
            origin(hook),
            command(hook)
        ));
        lines.push(format!(
            "    {BAD}{}{BAD:#}{}",
            what_happened(hook),
            last_time(hook)
        ));
        lines.extend(
            hook.runs
                .message()
                .map(|message| format!("    said: {}", shorten(message, MESSAGE_CHARS))),
        );
        lines.extend(hook.causes.iter().map(|one| cause(hook, one)));
    }
    let causes = || troubled.iter().flat_map(|hook| &hook.causes);
    if causes().any(|cause| cause.finding.is_some()) {
        lines.push(
            "  `hookwright patch` repairs what it can, and `hookwright explain RULE` explains a rule.".into(),
        );
    } else if causes().next().is_some() {
        lines.push("  `hookwright explain RULE` explains a rule.".into());
    }
    lines
}

pub(super) fn times(view: &View) -> Vec<String> {
    let mut timed: Vec<_> = view
        .hooks
        .iter()
        .filter(|hook| hook.runs.percentile(50).is_some())
        .collect();
    if timed.is_empty() {
        return Vec::new();
    }
    timed.sort_by_key(|hook| Reverse(hook.runs.total_milliseconds()));
    let is_shown = |(rank, hook): &(usize, &&TracedHook)| {
        view.lists || *rank < COSTLIEST || hook.runs.is_slow()
    };
    let rows: Vec<_> = timed
        .iter()
        .enumerate()
        .filter(is_shown)
        .map(|(_, hook)| time_row(hook))
        .collect();
    let hidden = timed.len() - rows.len();
    let heading = format!(
        "{STRONG}Time in hooks{STRONG:#}\n  {:>7}{:>10}{:>10}{:>10}",
        "runs", "median", "95%", "total"
    );
    let more = (hidden > 0).then(|| format!("  {FAINT}and {hidden} more: see --list{FAINT:#}"));
    [heading].into_iter().chain(rows).chain(more).collect()
}

fn time_row(hook: &TracedHook) -> String {
    let [median, high] =
        [50, 95].map(|percent| duration(hook.runs.percentile(percent).unwrap_or(0).into()));
    let (runs, total) = (hook.runs.all, duration(hook.runs.total_milliseconds()));
    let slow = if hook.runs.is_slow() {
        format!("{DOUBTFUL}slow{DOUBTFUL:#} ")
    } else {
        String::new()
    };
    format!(
        "  {runs:>7}{median:>10}{high:>10}{total:>10}  {slow}{} ({}): {}",
        clean(&hook.event),
        origin(hook),
        command(hook)
    )
}

fn what_happened(hook: &TracedHook) -> String {
    let runs = &hook.runs;
    let kinds = [
        ("failed", runs.failed - runs.blocked_by_accident),
        (
            "could not run and so blocked the action",
            runs.blocked_by_accident,
        ),
        ("timed out", runs.timed_out),
        ("gave unusable output", runs.bad_output),
    ];
    let parts = kinds
        .iter()
        .filter(|(_, times)| *times > 0)
        .map(|(what, times)| format!("{what} {}", count(*times, "time")));
    parts.collect::<Vec<_>>().join(", ")
}

fn last_time(hook: &TracedHook) -> String {
    hook.runs
        .last_trouble
        .map(|time| format!(", last on {} UTC", time.strftime("%F at %R")))
        .unwrap_or_default()
}

fn cause(hook: &TracedHook, cause: &Cause) -> String {
    let why = match (&cause.finding, cause.rule) {
        (Some(finding), _) => clean(finding),
        (None, "hangs") => {
            "the host ended it at its time limit, and went on without its answer".into()
        }
        (None, "bad-output") => {
            "it must print one JSON object that the host accepts, and nothing else".into()
        }
        (None, _) if hook.hooks.is_empty() => "a guess from that message".into(),
        (None, _) => "a guess from that message, as no rule finds a fault in the hook now".into(),
    };
    format!("    rule {STRONG}{}{STRONG:#}: {why}", cause.rule)
}

fn origin(hook: &TracedHook) -> String {
    let mut holders: Vec<_> = hook
        .hooks
        .iter()
        .map(|hook| hook.source.holder.title())
        .collect();
    if holders.is_empty() {
        holders.extend(hook.runs.plugins.iter().map(|id| format!("plugin {id}")));
    }
    holders.dedup();
    if holders.is_empty() {
        "not in use here".into()
    } else {
        clean(&holders.join(" or ")).into()
    }
}

fn command(hook: &TracedHook) -> String {
    if hook.command.is_empty() {
        "a background hook".into()
    } else {
        shorten(&hook.command, COMMAND_CHARS)
    }
}

fn shorten(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}...", clean(&text[..end])),
        None => clean(text).into(),
    }
}

fn duration(milliseconds: u64) -> String {
    let seconds = milliseconds as f64 / 1000.0;
    match milliseconds {
        0..1000 => format!("{milliseconds} ms"),
        1000..100_000 => format!("{seconds:.1} s"),
        100_000..6_000_000 => format!("{:.1} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}
