//! What `check` found and mended, as text and as JSON.

use std::fmt::Write;

use hookwright_core::hosts::host;
use hookwright_core::model::{Finding, Severity};
use serde::Serialize;
use serde_json::{Value, json};

use super::findings::LazyFindingList;
use super::{
    BAD, FAINT, GOOD, STRONG, WARNING, change_text, diff, display_path, finding_json, pluralise,
    render_findings, sanitise,
};
use crate::commands::check::pipeline::{CheckResult, FixMode};

#[derive(Serialize)]
struct CheckJson<List> {
    version: u32,
    hooks: usize,
    findings: List,
    hosts: Vec<&'static str>,
    os: Vec<&'static str>,
    waived: usize,
    unsafe_fixes: usize,
    dry_run: bool,
    repaired: List,
    changes: Vec<Value>,
}

pub fn json(checked: &CheckResult, fixing: FixMode) -> impl Serialize {
    let changes = checked.changes.iter();
    let changes = changes
        .map(|(path, change)| json!({"file": path.to_string_lossy(), "diff": change_text(change)}));
    CheckJson {
        version: 1,
        hooks: checked.hooks,
        findings: LazyFindingList(&checked.findings, check_finding_json),
        hosts: checked.hosts.iter().map(|host| host.as_str()).collect(),
        os: checked
            .systems
            .iter()
            .map(|system| system.as_str())
            .collect(),
        waived: checked.waived,
        unsafe_fixes: checked.unsafe_fix_count(),
        dry_run: fixing == FixMode::DryRun,
        repaired: LazyFindingList(&checked.fixed, check_finding_json),
        changes: changes.collect(),
    }
}

fn check_finding_json(finding: &Finding) -> Value {
    let mut value = finding_json(finding);
    if finding.systems.is_empty() {
        (value["host"], value["owner"]) = (Value::Null, Value::Null);
    }
    value
}

/// Errors come last, next to the summary. A note gets one line.
pub fn text(checked: &CheckResult, fixing: FixMode) -> String {
    let of = |severity| {
        checked
            .findings
            .iter()
            .filter(move |finding| finding.severity == severity)
    };
    let mut text = one_line_findings("note", of(Severity::Note));
    if fixing == FixMode::Apply {
        text += &one_line_findings("fixed", checked.fixed.iter());
    }
    text += &render_findings(
        of(Severity::Warning).chain(of(Severity::Error)),
        |finding| footer(finding, &checked.findings),
    );
    let (fixes, files) = (
        pluralise(checked.fixed.len(), "finding"),
        pluralise(checked.changes.len(), "file"),
    );
    let fixable = checked
        .findings
        .iter()
        .filter(|it| it.severity > Severity::Note && it.is_repairable())
        .count();
    if fixing == FixMode::DryRun {
        text += &diff(&checked.changes);
    }
    text += &summary(checked);
    let _ = match fixing {
        FixMode::Apply => writeln!(text, "Fixed {fixes} in {files}."),
        FixMode::DryRun => writeln!(
            text,
            "--fix would mend {fixes} in {files}. Nothing was changed."
        ),
        FixMode::Off if fixable > 0 => {
            writeln!(
                text,
                "{STRONG}--fix{STRONG:#} mends {fixable} of them. Add --dry-run to see how."
            )
        }
        FixMode::Off => Ok(()),
    };
    if let left @ 1.. = checked.unsafe_fix_count() {
        let flags = format!("{STRONG}--fix --unsafe-fixes{STRONG:#}");
        let _ = writeln!(
            text,
            "{flags} also edits the code of scripts, for {}.",
            pluralise(left, "finding")
        );
    }
    if checked
        .findings
        .iter()
        .any(|finding| finding.severity > Severity::Note)
    {
        let _ = writeln!(
            text,
            "{FAINT}`hookwright explain RULE` shows a rule's page.{FAINT:#}"
        );
    }
    text
}

fn one_line_findings<'a>(label: &str, findings: impl Iterator<Item = &'a Finding>) -> String {
    let line = |finding: &Finding| {
        let (file, line) = (
            display_path(&finding.location.file),
            finding.location.line(),
        );
        format!(
            "{FAINT}{label}[{}]{FAINT:#}: {file}:{line}: {}\n",
            finding.rule.id,
            sanitise(&finding.message)
        )
    };
    let mut lines: Vec<_> = findings.map(line).collect();
    lines.dedup();
    if lines.is_empty() {
        String::new()
    } else {
        lines.concat() + "\n"
    }
}

/// Such as "Claude Code on windows, macos".
pub(super) fn affected_platforms(finding: &Finding) -> Option<String> {
    let title = host(finding.host)
        .filter(|_| !finding.systems.is_empty())?
        .display_name();
    Some(format!("{title} on {}", finding.systems.join(", ")))
}

/// The message, where it bites and what to do, for formats that have room for one text.
pub(super) fn full_message(finding: &Finding) -> String {
    let bites = affected_platforms(finding).map(|places| format!("Affects {places}."));
    let parts = [
        Some(finding.message.clone()),
        bites,
        Some(finding.advice.clone()),
        fix_hint(finding),
    ];
    sanitise(
        &parts
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(" "),
    )
    .into_owned()
}

fn fix_hint(finding: &Finding) -> Option<String> {
    match &finding.obstacle {
        _ if finding.is_repairable() => Some("--fix mends this.".into()),
        obstacle => obstacle
            .as_ref()
            .map(|obstacle| format!("--fix leaves it, because {obstacle}.")),
    }
}

/// A fault that several hosts have alike is shown once, for all of them. `all` is sorted by place.
fn footer(finding: &Finding, all: &[Finding]) -> Option<String> {
    let place = finding.location.sort_key();
    let first = all.partition_point(|other| other.location.sort_key() < place);
    let here = all[first..]
        .iter()
        .take_while(|other| other.location.sort_key() == place);
    let places: Vec<_> = here
        .filter(|other| other.message == finding.message)
        .filter_map(affected_platforms)
        .collect();
    let mend = fix_hint(finding)
        .map(|mend| format!(" {mend}"))
        .unwrap_or_default();
    (!places.is_empty()).then(|| format!("Affects {}.{mend}", places.join("; ")))
}

pub fn summary(checked: &CheckResult) -> String {
    let (errors, warnings) = (
        checked.count(Severity::Error),
        checked.count(Severity::Warning),
    );
    let (style, found) = match (errors, warnings) {
        (0, 0) => (GOOD, "nothing wrong".into()),
        (0, _) => (WARNING, pluralise(warnings, "warning")),
        _ => (
            BAD,
            format!(
                "{}, {}",
                pluralise(errors, "error"),
                pluralise(warnings, "warning")
            ),
        ),
    };
    let hosts: Vec<_> = checked
        .hosts
        .iter()
        .filter_map(|name| Some(host(*name)?.display_name()))
        .collect();
    let systems: Vec<_> = checked
        .systems
        .iter()
        .map(|system| system.as_str())
        .collect();
    let scope = if hosts.is_empty() {
        String::new()
    } else {
        format!(" for {} on {}", hosts.join(", "), systems.join(", "))
    };
    let waived = if checked.waived > 0 {
        format!(" ({} waived)", checked.waived)
    } else {
        String::new()
    };
    format!(
        "{style}Checked {}{scope}: {found}{waived}.{style:#}\n",
        pluralise(checked.hooks, "hook")
    )
}
