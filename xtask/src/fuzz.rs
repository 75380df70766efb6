//! Builds the binary as a libFuzzer program, and runs each target of `src/fuzz`. It needs a C++ compiler.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{self, cargo, repository};

/// Naming the target keeps the flags from build scripts.
const TARGET: &str = "x86_64-unknown-linux-gnu";
const FLAGS: &str = "--cfg fuzzing -Cdebug-assertions -Copt-level=1 -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=4 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares";

/// An input that fails is saved among the target's inputs, where `cargo test` replays it.
pub fn run(seconds: &str) -> Result<()> {
    let folder = repository().join("target/fuzz");
    shell::run(
        cargo()
            .args([
                "build",
                "--bin",
                "hookwright",
                "--target",
                TARGET,
                "--target-dir",
            ])
            .arg(&folder)
            .env("RUSTFLAGS", FLAGS),
    )?;
    for inputs in fs::read_dir(repository().join("src/fuzz/inputs"))? {
        let (name, inputs) = inputs.map(|entry| (entry.file_name(), entry.path()))?;
        let corpus = folder.join("corpus").join(&name);
        fs::create_dir_all(&corpus)?;
        let mut fuzzer = Command::new(folder.join(TARGET).join("debug/hookwright"));
        fuzzer
            .env("FUZZ_TARGET", &name)
            .args([&corpus, &inputs])
            .arg(format!("-artifact_prefix={}/", inputs.display()));
        fuzzer.args([
            &format!("-max_total_time={seconds}"),
            "-timeout=10",
            "-verbosity=0",
            "-print_final_stats=1",
        ]);
        println!("{}", name.display());
        shell::run(&mut fuzzer).with_context(|| format!("target {}", name.display()))?;
    }
    Ok(())
}
