//! Copies this program to the place from which repaired hooks start it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::Context;
use hookwright_run::runtime::set_mode;
use hookwright_run::state::create_folders;

use super::launcher_check::{LauncherCheck, LauncherStartError, StartOutcome};
use super::write::AtomicWriter;

/// Makes a copy if what is there is missing, damaged or older. `None` once the copy has been seen to start.
pub fn ensure_launcher_installed(
    writer: &AtomicWriter,
    path: &Path,
) -> anyhow::Result<Option<LauncherStartError>> {
    let mut outcome = LauncherCheck::run(path).start;
    if matches!(outcome, StartOutcome::NeedsCopy) {
        copy_self(writer, path)
            .with_context(|| format!("cannot copy hookwright to {}", path.display()))?;
        outcome = LauncherCheck::run(path).start;
    }
    Ok(match outcome {
        StartOutcome::Started => None,
        StartOutcome::NeedsCopy => Some(LauncherStartError::Forbidden(
            "a fresh copy is changed or removed at once".into(),
        )),
        StartOutcome::Failed(reason) => Some(reason),
    })
}

fn copy_self(writer: &AtomicWriter, path: &Path) -> io::Result<()> {
    let current_exe = std::env::current_exe()?;
    create_folders(path.parent().unwrap_or(path))?;
    let copy = || {
        writer.replace_with(path, &|| true, &|temp_file, mut file| {
            io::copy(&mut File::open(&current_exe)?, &mut file)?;
            // The copy keeps the original's time, where the system allows that.
            let _ = current_exe
                .metadata()
                .and_then(|original| file.set_modified(original.modified()?));
            set_mode(temp_file, 0o755)
        })
    };
    // Windows refuses to replace a program that is running, but lets it be renamed.
    let aside = path.with_added_extension("old");
    let _ = fs::remove_file(&aside);
    copy().or_else(|error| match error.kind() {
        ErrorKind::PermissionDenied if fs::rename(path, &aside).is_ok() => {
            copy().inspect_err(|_| drop(fs::rename(&aside, path)))
        }
        _ => Err(error),
    })
}
