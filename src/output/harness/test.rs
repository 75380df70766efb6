//! The results of cases and of the contract.

use std::fmt::Write;

use serde_json::{Value, json};

use super::excerpt::{difference, orphans, quoted};
use super::fire::{hooks, runs_json, with_hook};
use crate::config::test::Level;
use crate::harness::case::Mismatch;
use crate::harness::contract::Audit;
use crate::harness::test::{CaseResult, Report};
use crate::output::{BAD, FAINT, GOOD, clean, count, finding_json, shown};

pub fn text(report: &Report) -> String {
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
            status(case.passes()),
            clean(&case.name),
            case_details(case)
        );
    }
    for audit in &report.audits {
        let _ = write!(
            text,
            "{} {}\n{}",
            status(audit.passes()),
            clean(&audit_name(audit)),
            audit_details(audit)
        );
    }
    let mut tallies = vec![tally("case", report.cases.iter().map(CaseResult::passes))];
    tallies.push(
        tally("hook", report.audits.iter().map(Audit::passes))
            .map(|tally| format!("Contract, {tally}")),
    );
    tallies.push(
        (report.left_out > 0).then(|| format!("{} left out.", count(report.left_out, "case"))),
    );
    let summary = tallies.into_iter().flatten().collect::<Vec<_>>().join(" ");
    format!("{text}{}\n{summary}\n", orphans(report.orphans))
}

pub(super) fn status(passes: bool) -> String {
    if passes {
        format!("{GOOD}ok{GOOD:#}  ")
    } else {
        format!("{BAD}FAIL{BAD:#}")
    }
}

fn tally(noun: &str, results: impl Iterator<Item = bool>) -> Option<String> {
    let (all, passed) = results.fold((0, 0), |(all, passed), passes| {
        (all + 1, passed + usize::from(passes))
    });
    (all > 0).then(|| {
        format!(
            "{}: {passed} passed, {} failed.",
            count(all, noun),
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
        let _ = writeln!(text, "     {}{line}: {}", shown(&case.path), clean(message));
        text += &match (expected, actual) {
            (Some(expected), Some(actual)) => {
                difference(expected, actual, ["expected", "actual"], 7)
            }
            (_, actual) => quoted(actual.as_deref().unwrap_or_default(), 7),
        };
    }
    for finding in &case.findings {
        let _ = writeln!(
            text,
            "     {}[{}]: {}",
            finding.severity.as_str(),
            finding.rule.id,
            clean(&finding.message)
        );
    }
    if case.passes() {
        text
    } else {
        text + &hooks(&case.outcome, 5)
    }
}

fn level_name(level: Level) -> &'static str {
    if level == Level::Strict {
        "strict"
    } else {
        "basic"
    }
}

pub(super) fn audit_name(Audit { hook, level, .. }: &Audit) -> String {
    format!(
        "{} contract, {} {}: {}",
        level_name(*level),
        hook.host.as_str(),
        hook.event,
        hook.summary()
    )
}

pub(super) fn audit_details(audit: &Audit) -> String {
    let lines = audit.breaches.iter().map(|breach| match &breach.waiver {
        Some(reason) => format!(
            "     {FAINT}{} is waived: {}{FAINT:#}\n",
            breach.clause.id(),
            clean(reason)
        ),
        None => format!(
            "     {BAD}{}{BAD:#}: {}\n",
            breach.clause.id(),
            clean(&breach.message)
        ),
    });
    lines.collect()
}

pub fn json(report: &Report) -> Value {
    json!({
        "version": 1,
        "passed": report.passes(),
        "cases": report.cases.iter().map(case_json).collect::<Value>(),
        "left_out": report.left_out,
        "contract": report.audits.iter().map(audit_json).collect::<Value>(),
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

fn audit_json(audit: &Audit) -> Value {
    let breaches = audit.breaches.iter().map(
        |one| json!({"clause": one.clause.id(), "message": one.message, "waived": one.waiver}),
    );
    let fields = json!({
        "host": audit.hook.host.as_str(),
        "event": audit.hook.event,
        "level": level_name(audit.level),
        "passed": audit.passes(),
        "breaches": breaches.collect::<Value>(),
    });
    with_hook(&audit.hook, fields)
}
