//! Findings as a SARIF 2.1.0 log, for code scanning and editors.

use std::path::Path;

use hookwright_core::model::{Finding, Rule};
use hookwright_core::rules;
use serde::Serialize;
use serde_json::{Value, json};

use super::findings::{LazyFindingList, full_message};
use super::github::{repository_root, with_forward_slashes};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const URI_BASE_ID: &str = "SRCROOT";

#[derive(Serialize)]
struct SarifLog<List> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [SarifRun<List>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRun<List> {
    tool: Value,
    original_uri_base_ids: Value,
    column_kind: &'static str,
    results: List,
}

pub fn log(findings: &[Finding]) -> impl Serialize {
    let root = repository_root();
    let run = SarifRun {
        tool: json!({"driver": {
            "name": "hookwright",
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": rules::all().map(rule_descriptor).collect::<Vec<_>>(),
        }}),
        original_uri_base_ids: json!({URI_BASE_ID: {"uri": format!("{}/", file_uri(&root).trim_end_matches('/'))}}),
        column_kind: "unicodeCodePoints",
        results: LazyFindingList(findings, move |finding: &Finding| {
            sarif_result(finding, &root)
        }),
    };
    SarifLog {
        schema: SCHEMA,
        version: "2.1.0",
        runs: [run],
    }
}

fn rule_descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.page, "markdown": rule.page},
        "defaultConfiguration": {"level": rule.severity.as_str()},
    })
}

fn sarif_result(finding: &Finding, root: &Path) -> Value {
    let location = &finding.location;
    let [(line, column), (end_line, end_column)] =
        [location.span.start, location.span.end].map(|offset| location.line_and_column(offset));
    let file = match location.file.strip_prefix(root) {
        Ok(relative) => {
            json!({"uri": percent_encode(&with_forward_slashes(relative)), "uriBaseId": URI_BASE_ID})
        }
        Err(_) => json!({"uri": file_uri(&location.file)}),
    };
    let region = json!({"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column});
    // In a message, brackets would be read as a link, and braces as a placeholder.
    let message = full_message(finding)
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}");
    let mut properties = json!({"os": finding.systems, "repairable": finding.is_repairable()});
    if !finding.host.is_measured() {
        properties["measured"] = false.into();
    }
    json!({
        "ruleId": finding.rule.id,
        "ruleIndex": rules::all().position(|rule| rule.id == finding.rule.id),
        "level": finding.severity.as_str(),
        "message": {"text": message},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "properties": properties,
    })
}

fn file_uri(absolute: &Path) -> String {
    format!(
        "file:///{}",
        percent_encode(with_forward_slashes(absolute).trim_start_matches('/'))
            .replacen("%3A/", ":/", 1)
    )
}

fn percent_encode(path: &str) -> String {
    let encode = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}
