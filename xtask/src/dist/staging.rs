//! Lays a package out in a folder, and archives that folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::shell::{fresh_folder, repository, run};

/// An empty folder in which to lay a package out, with the licences.
pub(super) fn staging_folder() -> Result<PathBuf> {
    let folder = fresh_folder(repository().join("target/packing"))?;
    for name in ["LICENSE-APACHE", "LICENSE-MIT", "README.md"] {
        fs::copy(repository().join(name), folder.join(name))?;
    }
    Ok(folder)
}

/// Copies a program. One that has come through a workflow's artifacts has lost its exec bit.
pub(super) fn copy_program(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::copy(from, to)?;
    run(Command::new("chmod").arg("755").arg(to))
}

pub(super) fn tar(folder: &Path, archive: &Path) -> Result<()> {
    run(Command::new("tar")
        .args(["--owner=0", "--group=0", "--sort=name", "-czf"])
        .arg(archive)
        .arg("-C")
        .arg(folder)
        .arg("."))
}
