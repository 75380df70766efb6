//! The dispatcher, descriptors, wrappers and backups of win-hooks, once no hook needs them.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_syntax::document::Location;

use super::rule::RULE;
use crate::fs::Files;
use crate::model::{Finding, Hook, RepairAction, Severity};
use crate::rules::context::RuleContext;

/// win-hooks' folder in a plugin, and the extension of its backups there.
const FOLDERS: [(&str, &str); 2] = [("_hooks", "bak"), ("_codex_hooks", "codex-win-hooks.bak")];
const DISPATCHER_FILES: [&str; 3] = ["run-hook.cmd", "run.mjs", "hooks.map.json"];

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    let hooks: Vec<_> = context.declared.iter().collect();
    let by_plugin =
        hooks.chunk_by(|one, other| one.file.hook_source.name == other.file.hook_source.name);
    by_plugin
        .flat_map(|hooks| {
            FOLDERS
                .into_iter()
                .filter_map(|names| check_plugin(context.files, hooks, names))
        })
        .collect()
}

fn check_plugin(
    files: &Files,
    hooks: &[&Rc<Hook>],
    (name, backup_extension): (&str, &str),
) -> Option<Finding> {
    let root = &hooks[0].plugin()?.root;
    let folder = root.join(name);
    if !files.is_file(&folder.join(DISPATCHER_FILES[0])) {
        return None;
    }
    // Another host's hooks file may lie beside this one's.
    let beside = hooks
        .iter()
        .filter_map(|hook| hook.document().path.parent())
        .chain([&**root]);
    let mut documents: Vec<PathBuf> = beside
        .flat_map(|folder| files.list(folder).to_vec())
        .collect();
    documents.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "json")
    });
    documents.sort();
    documents.dedup();
    let names_folder = |path: &PathBuf| {
        let text =
            String::from_utf8_lossy(&files.read(path).unwrap_or_default()).replace('\\', "/");
        text.contains(&format!("/{name}/"))
    };
    if documents.iter().any(names_folder) {
        return None;
    }
    let own = files
        .list(&folder)
        .iter()
        .filter(|path| is_win_hooks_file(files, path))
        .cloned()
        .collect::<Vec<_>>();
    let backups = documents
        .iter()
        .map(|path| path.with_added_extension(backup_extension));
    let removals: Vec<_> = own
        .into_iter()
        .chain(backups)
        .filter(|path| files.is_file(path))
        .map(RepairAction::RemoveFile)
        .collect();
    let finding = Finding::for_hook(
        &RULE,
        hooks[0],
        Location::file(&folder),
        "win-hooks has left files here that no hook uses.",
    );
    Some(
        Finding {
            hook: None,
            event: None,
            ..finding
        }
        .cap_severity(Severity::Warning)
        .with_advice("Delete them.")
        .with_repair(Some(removals)),
    )
}

fn is_win_hooks_file(files: &Files, path: &Path) -> bool {
    DISPATCHER_FILES.iter().any(|name| path.ends_with(name))
        || (path.extension().is_none()
            && files
                .read(path)
                .is_ok_and(|bytes| bytes.starts_with(b"#!/bin/bash\n")))
}
