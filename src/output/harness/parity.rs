//! Where two commands differ, case by case.

use std::fmt::Write;

use serde_json::{Value, json};

use super::excerpt::{difference, orphans};
use super::test::status;
use crate::harness::parity::{Axis, Comparison, Difference, Report};
use crate::output::{clean, count};

pub fn text(report: &Report) -> String {
    let mut text = String::new();
    for case in &report.cases {
        let _ = writeln!(
            text,
            "{} {}",
            status(case.differences.is_empty()),
            clean(&case.name)
        );
        for Difference {
            axis,
            file,
            old,
            new,
        } in &case.differences
        {
            let diff = || difference(old, new, ["old", "new"], 7);
            let _ = match axis {
                Axis::Exit => writeln!(text, "     exit code: old {old}, new {new}"),
                Axis::Stdout => write!(text, "     stdout differs:\n{}", diff()),
                Axis::Stderr => write!(text, "     stderr differs:\n{}", diff()),
                Axis::Tree => write!(
                    text,
                    "     the tree differs at {}:\n{}",
                    clean(file.as_deref().unwrap_or_default()),
                    diff()
                ),
            };
        }
    }
    let cases = count(report.cases.len(), "case");
    let summary = match report
        .cases
        .iter()
        .filter(|case| !case.differences.is_empty())
        .count()
    {
        0 => format!("The two commands agree on {cases}."),
        differing => format!("The two commands differ on {differing} of {cases}."),
    };
    format!("{text}{}\n{summary}\n", orphans(report.orphans))
}

pub fn json(report: &Report) -> Value {
    let case = |Comparison {
                    name,
                    path,
                    differences,
                }: &Comparison| json!({"name": name, "file": path.to_string_lossy(), "equal": differences.is_empty(), "differences": differences});
    json!({
        "version": 1,
        "equal": report.is_equal(),
        "cases": report.cases.iter().map(case).collect::<Value>(),
        "processes_ended": report.orphans,
    })
}
