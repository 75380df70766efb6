//! Compiles both programs for one platform, and has maturin make its wheel.

use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};

use super::platform::Platform;
use crate::lab;
use crate::shell::{cargo, fresh_folder, repository, run};

/// The limit for the slim launcher, of which a plugin carries one for each platform.
const MAX_SLIM_BYTES: u64 = 1_500_000;

pub(super) fn build(platform: &Platform, is_debug: bool) -> Result<()> {
    // Only MinGW links for Windows from elsewhere.
    let target = if cfg!(windows) {
        platform.target.into()
    } else {
        platform.target.replace("msvc", "gnu")
    };
    let variable = format!(
        "CARGO_TARGET_{}_RUSTFLAGS",
        target.to_uppercase().replace('-', "_")
    );
    let flags = flags(&target);
    let built = fresh_folder(platform.build_folder())?;
    let cargo_options = |profile| {
        [
            "--locked",
            "--target",
            &target,
            "--profile",
            if is_debug { "dev" } else { profile },
        ]
    };

    let lab_maturin = lab::folder().join("packers/bin/maturin");
    let mut maturin = Command::new(if lab_maturin.exists() {
        lab_maturin
    } else {
        "maturin".into()
    });
    maturin
        .current_dir(repository())
        .arg("build")
        .args(cargo_options("packaged"))
        .arg("--out")
        .arg(&built);
    if target.ends_with("musl") {
        // Being static, it runs with any C library.
        maturin.args([
            "--compatibility",
            "manylinux2014",
            "musllinux_1_1",
            "--auditwheel",
            "skip",
        ]);
    }
    run(maturin.env(&variable, &flags).env_remove("RUSTFLAGS"))?;

    let mut slim = cargo();
    run(slim
        .args(["build", "--package", "hookwright-run"])
        .args(cargo_options("slim"))
        .env(&variable, &flags)
        .env_remove("RUSTFLAGS"))?;
    for (name, profile) in [("hookwright", "packaged"), ("hookwright-run", "slim")] {
        let compiled = repository().join("target").join(&target).join(if is_debug {
            "debug"
        } else {
            profile
        });
        fs::copy(
            compiled.join(format!("{name}{}", platform.exe_suffix())),
            platform.program(name),
        )?;
    }
    let size = platform.program("hookwright-run").metadata()?.len();
    println!("{}: the slim launcher has {size} bytes", platform.name);
    ensure!(
        is_debug || size < MAX_SLIM_BYTES,
        "that is more than {MAX_SLIM_BYTES}"
    );
    Ok(())
}

fn flags(target: &str) -> String {
    let sysroot = lab::folder().join("windows/sysroot");
    let mut flags = Vec::new();
    if sysroot.join("lib/rustlib").join(target).exists() {
        flags.push(format!("--sysroot={}", sysroot.display()));
    }
    // Not every Windows has the Visual C++ runtime.
    if target.ends_with("msvc") {
        flags.push("-Ctarget-feature=+crt-static".into());
    }
    flags.extend(env::var("RUSTFLAGS"));
    flags.join(" ")
}
