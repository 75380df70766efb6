//! Tells which shell `/bin/sh` is.

use std::path::Path;

use hookwright_protocol::Os;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShImplementation {
    Dash,
    /// A current bash in POSIX mode, as on Fedora, Arch and in Git for Windows.
    Bash,
    /// macOS's bash 3.2 in POSIX mode, to which `<(...)` is a syntax error.
    MacosBash,
    /// Busybox's ash, as on Alpine, which knows `[[`, `source`, `<(...)` and more of bash than dash does.
    Busybox,
    Unknown,
}

impl ShImplementation {
    /// What a fresh install of the system has.
    pub fn default_for(os: Os) -> Self {
        match os {
            Os::Linux => Self::Dash,
            Os::Macos => Self::MacosBash,
            Os::Windows => Self::Bash,
        }
    }

    /// What the system whose top folder is `root` has, going by its links. Nothing is started.
    pub fn detect(os: Os, root: &Path) -> Self {
        let link = match os {
            Os::Windows => return Self::Bash,
            // macOS's /bin/sh starts the shell that this link names.
            Os::Macos => root.join("private/var/select/sh"),
            Os::Linux => root.join("bin/sh"),
        };
        let shell = link.canonicalize().unwrap_or_default();
        let name = shell.file_name().unwrap_or_default().to_string_lossy();
        // An image may hold a copy or a hard link, which has the size of its original.
        let size = |file: &Path| file.metadata().map(|metadata| metadata.len()).ok();
        let is_shell = |other: &str| {
            name.starts_with(other)
                || (name == "sh" && size(&shell) == size(&root.join("bin").join(other)))
        };
        if os == Os::Macos && (name.is_empty() || is_shell("bash")) {
            Self::MacosBash
        } else if is_shell("bash") {
            Self::Bash
        } else if is_shell("dash") {
            Self::Dash
        } else if is_shell("busybox") {
            Self::Busybox
        } else {
            Self::Unknown
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn sh_is_known_by_the_file_behind_it() {
        let behind = |name: &str, link: fn(&Path, &Path) -> std::io::Result<()>| {
            let root = tempfile::tempdir().unwrap();
            let bin = root.path().join("bin");
            std::fs::create_dir(&bin).unwrap();
            std::fs::write(bin.join(name), name).unwrap();
            link(&bin.join(name), &bin.join("sh")).unwrap();
            ShImplementation::detect(Os::Linux, root.path())
        };
        for (name, sh) in [
            ("dash", ShImplementation::Dash),
            ("bash", ShImplementation::Bash),
            ("busybox", ShImplementation::Busybox),
            ("mksh", ShImplementation::Unknown),
        ] {
            assert_eq!(
                behind(name, |shell, sh| std::os::unix::fs::symlink(shell, sh)),
                sh
            );
            assert_eq!(behind(name, |shell, sh| std::fs::hard_link(shell, sh)), sh);
        }
        assert_eq!(
            ShImplementation::detect(Os::Macos, Path::new("/nowhere")),
            ShImplementation::MacosBash
        );
    }
}
