//! Chores of the project, run as `cargo xtask CHORE`.
#![allow(clippy::print_stdout, reason = "no host reads this program's stdout")]

mod bench;
mod dist;
mod fuzz;
mod lab;
mod layout;
mod shell;

use anyhow::{Result, bail};

const USAGE: &str = "usage: cargo xtask CHORE

  lab [PART...]     install the linters, the hosts and Wine
  layout            check for circles of imports, and for a host's names outside its folder
  bench [NAME...]   measure speed against its targets
  fuzz [SECONDS]    run each fuzz target for this long
  dist [build|pack] [--debug] [--url URL] [PLATFORM...]
                    make the packages in target/dist";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments
        .split_first()
        .map(|(chore, rest)| (chore.as_str(), rest))
    {
        Some(("lab", parts)) => lab::install(parts),
        Some(("layout", [])) => layout::run(),
        Some(("bench", names)) => bench::run(names),
        Some(("fuzz", rest)) => fuzz::run(rest.first().map_or("180", String::as_str)),
        Some(("dist", rest)) => dist::run(rest),
        _ => bail!(USAGE),
    }
}
