//! Migrates a journal of version 1, which named no home, config folder or release, and held every file whole.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use hookwright_run::state::StateDir;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::moves::HomeAndStateDirs;
use super::release::{PluginRelease, modified_time};
use super::{ConfigFolder, FileHistory, FolderRecord, Journal};
use crate::repair::content::{MAX_INLINE, sha256_hex};
use crate::repair::state_file::{StateFileFormat, StateFileText};
use crate::repair::undo::can_undo_by_field;
use crate::repair::{JournalContent, LockedState, UserChoices};

pub(super) fn migrate(
    journal: &mut Journal,
    state: &StateDir,
    now: &HomeAndStateDirs,
    in_use: &[ConfigFolder],
) {
    if let Some(home) = detect_previous_home(journal, now) {
        journal.rewrite_path_prefix(&home, &now.home);
    }
    let repaired = journal
        .files
        .iter()
        .map(|(path, history)| (path, &history.host));
    let recorded = repaired.chain(
        journal
            .registrations
            .iter()
            .map(|(path, it)| (path, &it.host)),
    );
    let mut folders = BTreeSet::from_iter(in_use.iter().cloned());
    for (path, host) in recorded {
        folders.extend(enclosing_config_folder(path).map(|path| ConfigFolder {
            host: host.clone(),
            path: path.into(),
        }));
    }
    let folder_of = |host: &str, path: &Path| {
        let own = folders
            .iter()
            .rfind(|folder| folder.host == host && path.starts_with(&folder.path));
        own.map(|folder| folder.path.clone())
    };
    for (path, registration) in &mut journal.registrations {
        registration.folder = folder_of(&registration.host, path);
    }
    let saved = modified_time(&state.dir().join(Journal::NAME));
    journal.files.retain(|path, history| {
        history.folder = folder_of(&history.host, path);
        history.release =
            PluginRelease::containing(path, history.folder.as_ref().unwrap_or(&now.home));
        if history.release.is_some() || !can_undo_by_field(path) {
            drop_earlier_versions(history);
        }
        !was_updated(path, history, saved)
    });
    for (host, choices) in std::mem::take(&mut journal.choices) {
        let own = || folders.iter().filter(|folder| folder.host == host);
        let is_off_somewhere = own().any(|folder| has_disabled_hooks(journal, folder));
        let records: Vec<_> = own()
            .map(|folder| {
                let applies = !is_off_somewhere || has_disabled_hooks(journal, folder);
                let disabled = if applies {
                    choices.disabled.clone()
                } else {
                    BTreeSet::new()
                };
                let choices = UserChoices::from_legacy_ids(disabled, choices.allowed.clone());
                FolderRecord {
                    folder: folder.clone(),
                    choices,
                    wrapped: None,
                    is_migrated: true,
                }
            })
            .collect();
        records
            .into_iter()
            .for_each(|record| journal.set_folder_record(record));
    }
}

/// A folder that is gone, or has a journal of its own, whose recorded files are found in today's home.
fn detect_previous_home(journal: &Journal, now: &HomeAndStateDirs) -> Option<PathBuf> {
    let state = now.state.strip_prefix(&now.home).ok();
    let was_home = |folder: &Path| {
        !folder.exists()
            || state.is_some_and(|state| folder.join(state).join(Journal::NAME).is_file())
    };
    let mut paths = journal.files.keys().chain(journal.registrations.keys());
    if paths.clone().any(|path| path.starts_with(&now.home)) {
        return None;
    }
    paths.find_map(|path| {
        let is_found = |folder: &Path| {
            path.strip_prefix(folder)
                .is_ok_and(|rest| now.home.join(rest).is_file())
        };
        path.ancestors()
            .skip(1)
            .filter(|folder| is_found(folder) && was_home(folder))
            .last()
            .map(Path::to_owned)
    })
}

/// The config folder that a file lies in, as far as the layout of all three hosts shows.
fn enclosing_config_folder(file: &Path) -> Option<&Path> {
    let above = |name: &str| {
        file.ancestors()
            .filter(|folder| folder.ends_with(name))
            .last()?
            .parent()
    };
    let is_own = file.ends_with("settings.json")
        || (file.ends_with("hooks.json") && !file.ends_with("hooks/hooks.json"));
    match above("plugins/cache") {
        Some(plugins) => plugins.parent(),
        None if file.ends_with("settings.local.json") => None,
        None => ["extensions", "skills", "agents"]
            .into_iter()
            .find_map(above)
            .or_else(|| match is_own {
                true => file.parent(),
                false => above("hooks"),
            }),
    }
}

/// Each update in place added a record that starts from bytes which the one before had not left.
fn drop_earlier_versions(history: &mut FileHistory) {
    let (mut start, mut left) = (0, None);
    for (at, bytes) in history
        .changes
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((at, it.bytes.as_ref()?)))
    {
        if left
            .replace(&bytes.after)
            .is_some_and(|left| *left != bytes.before)
        {
            start = at;
        }
    }
    history.changes.drain(..start);
}

/// Whether the plugin was written again after the journal, and this file with it.
fn was_updated(path: &Path, history: &FileHistory, saved: Option<SystemTime>) -> bool {
    let is_newer = |path: &Path| saved.is_some() && modified_time(path) > saved;
    history
        .release
        .as_ref()
        .is_some_and(|release| release.manifest != path && is_newer(&release.manifest))
        && is_newer(path)
        && !history.last_record_matches(path)
}

fn has_disabled_hooks(journal: &Journal, folder: &ConfigFolder) -> bool {
    let own = journal
        .files
        .values()
        .filter(|history| folder.owns(&history.host, history.folder.as_deref()));
    own.flat_map(|history| &history.changes)
        .flat_map(|record| &record.bytes)
        .any(|bytes| match &bytes.after {
            JournalContent::Inline(bytes) => memchr::memmem::find(bytes, b"--off").is_some(),
            JournalContent::External(_) => true,
        })
}

/// Reads the old journal once more, for the large files of which only the hash was kept.
pub(super) fn copy_out_large_files(
    journal: &mut Journal,
    store: &LockedState,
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
    let path = store.state.dir().join(Journal::NAME);
    let copy = || -> anyhow::Result<()> {
        let text = StateFileText::open(&path)?;
        let mut json = serde_json::Deserializer::from_reader(text.reader()?);
        Ok(LargeFileExtractor {
            store,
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
    store: &'a LockedState,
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
                .store_externally(self.store)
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
