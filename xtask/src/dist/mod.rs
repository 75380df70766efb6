//! The packages. `build` compiles for one platform after another, on whatever machine can, and `pack` wraps up all
//! that has been built.

mod build;
mod npm;
mod pack;
mod plugin;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::shell::repository;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Platform {
    /// As file names have it.
    pub name: &'static str,
    target: &'static str,
    /// As node's `process.platform` has it.
    node_os: &'static str,
}

#[rustfmt::skip]
pub const PLATFORMS: [Platform; 6] = [
    Platform { name: "linux-x64", target: "x86_64-unknown-linux-musl", node_os: "linux" },
    Platform { name: "linux-arm64", target: "aarch64-unknown-linux-musl", node_os: "linux" },
    Platform { name: "macos-x64", target: "x86_64-apple-darwin", node_os: "darwin" },
    Platform { name: "macos-arm64", target: "aarch64-apple-darwin", node_os: "darwin" },
    Platform { name: "windows-x64", target: "x86_64-pc-windows-msvc", node_os: "win32" },
    Platform { name: "windows-arm64", target: "aarch64-pc-windows-msvc", node_os: "win32" },
];

impl Platform {
    fn ending(&self) -> &'static str {
        if self.node_os == "win32" { ".exe" } else { "" }
    }

    /// What `build` hands to `pack`: both programs, and the wheel.
    fn built(&self) -> PathBuf {
        repository().join("target/built").join(self.name)
    }

    fn program(&self, name: &str) -> PathBuf {
        self.built().join(format!("{name}{}", self.ending()))
    }
}

/// The static Linux build, as it is packaged.
pub fn linux_program() -> Result<PathBuf> {
    build::build(&PLATFORMS[0], false)?;
    Ok(PLATFORMS[0].program("hookwright"))
}

/// With no platform named, those that the lab can build.
pub fn run(arguments: &[String]) -> Result<()> {
    let (mut step, mut is_debug, mut url, mut platforms) = (None, false, "", Vec::new());
    let mut words = arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        match word {
            "build" | "pack" => step = Some(word),
            "--debug" => is_debug = true,
            "--url" => url = words.next().context("--url lacks its value")?,
            name => platforms.push(
                PLATFORMS
                    .iter()
                    .find(|it| it.name == name)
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
        platforms
            .iter()
            .try_for_each(|platform| build::build(platform, is_debug))?;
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
