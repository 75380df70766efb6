//! The benchmarks. Each measures CPU time as a ratio to a peer or a floor in the same run, against a target.

mod cases;
mod check;
mod guard;
mod heal;
mod patch;
mod race;
mod report;
mod run;
mod support;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use self::support::{Sandbox, json_lines};
use crate::shell::cargo;

type Benchmark = fn(&mut Bench) -> Result<()>;

#[rustfmt::skip]
const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("cases", cases::run),
    ("check", check::run),
    ("guard", guard::run),
    ("heal", heal::run),
    ("patch", patch::run),
    ("report", report::run),
    ("run", run::run),
];

/// The binary under measurement, and the targets that it has missed so far.
pub struct Bench {
    pub binary: PathBuf,
    missed: Vec<String>,
}

impl Bench {
    pub fn hookwright(&self, sandbox: &Sandbox, args: &[&str]) -> Command {
        let mut command = sandbox.command(&self.binary);
        command.args(args);
        command
    }

    /// Prints a figure beside its target. A miss fails the run, once every benchmark has had its turn.
    pub fn at_most(&mut self, what: &str, figure: f64, target: f64) {
        let met = figure <= target;
        println!(
            "  {} {what}: {figure:.3} (at most {target})",
            if met { "met   " } else { "MISSED" }
        );
        if !met {
            self.missed.push(what.to_owned());
        }
    }
}

/// Runs the named benchmarks, or all of them.
pub fn run(names: &[String]) -> Result<()> {
    let known: Vec<_> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        bail!(
            "no benchmark is called {unknown}: choose from {}",
            known.join(", ")
        );
    }
    let folder = tempfile::tempdir()?;
    let mut bench = Bench {
        binary: installed(&binary()?, &folder.path().join("hookwright"))?,
        missed: Vec::new(),
    };
    for (name, benchmark) in BENCHMARKS {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            println!("{name}");
            benchmark(&mut bench).with_context(|| format!("benchmark {name}"))?;
        }
    }
    ensure!(
        bench.missed.is_empty(),
        "missed: {}",
        bench.missed.join("; ")
    );
    Ok(())
}

/// A new copy, such as an installer makes. How a file came into the page cache changes its start by a tenth.
fn installed(program: &Path, place: &Path) -> Result<PathBuf> {
    fs::copy(program, place).with_context(|| format!("cannot copy {}", program.display()))?;
    Ok(place.to_owned())
}

/// `$HOOKWRIGHT_BENCH_BINARY`, or a release build such as `cargo install` makes.
fn binary() -> Result<PathBuf> {
    if let Some(named) = env::var_os("HOOKWRIGHT_BENCH_BINARY").map(PathBuf::from) {
        return named
            .canonicalize()
            .with_context(|| format!("HOOKWRIGHT_BENCH_BINARY: {}", named.display()));
    }
    let arguments = [
        "build",
        "--release",
        "--bin=hookwright",
        "--package=hookwright",
        "--message-format=json-render-diagnostics",
    ];
    let build = cargo().args(arguments).stderr(Stdio::inherit()).output()?;
    ensure!(build.status.success(), "the release build failed");
    let messages = json_lines(&String::from_utf8_lossy(&build.stdout));
    let binary = messages
        .iter()
        .find_map(|message| message["executable"].as_str());
    Ok(binary.context("cargo named no binary")?.into())
}
