//! The two copies of hookwright that installed hooks start: the launcher in the state folder, and the healer in a
//! host's config folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use hookwright_core::model::Inventory;
use hookwright_core::repair::{
    Journal, LauncherStartError, LockedState, ensure_launcher_installed,
};
use hookwright_protocol::Os;
use hookwright_run::state::{POINTER_FILE, create_folders};

/// The healer's folder, which outlives the state folder.
pub fn healer_folder(inventory: &Inventory) -> PathBuf {
    inventory.config_dir.join("hookwright")
}

pub fn healer_binary(inventory: &Inventory) -> PathBuf {
    healer_binary_in(&inventory.config_dir)
}

fn healer_binary_in(config_folder: &Path) -> PathBuf {
    config_folder
        .join("hookwright")
        .join("bin")
        .join(Os::CURRENT.executable_name("hookwright"))
}

/// Installs the launcher and this host's healer where they are missing or old. Returns the copy that is to run at the
/// start of a session: the healer, or the launcher if no program may start from the host's folder.
pub fn ensure_binary_copies(
    locked: &LockedState,
    inventory: &Inventory,
) -> anyhow::Result<PathBuf> {
    let folder = healer_folder(inventory);
    let healer = healer_binary(inventory);
    let launcher = locked.state.launcher_path();
    let state = locked.state.dir().to_string_lossy();
    if let Some(error) = ensure_launcher_installed(&locked.writer, &launcher)? {
        bail!(error.explain(&launcher));
    }
    for (name, text) in [(POINTER_FILE, &*state), (".gitignore", "*\n")] {
        let path = folder.join(name);
        if std::fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
            let written = create_folders(&folder).and_then(|()| {
                locked
                    .writer
                    .replace(&path, text.as_bytes(), Some(0o644), &|| true)
            });
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    match ensure_launcher_installed(&locked.writer, &healer)? {
        None => Ok(healer),
        Some(LauncherStartError::Forbidden(_)) => Ok(launcher),
        Some(error) => bail!(error.explain(&healer)),
    }
}

/// Replaces the older copies in every config folder that the journal knows, also those that are not in use. One
/// that cannot be replaced refuses the journal, and so changes nothing.
pub fn upgrade_binary_copies(locked: &LockedState, journal: &Journal) {
    let registered = journal
        .registrations
        .values()
        .filter_map(|registration| registration.folder.as_deref());
    let mut copies: Vec<_> = registered
        .map(healer_binary_in)
        .chain([locked.state.launcher_path()])
        .collect();
    copies.sort();
    copies.dedup();
    for copy in copies.iter().filter(|copy| copy.exists()) {
        let _ = ensure_launcher_installed(&locked.writer, copy);
    }
}
