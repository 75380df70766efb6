//! What `heal` announces, and what `status` says of healing.

use std::fmt::Write;

use hookwright_core::model::{Approval, LoadState};
use hookwright_protocol::HostName;
use serde_json::{Value, json};

use super::{FAINT, WARNING, activation_steps, pluralise, sanitise};
use crate::commands::heal::unattended::HealResult;
use crate::commands::local_hooks::{HealerState, HealingStatus};

/// How many hooks one line has room to name.
const MAX_NAMED_HOOKS: usize = 3;

/// One line, about the calling host and any other that needs attention.
pub fn announcement(
    HealResult {
        patched,
        log_entry: line,
    }: &HealResult,
    from: Option<HostName>,
) -> String {
    let mut parts = Vec::new();
    let mut hosts: Vec<_> = patched.survey.hosts.iter().collect();
    hosts.sort_by_key(|(host, _)| Some(host.name()) != from);
    for (host, judged) in hosts {
        let counts = patched.heal_counts(judged);
        let waits = |approval| {
            matches!(
                approval,
                Approval::Missing | Approval::HookChanged | Approval::PluginChanged
            )
        };
        let unapproved = judged
            .inventory
            .hooks
            .iter()
            .filter(|it| it.load_state == LoadState::Loaded && waits(it.approval))
            .count();
        if from.is_none_or(|from| from == host.name()) || counts.repaired + counts.unresolved > 0 {
            let checked = pluralise(counts.checked, "hook");
            parts.push(format!(
                "{}: {checked} checked, {} repaired, {} still open.",
                host.display_name(),
                counts.repaired,
                counts.unresolved
            ));
        }
        if unapproved > 0 {
            parts.push(format!(
                "{} skips {} that you have not approved. {}",
                host.display_name(),
                pluralise(unapproved, "hook"),
                host.how_to_approve()
            ));
        }
    }
    if parts.is_empty() {
        parts.push("found no coding agent, so nothing was checked.".into());
    }
    if !line.now_running.is_empty() {
        let more = line
            .now_running
            .len()
            .checked_sub(MAX_NAMED_HOOKS)
            .filter(|more| *more > 0)
            .map(|more| format!(" and {more} more"));
        let named = line.now_running[..line.now_running.len().min(MAX_NAMED_HOOKS)].join(", ");
        parts.push(format!("Now running: {named}{}.", more.unwrap_or_default()));
    }
    parts.extend(activation_steps(patched).into_iter().map(String::from));
    if patched
        .survey
        .findings()
        .any(|finding| finding.is_error() && !finding.repairs.is_empty())
    {
        parts.push("`hookwright patch` can repair more.".into());
    } else if line.open > 0 {
        parts.push("`hookwright status` says why.".into());
    }
    parts.extend(line.notices.iter().cloned());
    sanitise(&format!("hookwright: {}", parts.join(" "))).into_owned()
}

pub fn add_healing_json(mut report: Value, healing: &HealingStatus) -> Value {
    let hosts = healing
        .hosts
        .iter()
        .map(|(host, standing)| (host.name().as_str().to_owned(), json!(standing.as_str())));
    report["healing"] = Value::Object(hosts.collect());
    report["heals"] = json!(healing.recent_heals);
    report
}

pub fn healing_text(healing: &HealingStatus) -> String {
    let mut text = String::new();
    for (host, standing) in &healing.hosts {
        let trouble = match standing {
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
        let _ = writeln!(
            text,
            "{WARNING}Self-healing is installed for {}, but{WARNING:#} {trouble}",
            host.display_name()
        );
    }
    if healing
        .hosts
        .iter()
        .all(|(_, standing)| *standing == HealerState::NotInstalled)
    {
        let _ = writeln!(
            text,
            "{FAINT}`hookwright install` keeps hooks repaired when plugins update.{FAINT:#}"
        );
    }
    text += if healing.recent_heals.is_empty() {
        ""
    } else {
        "The last heals:\n"
    };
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
