//! Links the binary at a fixed address on Linux. Hosts start it for every tool call, and applying its relocations
//! took half of each start.
#![allow(clippy::print_stdout, reason = "cargo reads this program's stdout")]

fn main() {
    let is = |name: &str, value: &str| {
        std::env::var(format!("CARGO_CFG_TARGET_{name}")).is_ok_and(|own| own == value)
    };
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("OS", "linux") && is("ENV", "gnu") && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
