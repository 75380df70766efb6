//! Where the corpus of other people's hook files is kept: outside the repository.

use std::path::{Path, PathBuf};

use super::folder::Folder;

/// `$HOOKWRIGHT_SHARED`, or `../shared`. Read a file with `shared().read("corpus/reports.tsv")`.
pub fn shared() -> Folder {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let repository = package
        .ancestors()
        .find(|folder| folder.join("Cargo.lock").exists())
        .unwrap_or(package);
    let beside = || repository.join("../shared");
    let path = std::env::var_os("HOOKWRIGHT_SHARED").map_or_else(beside, PathBuf::from);
    assert!(
        path.join("corpus").is_dir(),
        "this test needs the corpus, and {} does not hold it: set HOOKWRIGHT_SHARED to the folder that does",
        path.display()
    );
    Folder::new(path)
}
