//! `reports.txt` has a line for each public bug report: its kind of fault, and the test for it or why there is none.

use std::fs;

use regex::Regex;

use crate::support::shared;

#[test]
fn each_report_has_its_test() {
    let reports = shared().read("corpus/reports.tsv");
    let kinds: Vec<_> = reports
        .lines()
        .skip(1)
        .filter_map(|row| row.split('\t').nth(3))
        .collect();
    let (listed, tests): (Vec<_>, Vec<_>) = include_str!("reports.txt")
        .lines()
        .filter_map(|line| line.split_once(' '))
        .unzip();
    assert_eq!(listed, kinds);
    let files = ignore::Walk::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests"));
    let source: String = files
        .filter_map(|entry| fs::read_to_string(entry.ok()?.path()).ok())
        .collect();
    let test_function = Regex::new(r"#\[test\]\n(?:#\[.*\n)*fn (\w+)\(\) \{").unwrap();
    let defined: Vec<&str> = test_function
        .captures_iter(&source)
        .map(|found| found.get(1).unwrap().as_str())
        .collect();
    for test in tests.into_iter().filter(|test| !test.starts_with('-')) {
        assert!(defined.contains(&test), "there is no test called {test}");
    }
}
