//! The results of cases and of the contract.

use std::fmt::Write;

use serde_json::{Value, json};

use super::excerpt::{orphans_note, quote_block, render_diff};
use super::fire::{hook_json_with, runs_json, runs_text};
use crate::config::test::ContractLevel;
use crate::harness::case::Mismatch;
use crate::harness::contract::ContractResult;
use crate::harness::test::{CaseResult, TestReport};
use crate::output::{BAD, FAINT, GOOD, display_path, finding_json, pluralise, sanitise};

pub fn text(report: &TestReport) -> String {
    let mut text = String::new();
    for case in &report.cases {
        let remark = match (case.is_updated, case.outcome.hooks.is_empty()) {
            (true, _) => " (updated)",
            (_, true) => " (no hook ran)",
            _ => "",
        };
        let _ = write!(
            text,
            "{} {}{FAINT}{remark}{FAINT:#}\n{}",
            status_label(case.passes()),
            sanitise(&case.name),
            case_details(case)
        );
    }
    for audit in &report.contract_results {
        let _ = write!(
            text,
            "{} {}\n{}",
            status_label(audit.passes()),
            sanitise(&contract_name(audit)),
            contract_details(audit)
        );
    }
    let mut tallies = vec![pass_fail_summary(
        "case",
        report.cases.iter().map(CaseResult::passes),
    )];
    tallies.push(
        pass_fail_summary(
            "hook",
            report.contract_results.iter().map(ContractResult::passes),
        )
        .map(|tally| format!("Contract, {tally}")),
    );
    tallies.push(
        (report.filtered_out > 0)
            .then(|| format!("{} left out.", pluralise(report.filtered_out, "case"))),
    );
    let summary = tallies.into_iter().flatten().collect::<Vec<_>>().join(" ");
    format!("{text}{}\n{summary}\n", orphans_note(report.orphans))
}

pub(super) fn status_label(passes: bool) -> String {
    if passes {
        format!("{GOOD}ok{GOOD:#}  ")
    } else {
        format!("{BAD}FAIL{BAD:#}")
    }
}

fn pass_fail_summary(noun: &str, results: impl Iterator<Item = bool>) -> Option<String> {
    let (all, passed) = results.fold((0, 0), |(all, passed), passes| {
        (all + 1, passed + usize::from(passes))
    });
    (all > 0).then(|| {
        format!(
            "{}: {passed} passed, {} failed.",
            pluralise(all, noun),
            all - passed
        )
    })
}

pub(super) fn case_details(case: &CaseResult) -> String {
    let mut text = String::new();
    for Mismatch {
        line,
        message,
        expected,
        actual,
    } in &case.mismatches
    {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let _ = writeln!(
            text,
            "     {}{line}: {}",
            display_path(&case.path),
            sanitise(message)
        );
        text += &match (expected, actual) {
            (Some(expected), Some(actual)) => {
                render_diff(expected, actual, ["expected", "actual"], 7)
            }
            (_, actual) => quote_block(actual.as_deref().unwrap_or_default(), 7),
        };
    }
    for finding in &case.findings {
        let _ = writeln!(
            text,
            "     {}[{}]: {}",
            finding.severity.as_str(),
            finding.rule.id,
            sanitise(&finding.message)
        );
    }
    if case.passes() {
        text
    } else {
        text + &runs_text(&case.outcome, 5)
    }
}

fn level_name(level: ContractLevel) -> &'static str {
    if level == ContractLevel::Strict {
        "strict"
    } else {
        "basic"
    }
}

pub(super) fn contract_name(ContractResult { hook, level, .. }: &ContractResult) -> String {
    format!(
        "{} contract, {} {}: {}",
        level_name(*level),
        hook.host.as_str(),
        hook.event,
        hook.summary()
    )
}

pub(super) fn contract_details(audit: &ContractResult) -> String {
    let lines = audit
        .violations
        .iter()
        .map(|breach| match &breach.waiver_reason {
            Some(reason) => format!(
                "     {FAINT}{} is waived: {}{FAINT:#}\n",
                breach.clause.id(),
                sanitise(reason)
            ),
            None => format!(
                "     {BAD}{}{BAD:#}: {}\n",
                breach.clause.id(),
                sanitise(&breach.message)
            ),
        });
    lines.collect()
}

pub fn json(report: &TestReport) -> Value {
    json!({
        "version": 1,
        "passed": report.passes(),
        "cases": report.cases.iter().map(case_json).collect::<Value>(),
        "left_out": report.filtered_out,
        "contract": report.contract_results.iter().map(contract_json).collect::<Value>(),
        "processes_ended": report.orphans,
    })
}

fn case_json(case: &CaseResult) -> Value {
    json!({
        "name": case.name,
        "file": case.path.to_string_lossy(),
        "passed": case.passes(),
        "updated": case.is_updated,
        "host": case.outcome.host.name().as_str(),
        "event": case.outcome.event().name,
        "verdict": case.outcome.verdict(),
        "mismatches": case.mismatches,
        "findings": case.findings.iter().map(finding_json).collect::<Value>(),
        "hooks": runs_json(&case.outcome),
    })
}

fn contract_json(audit: &ContractResult) -> Value {
    let breaches = audit.violations.iter().map(
        |one| json!({"clause": one.clause.id(), "message": one.message, "waived": one.waiver_reason}),
    );
    let fields = json!({
        "host": audit.hook.host.as_str(),
        "event": audit.hook.event,
        "level": level_name(audit.level),
        "passed": audit.passes(),
        "breaches": breaches.collect::<Value>(),
    });
    hook_json_with(&audit.hook, fields)
}
