//! A file's bytes in the journal. Small files are stored in it, and large ones beside it under their hash, so that
//! reading the journal takes little memory whatever has been repaired.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use hookwright_run::state::{StateDir, create_folders};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::locked_state::LockedState;

/// The most bytes of one file that are stored in the journal itself.
pub(super) const MAX_INLINE: usize = 16 << 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "SerializedContent", try_from = "SerializedContent")]
pub enum JournalContent {
    Inline(Rc<[u8]>),
    /// The hash, which is also the name of the file that has the bytes.
    External(String),
}

/// Text stays readable, so that it can be recovered by hand.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SerializedContent {
    Text(String),
    Base64(String),
    Sha256(String),
}

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error(transparent)]
    Base64(#[from] base64::DecodeError),
    #[error("a hash is not 64 hex digits")]
    BadHash,
}

/// Why the bytes that lie beside the journal are of no use.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("the journal's copy, {}, is damaged", .0.display())]
    Damaged(PathBuf),
    #[error("the journal's copy, {}, cannot be read: {cause}", file.display())]
    Unreadable { file: PathBuf, cause: io::Error },
}

impl From<JournalContent> for SerializedContent {
    fn from(content: JournalContent) -> Self {
        match content {
            JournalContent::External(hash) => Self::Sha256(hash),
            JournalContent::Inline(bytes) => match str::from_utf8(&bytes) {
                Ok(text) => Self::Text(text.into()),
                Err(_) => Self::Base64(BASE64_STANDARD.encode(&bytes)),
            },
        }
    }
}

impl TryFrom<SerializedContent> for JournalContent {
    type Error = DecodeError;

    /// Version 1 has large files inline. Only their hash is kept here, and saving copies their bytes out.
    fn try_from(serialized: SerializedContent) -> Result<Self, DecodeError> {
        let bytes = match serialized {
            SerializedContent::Text(text) => text.into_bytes(),
            SerializedContent::Base64(digits) => BASE64_STANDARD.decode(digits)?,
            SerializedContent::Sha256(hash) if is_hash(&hash) => return Ok(Self::External(hash)),
            SerializedContent::Sha256(_) => return Err(DecodeError::BadHash),
        };
        Ok(if bytes.len() > MAX_INLINE {
            Self::External(sha256_hex(&bytes))
        } else {
            Self::Inline(bytes.into())
        })
    }
}

impl PartialEq for JournalContent {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Inline(bytes), other) | (other, Self::Inline(bytes)) => {
                other.matches_bytes(bytes)
            }
            (Self::External(one), Self::External(other)) => one == other,
        }
    }
}

impl JournalContent {
    pub fn matches_bytes(&self, bytes: &[u8]) -> bool {
        match self {
            Self::Inline(own) => **own == *bytes,
            Self::External(hash) => *hash == sha256_hex(bytes),
        }
    }

    pub(super) fn matches_file(&self, file: &Path) -> bool {
        sha256_of_file(file).is_some_and(|hash| hash == self.hash())
    }

    fn hash(&self) -> String {
        match self {
            Self::Inline(bytes) => sha256_hex(bytes),
            Self::External(hash) => hash.clone(),
        }
    }

    /// The bytes, from the journal or from the file beside it.
    pub fn load(&self, state: &StateDir) -> Result<Rc<[u8]>, LoadError> {
        let file = match self {
            Self::Inline(bytes) => return Ok(bytes.clone()),
            Self::External(hash) => external_content_dir(state).join(hash),
        };
        match fs::read(&file) {
            Ok(bytes) if self.matches_bytes(&bytes) => Ok(bytes.into()),
            Ok(_) => Err(LoadError::Damaged(file)),
            Err(cause) => Err(LoadError::Unreadable { file, cause }),
        }
    }

    /// Moves the bytes out of the journal, and returns the file that has them.
    pub fn store_externally(&mut self, locked: &LockedState) -> io::Result<PathBuf> {
        let hash = self.hash();
        let file = external_content_dir(&locked.state).join(&hash);
        if let Self::Inline(bytes) = self {
            if sha256_of_file(&file).as_ref() != Some(&hash) {
                create_folders(&external_content_dir(&locked.state))?;
                locked.writer.replace(&file, bytes, Some(0o600), &|| true)?;
            }
            *self = Self::External(hash);
        }
        Ok(file)
    }
}

pub(super) fn external_content_dir(state: &StateDir) -> PathBuf {
    state.dir().join("journal.d")
}

/// Removes the copies that no record names.
pub(super) fn remove_unused(state: &StateDir, used: &BTreeSet<String>) {
    for entry in fs::read_dir(external_content_dir(state))
        .into_iter()
        .flatten()
        .flatten()
    {
        if entry
            .file_name()
            .to_str()
            .is_some_and(|name| is_hash(name) && !used.contains(name))
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_hash(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn to_hex(hash: &[u8]) -> String {
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// SHA-256, in hex.
pub fn sha256_hex(bytes: &[u8]) -> String {
    to_hex(&Sha256::digest(bytes))
}

/// The hash of an ordinary file of any size.
pub fn sha256_of_file(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    let mut file = File::open(path).ok()?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 64 << 10];
    loop {
        match file.read(&mut buffer).ok()? {
            0 => return Some(to_hex(&hasher.finalize())),
            length => hasher.update(&buffer[..length]),
        }
    }
}
