//! `parity`: runs two commands on the same cases, and reports where they differ.

mod command;
mod compare;
mod json;
mod normalise;
mod report;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use hookwright_core::fs::Files;
use hookwright_core::hosts::runtime::SessionDirs;
use hookwright_core::hosts::{SearchRoots, measured_hosts};
use hookwright_run::process::{BoundedCommand, Cleanup, ProcessExit, ProcessInput, ProcessSpec};
use hookwright_run::runtime::RuntimeFinder;

use self::compare::{CommandResult, find_differences, respell_json};
use super::case::{self, Case};
use super::event_input::{EventInput, Fixtures};
use super::execution::OUTPUT_CAP;
use super::names;
use super::plan::DEFAULT_TIMEOUT;
use super::tree;
use super::workspace::{self, TempWorkspace};

pub use report::{CaseComparison, Difference, DifferenceKind, ParityReport};

pub struct ParityOptions<'a> {
    /// The old command and the new one.
    pub commands: [&'a str; 2],
    pub cases: &'a Path,
    /// Whether what both commands write as JSON is compared by value, and not byte for byte.
    pub compares_json_values: bool,
    pub case_options: case::CaseOptions<'a>,
}

/// One case, ready for a worker.
struct PreparedCase {
    specs: [ProcessSpec; 2],
    stdin: Vec<u8>,
    dirs: SessionDirs,
    fixtures: Fixtures,
    time_limit: Duration,
}

pub fn run(options: &ParityOptions<'_>, roots: &SearchRoots) -> Result<ParityReport> {
    let files = Files::default();
    let current_dir = std::env::current_dir()?;
    ensure!(
        options.cases.is_dir(),
        "{} is not a folder",
        options.cases.display()
    );
    let mut cases = case::read_all(options.cases, &files)?;
    ensure!(
        !cases.is_empty(),
        "there are no cases in {}",
        options.cases.display()
    );
    cases.retain(|case| case.is_selected(&options.case_options));
    ensure!(
        !cases.is_empty(),
        "none of the cases is chosen by the filter"
    );

    let workspace = TempWorkspace::open(&roots.environment, options.case_options.jobs)?;
    let finder = RuntimeFinder::uncached(workspace.environment().clone(), Vec::new());
    let [old, new] = options
        .commands
        .map(|text| command::ParityCommand::new(text, &current_dir, &finder));
    let commands = [old?, new?];
    let prepared = cases
        .iter()
        .map(|case| prepare_case(case, &commands, options, &workspace, &current_dir))
        .collect::<Result<Vec<_>>>()?;
    let results = workspace.in_parallel(&prepared, |case| {
        run_and_compare(case, options.compares_json_values)
    });
    let orphans = workspace.close();
    let mut comparisons = Vec::new();
    for (case, result) in cases.into_iter().zip(results) {
        let differences = result.with_context(|| case.path.display().to_string())?;
        comparisons.push(CaseComparison {
            name: case.name,
            path: case.path,
            differences,
        });
    }
    Ok(ParityReport {
        cases: comparisons,
        orphans,
    })
}

fn prepare_case(
    case: &Case,
    commands: &[command::ParityCommand; 2],
    options: &ParityOptions<'_>,
    workspace: &TempWorkspace,
    current_dir: &Path,
) -> Result<PreparedCase> {
    let wanted = case.host()?.or(options.case_options.host);
    let hosts: Vec<_> = measured_hosts()
        .filter(|host| wanted.is_none_or(|name| name == host.name()))
        .collect();
    let (host, event) = match case.event(|name| names::resolve_event(name, &hosts)) {
        Err(_) if case.needs_no_event() => (hosts[0], &hosts[0].events()[0]),
        found => found?,
    };
    let input = EventInput {
        has_windows_paths: options.case_options.has_windows_paths,
        ..case.event_input(host, event)?
    };
    let mut dirs = workspace.new_session_dirs(current_dir, Vec::new(), &input, &[]);
    for (name, value) in host.runtime().variables(None, &dirs) {
        if !input.environment.iter().any(|(own, _)| *own == name) {
            dirs.environment.set(name, value);
        }
    }
    let args: Vec<_> = input
        .args
        .iter()
        .map(|arg| dirs.expand_placeholders(arg))
        .collect();
    Ok(PreparedCase {
        specs: commands
            .each_ref()
            .map(|command| command.process_spec(&args, &dirs.environment)),
        stdin: input
            .stdin
            .fill_placeholders(&dirs)
            .bytes(host.runtime(), &input.filled_payload(&dirs)),
        time_limit: input
            .timeout
            .or(options.case_options.timeout)
            .unwrap_or(DEFAULT_TIMEOUT),
        fixtures: input.fixtures,
        dirs,
    })
}

/// Both run in the same folder, one after the other, so that a path in their output is the same too.
fn run_and_compare(case: &PreparedCase, compares_json_values: bool) -> Result<Vec<Difference>> {
    let run_in_session =
        |spec| workspace::with_session(&case.dirs, &case.fixtures, || run_command(spec, case));
    let [old, new] = case.specs.each_ref().map(run_in_session);
    let mut old = old??;
    let mut new = new??;
    // A shell exits with 126 or 127 when it cannot start a command.
    let did_not_start =
        |result: &CommandResult| matches!(result.process.exit, ProcessExit::Exited(126 | 127));
    if did_not_start(&old) && did_not_start(&new) {
        bail!(
            "neither command starts: {}",
            String::from_utf8_lossy(&old.process.stderr.bytes).trim()
        );
    }
    if compares_json_values {
        respell_json(&mut old, &mut new);
    }
    Ok(find_differences(
        &old,
        &new,
        &case.dirs.session,
        case.time_limit,
    ))
}

fn run_command(spec: &ProcessSpec, case: &PreparedCase) -> Result<CommandResult> {
    let mut command = spec.to_command();
    command.current_dir(&case.dirs.project);
    let process = BoundedCommand::new(command)
        .input(ProcessInput::Bytes(case.stdin.clone()))
        .time_limit(Some(case.time_limit))
        .linger(Duration::from_secs(1))
        .output_cap(OUTPUT_CAP)
        .cleanup(Cleanup::Always { grace: None })
        .run()
        .with_context(|| format!("cannot start {}", spec.program.display()))?;
    Ok(CommandResult {
        process,
        tree: tree::snapshot(&case.dirs.session),
    })
}
