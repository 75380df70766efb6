//! The timeline as text: each hook as a bar, then the wait for a tool call by owner.

use std::time::Duration;

use anstyle::Style;
use console::{Alignment, measure_text_width, pad_str, truncate_str};
use hookwright_core::hosts::runtime::Verdict;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::switched::{switch_sentence, untraced_lines};
use crate::commands::local_hooks::slow_starts::Saving;
use crate::commands::trace::timeline::Timeline;
use crate::output::shorten::shorten_apart;
use crate::output::wrap::{terminal_width, wrap};
use crate::output::{BAD, FAINT, GOOD, STRONG, WARNING, pluralise, sanitise};
use crate::trace::{HookRun, PayloadStore, RunSource, RunState, ToolCallWaits, TracedEvent};
use crate::transcript::{RunResult, symptom};

const BAR_WIDTH: usize = 16;
const MAX_OWNER_WIDTH: usize = 24;

pub fn text(timeline: &Timeline) -> String {
    let shows_waits = !timeline.filter.only_refusals;
    let events = timeline.events.iter();
    let mut text: String = events
        .map(|it| event_text(it, &timeline.payloads, shows_waits))
        .collect();
    let mut lines = Vec::new();
    if timeline.event_count == 0 {
        lines.push("No run of a hook is on record.".into());
    } else if timeline.events.is_empty() {
        lines.push(format!(
            "No hook refused in {}.",
            pluralise(timeline.event_count, "event")
        ));
    }
    if shows_waits && let Some(waits) = &timeline.waits {
        lines.extend(wait_lines(waits));
        lines.push(String::new());
    }
    lines.extend(saving_lines(&timeline.savings));
    lines.extend(untraced_lines(&timeline.untraced));
    lines.extend(
        timeline
            .notices
            .iter()
            .map(|it| format!("{WARNING}{}{WARNING:#}", sanitise(it))),
    );
    lines.extend(wrap(&match &timeline.switch {
        Some(switch) => switch_sentence(switch),
        None => {
            "Tracing is off. `hookwright trace on` records each run of a hook for a day.".into()
        }
    }));
    text += &lines.join("\n");
    text + "\n"
}

/// One event, and an empty line. Without `shows_wait` it has only some of its runs, so the wait is not known.
pub fn event_text(event: &TracedEvent, payloads: &PayloadStore, shows_wait: bool) -> String {
    let first = event.first();
    let tool = first
        .tool
        .as_ref()
        .map(|it| format!(" {}", sanitise(it)))
        .unwrap_or_default();
    let by_fire = if first.source == RunSource::Fire {
        ", by fire"
    } else {
        ""
    };
    let mut lines = vec![format!(
        "{FAINT}{}{FAINT:#}  {STRONG}{}{tool}{STRONG:#}  {FAINT}{}{by_fire}{FAINT:#}",
        clock_time(first.start),
        sanitise(&first.event),
        first.host.spec().display_name
    )];
    lines.extend(run_lines(event, payloads));
    if shows_wait && let Some(run) = event.awaited() {
        let wait = duration_text(event.total_wait());
        lines.push(format!(
            "  The agent waited {wait}, longest for {}.",
            sanitise(&run.hook.id)
        ));
    }
    for run in event.runs.iter().filter(|run| run.is_refusal()) {
        lines.push(format!(
            "  {BAD}Refused{BAD:#} by {}, {}.",
            sanitise(&run.hook.id),
            manner_of_refusal(run)
        ));
    }
    lines.join("\n") + "\n\n"
}

fn run_lines(event: &TracedEvent, payloads: &PayloadStore) -> Vec<String> {
    let owners: Vec<_> = event
        .runs
        .iter()
        .map(|run| {
            let owner = run.hook.owner.trim_start_matches("plugin ");
            truncate_str(&sanitise(owner), MAX_OWNER_WIDTH, "...").into_owned()
        })
        .collect();
    let owner_width = owners
        .iter()
        .map(|it| measure_text_width(it))
        .max()
        .unwrap_or(0);
    let states: Vec<_> = event.runs.iter().map(state_text).collect();
    let state_width = states.iter().map(|(_, it)| it.len()).max().unwrap_or(0);
    // A run's id is of use only for saving its payload.
    let id_of = |run: &HookRun| {
        if payloads.has(&run.id) {
            format!("{}  ", sanitise(&run.id))
        } else {
            String::new()
        }
    };
    let ids: Vec<_> = event.runs.iter().map(id_of).collect();
    let id_width = ids.iter().map(String::len).max().unwrap_or(0);
    let room = terminal_width()
        .saturating_sub(BAR_WIDTH + state_width + id_width + owner_width + 17)
        .max(20);
    let commands: Vec<_> = event
        .runs
        .iter()
        .map(|run| sanitise(&run.hook.command).into_owned())
        .collect();
    let commands = shorten_apart(&commands, room);
    let mut lines = Vec::new();
    for (index, run) in event.runs.iter().enumerate() {
        let (style, state) = &states[index];
        let owner = pad_str(&owners[index], owner_width, Alignment::Left, None);
        lines.push(format!(
            "  {style}{}{style:#}  {:>7}  {style}{state:state_width$}{style:#}  {FAINT}{:id_width$}{FAINT:#}{owner}  {}",
            bar(event, run),
            duration_text(run.duration),
            ids[index],
            commands[index]
        ));
        lines.extend(notes(run, payloads).map(|note| {
            let note = truncate_str(&sanitise(&note), terminal_width() - BAR_WIDTH - 4, "...")
                .into_owned();
            format!("  {:BAR_WIDTH$}  {FAINT}{note}{FAINT:#}", "")
        }));
    }
    lines
}

