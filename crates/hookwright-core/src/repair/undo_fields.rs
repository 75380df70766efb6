//! Undoes a repair in a hooks file that somebody has edited since: hook by hook, keeping their edits.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::HashMap;
use hookwright_syntax::document::{Document, Node, Syntax, TextEdit};
use serde_json::json;

use super::undo::has_crlf;

/// The fields by which a handler is recognised.
const IDENTITY_FIELDS: [&str; 5] = ["command", "args", "prompt", "url", "tool"];
/// The fields that say what is started, which stay in the handler however its file is reshaped.
const COMMAND_FIELDS: [&str; 6] = [
    "command",
    "args",
    "commandWindows",
    "command_windows",
    "bash",
    "powershell",
];

/// One hook's entry, and where it stands.
pub(super) struct LocatedHandler<'a> {
    pub node: &'a Node,
    group: Option<&'a Node>,
    /// The object that holds its event, and the event's name.
    event: Option<(&'a Node, &'a str)>,
    /// The keys that lead to it.
    key_path: String,
}

impl LocatedHandler<'_> {
    fn event_name(&self) -> &str {
        self.event.map_or("", |(_, name)| name)
    }

    fn identity(&self) -> String {
        json!([
            self.event_name(),
            IDENTITY_FIELDS.map(|key| self.node.get(key).map(Node::to_json))
        ])
        .to_string()
    }

    fn identity_and_matcher(&self) -> String {
        let matcher = self.group.and_then(|group| group.get("matcher"));
        self.identity() + &json!([matcher.map(Node::to_json), self.node.get_str("if")]).to_string()
    }

    fn full_identity(&self) -> String {
        self.identity_and_matcher() + &self.node.to_json().to_string()
    }
}

/// In the file's order.
pub(super) fn find_handlers(document: &Document) -> Vec<LocatedHandler<'_>> {
    fn collect<'a>(at: LocatedHandler<'a>, found: &mut Vec<LocatedHandler<'a>>) {
        let node = at.node;
        if node.get("hooks").is_none()
            && IDENTITY_FIELDS
                .iter()
                .any(|key| node.get_str(key).is_some())
        {
            return found.push(at);
        }
        for member in node.members() {
            let is_event = member.node.is_array() && member.key != "hooks";
            let event = if is_event {
                Some((node, member.key.as_str()))
            } else {
                at.event
            };
            let group = (at.event.is_some() && member.key == "hooks").then_some(node);
            collect(
                LocatedHandler {
                    node: &member.node,
                    group,
                    event,
                    key_path: format!("{}/{}", at.key_path, member.key),
                },
                found,
            );
        }
        for item in node.items() {
            collect(
                LocatedHandler {
                    node: item,
                    key_path: format!("{}[]", at.key_path),
                    ..at
                },
                found,
            );
        }
    }
    let mut found = Vec::new();
    if let Some(node) = &document.root {
        collect(
            LocatedHandler {
                node,
                group: None,
                event: None,
                key_path: String::new(),
            },
            &mut found,
        );
    }
    found
}

/// Gemini CLI's settings may hold comments.
pub(super) fn parse_leniently(path: &Path, bytes: &[u8]) -> Document {
    let strict = Document::parse(path, bytes);
    if strict.syntax != Syntax::Json || strict.syntax_error.is_none() {
        return strict;
    }
    let lenient = strict.allowing_comments();
    if lenient.syntax_error.is_none() {
        lenient
    } else {
        strict
    }
}

/// Why a file has no tree, with the line.
pub(super) fn describe_parse_error(document: &Document) -> String {
    let language = document.syntax.language();
    match &document.syntax_error {
        Some(flaw) => {
            let (line, cause) = (
                document.location(flaw.span.clone()).line(),
                flaw.cause.trim_end_matches('.'),
            );
            format!("it is not valid {language} (line {line}: {cause}). Mend that, and try again")
        }
        None => format!("it cannot be read as {language}"),
    }
}

/// The bytes of `now` without the repair that made `after` of `before`, and what kind of change is left, if one is.
pub(super) fn undo_fields(
    path: &Path,
    before: &[u8],
    after: &[u8],
    now: &[u8],
) -> Result<(Vec<u8>, Option<&'static str>), String> {
    let (old, new, present) = (
        parse_leniently(path, before),
        parse_leniently(path, after),
        parse_leniently(path, now),
    );
    if present.root.is_none() {
        return Err(describe_parse_error(&present));
    }
    let repair = HandlerDiff {
        before: find_handlers(&old),
        after: find_handlers(&new),
    };
    let undone = repair
        .undo(path, now)
        .ok_or("its text cannot be edited without loss")?;

    // Where none of its hooks is left, the file is another one.
    let result = parse_leniently(path, &undone);
    let left = find_handlers(&result);
    let (as_before, as_after) = (
        match_handlers(&repair.before, &left),
        match_handlers(&repair.after, &left),
    );
    if !repair.after.is_empty() && as_before.iter().chain(&as_after).all(Option::is_none) {
        return Ok((undone, None));
    }
    let is_flawed = |bytes| Document::parse(path, bytes).syntax_error.is_some();
    let is_reshaped = repair
        .pairs()
        .any(|(_, before, after)| before.key_path != after.key_path);
    let keeps_shape = repair.pairs().any(|(at, before, after)| {
        before.key_path != after.key_path
            && as_after[at]
                .or(as_before[at])
                .is_some_and(|found| left[found].key_path == after.key_path)
    });
    let is_all_in_fields = || {
        repair
            .undo(path, after)
            .is_some_and(|bytes| parse_leniently(path, &bytes).root == old.root)
    };
    let rest = if old.encoding != new.encoding && present.encoding == new.encoding {
        Some("encoding")
    } else if has_crlf(old.text.as_bytes())
        && !has_crlf(new.text.as_bytes())
        && !has_crlf(present.text.as_bytes())
    {
        Some("line ends")
    } else if is_flawed(before) && !is_flawed(after) && !is_flawed(now) {
        Some("syntax")
    } else if keeps_shape || (!is_reshaped && !is_all_in_fields()) {
        Some("structure")
    } else {
        None
    };
    Ok((undone, rest))
}

