//! Keeps a run as root, such as one under `sudo -E`, from leaving files in a home that its user cannot change.

use std::path::Path;
use std::{fs, io};

/// Gives a new file to the owner of the folder that it is meant for. It does nothing unless this process is root's.
pub fn inherit_owner(file: &Path, folder: &Path) {
    cfg_select! {
        unix => {{
            use std::os::unix::fs::{MetadataExt, lchown};
            if rustix::process::geteuid().is_root()
                && let Ok(folder) = fs::metadata(folder)
                && folder.uid() != 0
            {
                let _ = lchown(file, Some(folder.uid()), Some(folder.gid()));
            }
        }}
        _ => {{
            let _ = (file, folder);
        }}
    }
}

/// Makes a folder and those above it. Each new one belongs to the owner of the one that holds it.
pub fn create_folders(folder: &Path) -> io::Result<()> {
    let missing: Vec<_> = folder
        .ancestors()
        .take_while(|folder| !folder.exists())
        .collect();
    if missing.is_empty() && folder.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    for new in missing.into_iter().rev() {
        inherit_owner(new, new.parent().unwrap_or(new));
    }
    Ok(())
}
