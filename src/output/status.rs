//! The state of this machine's hooks, for `status` and for the end of `patch`.

use std::fmt::Write;
use std::path::PathBuf;

use hookwright_core::hosts::Host;
use hookwright_core::model::{Finding, Severity};
use hookwright_core::rules;
use serde_json::{Value, json};

use super::evidence::{add_evidence_json, unread_section};
use super::findings::{display_path, finding_json, finding_subject};
use super::snippet::render_findings;
use super::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, pluralise, sanitise};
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

pub fn status_text(status: &StatusReport) -> String {
    let mut text = remaining_findings_text(status)
        + &launcher_failures(status)
        + &unread_section(status)
        + &summary(status);
    let errors = || status.findings().filter(|finding| finding.is_error());
    let repairable = errors()
        .filter(|finding| !finding.repairs.is_empty())
        .count();
    if repairable > 0 {
        let errors = pluralise(errors().count(), "error");
        let _ = writeln!(
            text,
            "{STRONG}hookwright patch{STRONG:#} deals with {repairable} of {errors}. Add --dry-run to see how."
        );
    }
    let _ = writeln!(
        text,
        "{FAINT}`hookwright report` shows which hooks failed or were slow in past sessions.{FAINT:#}"
    );
    text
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
        sanitise(&finding.message)
    )
}

/// What the records show of a hook with an error that may explain it, and what `patch` can do.
fn footer(status: &StatusReport, finding: &Finding) -> Option<String> {
    let may_explain = finding.is_error() && finding.rule.id != rules::FAILING_HOOK.id;
    let recorded = match &finding.hook {
        Some(hook) if may_explain => status.recorded_failure(hook),
        _ => None,
    };
    match (repair_hint(finding), recorded) {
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

/// How many hooks work, have no fault that was found, are off and are broken, and what to install.
pub(super) fn summary(status: &StatusReport) -> String {
    let mut text: String = status
        .notices
        .iter()
        .map(|notice| format!("{WARNING}notice{WARNING:#}: {}\n", sanitise(notice)))
        .collect();
    let hosts = status
        .hosts
        .iter()
        .map(|(host, _)| host.display_name())
        .collect::<Vec<_>>()
        .join(", ");
    let HookStateCounts {
        working,
        off,
        broken,
        disabled,
    } = status.state_counts();
    let total = working + off + broken + disabled;
    let style = if status.has_errors() { BAD } else { GOOD };
    let disabled = if disabled > 0 {
        format!(", {disabled} disabled")
    } else {
        String::new()
    };
    let _ = match total {
        0 if status.has_errors() => {
            writeln!(text, "{style}{hosts}: no hook could be read.{style:#}")
        }
        0 => writeln!(text, "{hosts}: no hooks are set up."),
        _ => writeln!(
            text,
            "{style}{hosts}: {}: {}, {off} off, {broken} broken{disabled}.{style:#}",
            pluralise(total, "hook"),
            sound_hooks_text(status, working)
        ),
    };
    let unread = status
        .findings()
        .filter(|finding| finding.is_error() && finding.hook.is_none())
        .count();
    if unread > 0 && broken == 0 && total > 0 {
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
