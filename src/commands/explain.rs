//! `hookwright explain`.

use hookwright_core::rules;
use serde_json::json;

use super::args::OutputFormat;
use super::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub(super) struct ExplainArgs {
    /// The rule's id, such as `crlf`. Without it, the list of rules
    rule: Option<String>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

pub(super) fn run(args: &ExplainArgs) -> anyhow::Result<Exit> {
    let rule = args
        .rule
        .as_deref()
        .map(rules::find_by_id)
        .transpose()
        .map_err(anyhow::Error::msg)?;
    match (args.format, rule) {
        (OutputFormat::Text, Some(rule)) => output::print(&output::rule_text(rule)),
        (OutputFormat::Text, None) => output::print(&output::rule_index_text(rules::all())),
        (OutputFormat::Json, Some(rule)) => {
            let mut page = output::rule_json(rule);
            page["version"] = 1.into();
            output::print_json(&page);
        }
        (OutputFormat::Json, None) => {
            output::print_json(
                &json!({"version": 1, "rules": rules::all().map(output::rule_json).collect::<Vec<_>>()}),
            );
        }
    }
    Ok(Exit::Success)
}
