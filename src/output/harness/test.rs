//! Shows the result of `test`: the cases, and then the contract.

use std::fmt::Write;

use hookwright_core::model::Finding;
use serde_json::{Value, json};

use super::excerpt::{orphans_note, quote_block, render_diff};
use super::fire::{hook_json_with, input_warnings_text, runs_json, runs_text};
use crate::config::ContractLevel;
use crate::harness::case::Mismatch;
use crate::harness::contract::ContractResult;
use crate::harness::test::{CaseResult, TestReport};
use crate::output::with_command_name;
use crate::output::{BAD, FAINT, GOOD, display_path, finding_json, pluralise, sanitise};

pub fn text(report: &TestReport) -> String {
    let mut text = String::new();
    for case in &report.cases {
        let remark = if case.is_updated {
            " (updated)"
        } else if case.outcome.hooks.is_empty() {
            " (no hook ran)"
        } else {
            ""
        };
        let _ = write!(
            text,
            "{} {}{FAINT}{remark}{FAINT:#}\n{}",
            status_label(case.passes()),
            sanitise(&case.name),
            case_details(case)
        );
    }
    for result in &report.contract_results {
        let _ = write!(
            text,
            "{} {}\n{}",
            status_label(result.passes()),
            sanitise(&contract_name(result)),
            contract_details(result)
        );
    }
    let mut tallies = Vec::new();
    if let Some(tally) = pass_fail_summary("case", report.cases.iter().map(CaseResult::passes)) {
        tallies.push(tally);
    }
    if let Some(tally) = pass_fail_summary(
        "hook",
        report.contract_results.iter().map(ContractResult::passes),
    ) {
        tallies.push(format!("Contract, {tally}"));
    }
    if report.filtered_out > 0 {
        tallies.push(format!(
            "{} left out.",
            pluralise(report.filtered_out, "case")
        ));
    }
    let summary = tallies.join(" ");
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
    let mut text = input_warnings_text(&case.outcome, 5);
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
    text.extend(case.findings.iter().map(finding_line));
    if case.passes() {
        text
    } else {
        text + &runs_text(&case.outcome, 5)
    }
}

fn finding_line(finding: &Finding) -> String {
    let text = format!("{} {}", finding.message, finding.advice);
    format!(
        "     {}[{}]: {}\n",
        finding.severity.as_str(),
        finding.rule.id,
        sanitise(text.trim_end())
    )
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

pub(super) fn contract_details(result: &ContractResult) -> String {
    let lines = result
        .violations
        .iter()
        .map(|violation| match &violation.waiver_reason {
            Some(reason) => format!(
                "     {FAINT}{} is waived: {}{FAINT:#}\n",
                violation.clause.id(),
                sanitise(reason)
            ),
            None => format!(
                "     {BAD}{}{BAD:#}: {}\n",
                violation.clause.id(),
                sanitise(&with_command_name(&violation.message))
            ),
        });
    lines
        .chain(result.findings.iter().map(finding_line))
        .collect()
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
        "input_warnings": case.outcome.input_warnings(),
        "findings": case.findings.iter().map(finding_json).collect::<Value>(),
        "hooks": runs_json(&case.outcome),
    })
}

fn contract_json(result: &ContractResult) -> Value {
    let violations = result.violations.iter().map(
        |violation| json!({"clause": violation.clause.id(), "message": violation.message, "waived": violation.waiver_reason}),
    );
    let fields = json!({
        "host": result.hook.host.as_str(),
        "event": result.hook.event,
        "level": level_name(result.level),
        "passed": result.passes(),
        "breaches": violations.collect::<Value>(),
        "findings": result.findings.iter().map(finding_json).collect::<Value>(),
    });
    hook_json_with(&result.hook, fields)
}
