//! Which launcher entries are a repair's and which their user's, and taking the launcher out of a repair's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::HostName;
use hookwright_protocol::wrapped::{OnFailure, OriginalCommand, unescape};
use hookwright_run::state::StateDir;
use hookwright_syntax::document::{Document, TextEdit};

use super::journal::{FileHistory, FolderRecord};
use super::{Journal, WriteError, undo_fields};
use crate::hosts::{CommandForm, HostContext};
use crate::model::{Hook, HookCommand, Inventory, Owner, SourceKind};

/// Whether the entry has the form that a repair writes, which is all there is to go by without a journal. One that
/// somebody wrote by hand, or that an author vendored, is theirs.
pub fn was_wrapped_by_repair(site: HostContext, hook: &Hook) -> bool {
    let (Some(command), Some(wrapper)) = (&hook.command, hook.wrapper()) else {
        return false;
    };
    let (entry, options) = (&wrapper.wrapped, &wrapper.wrapped.options);
    let is_lasting_copy = Some(Path::new(&wrapper.launcher))
        == site.target.launcher_path().as_deref()
        || wrapper.launcher.contains(".hookwright");
    let unescaped =
        |args: Vec<String>| -> Vec<_> { args.iter().map(|arg| unescape(arg)).collect() };
    let is_spelt_so = match &command.args {
        Some(args) => args.as_strings().map(unescaped) == Some(unescaped(entry.to_args())),
        None => command
            .node
            .as_str()
            .is_some_and(|line| line.contains(" -e \"") || line.contains(" --escaped -- ")),
    };
    // On a zsh account, a Codex entry leaves the shell to the launcher.
    let has_fitting_dialect = match entry.command {
        OriginalCommand::ShellForm(_) => entry.dialect.is_some() || hook.host == HostName::Codex,
        OriginalCommand::ExecForm(_) => entry.dialect.is_none(),
    };
    let fails_closed =
        |other: &Rc<Hook>| site.host.fails_closed(other) && site.host.deduplicates(hook, other);
    let is_asked_to_block =
        || site.host.fails_closed(hook) || site.inventory.hooks.iter().any(fails_closed);
    is_lasting_copy
        && is_spelt_so
        && entry.host.is_some()
        && has_fitting_dialect
        && (!options.supervise && options.python.is_none() && options.timeout.is_none())
        && (options.on_failure == OnFailure::Pass || is_asked_to_block())
        && matches!(hook.file.owner, Owner::Machine | Owner::Local)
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
    let is_there = |id: &String| inventory.hooks.iter().any(|other| other.id == *id);
    hook.wrapper().is_some()
        && is_tracked_by_journal(hook)
        && !wrapped.contains(&hook.id)
        && wrapped
            .iter()
            .filter(|id| id.starts_with(&owner))
            .all(is_there)
}

/// The ids of the user's hooks that repairs have wrapped, as far as the journal tells. `None` if it does not.
pub fn wrapped_ids_from_journal(
    site: HostContext,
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
            .get(&site.files.real_path(&hook.document().path));
        history.is_some_and(|history| !was_wrapped_before_repairs(state, history, hook))
    };
    Some(tracked_wrapped_ids(site, is_recorded))
}

fn was_wrapped_before_repairs(state: &StateDir, history: &FileHistory, hook: &Hook) -> bool {
    let first = history
        .changes
        .iter()
        .find_map(|record| record.bytes.as_ref()?.before.load(state).ok());
    let original = undo_fields::parse_leniently(&hook.document().path, &first.unwrap_or_default());
    let commands = undo_fields::find_handlers(&original).into_iter();
    let mut commands = commands.filter_map(|it| {
        HookCommand::from_nodes(it.node.get("command")?, it.node.get("args"), None)
    });
    commands.any(|old| {
        old.wrapper.is_some()
            && hook
                .command
                .as_ref()
                .is_some_and(|new| new.original == old.original)
    })
}

/// The same for a folder that the journal meets for the first time: the entries may be from a journal that is lost.
/// Nobody writes an escaped command by hand, but `run --host claude -- PROGRAM` is a repair's only if hookwright has
/// been here before.
pub fn infer_wrapped_ids(site: HostContext, has_been_here: bool) -> BTreeSet<String> {
    let is_escaped = |hook: &Hook| {
        hook.wrapper()
            .is_some_and(|it| matches!(it.wrapped.command, OriginalCommand::ShellForm(_)))
    };
    tracked_wrapped_ids(site, |hook| {
        has_been_here || is_escaped(hook) || hook.is_switched_off()
    })
}

fn tracked_wrapped_ids(site: HostContext, is_chosen: impl Fn(&Hook) -> bool) -> BTreeSet<String> {
    let hooks = site
        .inventory
        .hooks
        .iter()
        .filter(|hook| is_tracked_by_journal(hook) && was_wrapped_by_repair(site, hook));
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
    let (behind, bare, were_behind) = (ids(after, true), ids(after, false), ids(before, true));
    wrapped.retain(|id| behind.contains(id) || !bare.contains(id));
    wrapped.extend(behind.difference(&were_behind).cloned());
}

/// Takes the launcher out of every entry that a repair wrote, which needs no journal. Returns the files that it
/// changes, and those that it should and cannot.
pub fn unwrap_entries<'a>(
    site: HostContext<'a>,
    wrapped: Option<&BTreeSet<String>>,
) -> (Vec<&'a Path>, Vec<WriteError>) {
    let mut edits = BTreeMap::<&Path, (&Document, Vec<TextEdit>)>::new();
    let hooks = site
        .inventory
        .hooks
        .iter()
        .filter(|hook| was_wrapped_by_repair(site, hook));
    for hook in hooks.filter(|hook| !is_handwritten(site.inventory, wrapped, hook)) {
        let Some(command) = &hook.command else {
            continue;
        };
        let splices = site.host.rewrite_command(
            hook,
            &CommandForm::Plain(command.original.clone()),
            site.inventory,
            site.target,
        );
        let taken = &mut edits
            .entry(&hook.document().path)
            .or_insert((hook.document(), Vec::new()))
            .1;
        // One file may be read under two names.
        if !splices.iter().all(|splice| taken.contains(splice)) {
            taken.extend(splices);
        }
    }
    let (mut changed, mut left) = (Vec::new(), Vec::new());
    let mut leave = |path: &Path, cause: String| {
        left.push(WriteError {
            path: site.files.real_path(path),
            cause,
        })
    };
    for (path, (document, splices)) in edits {
        match document.apply_edits(&splices) {
            Some(bytes) => changed.extend(site.files.stage_bytes(path, bytes).then_some(path)),
            None => leave(path, "its text cannot be edited without loss".into()),
        }
    }
    let launcher = site.target.launcher_path().unwrap_or_default();
    let state_name = launcher
        .iter()
        .nth_back(2)
        .unwrap_or_default()
        .to_string_lossy();
    for source in site
        .inventory
        .faults
        .iter()
        .filter_map(|defect| defect.file.as_ref())
    {
        let document = &source.document;
        let names_launcher = || {
            [&*state_name, "hookwright", "--host"]
                .iter()
                .all(|it| document.text.contains(it))
        };
        if document.root.is_none()
            && matches!(source.owner, Owner::Machine | Owner::Local)
            && names_launcher()
        {
            leave(&document.path, undo_fields::describe_parse_error(document));
        }
    }
    (changed, left)
}
