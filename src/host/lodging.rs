//! Where a host takes hookwright's own hooks and its skill.

use std::path::PathBuf;

pub struct Lodging {
    /// The file that gets the hooks.
    pub hooks_file: PathBuf,
    /// The manifest that makes a plugin of that file's folder. With none, the file is the user's own.
    pub manifest: Option<PathBuf>,
    pub skill: PathBuf,
    /// The event of each prompt.
    pub prompt: &'static str,
    /// The events at which a turn ends.
    pub stops: &'static [&'static str],
}
