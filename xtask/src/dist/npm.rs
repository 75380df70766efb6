//! The npm packages: one for each platform, and one that depends on whichever fits. None has an install script.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::platform::{PLATFORMS, Platform};
use super::staging::{copy_program, staging_folder};
use crate::shell::{repository, run};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) fn pack(platforms: &[&Platform], out: &Path) -> Result<()> {
    for platform in platforms {
        let folder = staging_folder()?;
        let cpu = platform.name.rsplit('-').next();
        copy_program(
            &platform.program("hookwright"),
            &folder.join(format!("hookwright{}", platform.exe_suffix())),
        )?;
        npm_pack(
            &folder,
            &format!("hookwright-{}", platform.name),
            json!({"os": [platform.node_os], "cpu": [cpu]}),
            out,
        )?;
    }
    let folder = staging_folder()?;
    copy_program(
        &repository().join("packaging/npx.js"),
        &folder.join("npx.js"),
    )?;
    let all: Map<_, _> = PLATFORMS
        .iter()
        .map(|platform| (format!("hookwright-{}", platform.name), VERSION.into()))
        .collect();
    npm_pack(
        &folder,
        "hookwright",
        json!({"bin": {"hookwright": "npx.js"}, "optionalDependencies": all}),
        out,
    )
}

fn npm_pack(folder: &Path, name: &str, mut manifest: Value, out: &Path) -> Result<()> {
    let shared = [
        ("name", name),
        ("version", VERSION),
        ("description", env!("CARGO_PKG_DESCRIPTION")),
        ("license", env!("CARGO_PKG_LICENSE")),
    ];
    for (key, value) in shared {
        manifest[key] = value.into();
    }
    fs::write(folder.join("package.json"), format!("{manifest:#}\n"))?;
    run(Command::new("npm")
        .args(["pack", "--silent", "--pack-destination"])
        .arg(out)
        .current_dir(folder))
}
