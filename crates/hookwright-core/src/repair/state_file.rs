//! A JSON file in the state folder: it has a version, and when it is damaged it is set aside and begun again.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use hookwright_run::state::StateDir;
use hookwright_syntax::encoding::Encoding;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::locked_state::LockedState;

/// A larger file is parsed as it is read, and never held whole.
const MAX_IN_MEMORY_BYTES: u64 = 8 << 20;

pub trait StateFileFormat: Default + Serialize + DeserializeOwned {
    const NAME: &str;
    const VERSION: u64;
}

#[derive(Default)]
pub struct StateFile<T> {
    pub content: T,
    /// Why the file on disk was passed over, if it was.
    pub damage: Option<String>,
    /// Whether the file on disk has an earlier version.
    pub is_outdated: bool,
}

#[derive(Deserialize)]
struct VersionHeader {
    version: u64,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u64,
    #[serde(flatten)]
    content: &'a T,
}

/// A stored file's text, in whatever encoding an editor has saved it.
pub(super) enum StateFileText {
    InMemory(String),
    Streamed(PathBuf),
}

impl StateFileText {
    pub fn open(path: &Path) -> io::Result<Self> {
        if fs::metadata(path)?.len() > MAX_IN_MEMORY_BYTES {
            return File::open(path).map(|_| Self::Streamed(path.to_owned()));
        }
        let bytes = fs::read(path)?;
        Ok(Self::InMemory(Encoding::detect(&bytes).decode(&bytes).0))
    }

    pub fn reader(&self) -> io::Result<BufReader<Box<dyn Read + '_>>> {
        Ok(BufReader::new(match self {
            Self::InMemory(text) => Box::new(text.as_bytes()),
            Self::Streamed(path) => Box::new(File::open(path)?),
        }))
    }

    /// Every release writes the version first, which saves a pass over a large file.
    fn read_version(&self) -> serde_json::Result<VersionHeader> {
        let mut start = Vec::new();
        let _ = self
            .reader()
            .and_then(|reader| reader.take(32).read_until(b',', &mut start));
        start.pop();
        start.push(b'}');
        serde_json::from_slice(&start).or_else(|_| self.parse())
    }

    fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        match self {
            Self::InMemory(text) => serde_json::from_str(text),
            Self::Streamed(_) => {
                serde_json::from_reader(self.reader().map_err(serde_json::Error::io)?)
            }
        }
    }
}

impl<T: StateFileFormat> StateFile<T> {
    /// A file that is missing or damaged reads as empty. One of a newer version is an error.
    pub fn read(state: &StateDir) -> anyhow::Result<Self> {
        let path = state.dir().join(T::NAME);
        let empty = |damage| Self {
            content: T::default(),
            damage,
            is_outdated: false,
        };
        let text = match StateFileText::open(&path) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                return Ok(empty(None));
            }
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let read = match text.read_version() {
            Ok(VersionHeader { version }) if version > T::VERSION => bail!(
                "{} has version {version}, so a newer hookwright wrote it. Upgrade hookwright; nothing was changed",
                path.display()
            ),
            head => head.and_then(|head| Ok((head, text.parse()?))),
        };
        match read {
            Ok((head, content)) => Ok(Self {
                content,
                damage: None,
                is_outdated: head.version < T::VERSION,
            }),
            Err(error) if error.is_io() => bail!("cannot read {}: {error}", path.display()),
            Err(error) => Ok(empty(Some(format!(
                "{} is damaged ({error})",
                path.display()
            )))),
        }
    }

    /// Writes the file. If the one on disk was damaged, it is set aside and a notice is returned.
    pub fn save(&mut self, locked: &LockedState) -> anyhow::Result<Option<String>> {
        let path = locked.state.dir().join(T::NAME);
        let notice = self
            .damage
            .take()
            .map(|damage| set_aside_damaged(&path, &damage))
            .transpose()?;
        let written = locked
            .writer
            .replace(&path, &self.to_bytes()?, Some(0o600), &|| true);
        written.with_context(|| format!("cannot write {}", path.display()))?;
        self.is_outdated = false;
        Ok(notice)
    }

    pub(super) fn to_bytes(&self) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&Versioned {
            version: T::VERSION,
            content: &self.content,
        })
    }
}

/// Renames a damaged file, and returns the notice that says so.
pub(super) fn set_aside_damaged(path: &Path, damage: &str) -> anyhow::Result<String> {
    let ending = path.extension().unwrap_or_default().to_string_lossy();
    let mut names = (1..).map(|number| path.with_extension(format!("damaged-{number}.{ending}")));
    let aside: PathBuf = names.find(|name| !name.exists()).unwrap_or_default();
    fs::rename(path, &aside).with_context(|| format!("cannot set {} aside", path.display()))?;
    Ok(format!(
        "{damage}. It is kept as {}, and a new one begun.",
        aside.display()
    ))
}
