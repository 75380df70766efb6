//! What `guard stop` prints when a person runs it, in the very form that stop-guard prints it.

use std::path::Path;

use serde_json::Value;

use super::{print, print_json_text};
use crate::leak::Leak;

/// One sample of the self-test.
pub struct SelfTestResult {
    pub label: &'static str,
    pub found: Option<Leak>,
    pub passed: bool,
}

/// One line of JSON, with Python's spacing: scripts search it as text.
pub fn print_leak_json(file: Option<&Path>, leak: Option<&Leak>, error: Option<&str>) {
    let fields: [(&str, Option<Value>); 4] = [
        ("path", file.map(|file| file.to_string_lossy().into())),
        ("leak", Some(leak.is_some().into())),
        ("signature", Some(leak.map(Leak::signature).into())),
        ("error", error.map(Value::from)),
    ];
    let fields: Vec<_> = fields
        .into_iter()
        .filter_map(|(key, value)| Some(format!("\"{key}\": {}", value?)))
        .collect();
    print_json_text(&format!("{{{}}}", fields.join(", ")));
}

pub fn print_self_test(results: &[SelfTestResult]) {
    for SelfTestResult {
        label,
        found,
        passed,
    } in results
    {
        let mark = if *passed { "ok " } else { "FAIL" };
        let (is_leak, signature) = found
            .as_ref()
            .map_or(("False", "None"), |leak| ("True", leak.signature()));
        print(&format!(
            "[{mark}] {label}: leak={is_leak} sig={signature}\n"
        ));
    }
    print(&format!(
        "\n{}/{} passed\n",
        results.iter().filter(|result| result.passed).count(),
        results.len()
    ));
}
