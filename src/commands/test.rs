//! `test`: run a plugin's or project's cases, and the contract.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use hookwright_core::hosts::SearchRoots;
use hookwright_protocol::HostName;
use hookwright_protocol::wrapped::parse_timeout;

use super::args::{OutputFormat, PayloadOs, parse_measured_host};
use super::exit::Exit;
use crate::config::ContractLevel;
use crate::harness::case::CaseOptions;
use crate::harness::test::{self, ContractScope, TestOptions};
use crate::output;
use crate::output::harness::{junit, test as render};

#[derive(clap::Args)]
pub struct TestArgs {
    /// A plugin, extension or project, or a folder that holds several
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Check the hook contract (odd input, usable output, no hangs) for every hook, not only those with cases [default: basic]
    #[arg(long, value_name = "LEVEL", value_enum, num_args = 0..=1)]
    contract: Option<Option<ContractLevel>>,
    /// The folder of cases [default: tests/hooks in PATH]
    #[arg(long, value_name = "DIR")]
    cases: Option<PathBuf>,
    /// Write what happens into the cases, in place of what they expect
    #[arg(long)]
    update: bool,
    /// Also write the results there, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    case_args: CaseArgs,
}

// The options that `test` and `parity` share. Clap would show a doc comment as the summary of both verbs.
#[derive(clap::Args)]
pub struct CaseArgs {
    /// Run only the cases whose name holds this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// claude, codex, gemini or copilot: the host of the cases that name none
    #[arg(long, value_parser = parse_measured_host)]
    host: Option<HostName>,
    /// Write the paths in the payload as on this system [default: as on the one that runs hookwright]
    #[arg(long, value_enum)]
    os: Option<PayloadOs>,
    /// Cut a command off after this long [default: the hook's own timeout, or 30]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    timeout: Option<Duration>,
    /// How many cases run at once [default: one for each processor, and at least 4]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: OutputFormat,
}

impl CaseArgs {
    pub(super) fn options(&self) -> CaseOptions<'_> {
        CaseOptions {
            filters: &self.filter,
            host: self.host,
            timeout: self.timeout,
            has_windows_paths: self.os == Some(PayloadOs::Windows),
            jobs: self.jobs,
        }
    }
}

pub fn run(args: TestArgs) -> anyhow::Result<Exit> {
    let options = TestOptions {
        path: &args.path,
        cases: args.cases.as_deref(),
        contract: args
            .contract
            .map_or(ContractScope::HooksWithCases, ContractScope::All),
        update: args.update,
        case_options: args.case_args.options(),
    };
    let report = test::run(&options, &SearchRoots::detect()?)?;
    match args.case_args.format {
        OutputFormat::Text => output::print(&render::text(&report)),
        OutputFormat::Json => output::print_json(&render::json(&report)),
    }
    if let Some(path) = &args.junit {
        let written = path
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::write(path, junit::xml(&report)));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(if report.passes() {
        Exit::Success
    } else {
        Exit::FaultsRemain
    })
}
