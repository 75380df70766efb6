//! `hookwright report`: failing and slow hooks, leaked calls, empty turns and API errors, from transcripts.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;

use super::{Exit, Format};
use crate::care::{Here, Survey, survey};
use crate::host::Places;
use crate::output;
use crate::output::report::{Progress, View};
use crate::report::{self, Fate, HookRecords, Since, Sources, TracedHook};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of transcripts, or one file; may be repeated [default: Claude Code's and Codex's own folders]
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    /// Count only what happened in the last 30m, 12h or 7d, or since a date
    #[arg(long, value_name = "WHEN")]
    since: Option<Since>,
    /// Read only this session and its subagents; the start of the id will do
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    session: Option<String>,
    /// Exit 1 if a turn died unrescued
    #[arg(long)]
    strict: bool,
    /// Name every incident with its file and line, and every hook
    #[arg(long)]
    list: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Scripts written for stop-guard's scan pass this.
    #[arg(long = "report", hide = true)]
    _report: bool,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let since = args.since.unwrap_or_default();
    let roots = if args.root.is_empty() {
        Sources::usual_roots(&Places::here()?)?
    } else {
        args.root
    };
    let sources = Sources::find(roots, args.session.as_deref(), since)?;
    let progress = Progress::new(sources.bytes());
    let mut report = report::scan(sources, since, &|bytes| progress.advance(bytes));
    drop(progress);

    let hooks = trace(std::mem::take(&mut report.hooks));
    let view = View {
        report: &report,
        hooks: &hooks,
        since,
        lists: args.list,
    };
    if args.json || args.format == Format::Json {
        output::print_json(&output::report::json(&view));
    } else {
        output::print(&output::report::text(&view));
    }
    if args.strict && report.turns(Fate::is_death) > 0 {
        return Ok(Exit::Faults);
    }
    match report.skipped.first().filter(|_| args.strict) {
        Some((file, why)) => anyhow::bail!(
            "cannot tell whether a turn died in {}: {why}",
            file.display()
        ),
        None => Ok(Exit::Well),
    }
}

/// Transcripts from elsewhere can be read on a machine that has no home folder, and so no hooks.
fn trace(records: HookRecords) -> Vec<TracedHook> {
    let here = Here::open(None).ok().filter(|_| !records.is_empty());
    let survey = here.as_ref().map(survey);
    let hooks: Vec<_> = survey
        .iter()
        .flat_map(Survey::hooks)
        .map(|(hook, _)| hook.clone())
        .collect();
    let findings: Vec<_> = survey.iter().flat_map(Survey::findings).cloned().collect();
    report::trace(records, &hooks, &findings)
}
