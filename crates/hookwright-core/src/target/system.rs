//! The kinds of machine that an author's users have.

use std::str::FromStr;

use hookwright_protocol::Os;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum System {
    /// With Git for Windows, and so with its bash.
    Windows,
    WindowsNoBash,
    Macos,
    Linux,
}

impl System {
    pub const ALL: [Self; 4] = [Self::Windows, Self::WindowsNoBash, Self::Macos, Self::Linux];
    /// Those that are judged when none is named.
    pub const DEFAULTS: [Self; 3] = [Self::Windows, Self::Macos, Self::Linux];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Windows => "windows",
            Self::WindowsNoBash => "windows-no-bash",
            Self::Macos => "macos",
            Self::Linux => "linux",
        }
    }

    pub fn os(self) -> Os {
        match self {
            Self::Windows | Self::WindowsNoBash => Os::Windows,
            Self::Macos => Os::Macos,
            Self::Linux => Os::Linux,
        }
    }
}

/// A name that is none of [`System::ALL`].
#[derive(Debug, thiserror::Error)]
#[error("`{name}` is not a system; the systems are {}", System::ALL.map(System::as_str).join(", "))]
pub struct UnknownSystem {
    name: String,
}

impl FromStr for System {
    type Err = UnknownSystem;

    fn from_str(name: &str) -> Result<Self, UnknownSystem> {
        Self::ALL
            .into_iter()
            .find(|system| system.as_str() == name)
            .ok_or_else(|| UnknownSystem { name: name.into() })
    }
}
