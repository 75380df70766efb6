//! The operating systems, as a value, so that each one's rules can be tested on any other.

/// An operating system that hosts run on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Os {
    Linux,
    Macos,
    Windows,
}

impl Os {
    /// The system that this binary was built for. Other Unix systems count as Linux.
    pub const CURRENT: Os = if cfg!(windows) {
        Os::Windows
    } else if cfg!(target_os = "macos") {
        Os::Macos
    } else {
        Os::Linux
    };

    pub fn as_str(self) -> &'static str {
        match self {
            Os::Linux => "linux",
            Os::Macos => "macos",
            Os::Windows => "windows",
        }
    }

    /// The file name of the native program `name`.
    pub fn executable_name(self, name: &str) -> String {
        if self == Os::Windows {
            format!("{name}.exe")
        } else {
            name.to_owned()
        }
    }
}
