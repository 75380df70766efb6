//! Shows the result of `parity`: where two commands differ, case by case.

use std::fmt::Write;

use serde_json::{Value, json};

use super::excerpt::{orphans_note, render_diff};
use super::test::status_label;
use crate::harness::parity::{CaseComparison, Difference, DifferenceKind, ParityReport};
use crate::output::{pluralise, sanitise};

pub fn text(report: &ParityReport) -> String {
    let mut text = String::new();
    for case in &report.cases {
        let _ = writeln!(
            text,
            "{} {}",
            status_label(case.differences.is_empty()),
            sanitise(&case.name)
        );
        for Difference {
            axis,
            file,
            old,
            new,
        } in &case.differences
        {
            let diff = || render_diff(old, new, ["old", "new"], 7);
            let _ = match axis {
                DifferenceKind::Exit => writeln!(text, "     exit code: old {old}, new {new}"),
                DifferenceKind::Stdout => write!(text, "     stdout differs:\n{}", diff()),
                DifferenceKind::Stderr => write!(text, "     stderr differs:\n{}", diff()),
                DifferenceKind::Tree => write!(
                    text,
                    "     the tree differs at {}:\n{}",
                    sanitise(file.as_deref().unwrap_or_default()),
                    diff()
                ),
            };
        }
    }
    let cases = pluralise(report.cases.len(), "case");
    let summary = match report
        .cases
        .iter()
        .filter(|case| !case.differences.is_empty())
        .count()
    {
        0 => format!("The two commands agree on {cases}."),
        differing => format!("The two commands differ on {differing} of {cases}."),
    };
    format!("{text}{}\n{summary}\n", orphans_note(report.orphans))
}

pub fn json(report: &ParityReport) -> Value {
    json!({
        "version": 1,
        "equal": report.is_equal(),
        "cases": report.cases.iter().map(case_json).collect::<Value>(),
        "processes_ended": report.orphans,
    })
}

fn case_json(case: &CaseComparison) -> Value {
    json!({
        "name": case.name,
        "file": case.path.to_string_lossy(),
        "equal": case.differences.is_empty(),
        "differences": case.differences,
    })
}
