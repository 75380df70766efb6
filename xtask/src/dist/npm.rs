//! The npm packages: one for each platform, and one that depends on whichever fits. None has an install script.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::pack::{place_program, workbench};
use super::{PLATFORMS, Platform, VERSION};
use crate::shell::{repository, run};

pub(super) fn pack(platforms: &[&Platform], out: &Path) -> Result<()> {
    for platform in platforms {
        let (folder, cpu) = (workbench()?, platform.name.rsplit('-').next());
        place_program(
            &platform.program("hookwright"),
            &folder.join(format!("hookwright{}", platform.ending())),
        )?;
        wrap(
            &folder,
            &format!("hookwright-{}", platform.name),
            json!({"os": [platform.node_os], "cpu": [cpu]}),
            out,
        )?;
    }
    let folder = workbench()?;
    place_program(
        &repository().join("packaging/npx.js"),
        &folder.join("npx.js"),
    )?;
    let all: Map<_, _> = PLATFORMS
        .iter()
        .map(|it| (format!("hookwright-{}", it.name), VERSION.into()))
        .collect();
    wrap(
        &folder,
        "hookwright",
        json!({"bin": {"hookwright": "npx.js"}, "optionalDependencies": all}),
        out,
    )
}

fn wrap(folder: &Path, name: &str, mut manifest: Value, out: &Path) -> Result<()> {
    let shared = [
        ("name", name),
        ("version", VERSION),
        ("description", env!("CARGO_PKG_DESCRIPTION")),
        ("license", env!("CARGO_PKG_LICENSE")),
    ];
    shared
        .into_iter()
        .for_each(|(key, value)| manifest[key] = value.into());
    fs::write(folder.join("package.json"), format!("{manifest:#}\n"))?;
    run(Command::new("npm")
        .args(["pack", "--silent", "--pack-destination"])
        .arg(out)
        .current_dir(folder))
}
