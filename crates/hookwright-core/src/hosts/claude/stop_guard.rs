//! What `guard stop` keeps from stop-guard, the older tool for Claude Code that it replaces.

use std::path::{Path, PathBuf};

use hookwright_protocol::HostName;

/// The one host that stop-guard serves. `--scan` reads its transcripts, and `--self-test` names its shell tool.
pub const HOST: HostName = HostName::Claude;

/// The log's path when no variable names one. `CLAUDE_CONFIG_DIR` does not move it.
pub fn default_log_path(home: &Path) -> PathBuf {
    home.join(".claude").join("stop-guard.log")
}
