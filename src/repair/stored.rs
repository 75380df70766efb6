//! A JSON file in the state folder: it has a version, and when it is damaged it is set aside and begun again.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, bail};
use hookwright_run::state::State;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::files::Encoding;

pub trait Format: Default + Serialize + DeserializeOwned {
    const NAME: &str;
    const VERSION: u64;
}

pub struct Stored<T> {
    pub content: T,
    /// Why the file on disk was passed over, if it was.
    pub damage: Option<String>,
}

#[derive(Deserialize)]
struct Head {
    version: u64,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u64,
    #[serde(flatten)]
    content: &'a T,
}

impl<T: Format> Stored<T> {
    /// A file that is missing or damaged reads as empty. One of a newer version is an error.
    pub fn read(state: &State) -> anyhow::Result<Self> {
        let path = state.dir().join(T::NAME);
        let bytes = match fs::read(&path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Self { content: T::default(), damage: None });
            }
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let text = Encoding::of(&bytes).decode(&bytes).0;
        let content = match serde_json::from_str(&text) {
            Ok(Head { version }) if version > T::VERSION => bail!(
                "{} has version {version}, so a newer hookwright wrote it. Upgrade hookwright; nothing was changed",
                path.display()
            ),
            head => head.and_then(|_| serde_json::from_str(&text)),
        };
        let damage = content.as_ref().err().map(|error| format!("{} is damaged ({error})", path.display()));
        Ok(Self { content: content.unwrap_or_default(), damage })
    }

    /// Also sets a damaged file aside, and then returns a notice.
    pub fn save(&mut self, store: &Store) -> anyhow::Result<Option<String>> {
        let path = store.state.dir().join(T::NAME);
        let notice = self.damage.take().map(|damage| set_aside(&path, &damage)).transpose()?;
        let bytes = serde_json::to_vec(&Versioned { version: T::VERSION, content: &self.content })?;
        let written = store.writer.replace(&path, &bytes, Some(0o600), &|| true);
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(notice)
    }
}

/// Renames a damaged file, and returns the notice that says so.
pub(super) fn set_aside(path: &Path, damage: &str) -> anyhow::Result<String> {
    let ending = path.extension().unwrap_or_default().to_string_lossy();
    let mut names = (1..).map(|number| path.with_extension(format!("damaged-{number}.{ending}")));
    let aside: PathBuf = names.find(|name| !name.exists()).unwrap_or_default();
    fs::rename(path, &aside).with_context(|| format!("cannot set {} aside", path.display()))?;
    Ok(format!("{damage}. It is kept as {}, and a new one begun.", aside.display()))
}
