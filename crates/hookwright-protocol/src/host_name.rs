//! The list of hosts.

use std::str::FromStr;

/// A coding agent that runs hooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum HostName {
    Claude,
    Codex,
    Gemini,
}

impl HostName {
    pub const ALL: [HostName; 3] = [HostName::Claude, HostName::Codex, HostName::Gemini];

    pub fn as_str(self) -> &'static str {
        match self {
            HostName::Claude => "claude",
            HostName::Codex => "codex",
            HostName::Gemini => "gemini",
        }
    }
}

impl FromStr for HostName {
    type Err = String;

    fn from_str(name: &str) -> Result<HostName, String> {
        HostName::ALL
            .into_iter()
            .find(|host| host.as_str() == name)
            .ok_or_else(|| {
                format!(
                    "`{name}` is not a host; the hosts are {}",
                    HostName::ALL.map(HostName::as_str).join(", ")
                )
            })
    }
}
