//! The state of this machine's hooks, for `status` and for the end of `patch`.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{
    BAD, DOUBTFUL, FAINT, GOOD, STRONG, annotated, clean, count, finding_json, shown, subject,
};
use crate::care::{Survey, Tally};
use crate::finding::{Finding, Severity};
use crate::host::Host;

pub fn survey_json(survey: &Survey) -> Value {
    let present = survey.hosts.iter().map(|(host, judged)| {
        let inventory = &judged.inventory;
        json!({"host": host.name().as_str(), "found": true, "hooks": inventory.hooks.len(), "looked_in": paths(&inventory.looked_in)})
    });
    let absent = survey.absent.iter().map(|(host, looked_in)| {
        json!({"host": host.name().as_str(), "found": false, "hooks": 0, "looked_in": paths(looked_in)})
    });
    json!({
        "version": 1,
        "hooks": survey.hooks().count(),
        "findings": survey.findings().map(finding_json).collect::<Vec<_>>(),
        "summary": survey.tally(),
        "hosts": present.chain(absent).collect::<Vec<_>>(),
        "install": survey.installs(),
        "failures": survey.failures,
        "notices": survey.notices,
    })
}

fn paths(paths: &[PathBuf]) -> Vec<String> {
    paths
        .iter()
        .map(|path| path.to_string_lossy().into_owned())
        .collect()
}

/// Says that no host was found, and where each was looked for.
pub fn no_host(absent: &[(&dyn Host, Vec<PathBuf>)]) -> String {
    let mut text =
        String::from("found no coding agent on this machine, so nothing was checked. Looked for");
    for (host, looked_in) in absent {
        let _ = write!(
            text,
            "\n  {} in {}",
            host.title(),
            paths(looked_in).join(", ")
        );
    }
    text
}

pub fn status_text(survey: &Survey) -> String {
    let mut text = open_findings(survey) + &launcher_failures(survey) + &summary(survey);
    let errors = || survey.findings().filter(|finding| finding.is_error());
    let repairable = errors()
        .filter(|finding| !finding.repairs.is_empty())
        .count();
    if repairable > 0 {
        let errors = count(errors().count(), "error");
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
pub(super) fn open_findings(survey: &Survey) -> String {
    let of = |severity| {
        survey
            .findings()
            .filter(move |finding| finding.severity == severity)
    };
    let mut notes: Vec<_> = of(Severity::Note).map(note).collect();
    notes.dedup();
    notes.extend((!notes.is_empty()).then(|| "\n".into()));
    notes.concat() + &annotated(of(Severity::Warning).chain(of(Severity::Error)), next_step)
}

fn note(finding: &Finding) -> String {
    let disabled = if finding.holder.is_disabled() {
        " (disabled)"
    } else {
        ""
    };
    format!(
        "{FAINT}note[{}]: {}{disabled}: {}{FAINT:#}\n",
        finding.rule.id,
        subject(finding),
        clean(&finding.message)
    )
}

fn next_step(finding: &Finding) -> Option<String> {
    let flag = if finding.is_error() {
        String::new()
    } else {
        format!(" --rule {}", finding.rule.id)
    };
    Some(match (&finding.obstacle, finding.repairs.first()) {
        _ if finding.is_off => {
            "This hook is off: it causes no errors, and does nothing until the cause is gone."
                .into()
        }
        (Some(obstacle), _) => format!("Not repaired, because {obstacle}."),
        (_, Some(repair)) if repair.silences => {
            format!("`hookwright patch{flag}` stops the errors until then.")
        }
        (_, Some(_)) => format!("`hookwright patch{flag}` repairs this."),
        (None, None) => return None,
    })
}

fn launcher_failures(survey: &Survey) -> String {
    let mut text = String::new();
    for failure in &survey.failures {
        let plugin = failure
            .plugin
            .as_ref()
            .map(|root| format!(" of {}", shown(root.as_ref())))
            .unwrap_or_default();
        let (command, reason, times) = (
            clean(&failure.command),
            clean(&failure.reason),
            count(failure.count as usize, "time"),
        );
        let _ = writeln!(text, "  `{command}`{plugin} {reason} ({times})");
    }
    if text.is_empty() {
        text
    } else {
        format!(
            "{DOUBTFUL}In the last week, the launcher had to answer for these hooks:{DOUBTFUL:#}\n{text}\n"
        )
    }
}

/// How many hooks work, are off and are broken, and what to install.
pub(super) fn summary(survey: &Survey) -> String {
    let mut text: String = survey
        .notices
        .iter()
        .map(|notice| format!("{DOUBTFUL}notice{DOUBTFUL:#}: {}\n", clean(notice)))
        .collect();
    let hosts = survey
        .hosts
        .iter()
        .map(|(host, _)| host.title())
        .collect::<Vec<_>>()
        .join(", ");
    let Tally {
        working,
        off,
        broken,
        disabled,
    } = survey.tally();
    let (total, style) = (
        working + off + broken + disabled,
        if survey.has_errors() { BAD } else { GOOD },
    );
    let disabled = if disabled > 0 {
        format!(", {disabled} disabled")
    } else {
        String::new()
    };
    let _ = match total {
        0 if survey.has_errors() => {
            writeln!(text, "{style}{hosts}: no hook could be read.{style:#}")
        }
        0 => writeln!(text, "{hosts}: no hooks are set up."),
        _ => writeln!(
            text,
            "{style}{hosts}: {}: {working} working, {off} off, {broken} broken{disabled}.{style:#}",
            count(total, "hook")
        ),
    };
    let unread = survey
        .findings()
        .filter(|finding| finding.is_error() && finding.hook.is_none())
        .count();
    if unread > 0 && broken == 0 && total > 0 {
        let _ = writeln!(
            text,
            "Hooks that could not be read are not counted: see the {} above.",
            count(unread, "error")
        );
    }
    for command in survey.installs() {
        let _ = writeln!(
            text,
            "To install what is missing: {STRONG}{command}{STRONG:#}"
        );
    }
    text
}
