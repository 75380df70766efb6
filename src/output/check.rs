//! What `check` found and repaired, as text and as JSON.

use std::fmt::Write;

use hookwright_core::hosts::host;
use hookwright_core::model::{Finding, Severity};
use serde::Serialize;
use serde_json::{Value, json};

use super::command_name::with_command_name;
use super::findings::LazyFindingList;
use super::snippet::write_finding;
use super::unmeasured::message_with_caveat;
use super::{
    BAD, FAINT, GOOD, STRONG, WARNING, cause, change_text, diff, display_path, finding_json,
    pluralise, sanitise,
};
use crate::commands::check::causes::{Cause, group_by_cause};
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
    let changes = changes.map(
        |(path, change)| json!({"file": path.to_string_lossy(), "diff": change_text(path, change)}),
    );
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
    let causes = result.causes();
    let fixed = group_by_cause(&result.fixed);
    let with_severity = |severity| {
        causes
            .iter()
            .filter(move |cause| cause.severity() == severity)
    };
    let mut text = one_line_each("note", with_severity(Severity::Note));
    if fix_mode == FixMode::Apply {
        text += &one_line_each("fixed", fixed.iter());
    }
    for cause in with_severity(Severity::Warning).chain(with_severity(Severity::Error)) {
        write_finding(&mut text, cause.first(), &cause::notes(cause));
    }
    let fixes = pluralise(fixed.len(), "finding");
    let files = pluralise(result.changes.len(), "file");
    let fixable = causes
        .iter()
        .filter(|cause| {
            cause.severity() > Severity::Note && cause.findings().any(Finding::is_repairable)
        })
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
            "{FAINT}{}{FAINT:#}",
            with_command_name("`hookwright explain RULE` shows a rule's page.")
        );
    }
    text
}

fn one_line_each<'a>(label: &str, causes: impl Iterator<Item = &'a Cause<'a>>) -> String {
    let mut text = String::new();
    for cause in causes {
        let first = cause.first();
        let extent = cause::extent(cause).unwrap_or_default();
        let _ = writeln!(
            text,
            "{FAINT}{label}[{}]{FAINT:#}: {}:{}: {}",
            first.rule.id,
            display_path(&first.location.file),
            first.location.line(),
            sanitise(format!("{} {extent}", message_with_caveat(first)).trim_end())
        );
    }
    if !text.is_empty() {
        text.push('\n');
    }
    text
}

/// Counts each cause once, however many hooks and hosts have it.
pub fn summary(result: &CheckResult) -> String {
    let causes = result.causes();
    let count = |severity| {
        causes
            .iter()
            .filter(|cause| cause.severity() == severity)
            .count()
    };
    let errors = count(Severity::Error);
    let warnings = count(Severity::Warning);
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
