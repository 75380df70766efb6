//! Remembers which host sessions have had their one notice.

use std::fs::File;
use std::io::ErrorKind;

use super::dir::StateDir;
use super::ownership::{create_folders, inherit_owner};
use super::storage::{file_name_for, remove_stale};

impl StateDir {
    /// Whether the caller is the first to ask in `session`; `None` if this folder cannot keep count.
    pub fn claim_notice(&self, session: &str) -> Option<bool> {
        let folder = self.dir.join("notices");
        create_folders(&folder).ok()?;
        let claim = folder.join(file_name_for(session));
        match File::create_new(&claim) {
            Ok(_) => {
                inherit_owner(&claim, &folder);
                remove_stale(&folder);
                Some(true)
            }
            Err(error) => (error.kind() == ErrorKind::AlreadyExists).then_some(false),
        }
    }
}
