//! Migrates a journal of version 1, which named no home, config folder or release.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookwright_protocol::keys::layout;
use hookwright_run::state::StateDir;

use super::format::{FolderRecord, Journal};
use super::home::HomeAndStateDirs;
use super::modified_times::modified_time;
use crate::repair::choices::UserChoices;
use crate::repair::config_folder::ConfigFolder;
use crate::repair::content::JournalContent;
use crate::repair::history::FileHistory;
use crate::repair::plugin_release::PluginRelease;
use crate::repair::state_file::StateFileFormat;
use crate::repair::undo::can_undo_by_field;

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
            .map(|(path, registration)| (path, &registration.host)),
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
        for record in records {
            journal.set_folder_record(record);
        }
    }
}

/// The home in which the journal was written, if that is not today's: a folder that is gone or has a journal of its
/// own, and whose recorded files are found in today's home.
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
    let is_own = file.ends_with(layout::SETTINGS)
        || (file.ends_with(layout::HOOKS_FILE) && !file.ends_with(layout::PLUGIN_HOOKS_FILE));
    match above(layout::PLUGIN_CACHE) {
        Some(plugins) => plugins.parent(),
        None if file.ends_with(layout::LOCAL_SETTINGS) => None,
        None => [
            layout::EXTENSIONS_FOLDER,
            layout::SKILLS_FOLDER,
            layout::AGENTS_FOLDER,
        ]
        .into_iter()
        .find_map(above)
        .or_else(|| {
            if is_own {
                file.parent()
            } else {
                above(layout::HOOKS_FOLDER)
            }
        }),
    }
}

/// Drops the records from before the last update in place, which shows as a record that starts from other bytes than
/// the previous one left.
fn drop_earlier_versions(history: &mut FileHistory) {
    let mut start = 0;
    let mut previous: Option<&JournalContent> = None;
    for (index, record) in history.changes.iter().enumerate() {
        let Some(bytes) = &record.bytes else { continue };
        if previous.is_some_and(|previous| *previous != bytes.before) {
            start = index;
        }
        previous = Some(&bytes.after);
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
