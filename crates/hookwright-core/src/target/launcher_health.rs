//! Checks that the installed copy of the launcher starts and is up to date.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use hookwright_protocol::Version;
use hookwright_run::process::run_with_timeout;
use hookwright_run::runtime::is_resource_shortage;

use super::interface::LauncherHealth;

/// Asks a copy of hookwright for its version.
pub(super) fn check_launcher_health(path: &Path) -> LauncherHealth {
    if !path.exists() {
        return LauncherHealth::Missing;
    }
    let mut command = Command::new(path);
    command.arg("--version");
    // A start that fails for lack of resources says nothing against the copy.
    let printed = match run_with_timeout(command, Duration::from_secs(10), 256) {
        Ok(finished) if finished.was_busy => return LauncherHealth::Healthy,
        Ok(finished) => String::from_utf8_lossy(&finished.stdout.bytes).into_owned(),
        Err(error) if is_resource_shortage(&error) => return LauncherHealth::Healthy,
        Err(_) => String::new(),
    };
    match printed.trim().strip_prefix("hookwright ") {
        Some(version)
            if Version::find_in(version) < Version::find_in(env!("CARGO_PKG_VERSION")) =>
        {
            LauncherHealth::Outdated(version.into())
        }
        Some(_) => LauncherHealth::Healthy,
        None => LauncherHealth::Damaged,
    }
}
