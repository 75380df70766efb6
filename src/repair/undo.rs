//! Stages the undoing of repairs: the old bytes where nobody has edited since, and otherwise field by field.

use std::collections::BTreeMap;
use std::path::Path;

use super::journal::{History, Pair};
use crate::document::{Document, Member, Node, Splice, Syntax};
use crate::files::{Files, Unreadable};
use crate::hook::{Hook, Owner};
use crate::host::{Site, Spelling};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Undone {
    /// It is gone, or is already as it was.
    Needless,
    Exactly,
    /// Somebody has edited it since, and their edits stay.
    AroundEdits,
}

pub fn undo_file(files: &Files, path: &Path, history: &History) -> Undone {
    let mut undone = Undone::Needless;
    for record in history.changes.iter().rev() {
        if let (Some(kept), Some(bytes)) = (&record.removed_below, &record.bytes) {
            if files.is_folder(kept) && files.read(path) == Err(Unreadable::Missing) {
                let _ = files.stage_file(path, bytes.before.0.clone());
                record.mode.iter().for_each(|mode| _ = files.stage_mode(path, mode.before));
                undone = undone.max(Undone::Exactly);
            }
            continue;
        }
        if let Some(mode) = record.mode.as_ref().filter(|mode| files.mode(path) == Some(mode.after)) {
            files.stage_mode(path, mode.before);
            undone = undone.max(Undone::Exactly);
        }
        let (Some(Pair { before, after }), Ok(now)) = (&record.bytes, files.read(path)) else { continue };
        if *now == after.0 {
            files.stage_bytes(path, before.0.clone());
            undone = undone.max(Undone::Exactly);
        } else if *now != before.0 {
            let [before, after, now] = [&before.0, &after.0, &*now].map(|bytes| Document::parse(path, bytes));
            let now = if now.syntax == Syntax::Json { now.allowing_comments() } else { now };
            if let Some(bytes) = undo_fields(&before, &after, &now) {
                files.stage_bytes(path, bytes);
            }
            undone = Undone::AroundEdits;
        }
    }
    undone
}

/// An object as it was before a repair and after it, and the event under which it stands.
struct Repaired<'a> {
    event: &'a str,
    before: &'a Node,
    after: &'a Node,
}

/// The fields that repairs change. The rest of a repair, such as a bracket that was missing, stays.
const FIELDS: [&[&str]; 4] =
    [&["command", "args"], &["commandWindows", "command_windows"], &["matcher"], &["timeout"]];

fn undo_fields(before: &Document, after: &Document, now: &Document) -> Option<Vec<u8>> {
    let (mut repaired, mut candidates, mut splices) = (Vec::new(), Vec::new(), Vec::new());
    pair_up("", before.root.as_ref()?, after.root.as_ref()?, &mut repaired);
    objects("", now.root.as_ref().filter(|_| now.flaw.is_none())?, &mut candidates);
    for fields in FIELDS {
        let is_same =
            |one: &Node, other: &Node| fields.iter().all(|field| one.get(field) == other.get(field));
        let mut unclaimed = candidates.clone();
        for change in repaired.iter().filter(|change| !is_same(change.before, change.after)) {
            let is_it = |(event, node): &(&str, &Node)| {
                *event == change.event && is_same(node, change.after) && shares_command(node, change.after)
            };
            let Some(at) = unclaimed.iter().position(is_it) else { continue };
            let (_, node) = unclaimed.remove(at);
            for field in fields.iter().filter(|field| change.before.get(field) != node.get(field)) {
                splices.extend(match change.before.get(field) {
                    Some(old) => Some(now.set(node, field, old.to_json(), "command")),
                    None => now.remove(node, field),
                });
            }
        }
    }
    now.edited(&splices)
}

fn event_of<'a>(outer: &'a str, member: &'a Member) -> &'a str {
    if member.node.is_array() && member.key != "hooks" { &member.key } else { outer }
}

/// Walks two trees side by side, for as long as they have the same shape.
fn pair_up<'a>(event: &'a str, before: &'a Node, after: &'a Node, found: &mut Vec<Repaired<'a>>) {
    if after.is_object() {
        found.push(Repaired { event, before, after });
    }
    for member in after.members() {
        let is_renamed = |old: &&Member| old.key.eq_ignore_ascii_case(&member.key);
        if let Some(old) = before.member(&member.key).or_else(|| before.members().iter().find(is_renamed)) {
            pair_up(event_of(event, member), &old.node, &member.node, found);
        }
    }
    for (old, new) in before.items().iter().zip(after.items()) {
        pair_up(event, old, new, found);
    }
}

fn objects<'a>(event: &'a str, node: &'a Node, found: &mut Vec<(&'a str, &'a Node)>) {
    found.extend(node.is_object().then_some((event, node)));
    node.members().iter().for_each(|member| objects(event_of(event, member), &member.node, found));
    node.items().iter().for_each(|item| objects(event, item, found));
}

/// Whether two handlers, or two groups, are recognisably the same one.
fn shares_command(one: &Node, other: &Node) -> bool {
    fn handlers(node: &Node) -> &[Node] {
        node.get("hooks").map_or(std::slice::from_ref(node), Node::items)
    }
    let is_same =
        |a: &Node, b: &Node| ["command", "args", "prompt", "url"].iter().all(|key| a.get(key) == b.get(key));
    handlers(one).iter().any(|a| handlers(other).iter().any(|b| is_same(a, b)))
}

/// Takes the launcher out of every entry that a repair wrote, which needs no journal. Returns the files.
pub fn unwrap_entries(site: Site<'_>) -> Vec<&Path> {
    let mut edits = BTreeMap::<&Path, (&Document, Vec<Splice>)>::new();
    for hook in site.inventory.hooks.iter().filter(|hook| was_wrapped_by_repair(site, hook)) {
        let Some(command) = &hook.command else { continue };
        let splices =
            site.host.rewrite(hook, &Spelling::Plain(command.target.clone()), site.inventory, site.machine);
        edits.entry(&hook.document().path).or_insert((hook.document(), Vec::new())).1.extend(splices);
    }
    edits.retain(|path, (document, splices)| {
        document.edited(splices).is_some_and(|bytes| site.files.stage_bytes(path, bytes))
    });
    edits.into_keys().collect()
}

/// An entry that somebody wrote by hand, or that an author vendored, is theirs.
pub fn was_wrapped_by_repair(site: Site, hook: &Hook) -> bool {
    hook.wrapper().is_some_and(|wrapper| {
        let (path, options) = (Path::new(&wrapper.launcher), &wrapper.entry.options);
        let is_lasting_copy =
            Some(path) == site.machine.launcher().as_deref() || wrapper.launcher.contains(".hookwright");
        let is_ours = wrapper.entry.host.is_some() && !options.supervise && options.python.is_none();
        is_lasting_copy && is_ours && matches!(hook.source.owner, Owner::Machine | Owner::Local)
    })
}
