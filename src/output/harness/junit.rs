//! The results of `test` as JUnit XML, which CI systems show.

use std::time::Duration;

use anstream::adapter::strip_str;

use super::test::{audit_details, audit_name, case_details};
use crate::harness::test::Report;
use crate::output::clean_lines;

struct Test {
    name: String,
    file: String,
    time: Duration,
    /// What went wrong, if anything did.
    failure: Option<String>,
}

pub fn xml(report: &Report) -> String {
    let cases = report.cases.iter().map(|case| Test {
        name: case.name.clone(),
        file: case.path.to_string_lossy().into(),
        time: case
            .outcome
            .runs()
            .map(|(_, run)| run.elapsed())
            .max()
            .unwrap_or_default(),
        failure: (!case.passes()).then(|| case_details(case)),
    });
    let audits = report.audits.iter().map(|audit| Test {
        name: audit_name(audit),
        file: audit.hook.document().path.to_string_lossy().into(),
        time: Duration::ZERO,
        failure: (!audit.passes()).then(|| audit_details(audit)),
    });
    let suites: [(_, Vec<_>); 2] = [("cases", cases.collect()), ("contract", audits.collect())];
    let totals = counts(suites.iter().flat_map(|(_, tests)| tests));
    let body: String = suites
        .iter()
        .filter(|(_, tests)| !tests.is_empty())
        .map(|(name, tests)| suite(name, tests))
        .collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"hookwright\" {totals}>\n{body}</testsuites>\n"
    )
}

fn counts<'a>(tests: impl Iterator<Item = &'a Test> + Clone) -> String {
    let failures = tests.clone().filter(|test| test.failure.is_some()).count();
    format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"0\"",
        tests.count()
    )
}

fn suite(suite: &str, tests: &[Test]) -> String {
    let element = |Test {
                       name,
                       file,
                       time,
                       failure,
                   }: &Test| {
        let (name, file, time) = (escaped(name), escaped(file), time.as_secs_f64());
        let start = format!(
            "    <testcase classname=\"{suite}\" name=\"{name}\" file=\"{file}\" time=\"{time:.3}\""
        );
        let Some(failure) = failure
            .as_ref()
            .map(|text| escaped(&strip_str(text).to_string()))
        else {
            return start + "/>\n";
        };
        let message = failure.lines().next().unwrap_or_default().trim();
        format!(
            "{start}>\n      <failure message=\"{message}\">{failure}</failure>\n    </testcase>\n"
        )
    };
    let elements: String = tests.iter().map(element).collect();
    format!(
        "  <testsuite name=\"{suite}\" {}>\n{elements}  </testsuite>\n",
        counts(tests.iter())
    )
}

/// XML cannot hold a control character, not even as an entity.
fn escaped(text: &str) -> String {
    let text = clean_lines(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
