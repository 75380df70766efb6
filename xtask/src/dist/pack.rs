//! Makes a release's files of the programs that have been built.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::{PLATFORMS, Platform, npm, plugin};
use crate::shell::{fresh_folder, repository, run};

/// `url` is where the files will be, for the install scripts.
pub(super) fn pack(platforms: &[&Platform], url: &str) -> Result<()> {
    let out = fresh_folder(repository().join("target/dist"))?;
    for platform in platforms {
        archive(platform, &out)?;
        fs::copy(
            platform.program("hookwright-run"),
            out.join(format!(
                "hookwright-run-{}{}",
                platform.name,
                platform.ending()
            )),
        )?;
        for wheel in files_in(&platform.built())?
            .iter()
            .filter(|path| path.extension().is_some_and(|it| it == "whl"))
        {
            fs::copy(wheel, out.join(wheel.file_name().unwrap_or_default()))?;
        }
    }
    npm::pack(platforms, &out)?;
    plugin::pack(platforms, &out)?;
    for name in ["install.sh", "install.ps1"] {
        let script = fs::read_to_string(repository().join("packaging").join(name))?;
        fs::write(out.join(name), script.replace("@RELEASE@", url))?;
    }
    let mut sums = String::new();
    for path in files_in(&out)? {
        sums.extend(
            Sha256::digest(fs::read(&path)?)
                .iter()
                .map(|byte| format!("{byte:02x}")),
        );
        sums += &format!("  {}\n", path.file_name().unwrap_or_default().display());
    }
    fs::write(out.join("SHA256SUMS"), sums)?;
    let absent = PLATFORMS
        .iter()
        .map(|it| it.name)
        .filter(|name| platforms.iter().all(|it| it.name != *name));
    println!("packed into {}", out.display());
    absent.for_each(|name| println!("not built: {name}"));
    Ok(())
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

/// An empty folder in which to lay a package out, with the licences.
pub(super) fn workbench() -> Result<PathBuf> {
    let folder = fresh_folder(repository().join("target/packing"))?;
    for name in ["LICENSE-APACHE", "LICENSE-MIT", "README.md"] {
        fs::copy(repository().join(name), folder.join(name))?;
    }
    Ok(folder)
}

/// Copies a program. One that has come through a workflow's artifacts has lost its exec bit.
pub(super) fn place_program(from: &Path, to: &Path) -> Result<()> {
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

fn archive(platform: &Platform, out: &Path) -> Result<()> {
    let (folder, name) = (workbench()?, format!("hookwright-{}", platform.name));
    place_program(
        &platform.program("hookwright"),
        &folder.join(format!("hookwright{}", platform.ending())),
    )?;
    match platform.ending() {
        "" => tar(&folder, &out.join(name + ".tar.gz")),
        _ => run(Command::new("zip")
            .arg("-qrX")
            .arg(out.join(name + ".zip"))
            .arg(".")
            .current_dir(folder)),
    }
}
