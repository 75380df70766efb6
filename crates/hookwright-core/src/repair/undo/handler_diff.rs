//! What a repair changed in the handlers of a file, and the edits that take it back.

use std::collections::BTreeSet;
use std::path::Path;

use hookwright_protocol::all_specs;
use hookwright_protocol::keys::entry::{COMMAND, HOOKS};
use hookwright_syntax::document::{Document, TextEdit};

use crate::repair::handlers::{LocatedHandler, find_handlers, match_handlers, parse_leniently};

/// Whether the field says what is started. Such a field stays in the handler however its file is reshaped.
fn is_command_key(key: &str) -> bool {
    all_specs().any(|spec| spec.entry.command_keys.contains(&key))
}

/// A file's handlers on both sides of a repair, which adds none, removes none and keeps their order.
pub(super) struct HandlerDiff<'a> {
    pub before: Vec<LocatedHandler<'a>>,
    pub after: Vec<LocatedHandler<'a>>,
}

impl<'a> HandlerDiff<'a> {
    /// Each handler before and after, with its position.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, &LocatedHandler<'a>, &LocatedHandler<'a>)> {
        let count = if self.before.len() == self.after.len() {
            self.after.len()
        } else {
            0
        };
        (0..count)
            .map(|index| (index, &self.before[index], &self.after[index]))
            .filter(|(_, before, after)| {
                before.event.is_none()
                    || before.event_name().eq_ignore_ascii_case(after.event_name())
            })
    }

    /// Takes the repair back in `now`, one field at a time, since the removals of two neighbours can overlap.
    /// Handlers keep their positions throughout.
    pub fn undo(&self, path: &Path, now: &[u8]) -> Option<Vec<u8>> {
        let mut document = parse_leniently(path, now);
        let positions = match_handlers(&self.after, &find_handlers(&document));
        let mut keys = BTreeSet::new();
        for (_, before, after) in self.pairs() {
            let mut nodes = vec![(before.node, after.node)];
            if let (Some(old), Some(new)) = (before.group, after.group) {
                nodes.push((old, new));
            }
            for (old, new) in nodes {
                let named = old
                    .members()
                    .iter()
                    .chain(new.members())
                    .map(|member| member.key.as_str());
                keys.extend(named.filter(|key| *key != HOOKS && old.get(key) != new.get(key)));
            }
        }
        let mut bytes = now.to_vec();
        for key in keys.into_iter().map(Some).chain([None]) {
            let present = find_handlers(&document);
            let mut edits = match key {
                Some(key) => self.undo_field(&document, &present, &positions, key),
                None => self.undo_event_names(&present, &positions),
            };
            // The handlers of one group all ask for the same edit of it.
            edits.sort_by_key(|edit| edit.span.start);
            edits.dedup();
            if !edits.is_empty() {
                bytes = document.apply_edits(&edits)?;
                document = parse_leniently(path, &bytes);
            }
        }
        Some(bytes)
    }

    fn undo_field(
        &self,
        document: &Document,
        present: &[LocatedHandler],
        positions: &[Option<usize>],
        key: &str,
    ) -> Vec<TextEdit> {
        let mut edits = Vec::new();
        for (index, before, after) in self.pairs() {
            let Some(now) = positions[index].and_then(|position| present.get(position)) else {
                continue;
            };
            if !before.key_path.eq_ignore_ascii_case(&after.key_path) && !is_command_key(key) {
                continue;
            }
            let mut nodes = vec![(before.node, after.node, now.node)];
            if let (Some(old), Some(new), Some(group)) = (before.group, after.group, now.group) {
                nodes.push((old, new, group));
            }
            for (old, new, node) in nodes {
                if old.get(key) != new.get(key) && node.get(key) == new.get(key) {
                    edits.extend(match old.get(key) {
                        Some(value) => {
                            Some(document.set_member(node, key, value.to_json(), COMMAND))
                        }
                        None => document.remove_member(node, key),
                    });
                }
            }
        }
        edits
    }

    /// An event keeps its corrected name if it has gained a hook, which the old name would silence.
    fn undo_event_names(
        &self,
        present: &[LocatedHandler],
        positions: &[Option<usize>],
    ) -> Vec<TextEdit> {
        let mut old_names = vec![None; present.len()];
        for (index, before, after) in self.pairs() {
            if before.key_path != after.key_path
                && before.key_path.eq_ignore_ascii_case(&after.key_path)
                && let Some(name) =
                    positions[index].and_then(|position| old_names.get_mut(position))
            {
                *name = Some(before.event_name());
            }
        }
        let named: Vec<_> = present.iter().zip(old_names).collect();
        let rename = |of_event: &[(&LocatedHandler, Option<&str>)]| {
            let (events, name) = of_event[0].0.event?;
            let old = of_event[0].1?;
            let is_free =
                of_event.iter().all(|(_, other)| *other == Some(old)) && events.get(old).is_none();
            let span = events.member(name)?.key_span.clone();
            // A key in YAML may have no quotes.
            let quote = (span.len().checked_sub(name.len())? / 2).min(1);
            is_free.then(|| TextEdit::replace(span.start + quote..span.end - quote, old))
        };
        named
            .chunk_by(|one, other| one.0.event_name() == other.0.event_name())
            .filter_map(rename)
            .collect()
    }
}
