//! Sorts the programs that a hook may name.

use hookwright_protocol::{Runtime, program_name};

/// Programs that only run code, beside those that hookwright probes.
const OTHER_RUNTIMES: [&str; 4] = ["bun", "deno", "uv", "tsx"];

/// Each belongs to one system. Behind a condition, that condition has almost always asked for the system.
#[rustfmt::skip]
const OS_SPECIFIC_TOOLS: [&str; 24] = [
    "osascript", "afplay", "say", "open", "pbcopy", "pbpaste", "sw_vers", "terminal-notifier", "md5", "gtimeout", "gdate",
    "security", "notify-send", "paplay", "aplay", "xdg-open", "xclip", "md5sum", "cygpath", "wslpath", "cmd", "taskkill",
    "tasklist", "start",
];

pub fn is_runtime(name: &str) -> bool {
    Runtime::from_program(name).is_some() || OTHER_RUNTIMES.contains(&name)
}

pub fn is_os_specific_tool(name: &str) -> bool {
    OS_SPECIFIC_TOOLS.contains(&&*program_name(name))
}
