//! What `heal` announces, and what `status` says of healing.

use std::fmt::Write;

use hookwright_core::hosts::HOSTS;
use hookwright_protocol::HostName;
use serde_json::{Value, json};

use super::changes::new_hooks_sentence;
use super::command_name::with_command_name;
use super::patch::activation_steps;
use super::terminal::{FAINT, WARNING, pluralise, sanitise};
use crate::commands::heal::unattended::HealResult;
use crate::commands::local_hooks::{HealerState, HealingStatus};

/// How many hooks one line has room to name.
const MAX_NAMED_HOOKS: usize = 3;

/// One line, about the calling host and any other that needs attention.
pub fn announcement(healed: &HealResult, from: Option<HostName>) -> String {
    let HealResult {
        patched,
        summary,
        log_entry,
        new_hooks,
        ..
    } = healed;
    let mut parts = Vec::new();
    let mut hosts = HOSTS;
    hosts.sort_by_key(|host| Some(host.name()) != from);
    for host in hosts {
        let name = host.name().as_str();
        let Some((_, counts)) = summary.hosts.iter().find(|(found, _)| found == name) else {
            continue;
        };
        if from.is_none_or(|from| from == host.name()) || counts.repaired + counts.unresolved > 0 {
            let checked = pluralise(counts.checked, "hook");
            parts.push(format!(
                "{}: {checked} checked, {} repaired, {} still open.",
                host.display_name(),
                counts.repaired,
                counts.unresolved
            ));
        }
        if counts.unapproved > 0 {
            parts.push(format!(
                "{} skips {} that you have not approved. {}",
                host.display_name(),
                pluralise(counts.unapproved, "hook"),
                host.how_to_approve()
            ));
        }
    }
    if parts.is_empty() {
        parts.push("found no coding agent, so nothing was checked.".into());
    }
    parts.extend(new_hooks_sentence(new_hooks, from));
    if !log_entry.now_running.is_empty() {
        let (named, others) = log_entry
            .now_running
            .split_at(log_entry.now_running.len().min(MAX_NAMED_HOOKS));
        let more = if others.is_empty() {
            String::new()
        } else {
            format!(" and {} more", others.len())
        };
        parts.push(format!("Now running: {}{more}.", named.join(", ")));
    }
    parts.extend(patched.iter().flat_map(activation_steps).map(String::from));
    if summary.can_patch_more {
        parts.push(with_command_name("`hookwright patch` can repair more."));
    } else if log_entry.open > 0 {
        parts.push(with_command_name("`hookwright status` says why."));
    }
    parts.extend(log_entry.notices.iter().map(|it| with_command_name(it)));
    sanitise(&format!("hookwright: {}", parts.join(" "))).into_owned()
}

pub fn add_healing_json(mut report: Value, healing: &HealingStatus) -> Value {
    let hosts = healing
        .hosts
        .iter()
        .map(|(host, state)| (host.name().as_str().to_owned(), json!(state.as_str())));
    report["healing"] = Value::Object(hosts.collect());
    report["heals"] = json!(healing.recent_heals);
    report
}

/// A sentence for each host whose healing is installed and does not work.
pub(super) fn healing_problems(healing: &HealingStatus) -> Vec<String> {
    let mut problems = Vec::new();
    for (host, state) in &healing.hosts {
        let problem = match state {
            HealerState::NotInstalled | HealerState::Working => continue,
            HealerState::Incomplete => {
                "a copy of hookwright that it needs is gone. Run `hookwright install`.".into()
            }
            HealerState::NotLoaded => {
                "its hooks are switched off, or their file does not load.".into()
            }
            HealerState::Unapproved => {
                format!(
                    "has not fired, because you have not approved it. {}",
                    host.how_to_approve()
                )
            }
            HealerState::NotFired => format!(
                "has not fired yet. It fires when {} next starts.",
                host.display_name()
            ),
        };
        let host = host.display_name();
        problems.push(format!(
            "Self-healing is installed for {host}, but {problem}"
        ));
    }
    problems
}

/// The advice for a machine on which no host has healing.
pub(super) fn lacks_healing(healing: &HealingStatus) -> Option<&'static str> {
    let mut states = healing.hosts.iter().map(|(_, state)| *state);
    let is_absent = states.all(|state| state == HealerState::NotInstalled);
    (is_absent && healing.can_install)
        .then_some("`hookwright install` keeps hooks repaired when plugins update.")
}

pub(super) fn last_heal_sentence(healing: &HealingStatus) -> Option<String> {
    let heal = healing.recent_heals.last()?;
    Some(format!(
        "The last heal, at {}: {} checked, {} repaired, {} open.",
        heal.time, heal.checked, heal.repaired, heal.open
    ))
}

pub fn healing_text(healing: &HealingStatus) -> String {
    let mut text = String::new();
    for problem in healing_problems(healing) {
        let _ = writeln!(text, "{WARNING}{}{WARNING:#}", with_command_name(&problem));
    }
    if let Some(advice) = lacks_healing(healing) {
        let _ = writeln!(text, "{FAINT}{}{FAINT:#}", with_command_name(advice));
    }
    if !healing.recent_heals.is_empty() {
        text += "The last heals:\n";
    }
    for heal in &healing.recent_heals {
        let from = heal
            .from
            .as_ref()
            .map(|host| format!(" ({host})"))
            .unwrap_or_default();
        let counts = format!(
            "{} checked, {} repaired, {} open",
            heal.checked, heal.repaired, heal.open
        );
        let line = format!(
            "{}  {}{from}: {counts}, {} ms",
            heal.time, heal.trigger, heal.duration_ms
        );
        let _ = writeln!(text, "  {}", sanitise(&line));
        for more in heal
            .now_running
            .iter()
            .map(|id| format!("now running: {id}"))
            .chain(heal.notices.iter().cloned())
        {
            let _ = writeln!(text, "    {}", sanitise(&more));
        }
    }
    text
}
