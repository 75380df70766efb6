//! The text that each traced entry had before, and the hooks that records of runs can be of.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_run::state::StateDir;
use hookwright_syntax::document::{Document, Node, Span, Syntax, TextEdit};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::known_hook::KnownHook;
use crate::fs::{Files, StagedChange};
use crate::repair::config_folder::ConfigFolder;
use crate::repair::content::JournalContent;
use crate::repair::handlers::{find_handlers, parse_leniently};
use crate::repair::journal::Journal;
use crate::repair::state_file::StateFileFormat;

const MAX_KNOWN_HOOKS: usize = 2000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TraceJournal {
    /// The files that have traced entries, by real path.
    pub files: BTreeMap<PathBuf, TracedFile>,
    /// The latest first. A hook stays here after an update has replaced it, since its runs do.
    pub hooks: Vec<KnownHook>,
}

impl StateFileFormat for TraceJournal {
    const NAME: &str = "traced.json";
    const VERSION: u64 = 1;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TracedFile {
    /// The config folder for whose hooks it was traced.
    pub folder: ConfigFolder,
    entries: Vec<TracedEntry>,
}

/// One entry's text in its file, so that it gets its very bytes back whatever else has changed there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct TracedEntry {
    before: String,
    after: String,
}

impl TraceJournal {
    /// Notes the entries that a change traces.
    pub fn record(&mut self, folder: &ConfigFolder, path: &Path, change: &StagedChange) {
        let Some(bytes) = &change.bytes else { return };
        let old = parse_leniently(path, &bytes.before);
        let new = parse_leniently(path, &bytes.after);
        let file = self.files.entry(path.into()).or_insert(TracedFile {
            folder: folder.clone(),
            entries: Vec::new(),
        });
        // An entry that is gone stays on record, since the journal of repairs may hold a version of the file with it.
        let present: Vec<_> = entry_texts(&old).collect();
        let added: Vec<_> = entry_texts(&new).collect();
        file.entries
            .retain(|entry| present.contains(&&*entry.after) || !added.contains(&&*entry.after));
        for (before, after) in entry_texts(&old).zip(entry_texts(&new)) {
            if before == after || !is_traced(after) {
                continue;
            }
            // A second host may have a field of its own in an entry that is traced for the first.
            match file.entries.iter_mut().find(|it| it.after == before) {
                Some(entry) => entry.after = after.into(),
                None => file.entries.push(TracedEntry {
                    before: before.into(),
                    after: after.into(),
                }),
            }
        }
    }

    /// The edits that give their old text back to those entries that are still as tracing left them.
    pub(super) fn exact_edits(&self, path: &Path, document: &Document) -> Vec<TextEdit> {
        self.edits(path, document, |entry, node| {
            document.text[entry_span(document, node)] == entry.after
        })
    }

    /// Untraces a file that no host loads here, such as another project's. Says whether that changes it.
    pub fn stage_untracing_elsewhere(&self, files: &Files, path: &Path) -> bool {
        let Ok(bytes) = files.read(path) else {
            return false;
        };
        let document = &parse_leniently(path, &bytes);
        // A host lays its settings out anew whenever it saves them.
        let edits = self.edits(path, document, |entry, node| {
            document.text[entry_span(document, node)] == entry.after
                || serde_json::from_str::<Value>(&entry.after).is_ok_and(|it| it == node.to_json())
        });
        let bytes = document.apply_edits_verbatim(&edits);
        bytes.is_some_and(|bytes| files.stage_bytes(path, bytes))
    }

    fn edits(
        &self,
        path: &Path,
        document: &Document,
        is_same: impl Fn(&TracedEntry, &Node) -> bool,
    ) -> Vec<TextEdit> {
        let entries = self.files.get(path).map(|file| &file.entries);
        let mut unused: Vec<_> = entries.into_iter().flatten().collect();
        let mut edits = Vec::new();
        for handler in find_handlers(document) {
            if let Some(index) = unused.iter().position(|it| is_same(it, handler.node)) {
                let before = &unused.remove(index).before;
                edits.push(TextEdit::replace(
                    entry_span(document, handler.node),
                    before,
                ));
            }
        }
        edits
    }

    /// Makes the history of a file that has lost its last tracer read as if it had never had one.
    pub fn erase_from_history(&self, journal: &mut Journal, state: &StateDir, path: &Path) {
        let Some(history) = journal.files.get_mut(path) else {
            return;
        };
        let untraced = |content: &JournalContent| {
            let document = parse_leniently(path, &content.load(state).ok()?);
            let edits = self.exact_edits(path, &document);
            Some(
                document
                    .apply_edits_verbatim(&edits)
                    .map_or(document.bytes, Rc::from),
            )
        };
        history.changes.retain_mut(|record| {
            let Some(bytes) = &mut record.bytes else {
                return true;
            };
            let (Some(before), Some(after)) = (untraced(&bytes.before), untraced(&bytes.after))
            else {
                return true;
            };
            let is_change = before != after || record.mode.is_some();
            bytes.before = JournalContent::Inline(before);
            bytes.after = JournalContent::Inline(after);
            is_change
        });
        if history.changes.is_empty() {
            journal.files.remove(path);
        }
    }

    pub fn has_tracer(path: &Path, bytes: &[u8]) -> bool {
        let document = parse_leniently(path, bytes);
        match document.root {
            Some(_) => entry_texts(&document).any(is_traced),
            None => is_traced(&document.text),
        }
    }

    /// Forgets the files that are gone, or have no tracer left.
    pub fn forget_untraced(&mut self, files: &Files) {
        self.files.retain(|path, _| match files.read(path) {
            Ok(bytes) => Self::has_tracer(path, &bytes),
            Err(_) => path.try_exists().unwrap_or(true),
        });
    }

    pub fn remember_hooks(&mut self, mut latest: Vec<KnownHook>) {
        if latest.iter().all(|hook| self.hooks.contains(hook)) {
            return;
        }
        self.hooks.retain(|hook| !latest.contains(hook));
        latest.append(&mut self.hooks);
        latest.truncate(MAX_KNOWN_HOOKS);
        self.hooks = latest;
    }
}

fn is_traced(text: &str) -> bool {
    text.contains("hookwright") && text.contains("--as-is")
}

fn entry_texts(document: &Document) -> impl Iterator<Item = &str> {
    let handlers = find_handlers(document).into_iter();
    handlers.map(|handler| &document.text[entry_span(document, handler.node)])
}

/// In YAML a new field goes after the comment or the spaces that end the entry's last line, so those belong to it.
fn entry_span(document: &Document, entry: &Node) -> Span {
    let Span { start, end } = entry.span;
    let rest = document.text[end..]
        .split(['\r', '\n'])
        .next()
        .unwrap_or_default();
    let is_trailer = rest.trim().is_empty() || rest.trim().starts_with('#');
    if document.syntax != Syntax::Json && is_trailer && !document.text[..end].ends_with('\n') {
        start..end + rest.len()
    } else {
        start..end
    }
}
