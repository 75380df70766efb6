//! The list of hosts.

use hookwright_protocol::HostName;

use super::host::Host;
use super::{claude, codex, gemini};

pub const HOSTS: [&dyn Host; 3] = [&claude::Claude, &codex::Codex, &gemini::Gemini];

pub fn host(name: HostName) -> Option<&'static dyn Host> {
    HOSTS.into_iter().find(|host| host.name() == name)
}