/// For each of `wanted`, its position among `present`. Of several that are alike, the most alike is taken first.
fn match_handlers(wanted: &[LocatedHandler], present: &[LocatedHandler]) -> Vec<Option<usize>> {
    let (mut found, mut is_taken) = (vec![None; wanted.len()], vec![false; present.len()]);
    let keys: [fn(&LocatedHandler) -> String; 3] = [
        |it| it.full_identity(),
        |it| it.identity_and_matcher(),
        |it| it.identity(),
    ];
    for key in keys {
        let mut free = HashMap::<String, Vec<usize>>::default();
        for at in (0..present.len()).rev().filter(|at| !is_taken[*at]) {
            free.entry(key(&present[at])).or_default().push(at);
        }
        for (handler, position) in wanted
            .iter()
            .zip(&mut found)
            .filter(|(_, position)| position.is_none())
        {
            *position = free.get_mut(&key(handler)).and_then(Vec::pop);
            position.iter().for_each(|at| is_taken[*at] = true);
        }
    }
    found
}

/// A file's handlers on both sides of a repair, which adds none, removes none and keeps their order.
struct HandlerDiff<'a> {
    before: Vec<LocatedHandler<'a>>,
    after: Vec<LocatedHandler<'a>>,
}

impl<'a> HandlerDiff<'a> {
    fn pairs(&self) -> impl Iterator<Item = (usize, &LocatedHandler<'a>, &LocatedHandler<'a>)> {
        let count = if self.before.len() == self.after.len() {
            self.after.len()
        } else {
            0
        };
        (0..count)
            .map(|at| (at, &self.before[at], &self.after[at]))
            .filter(|(_, before, after)| {
                before.event.is_none()
                    || before.event_name().eq_ignore_ascii_case(after.event_name())
            })
    }

    /// One field at a time, since the removals of two neighbours can overlap. Handlers keep their positions throughout.
    fn undo(&self, path: &Path, now: &[u8]) -> Option<Vec<u8>> {
        let mut document = parse_leniently(path, now);
        let positions = match_handlers(&self.after, &find_handlers(&document));
        let mut keys = BTreeSet::new();
        for (_, before, after) in self.pairs() {
            for (old, new) in [(before.node, after.node)]
                .into_iter()
                .chain(before.group.zip(after.group))
            {
                let named = old
                    .members()
                    .iter()
                    .chain(new.members())
                    .map(|member| member.key.as_str());
                keys.extend(named.filter(|key| *key != "hooks" && old.get(key) != new.get(key)));
            }
        }
        let mut bytes = now.to_vec();
        for key in keys.into_iter().map(Some).chain([None]) {
            let present = find_handlers(&document);
            let mut splices = match key {
                Some(key) => self.undo_field(&document, &present, &positions, key),
                None => self.undo_event_names(&present, &positions),
            };
            // The handlers of one group all ask for the same edit of it.
            splices.sort_by_key(|splice| splice.span.start);
            splices.dedup();
            if !splices.is_empty() {
                bytes = document.apply_edits(&splices)?;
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
        let mut splices = Vec::new();
        for (at, before, after) in self.pairs() {
            let Some(now) = positions[at].and_then(|position| present.get(position)) else {
                continue;
            };
            if !before.key_path.eq_ignore_ascii_case(&after.key_path)
                && !COMMAND_FIELDS.contains(&key)
            {
                continue;
            }
            let groups = before.group.zip(after.group).zip(now.group);
            for ((old, new), node) in [((before.node, after.node), now.node)]
                .into_iter()
                .chain(groups)
            {
                if old.get(key) != new.get(key) && node.get(key) == new.get(key) {
                    splices.extend(match old.get(key) {
                        Some(value) => {
                            Some(document.set_member(node, key, value.to_json(), "command"))
                        }
                        None => document.remove_member(node, key),
                    });
                }
            }
        }
        splices
    }

    /// An event keeps its corrected name if it has gained a hook, which the old name would silence.
    fn undo_event_names(
        &self,
        present: &[LocatedHandler],
        positions: &[Option<usize>],
    ) -> Vec<TextEdit> {
        let mut old_names = vec![None; present.len()];
        for (at, before, after) in self.pairs() {
            if before.key_path != after.key_path
                && before.key_path.eq_ignore_ascii_case(&after.key_path)
                && let Some(name) = positions[at].and_then(|position| old_names.get_mut(position))
            {
                *name = Some(before.event_name());
            }
        }
        let named: Vec<_> = present.iter().zip(old_names).collect();
        let rename = |of_event: &[(&LocatedHandler, Option<&str>)]| {
            let ((events, name), old) = (of_event[0].0.event?, of_event[0].1?);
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
