//! The journal's record of the hooks that `install` added to a file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::content::JournalContent;

/// What `install` did to one file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Registration {
    pub host: String,
    /// The config folder for which it was done.
    #[serde(default)]
    pub folder: Option<PathBuf>,
    /// `None` for a file that was not there.
    pub before: Option<JournalContent>,
    pub after: JournalContent,
    /// The hooks that `install` removed, which `uninstall` puts back.
    pub displaced: Vec<MatcherGroup>,
}

/// One item of an event's list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MatcherGroup {
    pub event: String,
    pub group: Value,
}
