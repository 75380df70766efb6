//! `parity`: two commands on the same cases, which must do the same.

mod command;
mod normalise;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use hookwright_core::fs::Files;
use hookwright_core::hosts::runtime::SessionDirs;
use hookwright_core::hosts::{HOSTS, SearchRoots};
use hookwright_run::process::{
    BoundedCommand, Cleanup, ProcessExit, ProcessInput, ProcessOutput, ProcessSpec,
};
use hookwright_run::runtime::RuntimeFinder;

use super::case::{self, Case};
use super::event_input::{EventInput, Fixtures};
use super::names;
use super::plan::{DEFAULT_TIMEOUT, OUTPUT_CAP};
use super::tree::{self, TreeContent, TreeEntry};
use super::workspace::{self, TempWorkspace};

pub struct ParityOptions<'a> {
    /// The old command and the new one.
    pub commands: [&'a str; 2],
    pub cases: &'a Path,
    pub options: case::CaseOptions<'a>,
}

pub struct ParityReport {
    pub cases: Vec<CaseComparison>,
    /// How many daemons the commands left, and hookwright ended.
    pub orphans: usize,
}

impl ParityReport {
    pub fn is_equal(&self) -> bool {
        self.cases.iter().all(|case| case.differences.is_empty())
    }
}

pub struct CaseComparison {
    pub name: String,
    pub path: PathBuf,
    pub differences: Vec<Difference>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DifferenceKind {
    Stdout,
    Exit,
    Stderr,
    Tree,
}

#[derive(serde::Serialize)]
pub struct Difference {
    pub axis: DifferenceKind,
    /// For the tree, the file that differs.
    pub file: Option<String>,
    pub old: String,
    pub new: String,
}

/// One case, ready for a worker.
struct PreparedCase {
    starts: [ProcessSpec; 2],
    stdin: Vec<u8>,
    dirs: SessionDirs,
    fixtures: Fixtures,
    time_limit: Duration,
}

struct CommandResult {
    process: ProcessOutput,
    tree: BTreeMap<String, TreeEntry>,
}

pub fn run(request: &ParityOptions<'_>, places: &SearchRoots) -> Result<ParityReport> {
    let (files, here) = (Files::default(), std::env::current_dir()?);
    ensure!(
        request.cases.is_dir(),
        "{} is not a folder",
        request.cases.display()
    );
    let mut cases = case::read_all(request.cases, &files)?;
    ensure!(
        !cases.is_empty(),
        "there are no cases in {}",
        request.cases.display()
    );
    cases.retain(|case| case.is_selected(&request.options));
    ensure!(
        !cases.is_empty(),
        "none of the cases is chosen by the filter"
    );

    let stage = TempWorkspace::open(&places.environment, request.options.jobs)?;
    let finder = RuntimeFinder::uncached(stage.environment().clone(), Vec::new());
    let [old, new] = request
        .commands
        .map(|text| command::ParityCommand::new(text, &here, &finder));
    let commands = [old?, new?];
    let pairs = cases
        .iter()
        .map(|case| prepare_case(case, &commands, request, &stage, &here))
        .collect::<Result<Vec<_>>>()?;
    let results = stage.in_parallel(&pairs, run_and_compare);
    let orphans = stage.close();
    let comparison = |(case, result): (Case, Result<_>)| {
        let differences = result.with_context(|| case.path.display().to_string())?;
        Ok(CaseComparison {
            name: case.name,
            path: case.path,
            differences,
        })
    };
    Ok(ParityReport {
        cases: cases
            .into_iter()
            .zip(results)
            .map(comparison)
            .collect::<Result<_>>()?,
        orphans,
    })
}

fn prepare_case(
    case: &Case,
    commands: &[command::ParityCommand; 2],
    request: &ParityOptions<'_>,
    stage: &TempWorkspace,
    here: &Path,
) -> Result<PreparedCase> {
    let wanted = case.host()?.or(request.options.host);
    let hosts: Vec<_> = HOSTS
        .into_iter()
        .filter(|host| wanted.is_none_or(|name| name == host.name()))
        .collect();
    let (host, event) = match case.event(|name| names::resolve_event(name, &hosts)) {
        Err(_) if case.needs_no_event() => (hosts[0], &hosts[0].events()[0]),
        found => found?,
    };
    let occasion: EventInput = case.event_input(host, event)?;
    let mut scene = stage.new_session_dirs(here, &occasion, &[]);
    for (name, value) in host.runtime().variables(None, &scene) {
        if !occasion.environment.iter().any(|(own, _)| *own == name) {
            scene.environment.set(name, value);
        }
    }
    let args: Vec<_> = occasion
        .args
        .iter()
        .map(|arg| scene.expand_placeholders(arg))
        .collect();
    Ok(PreparedCase {
        starts: commands
            .each_ref()
            .map(|command| command.start(&args, &scene.environment)),
        stdin: occasion
            .stdin
            .fill_placeholders(&scene)
            .bytes(host.runtime(), &occasion.filled_payload(&scene)),
        time_limit: occasion
            .timeout
            .or(request.options.timeout)
            .unwrap_or(DEFAULT_TIMEOUT),
        fixtures: occasion.fixtures,
        dirs: scene,
    })
}

/// Both run in the same folder, one after the other, so that a path in their output is the same too.
fn run_and_compare(pair: &PreparedCase) -> Result<Vec<Difference>> {
    let PreparedCase {
        dirs: scene,
        time_limit,
        ..
    } = pair;
    let play = |start: &ProcessSpec| {
        let mut command = start.to_command();
        command.current_dir(&scene.project);
        let process = BoundedCommand::new(command)
            .input(ProcessInput::Bytes(pair.stdin.clone()))
            .time_limit(Some(*time_limit))
            .linger(Duration::from_secs(1))
            .output_cap(OUTPUT_CAP)
            .cleanup(Cleanup::Always { grace: None })
            .run()
            .with_context(|| format!("cannot start {}", start.program.display()))?;
        anyhow::Ok(CommandResult {
            process,
            tree: tree::snapshot(&scene.session),
        })
    };
    let [old, new] = pair
        .starts
        .each_ref()
        .map(|start| workspace::with_session(scene, &pair.fixtures, || play(start)));
    let (old, new) = (old??, new??);
    let (one, other) = (&old.process, &new.process);
    if let (ProcessExit::Exited(126 | 127), ProcessExit::Exited(126 | 127)) = (one.exit, other.exit)
    {
        bail!(
            "neither command starts: {}",
            String::from_utf8_lossy(&one.stderr.bytes).trim()
        );
    }

    let differ = |axis, old, new| Difference {
        axis,
        file: None,
        old,
        new,
    };
    let (mut differences, endings) = (
        Vec::new(),
        [&old, &new].map(|side| describe_exit(&side.process, *time_limit)),
    );
    // Two commands that were both cut off have not been shown to do the same.
    if endings[0] != endings[1] || is_cut_off(&old.process) {
        let [old, new] = endings;
        differences.push(differ(DifferenceKind::Exit, old, new));
    }
    if is_cut_off(&old.process) || is_cut_off(&new.process) {
        return Ok(differences);
    }
    if one.stdout.bytes != other.stdout.bytes {
        differences.insert(
            0,
            differ(
                DifferenceKind::Stdout,
                escape_invalid_utf8(&one.stdout.bytes),
                escape_invalid_utf8(&other.stdout.bytes),
            ),
        );
    }
    let [old_text, new_text] =
        [&old, &new].map(|side| normalise::normalised_stderr(&side.process, &scene.session));
    if one.stderr.bytes != other.stderr.bytes && old_text != new_text {
        differences.push(differ(
            DifferenceKind::Stderr,
            escape_invalid_utf8(&old_text),
            escape_invalid_utf8(&new_text),
        ));
    }
    for name in old
        .tree
        .keys()
        .chain(new.tree.keys())
        .collect::<BTreeSet<_>>()
    {
        let [one, other] = [&old, &new].map(|side| side.tree.get(name));
        if one != other {
            differences.push(Difference {
                file: Some(name.clone()),
                ..differ(
                    DifferenceKind::Tree,
                    describe_tree_entry(one),
                    describe_tree_entry(other),
                )
            });
        }
    }
    Ok(differences)
}

fn is_cut_off(process: &ProcessOutput) -> bool {
    process.exit == ProcessExit::TimedOut || process.stdout.dropped + process.stderr.dropped > 0
}

fn describe_exit(process: &ProcessOutput, time_limit: Duration) -> String {
    match process.exit {
        ProcessExit::Exited(code) if !is_cut_off(process) => code.to_string(),
        ProcessExit::Signalled(signal) => format!("signal {signal}"),
        ProcessExit::TimedOut if process.elapsed >= time_limit => {
            format!("cut off after {time_limit:?}")
        }
        _ => "cut off for flooding its output".into(),
    }
}

/// Bytes as text, in which those that are not UTF-8 can still be told apart.
fn escape_invalid_utf8(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect()
}

fn describe_tree_entry(entry: Option<&TreeEntry>) -> String {
    let Some(TreeEntry { content, mode }) = entry else {
        return "(absent)\n".into();
    };
    let mode = mode
        .map(|mode| format!(", mode {mode:o}"))
        .unwrap_or_default();
    match content {
        TreeContent::Folder => format!("(folder{mode})\n"),
        TreeContent::Bytes(bytes) => format!("(file{mode})\n{}", escape_invalid_utf8(bytes)),
        TreeContent::Large(hash) => format!(
            "(large file{mode}, SHA-256 {})\n",
            hash.iter()
                .map(|byte| format!("{byte:02x}"))
                .collect::<String>()
        ),
        TreeContent::Link(target) => format!("(link to {})\n", target.display()),
        TreeContent::Other => format!("(special or unreadable{mode})\n"),
    }
}
