//! `hookwright report`: failing and slow hooks, leaked calls, empty turns and API errors, from transcripts and from
//! the records of `trace`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use clap::builder::NonEmptyStringValueParser;
use hookwright_core::hosts::SearchRoots;
use hookwright_core::repair::KnownHook;

use super::args::OutputFormat;
use super::exit::Exit;
use super::local_hooks::traced_runs::{known_hooks, traced_runs};
use super::local_hooks::{LocalContext, RecordOptions, StatusReport, add_records, collect_status};
use crate::evidence::{Recovery, project_of};
use crate::output;
use crate::output::report::{HookToday, ReportView, ScanProgressBar};
use crate::trace::{RunSource, RunState};
use crate::transcript::{
    self, HookHistory, HookRecords, LocalHook, RunStats, StallOutcome, StartTime, TranscriptFiles,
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
    let (roots, traced) = if args.root.is_empty() {
        let traced = traced_stats(since, args.session.as_deref())?;
        match TranscriptFiles::default_roots(&SearchRoots::detect()?) {
            Err(_) if !traced.is_empty() => (Vec::new(), traced),
            roots => (roots?, traced),
        }
    } else {
        (args.root, Vec::new())
    };
    let files = TranscriptFiles::find(roots, args.session.as_deref(), since)?;
    let mut hosts_without_hook_records = files.hosts_without_hook_records();
    hosts_without_hook_records
        .retain(|host| traced.iter().all(|(hook, _)| hook.host != host.as_str()));
    let progress = ScanProgressBar::new(files.total_bytes());
    let mut report = transcript::scan(files, since, &|bytes| progress.advance(bytes));
    drop(progress);

    let records = std::mem::take(&mut report.hooks);
    let status = if records.is_empty() && traced.is_empty() {
        None
    } else {
        local_status(&report.roots)
    };
    let hooks = attribute_to_local_hooks(records, traced, status.as_ref());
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

/// The runs that `trace` has recorded of each hook, without those that `fire` started.
fn traced_stats(
    since: StartTime,
    session: Option<&str>,
) -> anyhow::Result<Vec<(Rc<KnownHook>, RunStats)>> {
    let local = LocalContext::open(None)?;
    let mut by_id = BTreeMap::<_, (_, RunStats)>::new();
    for run in traced_runs(&local, || known_hooks(&local)).runs {
        let is_in_session =
            session.is_none_or(|id| run.session.as_ref().is_some_and(|own| own.starts_with(id)));
        if run.source == RunSource::Launcher
            && run.state != RunState::Running
            && is_in_session
            && since.includes(Some(run.start))
        {
            let (_, stats) = by_id
                .entry(run.hook.id.clone())
                .or_insert_with(|| (run.hook.clone(), RunStats::default()));
            stats.add_traced(run.result, run.duration.as_millis() as u32, run.end());
        }
    }
    Ok(by_id.into_values().collect())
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
    traced: Vec<(Rc<KnownHook>, RunStats)>,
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
    transcript::attribute_runs(records, traced, &hooks, &findings)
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
