//! Makes a release's files of the programs that have been built.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::platform::{PLATFORMS, Platform};
use super::staging::{copy_program, staging_folder, tar};
use super::{npm, plugin};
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
                platform.exe_suffix()
            )),
        )?;
        for wheel in files_in(&platform.build_folder())?
            .iter()
            .filter(|path| path.extension().is_some_and(|extension| extension == "whl"))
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
    println!("packed into {}", out.display());
    for Platform { name, .. } in &PLATFORMS {
        if platforms.iter().all(|built| built.name != *name) {
            println!("not built: {name}");
        }
    }
    Ok(())
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

fn archive(platform: &Platform, out: &Path) -> Result<()> {
    let folder = staging_folder()?;
    let name = format!("hookwright-{}", platform.name);
    copy_program(
        &platform.program("hookwright"),
        &folder.join(format!("hookwright{}", platform.exe_suffix())),
    )?;
    match platform.exe_suffix() {
        "" => tar(&folder, &out.join(name + ".tar.gz")),
        _ => run(Command::new("zip")
            .arg("-qrX")
            .arg(out.join(name + ".zip"))
            .arg(".")
            .current_dir(folder)),
    }
}
