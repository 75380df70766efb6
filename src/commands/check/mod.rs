//! `hookwright check`: its arguments, its output and its exit code.

pub mod causes;
mod fix_policy;
mod health;
mod inputs;
mod lock_files;
mod merge;
pub mod options;
mod package_findings;
mod package_group;
pub mod pipeline;
mod settings;
mod shared_files;
mod unused_packages;

use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hookwright_core::model::Severity;
use hookwright_core::target::System;
use hookwright_protocol::HostName;

use self::options::{CheckOptions, FixMode};
use self::pipeline::check;
use super::changes::shared_repairs::without_counting;
use super::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub(super) struct CheckArgs {
    /// A plugin, a marketplace, a project, a Gemini extension, a folder that holds many, or one file
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Judge for this system, where a missing program is then an error [default: windows, macos and linux]
    #[arg(long = "os", value_name = "OS", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(System::ALL.map(System::as_str)).try_map(|name| name.parse::<System>()))]
    systems: Vec<System>,
    /// Judge for this host [default: those that each file is written for, and those that also read it, if the repository shows signs of them]
    #[arg(long = "host", value_name = "HOST", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(HostName::ALL.map(HostName::as_str)).try_map(|name| name.parse::<HostName>()))]
    hosts: Vec<HostName>,
    /// Make the fixes that work on every machine
    #[arg(long)]
    fix: bool,
    /// Let --fix edit the code of hooks' scripts too
    #[arg(long)]
    unsafe_fixes: bool,
    /// Show what --fix would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: CheckFormat,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum CheckFormat {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
}

pub(super) fn run(args: CheckArgs) -> anyhow::Result<Exit> {
    let fix_mode = if args.dry_run {
        FixMode::DryRun
    } else if args.fix {
        FixMode::Apply
    } else {
        FixMode::Off
    };
    let options = CheckOptions {
        paths: args.paths,
        systems: args.systems,
        hosts: args.hosts,
        fix_mode,
        allows_unsafe_fixes: args.unsafe_fixes,
    };
    let result = match fix_mode {
        FixMode::Apply => without_counting(|| check(&options))?,
        _ => check(&options)?,
    };
    match args.format {
        CheckFormat::Text => output::print(&output::check::text(&result, fix_mode)),
        CheckFormat::Json => output::print_json(&output::check::json(&result, fix_mode)),
        CheckFormat::Sarif => output::print_json(&output::sarif::log(&result.findings)),
        CheckFormat::Github => output::print(
            &(output::github::annotations(&result.causes()) + &output::check::summary(&result)),
        ),
    }
    for refusal in &result.refusals {
        output::print_error(&format!(
            "cannot change {}: {}",
            output::display_path(&refusal.path),
            refusal.cause
        ));
    }
    if !result.refusals.is_empty() {
        return Ok(Exit::Error);
    }
    let least_failing = if args.strict {
        Severity::Warning
    } else {
        Severity::Error
    };
    let has_faults = result
        .findings
        .iter()
        .any(|finding| finding.severity >= least_failing);
    Ok(if has_faults {
        Exit::FaultsRemain
    } else {
        Exit::Success
    })
}
