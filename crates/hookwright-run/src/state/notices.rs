//! Remembers which host sessions have had their one notice.

use std::fs::{self, File};
use std::io::ErrorKind;

use super::{State, file_name_for, remove_stale};

impl State {
    /// Whether the caller is the first to ask in `session`; `None` if this folder cannot keep count.
    pub fn claim_notice(&self, session: &str) -> Option<bool> {
        let folder = self.dir.join("notices");
        fs::create_dir_all(&folder).ok()?;
        match File::create_new(folder.join(file_name_for(session))) {
            Ok(_) => {
                remove_stale(&folder);
                Some(true)
            }
            Err(error) => (error.kind() == ErrorKind::AlreadyExists).then_some(false),
        }
    }
}
