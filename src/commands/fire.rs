//! `fire`: run the hooks of one event as their host would, and say what the host would do.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use hookwright_core::hosts::SearchRoots;
use hookwright_protocol::HostName;
use hookwright_protocol::wrapped::parse_timeout;
use serde_json::Value;

use super::args::{OutputFormat, PayloadOs, parse_measured_host};
use super::exit::Exit;
use crate::harness::EventOutcome;
use crate::harness::fire::{self, FireOptions};
use crate::output;
use crate::output::harness::fire as render;

#[derive(clap::Args)]
pub struct FireArgs {
    /// The event to fire, such as PreToolUse, UserPromptSubmit or Stop
    event: String,
    /// A plugin, extension, project or hooks file [default: this machine's hooks, after asking]
    path: Option<PathBuf>,
    /// The tool that is called [default: the host's shell]
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// The tool's input, such as '{"command": "ls"}'; on other events, fields of the payload
    #[arg(long, value_name = "JSON", value_parser = parse_json_object)]
    input: Option<Value>,
    /// Any fields of the payload that are to differ from the host's usual ones
    #[arg(long, value_name = "JSON", value_parser = parse_json_object)]
    payload: Option<Value>,
    /// claude, codex, gemini or copilot [default: the first that has hooks for the event]
    #[arg(long, value_parser = parse_measured_host)]
    host: Option<HostName>,
    /// Write the paths in the payload as on this system [default: as on the one that runs hookwright]
    #[arg(long, value_enum)]
    os: Option<PayloadOs>,
    /// End a hook after this long, unless its host's limit is shorter [default: its own timeout, or 30]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    timeout: Option<Duration>,
    /// Run this machine's hooks without asking
    #[arg(long, short)]
    yes: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

#[derive(Debug, thiserror::Error)]
enum JsonArgError {
    #[error("it is not JSON: {0}")]
    Syntax(serde_json::Error),
    #[error("it must be a JSON object: {{...}}")]
    NotAnObject,
}

fn parse_json_object(text: &str) -> Result<Value, JsonArgError> {
    let value: Value = serde_json::from_str(text).map_err(JsonArgError::Syntax)?;
    if value.is_object() {
        Ok(value)
    } else {
        Err(JsonArgError::NotAnObject)
    }
}

pub fn run(args: FireArgs) -> anyhow::Result<Exit> {
    let options = FireOptions {
        event: &args.event,
        path: args.path.as_deref(),
        host: args.host,
        tool: args.tool.as_deref(),
        input: args.input.as_ref(),
        payload: args.payload.as_ref(),
        timeout: args.timeout,
        has_windows_paths: args.os == Some(PayloadOs::Windows),
    };
    let prepared = fire::prepare(&options, &SearchRoots::detect()?)?;
    if args.path.is_none() && !args.yes && !prepared.outcome.hooks.is_empty() {
        confirm_run(&prepared.outcome)?;
    }
    let result = prepared.fire()?;
    match args.format {
        OutputFormat::Text => output::print(&render::text(&result)),
        OutputFormat::Json => output::print_json(&render::json(&result)),
    }
    Ok(Exit::Success)
}

fn confirm_run(outcome: &EventOutcome) -> anyhow::Result<()> {
    let listing = render::hooks_to_run_text(outcome)
        + "They are real: they may change files, commit or call a service.\n";
    let _ = std::io::stderr().write_all(listing.as_bytes());
    ensure!(
        output::confirm("Run them?"),
        "nothing was run. To run them without being asked, add --yes"
    );
    Ok(())
}
