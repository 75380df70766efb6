//! `parity`: two commands on the same cases, which must do the same.

mod command;
mod noise;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use hookwright_run::machine::Finder;
use hookwright_run::machine::process::{Contained, Containment, Ending, Start};

use super::case::{self, Case};
use super::names;
use super::occasion::{Furniture, Occasion};
use super::plan::{OUTPUT_CAP, PATIENCE};
use super::stage::{self, Stage};
use super::tree::{self, Content, Entry};
use crate::files::Files;
use crate::host::conduct::Scene;
use crate::host::{HOSTS, Places};

pub struct Request<'a> {
    /// The old command and the new one.
    pub commands: [&'a str; 2],
    pub cases: &'a Path,
    pub options: case::Options<'a>,
}

pub struct Report {
    pub cases: Vec<Comparison>,
    /// How many daemons the commands left, and hookwright ended.
    pub orphans: usize,
}

impl Report {
    pub fn is_equal(&self) -> bool {
        self.cases.iter().all(|case| case.differences.is_empty())
    }
}

pub struct Comparison {
    pub name: String,
    pub path: PathBuf,
    pub differences: Vec<Difference>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    Stdout,
    Exit,
    Stderr,
    Tree,
}

#[derive(serde::Serialize)]
pub struct Difference {
    pub axis: Axis,
    /// For the tree, the file that differs.
    pub file: Option<String>,
    pub old: String,
    pub new: String,
}

/// One case, ready for a worker.
struct Pair {
    starts: [Start; 2],
    stdin: Vec<u8>,
    scene: Scene,
    furniture: Furniture,
    time_limit: Duration,
}

struct Side {
    process: Contained,
    tree: BTreeMap<String, Entry>,
}

pub fn run(request: &Request<'_>, places: &Places) -> Result<Report> {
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
    cases.retain(|case| case.is_chosen(&request.options));
    ensure!(
        !cases.is_empty(),
        "none of the cases is chosen by the filter"
    );

    let stage = Stage::open(&places.environment, request.options.jobs)?;
    let finder = Finder::fresh(stage.environment().clone(), Vec::new());
    let [old, new] = request
        .commands
        .map(|text| command::Command::new(text, &here, &finder));
    let commands = [old?, new?];
    let pairs = cases
        .iter()
        .map(|case| pair(case, &commands, request, &stage, &here))
        .collect::<Result<Vec<_>>>()?;
    let results = stage.in_parallel(&pairs, compare);
    let orphans = stage.close();
    let comparison = |(case, result): (Case, Result<_>)| {
        let differences = result.with_context(|| case.path.display().to_string())?;
        Ok(Comparison {
            name: case.name,
            path: case.path,
            differences,
        })
    };
    Ok(Report {
        cases: cases
            .into_iter()
            .zip(results)
            .map(comparison)
            .collect::<Result<_>>()?,
        orphans,
    })
}

fn pair(
    case: &Case,
    commands: &[command::Command; 2],
    request: &Request<'_>,
    stage: &Stage,
    here: &Path,
) -> Result<Pair> {
    let wanted = case.host()?.or(request.options.host);
    let hosts: Vec<_> = HOSTS
        .into_iter()
        .filter(|host| wanted.is_none_or(|name| name == host.name()))
        .collect();
    let (host, event) = match case.event(|name| names::event(name, &hosts)) {
        Err(_) if case.needs_no_event() => (hosts[0], &hosts[0].events()[0]),
        found => found?,
    };
    let occasion: Occasion = case.occasion(host, event)?;
    let mut scene = stage.scene(here, &occasion, &[]);
    for (name, value) in host.conduct().variables(None, &scene) {
        if !occasion.environment.iter().any(|(own, _)| *own == name) {
            scene.environment.set(name, value);
        }
    }
    let args: Vec<_> = occasion.args.iter().map(|arg| scene.fill(arg)).collect();
    Ok(Pair {
        starts: commands
            .each_ref()
            .map(|command| command.start(&args, &scene.environment)),
        stdin: occasion
            .stdin
            .filled(&scene)
            .bytes(host.conduct(), &occasion.payload_in(&scene)),
        time_limit: occasion
            .patience
            .or(request.options.patience)
            .unwrap_or(PATIENCE),
        furniture: occasion.furniture,
        scene,
    })
}

