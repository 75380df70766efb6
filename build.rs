//! Links the binary at a fixed address on Linux, and statically where the C library allows it. Hosts start it for
//! every tool call, and loading libraries and applying relocations take two thirds of each start.
#![allow(clippy::print_stdout, reason = "cargo reads this program's stdout")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The shared libraries that Rust's standard library asks for.
const LIBRARIES: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
const ARCHIVES: &str = "GROUP(-l:libc.a -l:libm.a -l:libpthread.a -l:libdl.a -l:libgcc.a -l:libgcc_eh.a)";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let is_glibc = variable("TARGET").contains("-linux-gnu");
    if !is_glibc || variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return;
    }
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // A sanitizer's runtime needs the dynamic loader.
    let is_plain = variable("TARGET") == variable("HOST") && variable("CARGO_ENCODED_RUSTFLAGS").is_empty();
    let flags = is_plain.then(|| static_flags(&PathBuf::from(variable("OUT_DIR")))).flatten();
    flags.into_iter().flatten().for_each(|flag| println!("cargo::rustc-link-arg-bins={flag}"));
}

/// A package cannot ask for `crt-static` itself, so linker scripts stand in for the shared libraries. `None` unless
/// a trial program links that way and runs.
fn static_flags(folder: &Path) -> Option<[String; 4]> {
    for library in LIBRARIES {
        fs::write(folder.join(format!("lib{library}.so")), ARCHIVES).ok()?;
    }
    // The standard library names that function weakly, and without it starts programs by the slower `fork`.
    let spawning = "-Wl,-u,posix_spawn_file_actions_addchdir_np".to_owned();
    let flags =
        ["-static".to_owned(), format!("-L{}", folder.to_str()?), spawning, hot_functions_first(folder)?];
    let (source, trial) = (folder.join("trial.rs"), folder.join("trial"));
    fs::write(&source, "fn main() { assert!(std::panic::catch_unwind(|| panic!()).is_err()) }").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(&source).arg("-o").arg(&trial).arg("-Clink-arg=-no-pie");
    rustc.args(flags.iter().map(|flag| format!("-Clink-arg={flag}")));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    (succeeds(&mut rustc) && succeeds(&mut Command::new(&trial))).then_some(flags)
}

/// Spread over the binary, the functions that `check` runs cost it a tenth more, in page faults and cache misses.
fn hot_functions_first(folder: &Path) -> Option<String> {
    let listed =
        if env::var("PROFILE").ok()? == "release" { include_str!("packaging/hot-functions.txt") } else { "" };
    let names = listed.lines().filter(|line| !line.starts_with('#'));
    let sections: String =
        names.map(|name| format!("*(.text.{name}17h* .text.unlikely.{name}17h*)\n")).collect();
    let script = folder.join("order.ld");
    fs::write(&script, format!("SECTIONS {{ .text.hot : {{\n{sections}}} }} INSERT BEFORE .text;\n")).ok()?;
    Some(format!("-T{}", script.to_str()?))
}
