//! Where a host takes hookwright's own hooks and its skill.

use std::path::PathBuf;

pub struct InstallPaths {
    /// The file that gets the hooks.
    pub hooks_file: PathBuf,
    /// The manifest that makes a plugin of that file's folder. With none, the file is the user's own.
    pub manifest: Option<PathBuf>,
    pub skill: PathBuf,
    /// The event of each prompt.
    pub prompt_event: &'static str,
    /// The events at which a turn ends.
    pub stop_events: &'static [&'static str],
}