/// Both run in the same folder, one after the other, so that a path in their output is the same too.
fn compare(pair: &Pair) -> Result<Vec<Difference>> {
    let Pair {
        scene, time_limit, ..
    } = pair;
    let play = |start: &Start| {
        let bounds = Containment {
            time_limit: *time_limit,
            linger: Duration::from_secs(1),
            output_cap: OUTPUT_CAP,
            grace: None,
        };
        let mut command = start.command();
        command.current_dir(&scene.project);
        let process = bounds
            .run(command, pair.stdin.clone())
            .with_context(|| format!("cannot start {}", start.program.display()))?;
        anyhow::Ok(Side {
            process,
            tree: tree::read(&scene.session),
        })
    };
    let [old, new] = pair
        .starts
        .each_ref()
        .map(|start| stage::within(scene, &pair.furniture, || play(start)));
    let (old, new) = (old??, new??);
    let (one, other) = (&old.process.finished, &new.process.finished);
    if let (Ending::Exited(126 | 127), Ending::Exited(126 | 127)) = (one.ending, other.ending) {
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
        [&old, &new].map(|side| ending(&side.process, *time_limit)),
    );
    // Two commands that were both cut off have not been shown to do the same.
    if endings[0] != endings[1] || is_cut_off(&old.process) {
        let [old, new] = endings;
        differences.push(differ(Axis::Exit, old, new));
    }
    if is_cut_off(&old.process) || is_cut_off(&new.process) {
        return Ok(differences);
    }
    if one.stdout.bytes != other.stdout.bytes {
        differences.insert(
            0,
            differ(
                Axis::Stdout,
                spell(&one.stdout.bytes),
                spell(&other.stdout.bytes),
            ),
        );
    }
    let [old_text, new_text] =
        [&old, &new].map(|side| noise::without(&side.process, &scene.session));
    if one.stderr.bytes != other.stderr.bytes && old_text != new_text {
        differences.push(differ(Axis::Stderr, spell(&old_text), spell(&new_text)));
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
                ..differ(Axis::Tree, describe(one), describe(other))
            });
        }
    }
    Ok(differences)
}

fn is_cut_off(process: &Contained) -> bool {
    let finished = &process.finished;
    finished.ending == Ending::TimedOut || finished.stdout.dropped + finished.stderr.dropped > 0
}

fn ending(process: &Contained, time_limit: Duration) -> String {
    match process.finished.ending {
        Ending::Exited(code) if !is_cut_off(process) => code.to_string(),
        Ending::Signalled(signal) => format!("signal {signal}"),
        Ending::TimedOut if process.finished.elapsed >= time_limit => {
            format!("cut off after {time_limit:?}")
        }
        _ => "cut off for flooding its output".into(),
    }
}

/// Bytes as text, in which those that are not UTF-8 can still be told apart.
fn spell(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect()
}

fn describe(entry: Option<&Entry>) -> String {
    let Some(Entry { content, mode }) = entry else {
        return "(absent)\n".into();
    };
    let mode = mode
        .map(|mode| format!(", mode {mode:o}"))
        .unwrap_or_default();
    match content {
        Content::Folder => format!("(folder{mode})\n"),
        Content::Bytes(bytes) => format!("(file{mode})\n{}", spell(bytes)),
        Content::Large(hash) => format!(
            "(large file{mode}, SHA-256 {})\n",
            hash.iter()
                .map(|byte| format!("{byte:02x}"))
                .collect::<String>()
        ),
        Content::Link(target) => format!("(link to {})\n", target.display()),
        Content::Other => format!("(special or unreadable{mode})\n"),
    }
}
