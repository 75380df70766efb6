//! Reads a file's mode, identity, first bytes and real path, in the same way on every system.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use hookwright_protocol::Os;
use serde::{Deserialize, Serialize};

use crate::environment::Environment;

/// The permission bits, which Windows does not have.
pub fn mode(metadata: &Metadata) -> Option<u32> {
    cfg_select! {
        unix => { Some(std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777) }
        _ => {{
            let _ = metadata;
            None
        }}
    }
}

/// Sets the permission bits; does nothing on Windows.
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    cfg_select! {
        unix => { fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)) }
        _ => {{
            let _ = (path, mode);
            Ok(())
        }}
    }
}

/// A folder of this user's alone among the temporary files, for when the state folder cannot be written.
pub(crate) fn private_temp_folder(environment: &Environment) -> Option<PathBuf> {
    cfg_select! {
        unix => {{
            use std::os::unix::fs::{DirBuilderExt, MetadataExt};
            let user = rustix::process::geteuid().as_raw();
            let temp = environment.var("TMPDIR").map_or(Path::new("/tmp"), Path::new);
            let folder = temp.join(format!("hookwright-{user}"));
            let _ = fs::DirBuilder::new().mode(0o700).create(&folder);
            let metadata = fs::symlink_metadata(&folder).ok()?;
            (metadata.is_dir() && metadata.uid() == user && metadata.mode() & 0o077 == 0).then_some(folder)
        }}
        _ => { Some(Path::new(environment.var("TEMP").or(environment.var("TMP"))?).join("hookwright")) }
    }
}

/// Enough about a file to notice that it was replaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    size: u64,
    modified: u64,
    inode: u64,
    mode: Option<u32>,
}

impl Identity {
    pub fn read(path: &Path) -> Option<Identity> {
        let metadata = program_metadata(path)?;
        let modified = metadata
            .modified()
            .ok()
            .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let inode = cfg_select! {
            unix => { std::os::unix::fs::MetadataExt::ino(&metadata) }
            _ => { std::os::windows::fs::MetadataExt::creation_time(&metadata) }
        };
        let modified = modified.map_or(0, |since| since.as_nanos() as u64);
        Some(Identity {
            size: metadata.len(),
            modified,
            inode,
            mode: mode(&metadata),
        })
    }

    /// As one number, the same in every release.
    pub fn digest(self) -> u64 {
        let parts = [
            self.size,
            self.modified,
            self.inode,
            self.mode.unwrap_or(0).into(),
        ];
        parts.into_iter().fold(1, |hash: u64, part| {
            (hash ^ part)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .rotate_left(29)
        })
    }
}

/// A Microsoft Store alias is a link that refuses to be followed, yet starts.
fn program_metadata(path: &Path) -> Option<Metadata> {
    match fs::metadata(path) {
        Err(error) if Os::CURRENT == Os::Windows && error.kind() != io::ErrorKind::NotFound => {
            fs::symlink_metadata(path).ok()
        }
        followed => followed.ok(),
    }
}

/// Whether `path` is a file that the system would agree to start.
pub(crate) fn is_program(path: &Path) -> bool {
    program_metadata(path).is_some_and(|metadata| {
        !metadata.is_dir() && mode(&metadata).is_none_or(|bits| bits & 0o111 != 0)
    })
}

/// Whether this user may start it from where it lies, which its owner or a `noexec` mount can forbid.
pub fn may_execute(path: &Path) -> bool {
    let is_allowed = cfg_select! {
        unix => { rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok() }
        _ => { true }
    };
    is_allowed && is_program(path)
}

/// `path` with links resolved, and on Windows without the `\\?\` prefix, which would make it differ from other paths to the file.
pub fn real_path(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The first bytes of a file: enough for a shebang or a binary's header.
pub fn read_head(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(512);
    File::open(path)?.take(512).read_to_end(&mut head)?;
    Ok(head)
}

/// `C:/x` for Git Bash's `/c/x`, which a native program would look for under the current drive.
pub fn git_bash_to_windows_path(path: &str) -> Option<String> {
    match path.as_bytes() {
        [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => Some(format!(
            "{}:{}",
            drive.to_ascii_uppercase() as char,
            &path[2..]
        )),
        _ => None,
    }
}
