//! `hookwright report`: failing and slow hooks, leaked calls, empty turns and API errors, from transcripts.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use hookwright_core::hosts::SearchRoots;

use super::args::OutputFormat;
use super::exit::Exit;
use super::local_hooks::{LocalContext, StatusReport, collect_status};
use crate::output;
use crate::output::report::{ReportView, ScanProgressBar};
use crate::transcript::{self, HookHistory, HookRecords, StallOutcome, StartTime, TranscriptFiles};

#[derive(clap::Args)]
pub struct ReportArgs {
    /// A folder of transcripts, or one file; may be repeated [default: Claude Code's and Codex's own folders]
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    /// Count only what happened in the last 30m, 12h or 7d, or since a date
    #[arg(long, value_name = "WHEN")]
    since: Option<StartTime>,
    /// Read only this session and its subagents; the start of the id will do
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    session: Option<String>,
    /// Exit 1 if a turn stalled and never recovered
    #[arg(long)]
    strict: bool,
    /// Name every incident with its file and line, and every hook
    #[arg(long)]
    list: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Scripts written for stop-guard's scan pass this.
    #[arg(long = "report", hide = true)]
    _report: bool,
}

pub fn run(args: ReportArgs) -> anyhow::Result<Exit> {
    let since = args.since.unwrap_or_default();
    let roots = if args.root.is_empty() {
        TranscriptFiles::default_roots(&SearchRoots::detect()?)?
    } else {
        args.root
    };
    let files = TranscriptFiles::find(roots, args.session.as_deref(), since)?;
    let progress = ScanProgressBar::new(files.total_bytes());
    let mut report = transcript::scan(files, since, &|bytes| progress.advance(bytes));
    drop(progress);

    let hooks = attribute_to_local_hooks(std::mem::take(&mut report.hooks));
    let view = ReportView {
        report: &report,
        hooks: &hooks,
        since,
        lists_all: args.list,
    };
    if args.json || args.format == OutputFormat::Json {
        output::print_json(&output::report::json(&view));
    } else {
        output::print(&output::report::text(&view));
    }
    if args.strict && report.count_stalls(StallOutcome::is_death) > 0 {
        return Ok(Exit::FaultsRemain);
    }
    if args.strict
        && let Some((file, error)) = report.skipped.first()
    {
        anyhow::bail!(
            "cannot tell whether a turn died in {}: {error}",
            file.display()
        );
    }
    Ok(Exit::Success)
}

/// Matches the recorded runs to the hooks of this machine. One that has no home folder has no hooks, and can still
/// read transcripts from elsewhere.
fn attribute_to_local_hooks(records: HookRecords) -> Vec<HookHistory> {
    if records.is_empty() {
        return Vec::new();
    }
    let context = LocalContext::open(None).ok();
    let status = context.as_ref().map(collect_status);
    let hooks: Vec<_> = status
        .iter()
        .flat_map(StatusReport::hooks)
        .map(|(hook, _)| hook.clone())
        .collect();
    let findings: Vec<_> = status
        .iter()
        .flat_map(StatusReport::findings)
        .cloned()
        .collect();
    transcript::attribute_runs(records, &hooks, &findings)
}
