//! `hookwright trace`: record every run of a hook, and show the records.

pub mod coverage;
pub mod entries;
mod follow;
mod save;
pub mod switching;
pub mod timeline;

use std::num::NonZero;
use std::path::PathBuf;

use hookwright_core::repair::LockedState;
use hookwright_protocol::HostName;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use self::timeline::{Filter, Timeline};
use super::args::{HostArgs, OutputFormat};
use super::exit::Exit;
use super::local_hooks::LocalContext;
use crate::output;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(super) struct TraceArgs {
    #[command(subcommand)]
    action: Option<Action>,
    /// claude, codex, gemini or copilot. Without it, every host
    host: Option<HostName>,
    /// Show each event as it happens, until tracing ends
    #[arg(long, short)]
    follow: bool,
    /// Show only the hooks that refused
    #[arg(long)]
    blocked: bool,
    /// How many events to show [default: 10 as text, else all]
    #[arg(long, value_name = "N")]
    last: Option<NonZero<usize>>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: TraceFormat,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Start recording. No hook's result changes
    On(OnArgs),
    /// Stop recording, put every file back, and delete the payloads
    Off(OffArgs),
    /// Write one run as a case for `test`
    Save(SaveArgs),
    /// What the first hook after the end of the time starts.
    #[command(hide = true)]
    Upkeep,
}

#[derive(clap::Args)]
struct OnArgs {
    #[command(flatten)]
    host_args: HostArgs,
    /// How long to record, such as 30m, 12h or 7d
    #[arg(long = "for", value_name = "TIME", default_value = "1d", value_parser = parse_end)]
    until: Timestamp,
    /// Also keep each run's input and output, with your prompts and code, until tracing ends
    #[arg(long)]
    payloads: bool,
    /// Do not ask before a change that costs an approval on Codex
    #[arg(long, short)]
    yes: bool,
}

#[derive(clap::Args)]
struct OffArgs {
    #[command(flatten)]
    host_args: HostArgs,
    /// It asks nothing, and takes the flag so that a script can pass the same ones to `on` and `off`.
    #[arg(long = "yes", short = 'y', hide = true)]
    _yes: bool,
}

#[derive(clap::Args)]
struct SaveArgs {
    /// The run's id, or its start, as `trace` shows it
    run: String,
    /// The file to write [default: tests/hooks/EVENT-RUN.toml]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum TraceFormat {
    #[default]
    Text,
    Json,
    /// The Trace Event Format, which Perfetto opens
    Chrome,
}

const EVENTS_AS_TEXT: usize = 10;

fn parse_end(text: &str) -> Result<Timestamp, &'static str> {
    let now = Timestamp::now().to_zoned_datetime(TimeZone::UTC);
    let length = text.parse::<Span>().ok().filter(|span| span.is_positive());
    let end = length.and_then(|length| now.checked_add(length).ok());
    end.map(|end| end.timestamp())
        .ok_or("give a length of time such as 30m, 12h or 7d")
}

pub(super) fn run(args: TraceArgs) -> anyhow::Result<Exit> {
    match args.action {
        Some(Action::On(on)) => switch_on(&on),
        Some(Action::Off(off)) => switch_off(&off.host_args),
        Some(Action::Save(args)) => {
            let saved = save::save(&LocalContext::open(None)?, &args.run, args.output)?;
            match args.format {
                OutputFormat::Json => {
                    output::print_json(&output::trace::saved_json(&saved.0, &saved.1))
                }
                OutputFormat::Text => output::print(&output::trace::saved_text(&saved.0, &saved.1)),
            }
            Ok(Exit::Success)
        }
        Some(Action::Upkeep) => {
            let local = LocalContext::open(None)?;
            switching::keep_up(&local, &LockedState::lock(&local.state)?);
            Ok(Exit::Success)
        }
        None => show(&args),
    }
}

fn switch_on(args: &OnArgs) -> anyhow::Result<Exit> {
    args.host_args.require_measured()?;
    let local = args.host_args.open_context()?;
    let discovered = local.discover();
    anyhow::ensure!(
        !discovered.hosts.is_empty(),
        output::no_host_message(&discovered.absent)
    );
    let confirm =
        |hooks: &[_]| args.yes || output::confirm(&output::trace::approval_question(hooks));
    let switched = switching::switch_on(&local, args.until, args.payloads, &confirm)?;
    Ok(print_switched(&switched, args.host_args.format))
}

fn switch_off(args: &HostArgs) -> anyhow::Result<Exit> {
    let switched = switching::switch_off(&args.open_context()?)?;
    Ok(print_switched(&switched, args.format))
}

fn print_switched(switched: &switching::Switched, format: OutputFormat) -> Exit {
    match format {
        OutputFormat::Json => output::print_json(&output::trace::switched_json(switched)),
        OutputFormat::Text => output::print(&output::trace::switched_text(switched)),
    }
    if !switched.entries.write_errors.is_empty() {
        Exit::Error
    } else if !switched.entries.left_traced.is_empty() {
        Exit::FaultsRemain
    } else {
        Exit::Success
    }
}

fn show(args: &TraceArgs) -> anyhow::Result<Exit> {
    let local = LocalContext::open(args.host)?;
    let by_default = (args.format == TraceFormat::Text).then_some(EVENTS_AS_TEXT);
    let filter = Filter {
        only_refusals: args.blocked,
        last: args.last.map(NonZero::get).or(by_default),
    };
    match args.format {
        TraceFormat::Chrome if args.follow => {
            anyhow::bail!("--format chrome writes one whole file, so it cannot follow")
        }
        format if args.follow => follow::follow(&local, filter, format == TraceFormat::Json)?,
        TraceFormat::Text => output::print(&output::trace::text(
            &Timeline::read(&local, filter).with_savings(&local),
        )),
        TraceFormat::Json => output::print_json(&output::trace::json(
            &Timeline::read(&local, filter).with_savings(&local),
        )),
        TraceFormat::Chrome => output::print_json(&output::trace::chrome(
            &Timeline::read(&local, filter).events,
        )),
    }
    Ok(Exit::Success)
}
