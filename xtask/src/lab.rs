//! Installs the lab, and the published tools that benchmarks compare with.

use std::env;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{repository, run};

/// `$HOOKWRIGHT_LAB`, or `~/.cache/hookwright-lab`.
pub fn folder() -> PathBuf {
    let default = || {
        env::home_dir()
            .unwrap_or_default()
            .join(".cache/hookwright-lab")
    };
    env::var_os("HOOKWRIGHT_LAB").map_or_else(default, PathBuf::from)
}

pub fn install(parts: &[String]) -> Result<()> {
    ensure!(
        cfg!(all(target_os = "linux", target_arch = "x86_64")),
        "the lab runs on Linux for x86-64 only"
    );
    run(Command::new(repository().join("lab/install.sh"))
        .arg(folder())
        .args(parts))
}

/// The `bin` folder of a virtual environment with this version of a PyPI package, installed on first use.
pub fn peer(package: &str, version: &str) -> Result<PathBuf> {
    let environment = folder().join(format!("peers/{package}-{version}"));
    let bin = environment.join("bin");
    let finished = environment.join("installed");
    if !finished.exists() {
        run(Command::new("python3")
            .args(["-m", "venv", "--clear"])
            .arg(&environment))?;
        run(Command::new(bin.join("pip")).args([
            "install",
            "--quiet",
            &format!("{package}=={version}"),
        ]))?;
        fs::write(finished, "")?;
    }
    Ok(bin)
}
