//! Copies the large files out of a journal of version 1, which held them inline, without holding them all in memory.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::format::Journal;
use crate::repair::content::{JournalContent, MAX_INLINE, sha256_hex};
use crate::repair::locked_state::LockedState;
use crate::repair::state_file::{StateFileFormat, StateFileText};

/// Reads the old journal once more, for the large files of which only the hash was kept.
pub(super) fn copy_out_large_files(
    journal: &mut Journal,
    locked: &LockedState,
) -> anyhow::Result<()> {
    let hash = |content: &mut JournalContent| {
        if let JournalContent::External(hash) = content {
            Some(hash.clone())
        } else {
            None
        }
    };
    let wanted: BTreeSet<_> = journal.contents_mut().filter_map(hash).collect();
    if wanted.is_empty() {
        return Ok(());
    }
    let path = locked.state.dir().join(Journal::NAME);
    let copy = || -> anyhow::Result<()> {
        let text = StateFileText::open(&path)?;
        let mut json = serde_json::Deserializer::from_reader(text.reader()?);
        Ok(LargeFileExtractor {
            locked,
            wanted: &wanted,
            is_base64: false,
        }
        .deserialize(&mut json)?)
    };
    copy().with_context(|| format!("cannot migrate {}, so nothing was changed", path.display()))
}

/// Walks any JSON, holding one string at a time.
#[derive(Clone, Copy)]
struct LargeFileExtractor<'a> {
    locked: &'a LockedState,
    wanted: &'a BTreeSet<String>,
    is_base64: bool,
}

impl<'de> DeserializeSeed<'de> for LargeFileExtractor<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for LargeFileExtractor<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        let bytes = if self.is_base64 {
            BASE64_STANDARD.decode(text).unwrap_or_default()
        } else {
            text.into()
        };
        if bytes.len() > MAX_INLINE && self.wanted.contains(&sha256_hex(&bytes)) {
            JournalContent::Inline(bytes.into())
                .store_externally(self.locked)
                .map_err(E::custom)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            map.next_value_seed(Self {
                is_base64: key == "base64",
                ..self
            })?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }
}
