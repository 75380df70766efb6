//! What `status` and `list` say, in forms that are short to compare.

use serde_json::Value;

use super::sandbox::Sandbox;

/// "error crlf", "off missing-script" and their like, sorted, from a report in JSON.
pub fn labels(report: &Value) -> Vec<String> {
    let label = |finding: &Value| {
        let severity = if finding["off"] == true {
            "off"
        } else {
            finding["severity"].as_str().unwrap()
        };
        format!("{severity} {}", finding["rule"].as_str().unwrap())
    };
    let mut labels: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(label)
        .collect();
    labels.sort();
    labels
}

impl Sandbox {
    pub fn status(&self) -> Value {
        self.run(&["status", "--format", "json"]).json()
    }

    pub fn listed(&self) -> Vec<Value> {
        self.run(&["list", "--format", "json"]).exits(0).json()["hooks"]
            .as_array()
            .unwrap()
            .clone()
    }
}
