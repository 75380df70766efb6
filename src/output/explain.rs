//! The rules' pages, and their index.

use std::fmt::Write;

use hookwright_core::model::Rule;
use serde_json::{Value, json};

use super::STRONG;
use super::command_name::with_command_name;

pub fn rule_json(rule: &Rule) -> Value {
    json!({"rule": rule.id, "severity": rule.severity.as_str(), "summary": rule.summary, "page": rule.page})
}

/// The page with its headings in bold and its examples indented.
pub fn rule_text(rule: &Rule) -> String {
    let mut text = format!(
        "{STRONG}{}{STRONG:#} ({}): {}.\n",
        rule.id,
        rule.severity.as_str(),
        rule.summary
    );
    let mut is_example = false;
    for line in rule.page.lines().skip(1) {
        if line.starts_with("```") {
            is_example = !is_example;
            continue;
        }
        let _ = if is_example {
            writeln!(text, "    {line}")
        } else if let Some(heading) = line.strip_prefix("## ") {
            writeln!(text, "{STRONG}{heading}{STRONG:#}")
        } else {
            writeln!(text, "{line}")
        };
    }
    text
}

pub fn rule_index_text<'a>(rules: impl Iterator<Item = &'a Rule>) -> String {
    let line = |rule: &Rule| format!("{STRONG}{:17}{STRONG:#} {}\n", rule.id, rule.summary);
    rules.map(line).collect::<String>()
        + &with_command_name("\n`hookwright explain RULE` shows a rule's page.\n")
}
