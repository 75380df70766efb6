//! Sees through hookwright's own doing, to the hooks as their authors wrote them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_core::fs::Files;
use hookwright_core::hosts::{Host, SearchRoots, join_normalized};
use hookwright_core::model::{BuiltInKind, Hook, Inventory, SourceKind};
use hookwright_core::repair::{Journal, undo_file};
use hookwright_protocol::keys::entry;
use hookwright_protocol::posix_quote;
use hookwright_protocol::wrapped::OriginalCommand;
use hookwright_run::state::StateDir;

use super::record::{Entry, short_hash};

/// Of a longer command or field, the rest is kept as a hash.
const MAX_TEXT_BYTES: usize = 16 << 10;

/// Whether `install`, `port` or a repair added the whole entry.
pub(super) fn is_added_by_us(host: &dyn Host, inventory: &Inventory, hook: &Hook) -> bool {
    let is_path_bridge = hook.file.hook_source.kind == SourceKind::User
        && hook
            .built_in()
            .is_some_and(|own| own.kind == BuiltInKind::AddPath);
    // Any author can write the mark of a ported entry, so it counts only in the file that `port` writes.
    let is_ported = hook.ported_from().is_some()
        && host.port_layout().is_some_and(|layout| {
            hook.document().path == join_normalized(&inventory.config_dir, layout.user_file)
        });
    hook.is_installed_by_us() || is_path_bridge || is_ported
}

/// For each of the inventory's hooks, in order, what it would be after `restore`.
pub(super) fn without_repairs(
    host: &dyn Host,
    inventory: &Inventory,
    roots: &SearchRoots,
    state: &StateDir,
    journal: &Journal,
) -> Vec<Rc<Hook>> {
    let files = Files::default();
    let hook_files: BTreeSet<_> = inventory.hooks.iter().map(|it| file_of(it)).collect();
    for path in hook_files {
        let path = files.real_path(path);
        if let Some(history) = journal.files.get(&path) {
            undo_file(&files, state, &path, history);
        }
    }
    if files.changes().is_empty() {
        return inventory.hooks.clone();
    }
    // A repair adds no hook, removes none and keeps their order. Where the numbers differ, the file could not be
    // read before its repair.
    let restored = host.discover(roots, &files);
    let mut hooks = inventory.hooks.clone();
    let originals = positions_by_file(host, &restored);
    for (file, positions) in positions_by_file(host, inventory) {
        if let Some(originals) = originals.get(file)
            && originals.len() == positions.len()
        {
            for (position, original) in positions.into_iter().zip(originals) {
                hooks[position] = restored.hooks[*original].clone();
            }
        }
    }
    hooks
}

fn file_of(hook: &Hook) -> &Path {
    &hook.document().path
}

fn positions_by_file<'a>(
    host: &dyn Host,
    inventory: &'a Inventory,
) -> HashMap<&'a Path, Vec<usize>> {
    let mut positions = HashMap::<_, Vec<_>>::default();
    for (position, hook) in inventory.hooks.iter().enumerate() {
        if !is_added_by_us(host, inventory, hook) {
            positions.entry(file_of(hook)).or_default().push(position);
        }
    }
    positions
}

/// The hook's entry, without any launcher around its command.
pub(super) fn entry_of(hook: &Hook) -> Entry {
    let command_keys = hook.host.spec().entry.command_keys;
    let mut fields = BTreeMap::new();
    for member in hook.entry.members() {
        let key = member.key.as_str();
        let is_in_command = match hook.command {
            Some(_) => command_keys.contains(&key) || key == entry::TYPE,
            None => Hook::SUMMARY_KEYS.contains(&key),
        };
        if is_in_command || key == entry::MATCHER {
            continue;
        }
        let mut value = member.node.to_json();
        value.sort_all_objects();
        // An object, such as `headers` or `env`, often holds a secret.
        let text = if value.is_object() {
            format!("(hidden, hash {})", short_hash(&value.to_string()))
        } else {
            value.to_string()
        };
        fields.insert(bounded(key.into()), bounded(text));
    }
    let matcher = match &hook.matcher {
        Some(node) if node.as_str().is_none() => node.to_json().to_string(),
        _ => hook.matcher_text().into(),
    };
    Entry {
        event: bounded(hook.event.clone()),
        matcher: bounded(matcher),
        command: bounded(command_text(hook)),
        fields,
    }
}

fn command_text(hook: &Hook) -> String {
    let Some(command) = &hook.command else {
        return hook.summary();
    };
    let quoted = |word: &String| {
        let is_one_word = !word.is_empty() && !word.contains([' ', '\t', '\n', '\'', '"']);
        if is_one_word {
            word.clone()
        } else {
            posix_quote(word).to_string()
        }
    };
    let mut words = match &command.original {
        OriginalCommand::ShellForm(text) => vec![text.clone()],
        OriginalCommand::ExecForm(words) => words.iter().map(quoted).collect(),
    };
    words.extend(command.dropped_args.iter().map(quoted));
    words.join(" ")
}

fn bounded(text: String) -> String {
    if text.len() <= MAX_TEXT_BYTES {
        return text;
    }
    let (start, rest) = text.split_at(text.floor_char_boundary(MAX_TEXT_BYTES));
    format!("{start}... (the rest has the hash {})", short_hash(rest))
}
