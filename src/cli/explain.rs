//! `hookwright explain`.

use serde_json::json;

use super::{Exit, Format};
use crate::{output, rules};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The rule's id, such as `crlf`. Without it, the list of rules
    rule: Option<String>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Exit> {
    let rule = args
        .rule
        .as_deref()
        .map(rules::named)
        .transpose()
        .map_err(anyhow::Error::msg)?;
    match (args.format, rule) {
        (Format::Text, Some(rule)) => output::print(&output::rule_text(rule)),
        (Format::Text, None) => output::print(&output::rules_text(rules::all())),
        (Format::Json, Some(rule)) => {
            let mut page = output::rule_json(rule);
            page["version"] = 1.into();
            output::print_json(&page);
        }
        (Format::Json, None) => {
            output::print_json(
                &json!({"version": 1, "rules": rules::all().map(output::rule_json).collect::<Vec<_>>()}),
            );
        }
    }
    Ok(Exit::Well)
}
