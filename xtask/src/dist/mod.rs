//! The packages. `build` compiles for one platform after another, on whatever machine can, and `pack` wraps up all
//! that has been built.

mod build;
mod npm;
mod pack;
mod platform;
mod plugin;
mod staging;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use self::platform::PLATFORMS;

/// Builds the static Linux program as it is packaged, and returns its path.
pub fn linux_program() -> Result<PathBuf> {
    build::build(&PLATFORMS[0], false)?;
    Ok(PLATFORMS[0].program("hookwright"))
}

/// With no platform named, it builds those that the lab can build, and `pack` alone expects all.
pub fn run(arguments: &[String]) -> Result<()> {
    let mut step = None;
    let mut is_debug = false;
    let mut url = "";
    let mut platforms = Vec::new();
    let mut words = arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        match word {
            "build" | "pack" => step = Some(word),
            "--debug" => is_debug = true,
            "--url" => url = words.next().context("--url lacks its value")?,
            name => platforms.push(
                PLATFORMS
                    .iter()
                    .find(|platform| platform.name == name)
                    .with_context(|| format!("no platform is called {name}"))?,
            ),
        }
    }
    if platforms.is_empty() {
        platforms = if step == Some("pack") {
            PLATFORMS.iter().collect()
        } else {
            vec![&PLATFORMS[0], &PLATFORMS[4]]
        };
    }
    if step != Some("pack") {
        for platform in &platforms {
            build::build(platform, is_debug)?;
        }
    }
    if step != Some("build") {
        for platform in &platforms {
            ensure!(
                platform.program("hookwright").exists(),
                "{} has not been built",
                platform.name
            );
        }
        pack::pack(&platforms, url)?;
    }
    Ok(())
}
