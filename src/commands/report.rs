//! `hookwright report`: failing and slow hooks, leaked calls, empty turns and API errors, from transcripts.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use hookwright_core::hosts::SearchRoots;

use super::args::OutputFormat;
use super::exit::Exit;
use super::local_hooks::{LocalContext, RecordOptions, StatusReport, add_records, collect_status};
use crate::evidence::{Recovery, project_of};
use crate::output;
use crate::output::report::{HookToday, ReportView, ScanProgressBar};
use crate::transcript::{
    self, HookHistory, HookRecords, LocalHook, StallOutcome, StartTime, TranscriptFiles,
};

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
    let hosts_without_hook_records = files.hosts_without_hook_records();
    let progress = ScanProgressBar::new(files.total_bytes());
    let mut report = transcript::scan(files, since, &|bytes| progress.advance(bytes));
    drop(progress);

    let records = std::mem::take(&mut report.hooks);
    let status = if records.is_empty() {
        None
    } else {
        local_status(&report.roots)
    };
    let hooks = attribute_to_local_hooks(records, status.as_ref());
    let view = ReportView {
        report: &report,
        hooks: &hooks,
        today: &|history| hook_today(history, status.as_ref()?),
        hosts_without_hook_records: &hosts_without_hook_records,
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

/// This machine's hooks, judged as `status` does by the transcripts in `roots`. A machine that has no home folder has
/// no hooks, and can still read transcripts from elsewhere.
fn local_status(roots: &[PathBuf]) -> Option<StatusReport> {
    let local = LocalContext::open(None).ok()?;
    let mut status = collect_status(&local);
    let options = RecordOptions {
        roots: Some(roots),
        ..RecordOptions::default()
    };
    add_records(&local, &mut status, &options);
    Some(status)
}

fn attribute_to_local_hooks(
    records: HookRecords,
    status: Option<&StatusReport>,
) -> Vec<HookHistory> {
    let mut hooks = Vec::new();
    let mut findings = Vec::new();
    for (_, checked) in status.iter().flat_map(|status| &status.hosts) {
        let inventory = &checked.inventory;
        hooks.extend(inventory.hooks.iter().map(|hook| {
            // A linked worktree runs some hooks of its main checkout.
            let own = project_of(hook, inventory).filter(|it| inventory.start_dir.starts_with(it));
            LocalHook {
                hook: hook.clone(),
                project: own.map(PathBuf::from),
            }
        }));
        findings.extend(checked.findings.iter().cloned());
    }
    transcript::attribute_runs(records, &hooks, &findings)
}

/// What has become of a hook that went wrong. `None` if that is not known.
fn hook_today(history: &HookHistory, status: &StatusReport) -> Option<HookToday> {
    if history.runs.failure_count() == 0 {
        return None;
    }
    let candidates = history.candidates.iter();
    let records: Vec<_> = candidates.filter_map(|hook| status.record(hook)).collect();
    if records.iter().any(|record| record.failure.is_some()) {
        return Some(HookToday::Failing);
    }
    let has_fault = history.causes.iter().any(|cause| cause.finding.is_some());
    let last_failure = history.runs.last_failure_time;
    records.iter().find_map(|record| match record.recovery {
        Some(Recovery::RanSoundly) => Some(HookToday::Recovered),
        _ if has_fault => None,
        Some(Recovery::Repaired) => Some(HookToday::Repaired),
        // The failure is older than the part of the transcripts that `status` reads.
        None => {
            (last_failure.is_some() && record.changed > last_failure).then_some(HookToday::Repaired)
        }
    })
}
