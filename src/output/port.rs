//! What `port` did, and the lines that `vendor` shares with it.

use std::fmt::Write;

use hookwright_core::port::{LeftOut, PortedHook};
use serde_json::{Value, json};

use super::diff::diff;
use super::findings::display_path;
use super::list::hook_lines;
use super::status::notice_line;
use super::terminal::{FAINT, GOOD, WARNING, pluralise, sanitise};
use super::wrap::{break_lines, terminal_width};
use crate::commands::port::plan::{EntryState, PortPlan};

const DETAIL_INDENT: &str = "    ";

fn state_name(state: EntryState) -> &'static str {
    match state {
        EntryState::Added => "added",
        EntryState::Updated => "updated",
        EntryState::Unchanged => "unchanged",
    }
}

pub(super) fn ported_json(hook: &PortedHook, losses: &[String]) -> Value {
    json!({
        "id": hook.original().id,
        "twins": hook.originals[1..].iter().map(|twin| &twin.id).collect::<Vec<_>>(),
        "event": hook.event.name,
        "matcher": hook.matcher(),
        "losses": losses,
    })
}

pub(super) fn left_out_json(left_out: &[LeftOut]) -> Value {
    let entry =
        |it: &LeftOut| json!({"id": it.hook.id, "reason": it.reason, "running": it.is_running});
    left_out.iter().map(entry).collect()
}

pub fn json(plan: &PortPlan, losses: &[Vec<String>], is_dry_run: bool) -> Value {
    let ported = plan.ported.iter().zip(losses);
    let ported = ported.map(|((hook, state), losses)| {
        let mut fields = ported_json(hook, losses);
        fields["state"] = state_name(*state).into();
        fields
    });
    json!({
        "version": 1,
        "host": plan.host.name().as_str(),
        "file": plan.file.to_string_lossy(),
        "dry_run": is_dry_run,
        "ported": ported.collect::<Vec<_>>(),
        "not_ported": left_out_json(&plan.left_out),
        "removed": plan.removed,
        "needs_approval": plan.needs_approval,
        "notices": plan.notices,
    })
}

fn detail_lines(sentence: &str) -> String {
    let width = terminal_width() - DETAIL_INDENT.len();
    let lines = break_lines(&sanitise(sentence), width, "  ");
    let line = |line: &String| format!("{DETAIL_INDENT}{line}\n");
    lines.iter().map(line).collect()
}

/// Each hook under one heading, with what it loses.
pub(super) fn ported_text(heading: &str, hooks: &[(&PortedHook, &Vec<String>)]) -> String {
    if hooks.is_empty() {
        return String::new();
    }
    let mut text = format!("{GOOD}{heading}{GOOD:#}:\n");
    for (hook, losses) in hooks {
        let _ = writeln!(text, "{}", hook_lines(&hook.originals).join("\n"));
        text.extend(losses.iter().map(|loss| detail_lines(loss)));
    }
    text
}

pub(super) fn left_out_text(left_out: &[LeftOut]) -> String {
    let mut text = String::new();
    if !left_out.is_empty() {
        let _ = writeln!(text, "{WARNING}not ported{WARNING:#}:");
    }
    for LeftOut { hook, reason, .. } in left_out {
        let _ = writeln!(
            text,
            "  {}, because {}.",
            sanitise(&hook.id),
            sanitise(reason)
        );
    }
    text
}

pub fn text(plan: &PortPlan, losses: &[Vec<String>], is_dry_run: bool) -> String {
    let name = plan.host.display_name();
    let mut text: String = plan.notices.iter().map(|it| notice_line(it)).collect();
    let tense = |done, planned| if is_dry_run { planned } else { done };
    for (state, heading) in [
        (EntryState::Added, tense("ported", "would port")),
        (EntryState::Updated, tense("updated", "would update")),
        (EntryState::Unchanged, "already ported"),
    ] {
        let all = plan.ported.iter().zip(losses);
        let chosen = all.filter(|((_, own), _)| *own == state);
        let hooks: Vec<_> = chosen.map(|((hook, _), losses)| (hook, losses)).collect();
        text += &ported_text(heading, &hooks);
    }
    for id in &plan.removed {
        let verb = tense("removed", "would remove");
        let _ = writeln!(
            text,
            "{WARNING}{verb}{WARNING:#} the copy of {}",
            sanitise(id)
        );
    }
    text += &left_out_text(&plan.left_out);
    if plan.ported.is_empty() {
        let _ = writeln!(text, "There is no hook to port to {name}.");
    } else {
        let count = pluralise(plan.ported.len(), "ported hook");
        let file = display_path(&plan.file);
        let _ = writeln!(
            text,
            "{name} {} {count}, in {file}.",
            tense("has", "would have")
        );
    }
    if is_dry_run {
        if !plan.changes.is_empty() {
            let _ = write!(text, "\n{}", diff(&plan.changes));
        }
    } else if plan.needs_approval {
        let _ = writeln!(
            text,
            "{WARNING}{name} skips a ported hook until you approve it.{WARNING:#} {}",
            plan.host.how_to_approve()
        );
    } else if !plan.changes.is_empty() {
        let _ = writeln!(text, "{FAINT}{}{FAINT:#}", plan.host.reload_advice(true));
    }
    text
}
