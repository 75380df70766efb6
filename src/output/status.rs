//! The state of this machine's hooks, for `status` and for the end of `patch`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;

use anstyle::Style;
use hookwright_core::hosts::Host;
use hookwright_core::model::{Finding, Severity};
use hookwright_core::rules;
use serde_json::{Value, json};

use super::command_name::with_command_name;
use super::evidence::{add_evidence_json, unread_section};
use super::findings::{display_path, finding_json, finding_subject};
use super::snippet::render_findings;
use super::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, pluralise, sanitise};
use super::unmeasured::{host_caveat, message_with_caveat};
use super::wrap::wrap;
use crate::commands::forecast::Forecast;
use crate::commands::local_hooks::{HookStateCounts, HookStatus, StatusReport};

pub fn status_json(status: &StatusReport) -> Value {
    let present = status.hosts.iter().map(|(host, checked)| {
        let inventory = &checked.inventory;
        json!({"host": host.name().as_str(), "found": true, "hooks": inventory.hooks.len(), "looked_in": paths(&inventory.searched_paths)})
    });
    let absent = status.absent.iter().map(|(host, looked_in)| {
        json!({"host": host.name().as_str(), "found": false, "hooks": 0, "looked_in": paths(looked_in)})
    });
    let hook_states = status.hooks().map(|listed| {
        let hook = listed.hook;
        let fields = json!({"id": hook.id, "host": hook.host.as_str(), "event": hook.event});
        add_evidence_json(fields, &listed, status)
    });
    json!({
        "version": 1,
        "hooks": status.hooks().count(),
        "findings": status.findings().map(finding_json).collect::<Vec<_>>(),
        "summary": status.state_counts(),
        "hosts": present.chain(absent).collect::<Vec<_>>(),
        "install": status.install_commands(),
        "failures": status.launcher_failures,
        "notices": status.notices,
        "hook_states": hook_states.collect::<Vec<_>>(),
    })
}

fn paths(paths: &[PathBuf]) -> Vec<String> {
    paths
        .iter()
        .map(|path| path.to_string_lossy().into_owned())
        .collect()
}

/// Says that no host was found, and where each was looked for.
pub fn no_host_message(absent: &[(&dyn Host, Vec<PathBuf>)]) -> String {
    let mut text =
        String::from("found no coding agent on this machine, so nothing was checked. Looked for");
    for (host, looked_in) in absent {
        let _ = write!(
            text,
            "\n  {} in {}",
            host.display_name(),
            paths(looked_in).join(", ")
        );
    }
    text
}

/// Each fault in full.
pub fn status_text(status: &StatusReport, forecast: &Forecast) -> String {
    let report = "`hookwright report` shows which hooks failed or were slow in past sessions.";
    remaining_findings_text(status)
        + &launcher_failures(status)
        + &unread_section(status)
        + &summary(status)
        + &patch_offer_line(forecast)
        + &format!("{FAINT}{}{FAINT:#}\n", with_command_name(report))
}

/// The same for the one plugin or hook that the user named.
pub fn focused_status_text(status: &StatusReport, forecast: &Forecast) -> String {
    remaining_findings_text(status)
        + &unread_section(status)
        + &summary(status)
        + &patch_offer_line(forecast)
}

fn patch_offer_line(forecast: &Forecast) -> String {
    let line = |offer: String| format!("{STRONG}{}{STRONG:#}\n", wrap(&offer).join("\n"));
    patch_offer(forecast).map(line).unwrap_or_default()
}

pub(super) fn patch_offer(forecast: &Forecast) -> Option<String> {
    let effect = match (forecast.running, forecast.silenced) {
        _ if forecast.errors == 0 => return None,
        (0, 0) => format!("repairs {}", pluralise(forecast.errors, "error")),
        (0, off) => format!("switches off {} that cannot run", pluralise(off, "hook")),
        (running, 0) => format!("repairs {}", pluralise(running, "hook")),
        (running, off) => format!(
            "repairs {}, and switches off {off} that cannot run",
            pluralise(running, "hook")
        ),
    };
    // The longer sentence fills a line by itself.
    let hint = if forecast.silenced == 0 {
        " Add --dry-run to see how."
    } else {
        ""
    };
    Some(format!("`hookwright patch` {effect}.{hint}"))
}

/// Errors come last, next to the summary. A note gets one line.
pub(super) fn remaining_findings_text(status: &StatusReport) -> String {
    let with_severity = |severity| {
        status
            .findings()
            .filter(move |finding| finding.severity == severity)
    };
    let mut notes: Vec<_> = with_severity(Severity::Note).map(note).collect();
    notes.dedup();
    if !notes.is_empty() {
        notes.push("\n".into());
    }
    notes.concat()
        + &render_findings(
            with_severity(Severity::Warning).chain(with_severity(Severity::Error)),
            |finding| footer(status, finding),
        )
}

fn note(finding: &Finding) -> String {
    let disabled = if finding.hook_source.is_disabled() {
        " (disabled)"
    } else {
        ""
    };
    format!(
        "{FAINT}note[{}]: {}{disabled}: {}{FAINT:#}\n",
        finding.rule.id,
        finding_subject(finding),
        sanitise(&message_with_caveat(finding))
    )
}

