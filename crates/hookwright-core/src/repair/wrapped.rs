//! Tells the hooks that a repair wrapped in the launcher from those that their user wrapped, and unwraps the former.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::UnixShell;
use hookwright_protocol::keys::entry::{ARGS, COMMAND};
use hookwright_protocol::wrapped::{OnFailure, OriginalCommand, unescape};
use hookwright_run::state::StateDir;
use hookwright_syntax::document::{Document, TextEdit};

use super::handlers::{find_handlers, parse_leniently};
use super::history::FileHistory;
use super::journal::{FolderRecord, Journal};
use super::undo::UndoError;
use crate::hosts::{CommandForm, HostContext};
use crate::model::{Hook, HookCommand, Inventory, Owner, SourceKind};

/// Whether the entry has the form that a repair writes, which is all there is to go by without a journal. One that
/// somebody wrote by hand, or that an author vendored, is theirs. One that names another host is that host's to change.
pub fn was_wrapped_by_repair(context: HostContext, hook: &Hook) -> bool {
    let (Some(command), Some(wrapper)) = (&hook.command, hook.wrapper()) else {
        return false;
    };
    let entry = &wrapper.wrapped;
    let options = &entry.options;
    // Without the launcher, a ported hook would get payloads that it cannot read.
    let is_translated_in_settings =
        options.written_for.is_some() && hook.file.hook_source.kind == SourceKind::User;
    if hook.ported_from().is_some() || is_translated_in_settings {
        return false;
    }
    let names_our_launcher = Some(Path::new(&wrapper.launcher))
        == context.target.launcher_path().as_deref()
        || wrapper.launcher.contains(".hookwright");
    let unescaped =
        |args: Vec<String>| -> Vec<_> { args.iter().map(|arg| unescape(arg)).collect() };
    let has_repair_syntax = match &command.args {
        Some(args) => args.as_strings().map(unescaped) == Some(unescaped(entry.to_args())),
        None => command
            .node
            .as_str()
            .is_some_and(|line| line.contains(" -e \"") || line.contains(" --escaped -- ")),
    };
    // Where the host uses the account's own shell and that is zsh, a repair leaves the dialect to the launcher.
    let has_fitting_dialect = match entry.command {
        OriginalCommand::ShellForm(_) => {
            entry.dialect.is_some() || hook.host.spec().shell.unix == UnixShell::Login
        }
        OriginalCommand::ExecForm(_) => entry.dialect.is_none(),
    };
    let fails_closed =
        |other: &Rc<Hook>| other.fails_closed() && context.host.deduplicates(hook, other);
    let is_asked_to_block = || {
        hook.host_fails_closed()
            || hook.fails_closed()
            || context.inventory.hooks.iter().any(fails_closed)
    };
    names_our_launcher
        && has_repair_syntax
        && entry.host == Some(hook.host)
        && has_fitting_dialect
        && (!options.supervise && options.timeout.is_none())
        && options.python.as_deref().is_none_or(is_minimum_python)
        && (options.on_failure == OnFailure::Pass || is_asked_to_block())
        && matches!(hook.file.owner, Owner::Machine | Owner::Local)
}

/// Whether a range of versions has the form that a repair writes, such as `>=3.10`.
pub fn is_minimum_python(range: &str) -> bool {
    range
        .strip_prefix(">=3.")
        .is_some_and(|minor| minor.parse::<u8>().is_ok())
}

/// The journal follows only the user's own files. A plugin's author cannot name this machine's launcher, and a
/// project may have come from anywhere.
fn is_tracked_by_journal(hook: &Hook) -> bool {
    hook.plugin().is_none() && hook.file.hook_source.kind != SourceKind::Local
}

/// Whether the journal shows that the user wrote this launcher entry, whatever its form. It does not where a hook that
/// a repair wrapped is missing from the same place, since this may be that one, edited.
pub fn is_handwritten(
    inventory: &Inventory,
    wrapped: Option<&BTreeSet<String>>,
    hook: &Hook,
) -> bool {
    let Some(wrapped) = wrapped else { return false };
    let owner = format!("{}:", hook.file.hook_source.name);
    let exists = |id: &String| inventory.hooks.iter().any(|other| other.id == *id);
    hook.wrapper().is_some()
        && is_tracked_by_journal(hook)
        && !wrapped.contains(&hook.id)
        && wrapped
            .iter()
            .filter(|id| id.starts_with(&owner))
            .all(exists)
}

/// The ids of the user's hooks that repairs have wrapped, as far as the journal tells. `None` if it does not.
pub fn wrapped_ids_from_journal(
    context: HostContext,
    state: &StateDir,
    journal: &Journal,
    known: Option<&FolderRecord>,
) -> Option<BTreeSet<String>> {
    let known = known?;
    if known.wrapped.is_some() || !known.is_migrated {
        return known.wrapped.clone();
    }
    let is_recorded = |hook: &Hook| {
        let history = journal
            .files
            .get(&context.files.real_path(&hook.document().path));
        history.is_some_and(|history| !was_wrapped_before_repairs(state, history, hook))
    };
    Some(tracked_wrapped_ids(context, is_recorded))
}

