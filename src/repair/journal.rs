//! The record of every change to this machine's files. It is written before they are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use hookwright_run::entry::HostName;
use hookwright_run::state::State;
use serde::{Deserialize, Serialize};

use super::{Ids, Store};
use crate::files::{Change, Encoding};

const VERSION: u32 = 1;
const NAME: &str = "journal.json";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Journal {
    version: u32,
    pub ids: Ids,
    /// By real path.
    pub files: BTreeMap<PathBuf, History>,
    /// Why the file on disk was passed over, if it was.
    #[serde(skip)]
    pub damage: Option<String>,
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
    pub fn path(state: &State) -> PathBuf {
        state.dir().join(NAME)
    }

    /// A journal that is missing or damaged reads as empty. One of a newer version is an error.
    pub fn read(state: &State) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            version: u64,
        }
        let path = Self::path(state);
        let bytes = match fs::read(&path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Self::default());
            }
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let text = Encoding::of(&bytes).decode(&bytes).0;
        let journal = serde_json::from_str::<Self>(&text);
        let version = journal
            .as_ref()
            .map(|it| it.version.into())
            .or_else(|_| serde_json::from_str(&text).map(|head: Head| head.version));
        if let Some(version) = version.ok().filter(|version| *version > VERSION.into()) {
            bail!(
                "{} has version {version}, so a newer hookwright wrote it. Upgrade hookwright; nothing was changed",
                path.display()
            );
        }
        Ok(journal.unwrap_or_else(|error| Self {
            damage: Some(format!("{} is damaged ({error})", path.display())),
            ..Self::default()
        }))
    }

    /// Also sets a damaged journal aside, and then returns a notice.
    pub fn save(&mut self, store: &Store) -> anyhow::Result<Option<String>> {
        let path = Self::path(&store.state);
        let notice = self.damage.take().map(|damage| {
            let mut names = (1..).map(|number| path.with_extension(format!("damaged-{number}.json")));
            let aside = names.find(|name| !name.exists()).unwrap_or_default();
            fs::rename(&path, &aside)
                .map(|()| format!("{damage}. It is kept as {}, and a new one begun.", aside.display()))
        });
        let notice = notice.transpose().with_context(|| format!("cannot set {} aside", path.display()))?;
        self.version = VERSION;
        // The host deletes a plugin's old versions.
        self.files.retain(|path, _| path.try_exists().unwrap_or(true));
        let written = store.writer.replace(&path, &serde_json::to_vec(self)?, Some(0o600), &|| true);
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(notice)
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
        changes.push(Record { bytes, mode });
    }
}
