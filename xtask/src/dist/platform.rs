//! The platforms that packages are made for.

use std::path::PathBuf;

use crate::shell::repository;

pub struct Platform {
    /// The platform's name in the names of packages and programs.
    pub name: &'static str,
    pub target: &'static str,
    /// The value of node's `process.platform`.
    pub node_os: &'static str,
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
    pub fn exe_suffix(&self) -> &'static str {
        if self.node_os == "win32" { ".exe" } else { "" }
    }

    /// The folder that `build` hands to `pack`: both programs, and the wheel.
    pub fn build_folder(&self) -> PathBuf {
        repository().join("target/built").join(self.name)
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.build_folder()
            .join(format!("{name}{}", self.exe_suffix()))
    }
}
