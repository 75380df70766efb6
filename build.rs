//! Aligns the sections of a program that MinGW links to whole pages. Wine can then map the file, and otherwise reads
//! all of it at each start.

use std::env;
use std::io::{self, Write};

fn main() -> io::Result<()> {
    let mut out = io::stdout();
    writeln!(out, "cargo::rerun-if-changed=build.rs")?;
    if env::var("TARGET").is_ok_and(|target| target.ends_with("windows-gnu")) {
        writeln!(out, "cargo::rustc-link-arg=-Wl,--file-alignment=4096")?;
    }
    Ok(())
}
