//! Checks the two rules of the code's layout that the compiler cannot: no circle of imports between files, and no
//! host's names outside that host's own code.

mod circles;
mod host_names;
mod source;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::shell::repository;

pub fn run() -> Result<()> {
    let mut faults = Vec::new();
    for root in crate_roots()? {
        let modules = source::read_crate(&root, &|path| {
            fs::read_to_string(repository().join(path)).ok()
        })?;
        faults.extend(circles::find(&modules));
        faults.extend(host_names::find(&modules));
    }
    for fault in &faults {
        println!("{fault}");
    }
    ensure!(
        faults.is_empty(),
        "the layout has {} faults: see \"Invariants\" in docs/architecture.md",
        faults.len()
    );
    Ok(())
}

fn crate_roots() -> Result<Vec<PathBuf>> {
    let mut roots = vec!["src/main.rs".into(), "xtask/src/main.rs".into()];
    for entry in fs::read_dir(repository().join("crates"))? {
        let folder = PathBuf::from("crates").join(entry?.file_name());
        roots.push(folder.join("src/lib.rs"));
    }
    roots.sort();
    Ok(roots)
}
