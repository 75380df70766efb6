//! Detects disks from which the system starts no program.

use std::path::Path;

/// Whether `path` is on a disk that is mounted with `noexec`. Always false outside Linux.
pub fn is_on_noexec_mount(path: &Path) -> bool {
    cfg_select! {
        target_os = "linux" => {{
            let stats = path.ancestors().find_map(|ancestor| rustix::fs::statvfs(ancestor).ok());
            stats.is_some_and(|stats| stats.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC))
        }}
        _ => {{
            let _ = path;
            false
        }}
    }
}