/// Where the run lies within its event. Even the shortest has one cell.
fn bar(event: &TracedEvent, run: &HookRun) -> String {
    let start = event.first().start;
    let whole = event.end().duration_since(start).as_secs_f64().max(1e-6);
    let cell =
        |time: Timestamp| time.duration_since(start).as_secs_f64() / whole * BAR_WIDTH as f64;
    let from = (cell(run.start) as usize).min(BAR_WIDTH - 1);
    let to = (cell(run.end()).round() as usize).clamp(from + 1, BAR_WIDTH);
    format!(
        "{}{}{}",
        " ".repeat(from),
        "█".repeat(to - from),
        " ".repeat(BAR_WIDTH - to)
    )
}

fn state_text(run: &HookRun) -> (Style, String) {
    let (style, text) = match (run.state, run.result, run.verdict) {
        (RunState::Running, ..) => (WARNING, "running"),
        (_, _, Verdict::Block) => (BAD, "block"),
        (_, RunResult::TimedOut, _) => (WARNING, "timed out"),
        (RunState::CutOff, ..) => (WARNING, "cut off"),
        (_, RunResult::BadOutput, _) => (WARNING, "bad output"),
        (_, result, _) if result.is_failure() => (WARNING, "failed"),
        (_, _, Verdict::Ask) => (WARNING, "ask"),
        (_, _, verdict) => (GOOD, verdict.as_str()),
    };
    match run.exit.filter(|code| *code != 0) {
        Some(code) => (style, format!("{text}, exit {code}")),
        None => (style, text.into()),
    }
}

/// What else there is to know of a run, on one line.
fn notes(run: &HookRun, payloads: &PayloadStore) -> Option<String> {
    let mut notes = Vec::new();
    if run.source == RunSource::Transcript {
        notes.push("from the transcript".to_owned());
    }
    if run.hook.is_async {
        notes.push("in the background".into());
    }
    if run.held_open {
        notes.push("a child kept its output open after its exit".into());
    }
    if (run.is_refusal() || run.result.is_failure())
        && let Ok(payload) = payloads.read(&run.id)
    {
        let said = run
            .reason(&payload.stdout, &payload.stderr)
            .unwrap_or(payload.stderr);
        notes.extend(symptom::most_telling_line(&said).map(|line| format!("said: {line}")));
    }
    (!notes.is_empty()).then(|| notes.join("; "))
}

fn manner_of_refusal(run: &HookRun) -> &'static str {
    match (run.result, run.exit) {
        _ if run.verdict != Verdict::Block => "which ended the turn",
        (RunResult::BlockedByAccident, _) => "which broke down with exit code 2",
        (RunResult::TimedOut, _) => "which ran out of time",
        (result, _) if result.is_failure() => "whose failure counts as a refusal",
        (_, Some(0)) => "in its JSON",
        (_, Some(2)) => "with exit code 2",
        _ => "on purpose",
    }
}

fn wait_lines(waits: &ToolCallWaits) -> Vec<String> {
    let mut lines = vec![
        format!(
            "{STRONG}Each tool call waits {} for hooks{STRONG:#}, on average over {}",
            duration_text(waits.per_call),
            pluralise(waits.calls, "call")
        ),
        format!(
            "  {FAINT}{:>7}  {:>7}  {:>5}{FAINT:#}",
            "waited", "ran", "runs"
        ),
    ];
    for owner in &waits.owners {
        lines.push(format!(
            "  {:>7}  {:>7}  {:>5}  {}",
            duration_text(owner.waited),
            duration_text(owner.ran),
            owner.runs,
            sanitise(&owner.owner)
        ));
    }
    lines
}

fn saving_lines(savings: &[Saving]) -> Vec<String> {
    if savings.is_empty() {
        return Vec::new();
    }
    let mut lines = wrap(
        "`hookwright patch --rule slow-start` saves this on each start, as measured just now:",
    );
    for saving in savings {
        let (time, id) = (duration_text(saving.per_start), sanitise(&saving.hook_id));
        lines.push(format!("  {time:>7}  {id}, by skipping {}", saving.detour));
    }
    lines.push(String::new());
    lines
}

fn clock_time(time: Timestamp) -> String {
    let zone = TimeZone::system();
    let local = time.to_zoned_datetime(zone.clone());
    let is_today = local.date() == Timestamp::now().to_zoned_datetime(zone).date();
    local
        .strftime(if is_today {
            "%H:%M:%S"
        } else {
            "%Y-%m-%d %H:%M:%S"
        })
        .to_string()
}

fn duration_text(duration: Duration) -> String {
    match duration.as_millis() {
        ..1000 => format!("{:.0} ms", duration.as_secs_f64() * 1000.0),
        _ => format!("{:.2} s", duration.as_secs_f64()),
    }
}
