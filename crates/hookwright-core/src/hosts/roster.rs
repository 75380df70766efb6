//! The list of hosts.

use hookwright_protocol::HostName;

use super::host::Host;
use super::{claude, codex, copilot, cursor, gemini};

/// In the order of [`HostName::ALL`].
pub const HOSTS: [&dyn Host; HostName::ALL.len()] = [
    &claude::Claude,
    &codex::Codex,
    &gemini::Gemini,
    &copilot::Copilot,
    &cursor::Cursor,
];

pub fn host(name: HostName) -> &'static dyn Host {
    HOSTS[name as usize]
}

/// The hosts whose hooks hookwright runs and writes.
pub fn measured_hosts() -> impl Iterator<Item = &'static dyn Host> {
    HOSTS.into_iter().filter(|host| host.spec().is_measured)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_leads_to_its_host() {
        for name in HostName::ALL {
            assert_eq!(host(name).name(), name);
        }
    }

    #[test]
    fn entries_are_written_for_the_measured_hosts_alone() {
        for host in HOSTS {
            assert_eq!(host.writer().is_some(), host.spec().is_measured);
        }
    }
}
