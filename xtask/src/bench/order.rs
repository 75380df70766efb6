//! Lists the functions that `check` runs, which `build.rs` has the linker lay side by side.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::release_build;
use super::support::{Sandbox, feed, find_tool, shared};
use crate::shell::repository;

const HEADING: &str = "# Written by `cargo xtask order`. A name that is out of date does no harm.\n";

pub fn run() -> Result<()> {
    let (sandbox, binary) = (Sandbox::new(), release_build(&["--", "-Cstrip=none"])?);
    let mut traced = sandbox.command(find_tool("valgrind").context("valgrind is not installed")?);
    traced.args(["--tool=callgrind", "--demangle=no", "--compress-strings=no", "--callgrind-out-file=calls"]);
    feed(traced.arg(&binary).arg("check").arg(shared().join("corpus/fifteen-faults")), "").exits(1);
    let calls = sandbox.project.read("calls");
    // A recursive call has its depth after an apostrophe.
    let called: BTreeSet<_> =
        calls.lines().filter_map(|line| line.strip_prefix("fn=")?.split('\'').next()).collect();

    let symbols =
        Command::new("nm").arg("--format=just-symbols").arg(&binary).output().context("cannot start nm")?;
    let all = count_by_name(str::from_utf8(&symbols.stdout)?.lines());
    let mut hot: Vec<_> = count_by_name(called).into_iter().collect();
    ensure!(!hot.is_empty(), "no function of {} has a name that the linker can match", binary.display());
    // A generic function's name brings its idle instances along, so those names come last.
    hot.sort_by_key(|(name, instances)| all.get(name).unwrap_or(&0) / instances);
    let lines: String = hot.iter().map(|(name, _)| format!("{name}\n")).collect();
    Ok(fs::write(repository().join("packaging/hot-functions.txt"), HEADING.to_owned() + &lines)?)
}

/// Rust's symbols without their hashes, which differ from one build to the next.
fn count_by_name<'a>(symbols: impl IntoIterator<Item = &'a str>) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    for (name, _) in
        symbols.into_iter().filter(|it| it.starts_with("_ZN")).filter_map(|it| it.rsplit_once("17h"))
    {
        *counts.entry(name).or_default() += 1;
    }
    counts
}