fn was_wrapped_before_repairs(state: &StateDir, history: &FileHistory, hook: &Hook) -> bool {
    let first = history
        .changes
        .iter()
        .find_map(|record| record.bytes.as_ref()?.before.load(state).ok());
    let original = parse_leniently(&hook.document().path, &first.unwrap_or_default());
    let commands = find_handlers(&original).into_iter();
    let mut commands = commands.filter_map(|handler| {
        HookCommand::from_nodes(handler.node.get(COMMAND)?, handler.node.get(ARGS), None)
    });
    commands.any(|old| {
        old.wrapper.is_some()
            && hook
                .command
                .as_ref()
                .is_some_and(|new| new.original == old.original)
    })
}

/// Guesses the ids of the hooks that repairs have wrapped, for a folder that is new to the journal, as when one was
/// lost.
/// Nobody writes an escaped command by hand, but `run --host claude -- PROGRAM` is a repair's only if hookwright has
/// been here before.
pub fn infer_wrapped_ids(context: HostContext, was_used_before: bool) -> BTreeSet<String> {
    let is_escaped = |hook: &Hook| {
        hook.wrapper()
            .is_some_and(|wrapper| matches!(wrapper.wrapped.command, OriginalCommand::ShellForm(_)))
    };
    tracked_wrapped_ids(context, |hook| {
        was_used_before || is_escaped(hook) || hook.is_switched_off()
    })
}

fn tracked_wrapped_ids(
    context: HostContext,
    is_chosen: impl Fn(&Hook) -> bool,
) -> BTreeSet<String> {
    let hooks = context
        .inventory
        .hooks
        .iter()
        .filter(|hook| is_tracked_by_journal(hook) && was_wrapped_by_repair(context, hook));
    hooks
        .filter(|hook| is_chosen(hook))
        .map(|hook| hook.id.clone())
        .collect()
}

/// Brings `wrapped` up to date with the repairs that made `after` of `before`.
pub fn update_wrapped_ids(wrapped: &mut BTreeSet<String>, before: &Inventory, after: &Inventory) {
    let ids = |inventory: &Inventory, is_wrapped: bool| -> BTreeSet<String> {
        let hooks = inventory
            .hooks
            .iter()
            .filter(|hook| is_tracked_by_journal(hook) && hook.wrapper().is_some() == is_wrapped);
        hooks.map(|hook| hook.id.clone()).collect()
    };
    let wrapped_now = ids(after, true);
    let unwrapped_now = ids(after, false);
    let wrapped_before = ids(before, true);
    wrapped.retain(|id| wrapped_now.contains(id) || !unwrapped_now.contains(id));
    wrapped.extend(wrapped_now.difference(&wrapped_before).cloned());
}

/// Takes the launcher out of every entry that a repair wrote, which needs no journal. Returns the files that it
/// changes, and those that it should and cannot.
pub fn unwrap_entries<'a>(
    context: HostContext<'a>,
    wrapped: Option<&BTreeSet<String>>,
) -> (Vec<&'a Path>, Vec<(PathBuf, UndoError)>) {
    let mut edits_by_file = BTreeMap::<&Path, (&Document, Vec<TextEdit>)>::new();
    let hooks = context
        .inventory
        .hooks
        .iter()
        .filter(|hook| was_wrapped_by_repair(context, hook));
    for hook in hooks.filter(|hook| !is_handwritten(context.inventory, wrapped, hook)) {
        let Some(command) = &hook.command else {
            continue;
        };
        let edits = context.rewrite_command(hook, &CommandForm::Plain(command.original.clone()));
        let taken = &mut edits_by_file
            .entry(&hook.document().path)
            .or_insert((hook.document(), Vec::new()))
            .1;
        // One file may be read under two names.
        if !edits.iter().all(|edit| taken.contains(edit)) {
            taken.extend(edits);
        }
    }
    let mut changed = Vec::new();
    let mut left = Vec::new();
    let mut leave = |path: &Path, error| left.push((context.files.real_path(path), error));
    for (path, (document, edits)) in edits_by_file {
        match document.apply_edits(&edits) {
            Some(bytes) => {
                if context.files.stage_bytes(path, bytes) {
                    changed.push(path);
                }
            }
            None => leave(path, UndoError::LossyEdit),
        }
    }
    let launcher = context.target.launcher_path().unwrap_or_default();
    let state_name = launcher
        .iter()
        .nth_back(2)
        .unwrap_or_default()
        .to_string_lossy();
    for hook_file in context
        .inventory
        .faults
        .iter()
        .filter_map(|fault| fault.file.as_ref())
    {
        let document = &hook_file.document;
        let names_launcher = || {
            [&*state_name, "hookwright", "--host"]
                .iter()
                .all(|word| document.text.contains(word))
        };
        if document.root.is_none()
            && matches!(hook_file.owner, Owner::Machine | Owner::Local)
            && names_launcher()
        {
            leave(&document.path, UndoError::unparsable(document));
        }
    }
    (changed, left)
}
