//! What every benchmark is given: the binary to measure, and the record of missed targets.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::support::Sandbox;

/// The binary under measurement, and the targets that it has missed so far.
pub struct Bench {
    pub binary: PathBuf,
    pub missed: Vec<String>,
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

/// A new copy, such as an installer makes. How a file came into the page cache changes its start by a tenth.
pub fn fresh_copy(program: &Path, destination: &Path) -> Result<PathBuf> {
    fs::copy(program, destination).with_context(|| format!("cannot copy {}", program.display()))?;
    Ok(destination.to_owned())
}
