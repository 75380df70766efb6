//! Copies this program to the place from which repaired hooks start it.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use anyhow::Context;
use hookwright_run::machine::set_mode;

use super::Writer;
use crate::machine::{LauncherHealth, examine_launcher};

/// Copies it only if what is there is missing, damaged or older.
pub fn keep_copy(writer: &Writer, place: &Path) -> anyhow::Result<()> {
    let is_self = std::env::current_exe().is_ok_and(|own| own == place);
    let is_due = !is_self && examine_launcher(place) != LauncherHealth::Sound;
    if is_due { install_launcher(writer, place) } else { Ok(()) }
}

pub fn install_launcher(writer: &Writer, place: &Path) -> anyhow::Result<()> {
    copy_self(writer, place).with_context(|| format!("cannot copy hookwright to {}", place.display()))
}

fn copy_self(writer: &Writer, place: &Path) -> io::Result<()> {
    let own = std::env::current_exe()?;
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    let copy = || {
        writer.place(place, &|| true, &|draft, mut file| {
            io::copy(&mut File::open(&own)?, &mut file)?;
            // By its time and size, a later run knows the copy without starting it.
            let _ = own.metadata().and_then(|own| file.set_modified(own.modified()?));
            set_mode(draft, 0o755)
        })
    };
    // Windows refuses to replace a program that is running, but lets it be renamed.
    let aside = place.with_added_extension("old");
    let _ = fs::remove_file(&aside);
    copy().or_else(|error| match error.kind() {
        io::ErrorKind::PermissionDenied if fs::rename(place, &aside).is_ok() => {
            copy().inspect_err(|_| drop(fs::rename(&aside, place)))
        }
        _ => Err(error),
    })
}
