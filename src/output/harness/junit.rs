//! The results of `test` as JUnit XML, which CI systems show.

use std::time::Duration;

use anstream::adapter::strip_str;

use super::test::{case_details, contract_details, contract_name};
use crate::harness::test::TestReport;
use crate::output::sanitise_multiline;

struct JunitCase {
    name: String,
    file: String,
    time: Duration,
    /// What went wrong, if anything did.
    failure: Option<String>,
}

pub fn xml(report: &TestReport) -> String {
    let cases = report.cases.iter().map(|case| JunitCase {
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
    let contract_results = report.contract_results.iter().map(|result| JunitCase {
        name: contract_name(result),
        file: result.hook.document().path.to_string_lossy().into(),
        time: Duration::ZERO,
        failure: (!result.passes()).then(|| contract_details(result)),
    });
    let suites: [(_, Vec<_>); 2] = [
        ("cases", cases.collect()),
        ("contract", contract_results.collect()),
    ];
    let totals = count_attributes(suites.iter().flat_map(|(_, tests)| tests));
    let body: String = suites
        .iter()
        .filter(|(_, tests)| !tests.is_empty())
        .map(|(name, tests)| suite_xml(name, tests))
        .collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"hookwright\" {totals}>\n{body}</testsuites>\n"
    )
}

fn count_attributes<'a>(tests: impl Iterator<Item = &'a JunitCase> + Clone) -> String {
    let failures = tests.clone().filter(|test| test.failure.is_some()).count();
    format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"0\"",
        tests.count()
    )
}

fn suite_xml(suite: &str, tests: &[JunitCase]) -> String {
    let elements: String = tests.iter().map(|test| case_xml(suite, test)).collect();
    format!(
        "  <testsuite name=\"{suite}\" {}>\n{elements}  </testsuite>\n",
        count_attributes(tests.iter())
    )
}

fn case_xml(suite: &str, test: &JunitCase) -> String {
    let name = escape_xml(&test.name);
    let file = escape_xml(&test.file);
    let time = test.time.as_secs_f64();
    let start = format!(
        "    <testcase classname=\"{suite}\" name=\"{name}\" file=\"{file}\" time=\"{time:.3}\""
    );
    let Some(failure) = &test.failure else {
        return start + "/>\n";
    };
    let failure = escape_xml(&strip_str(failure).to_string());
    let message = failure.lines().next().unwrap_or_default().trim();
    format!("{start}>\n      <failure message=\"{message}\">{failure}</failure>\n    </testcase>\n")
}

/// XML cannot hold a control character, not even as an entity.
fn escape_xml(text: &str) -> String {
    let text = sanitise_multiline(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
