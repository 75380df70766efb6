//! The benchmarks. Each measures CPU time as a ratio to a peer or a floor in the same run, against a target.

mod cases;
mod check;
mod context;
mod fast_start;
mod guard;
mod heal;
mod patch;
mod plugins;
mod race;
mod report;
mod run;
mod status;
mod support;
mod trace;
mod translate;

use std::env;
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};

use self::context::{Bench, fresh_copy};
use self::support::json_lines;
use crate::shell::cargo;

type Benchmark = fn(&mut Bench) -> Result<()>;

#[rustfmt::skip]
const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("cases", cases::run),
    ("check", check::run),
    ("fast-start", fast_start::run),
    ("guard", guard::run),
    ("heal", heal::run),
    ("patch", patch::run),
    ("report", report::run),
    ("run", run::run),
    ("status", status::run),
    ("trace", trace::run),
    ("translate", translate::run),
];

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
        binary: fresh_copy(&binary()?, &folder.path().join("hookwright"))?,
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
