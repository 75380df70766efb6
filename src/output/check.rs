//! What `check` found and repaired, as text and as JSON.

use std::fmt::Write;

use hookwright_core::hosts::host;
use hookwright_core::model::{Finding, Severity};
use serde::Serialize;
use serde_json::{Value, json};

use super::findings::{LazyFindingList, affected_platforms, fix_hint};
use super::{
    BAD, FAINT, GOOD, STRONG, WARNING, change_text, diff, display_path, finding_json, pluralise,
    render_findings, sanitise,
};
use crate::commands::check::options::FixMode;
use crate::commands::check::pipeline::CheckResult;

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

pub fn json(result: &CheckResult, fix_mode: FixMode) -> impl Serialize {
    let changes = result.changes.iter();
    let changes = changes
        .map(|(path, change)| json!({"file": path.to_string_lossy(), "diff": change_text(change)}));
    CheckJson {
        version: 1,
        hooks: result.hooks,
        findings: LazyFindingList(&result.findings, check_finding_json),
        hosts: result.hosts.iter().map(|host| host.as_str()).collect(),
        os: result
            .systems
            .iter()
            .map(|system| system.as_str())
            .collect(),
        waived: result.waived,
        unsafe_fixes: result.unsafe_fix_count(),
        dry_run: fix_mode == FixMode::DryRun,
        repaired: LazyFindingList(&result.fixed, check_finding_json),
        changes: changes.collect(),
    }
}

fn check_finding_json(finding: &Finding) -> Value {
    let mut value = finding_json(finding);
    if finding.systems.is_empty() {
        value["host"] = Value::Null;
        value["owner"] = Value::Null;
    }
    value
}

/// The report for people. Errors come last, next to the summary. A note gets one line.
pub fn text(result: &CheckResult, fix_mode: FixMode) -> String {
    let with_severity = |severity| {
        result
            .findings
            .iter()
            .filter(move |finding| finding.severity == severity)
    };
    let mut text = one_line_findings("note", with_severity(Severity::Note));
    if fix_mode == FixMode::Apply {
        text += &one_line_findings("fixed", result.fixed.iter());
    }
    text += &render_findings(
        with_severity(Severity::Warning).chain(with_severity(Severity::Error)),
        |finding| footer(finding, &result.findings),
    );
    let fixes = pluralise(result.fixed.len(), "finding");
    let files = pluralise(result.changes.len(), "file");
    let fixable = result
        .findings
        .iter()
        .filter(|finding| finding.severity > Severity::Note && finding.is_repairable())
        .count();
    if fix_mode == FixMode::DryRun {
        text += &diff(&result.changes);
    }
    text += &summary(result);
    let _ = match fix_mode {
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
    let unsafe_fixes = result.unsafe_fix_count();
    if unsafe_fixes > 0 {
        let flags = format!("{STRONG}--fix --unsafe-fixes{STRONG:#}");
        let _ = writeln!(
            text,
            "{flags} also edits the code of scripts, for {}.",
            pluralise(unsafe_fixes, "finding")
        );
    }
    if result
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
        let file = display_path(&finding.location.file);
        let line = finding.location.line();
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

/// A fault that several hosts have alike is shown once, for all of them. `all` is sorted by location.
fn footer(finding: &Finding, all: &[Finding]) -> Option<String> {
    let key = finding.location.sort_key();
    let first = all.partition_point(|other| other.location.sort_key() < key);
    let at_same_location = all[first..]
        .iter()
        .take_while(|other| other.location.sort_key() == key);
    let platforms: Vec<_> = at_same_location
        .filter(|other| other.message == finding.message)
        .filter_map(affected_platforms)
        .collect();
    let hint = fix_hint(finding)
        .map(|hint| format!(" {hint}"))
        .unwrap_or_default();
    (!platforms.is_empty()).then(|| format!("Affects {}.{hint}", platforms.join("; ")))
}

pub fn summary(result: &CheckResult) -> String {
    let errors = result.count(Severity::Error);
    let warnings = result.count(Severity::Warning);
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
    let hosts: Vec<_> = result
        .hosts
        .iter()
        .map(|name| host(*name).display_name())
        .collect();
    let systems: Vec<_> = result
        .systems
        .iter()
        .map(|system| system.as_str())
        .collect();
    let scope = if hosts.is_empty() {
        String::new()
    } else {
        format!(" for {} on {}", hosts.join(", "), systems.join(", "))
    };
    let waived = if result.waived > 0 {
        format!(" ({} waived)", result.waived)
    } else {
        String::new()
    };
    format!(
        "{style}Checked {}{scope}: {found}{waived}.{style:#}\n",
        pluralise(result.hooks, "hook")
    )
}
