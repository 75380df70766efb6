//! Disks from which the system starts no program.

use std::path::Path;

/// Known on Linux only. Elsewhere only a start shows it.
pub fn is_on_noexec_mount(place: &Path) -> bool {
    cfg_select! {
        target_os = "linux" => {{
            let found = place.ancestors().find_map(|path| rustix::fs::statvfs(path).ok());
            found.is_some_and(|found| found.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC))
        }}
        _ => {{
            let _ = place;
            false
        }}
    }
}