/// What the records show of a hook with an error that may explain it, and what `patch` can do.
fn footer(status: &StatusReport, finding: &Finding) -> Option<String> {
    let may_explain = finding.is_error() && finding.rule.id != rules::FAILING_HOOK.id;
    let recorded = match &finding.hook {
        Some(hook) if may_explain => status.recorded_failure(hook),
        _ => None,
    };
    let hint = repair_hint(finding).map(|hint| with_command_name(&hint));
    match (hint, recorded) {
        (Some(hint), Some(recorded)) => Some(format!("{hint} {recorded}")),
        (hint, recorded) => hint.or(recorded),
    }
}

fn repair_hint(finding: &Finding) -> Option<String> {
    let flag = if finding.is_error() {
        String::new()
    } else {
        format!(" --rule {}", finding.rule.id)
    };
    Some(match (&finding.obstacle, finding.repairs.first()) {
        _ if finding.is_silenced => {
            "This hook is off: it causes no errors, and does nothing until the cause is gone."
                .into()
        }
        (Some(obstacle), _) => format!("Not repaired, because {obstacle}."),
        (_, Some(repair)) if repair.only_silences => {
            format!("`hookwright patch{flag}` stops the errors until then.")
        }
        (_, Some(_)) => format!("`hookwright patch{flag}` repairs this."),
        (None, None) => return None,
    })
}

fn launcher_failures(status: &StatusReport) -> String {
    let mut text = String::new();
    for failure in &status.launcher_failures {
        let plugin = failure
            .plugin
            .as_ref()
            .map(|root| format!(" of {}", display_path(root.as_ref())))
            .unwrap_or_default();
        let command = sanitise(&failure.command);
        let reason = sanitise(&failure.reason);
        let times = pluralise(failure.count as usize, "time");
        let _ = writeln!(text, "  `{command}`{plugin} {reason} ({times})");
    }
    if text.is_empty() {
        text
    } else {
        format!(
            "{WARNING}In the last week, the launcher had to answer for these hooks:{WARNING:#}\n{text}\n"
        )
    }
}

/// Such as "2 working, 5 with no fault found". A hook is working only if it was seen to work.
fn sound_hooks_text(status: &StatusReport, without_fault: usize) -> String {
    let seen = status.hooks().filter(HookStatus::is_seen_to_work).count();
    match (seen, without_fault - seen) {
        (_, 0) => format!("{seen} working"),
        (0, others) => format!("{others} with no fault found"),
        (_, others) => format!("{seen} working, {others} with no fault found"),
    }
}

/// Such as "Claude Code: 9 hooks: 5 with no fault found, 1 off, 3 broken."
pub(super) fn counts_sentence(status: &StatusReport) -> (Style, String) {
    let shown: BTreeSet<_> = status.hooks().map(|listed| listed.hook.host).collect();
    let is_shown = |name| !status.has_focus() || shown.is_empty() || shown.contains(&name);
    let hosts = status
        .hosts
        .iter()
        .filter(|(host, _)| is_shown(host.name()));
    let hosts: Vec<_> = hosts.map(|(host, _)| host.display_name()).collect();
    let hosts = hosts.join(", ");
    let HookStateCounts {
        working,
        unmeasured,
        off,
        broken,
        disabled,
    } = status.state_counts();
    let working = working + unmeasured;
    let total = working + off + broken + disabled;
    let style = if status.has_errors() { BAD } else { GOOD };
    let disabled = if disabled > 0 {
        format!(", {disabled} disabled")
    } else {
        String::new()
    };
    match total {
        0 if status.has_errors() => (style, format!("{hosts}: no hook could be read.")),
        0 if status.has_focus() => (Style::new(), "It has no hooks.".into()),
        0 => (Style::new(), format!("{hosts}: no hooks are set up.")),
        _ => {
            let hooks = pluralise(total, "hook");
            let sound = sound_hooks_text(status, working);
            let counts = format!("{sound}, {off} off, {broken} broken{disabled}");
            (style, format!("{hosts}: {hooks}: {counts}."))
        }
    }
}

/// A sentence for each host in the report that was not measured, if anything is said of it.
pub(super) fn caveats(status: &StatusReport) -> Vec<String> {
    let with_hooks = status.hooks().map(|listed| listed.hook.host);
    let hosts: BTreeSet<_> = with_hooks
        .chain(status.findings().map(|it| it.host))
        .collect();
    hosts.into_iter().filter_map(host_caveat).collect()
}

/// The notices, the counts, and what to install.
pub(super) fn summary(status: &StatusReport) -> String {
    let mut text: String = status.notices.iter().map(|it| notice_line(it)).collect();
    let (style, counts) = counts_sentence(status);
    let _ = writeln!(text, "{style}{counts}{style:#}");
    for caveat in caveats(status) {
        let _ = writeln!(text, "{FAINT}{}{FAINT:#}", wrap(&caveat).join("\n"));
    }
    let has_hooks = status.hooks().next().is_some();
    let unread = status
        .findings()
        .filter(|finding| finding.is_error() && finding.hook.is_none())
        .count();
    if unread > 0 && has_hooks && status.state_counts().broken == 0 {
        let _ = writeln!(
            text,
            "Hooks that could not be read are not counted: see the {} above.",
            pluralise(unread, "error")
        );
    }
    for command in status.install_commands() {
        let _ = writeln!(
            text,
            "To install what is missing: {STRONG}{command}{STRONG:#}"
        );
    }
    text
}

pub(super) fn notice_line(notice: &str) -> String {
    let notice = with_command_name(notice);
    format!("{WARNING}notice{WARNING:#}: {}\n", sanitise(&notice))
}
