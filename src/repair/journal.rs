//! The record of every change to this machine's files. It is written before they are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use hookwright_run::entry::HostName;
use serde::{Deserialize, Serialize};

use super::stored::Format;
use super::{Ids, Registration};
use crate::files::Change;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Journal {
    pub ids: Ids,
    /// The repairs, by real path.
    pub files: BTreeMap<PathBuf, History>,
    /// By host.
    #[serde(default)]
    pub choices: BTreeMap<String, Choices>,
    /// What `install` changed in files that hold hooks, by real path. `restore` leaves these alone.
    #[serde(default)]
    pub registrations: BTreeMap<PathBuf, Registration>,
}

/// What the user decided about one host's hooks, which outlasts the updates of its plugins.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    /// The ids of the hooks that are to stay off.
    pub disabled: BTreeSet<String>,
    /// The repairs that `patch` has made in plugins, and `heal` may therefore make again.
    pub allowed: BTreeSet<String>,
}

impl Format for Journal {
    const NAME: &str = "journal.json";
    const VERSION: u64 = 1;
}

#[derive(Debug, Serialize, Deserialize)]
pub struct History {
    pub host: String,
    /// Oldest first. Between two of them somebody else may have changed the file.
    pub changes: Vec<Record>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<Pair<Content>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Pair<u32>>,
    /// The file was removed from below this folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed_below: Option<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Pair<T> {
    pub before: T,
    pub after: T,
}

/// A file's bytes. Text stays readable, so that it can be recovered by hand.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "Spelt", try_from = "Spelt")]
pub struct Content(pub Vec<u8>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Spelt {
    Text(String),
    Base64(String),
}

impl From<Content> for Spelt {
    fn from(content: Content) -> Self {
        String::from_utf8(content.0)
            .map_or_else(|not| Self::Base64(BASE64_STANDARD.encode(not.as_bytes())), Self::Text)
    }
}

impl TryFrom<Spelt> for Content {
    type Error = base64::DecodeError;

    fn try_from(spelt: Spelt) -> Result<Self, Self::Error> {
        match spelt {
            Spelt::Text(text) => Ok(Self(text.into())),
            Spelt::Base64(digits) => BASE64_STANDARD.decode(digits).map(Self),
        }
    }
}

impl Journal {
    pub fn choices_for(&self, host: HostName) -> Choices {
        self.choices.get(host.as_str()).cloned().unwrap_or_default()
    }

    /// Drops the past of files that are gone for good, as a plugin's old versions are.
    pub fn forget_deleted(&mut self) {
        self.files.retain(|path, history| {
            let anchor = history.changes.last().and_then(|record| record.removed_below.as_ref());
            anchor.unwrap_or(path).try_exists().unwrap_or(true)
        });
    }

    pub fn record(&mut self, host: HostName, path: &Path, change: &Change) {
        let bytes = change
            .bytes
            .as_ref()
            .map(|it| Pair { before: Content(it.before.to_vec()), after: Content(it.after.to_vec()) });
        let mode = change.mode.as_ref().map(|it| Pair { before: it.before, after: it.after });
        let new = || History { host: host.as_str().into(), changes: Vec::new() };
        let changes = &mut self.files.entry(path.to_owned()).or_insert_with(new).changes;
        // A change that starts where the last one did means that the last was never made, or was wiped since.
        let starts_alike = |last: &mut Record| {
            last.bytes.as_ref().map(|it| &it.before.0) == bytes.as_ref().map(|it| &it.before.0)
                && last.mode.as_ref().map(|it| it.before) == mode.as_ref().map(|it| it.before)
        };
        changes.pop_if(starts_alike);
        changes.push(Record { bytes, mode, removed_below: change.removes_below.clone() });
    }
}
