//! Stages the edits that add tracers to entries, and those that remove them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_syntax::document::TextEdit;

use super::journal::TraceJournal;
use crate::hosts::{CommandForm, HostContext};
use crate::model::Hook;
use crate::repair::ownership::with_duplicates;
use crate::repair::stage::new_wrapper;

/// Gives the files that it changes.
pub fn stage_tracing(context: HostContext, hooks: &[&Rc<Hook>]) -> Vec<PathBuf> {
    let edits_for = |hook: &Hook| {
        let command = hook.command.as_ref()?;
        let mut untraced = command.clone();
        untraced.original = command.untraced();
        let mut tracer = new_wrapper(context, hook, &untraced, false).ok()?;
        tracer.wrapped.options.as_is = true;
        Some(context.rewrite_command(hook, &CommandForm::Wrapped(tracer.into())))
    };
    stage_edits(context, hooks, edits_for)
}

/// An entry that is as tracing left it gets its old text back. Any other keeps its edits, and loses the tracer alone.
pub fn stage_untracing(
    context: HostContext,
    hooks: &[&Rc<Hook>],
    journal: &TraceJournal,
) -> Vec<PathBuf> {
    let mut exact_edits = BTreeMap::new();
    for hook in hooks {
        let document = hook.document();
        let path = context.files.real_path(&document.path);
        exact_edits
            .entry(&document.path)
            .or_insert_with(|| journal.exact_edits(&path, document));
    }
    let edits_for = |hook: &Hook| {
        let mut of_file = exact_edits[&hook.document().path].iter();
        if let Some(exact) = of_file.find(|edit| edit.span.start == hook.entry.span.start) {
            return Some(vec![exact.clone()]);
        }
        let form = CommandForm::Plain(hook.command.as_ref()?.untraced());
        Some(context.rewrite_command(hook, &form))
    };
    stage_edits(context, hooks, edits_for)
}

fn stage_edits(
    context: HostContext,
    hooks: &[&Rc<Hook>],
    edits_for: impl Fn(&Hook) -> Option<Vec<TextEdit>>,
) -> Vec<PathBuf> {
    let files = context.files;
    // One file may be read under two names, and one entry stand for two events.
    let mut by_file = BTreeMap::<PathBuf, BTreeMap<usize, &Hook>>::new();
    for hook in hooks {
        let (path, offset) = hook.position();
        let entries = by_file.entry(files.real_path(path)).or_default();
        entries.entry(offset).or_insert(hook);
    }
    let stage = |path: &Path, entries: &BTreeMap<usize, &Hook>| {
        let edits = entries.values().filter_map(|hook| edits_for(hook));
        let edits: Vec<_> = edits.flatten().collect();
        let bytes = entries
            .values()
            .next()?
            .document()
            .apply_edits_verbatim(&edits)?;
        files.stage_bytes(path, bytes).then(|| path.to_owned())
    };
    let changed = by_file.iter().filter_map(|(path, it)| stage(path, it));
    let changed = changed.collect();
    // If only one of two duplicates changed, both would run.
    for hook in hooks {
        files.group_atomically(with_duplicates(context, hook).map(|it| &*it.document().path));
    }
    changed
}
