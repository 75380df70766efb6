//! A project's layers of configuration.

use std::path::Path;

use hookwright_syntax::document::Location;

use super::config::{CONSEQUENCE, CodexConfig, read_layer};
use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::hosts::{SearchRoots, subfolder};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookSource, Owner, SourceKind};

const LAYER_FILES: [&str; 2] = ["hooks.json", "config.toml"];

/// Each `.codex` from the root of the repository down to the project.
pub(super) fn read(
    reader: &mut InventoryReader<'_>,
    roots: &SearchRoots,
    config: &mut CodexConfig,
) {
    let files = reader.files;
    let own = reader.files.real_path(&reader.inventory.config_dir);
    // Codex also takes a home that is a repository, as for dotfiles, for the root of the folders in it.
    let home = files.real_path(&roots.home);
    let dotfiles =
        (roots.project.starts_with(&home) && files.exists(&home.join(".git"))).then_some(&home);
    let repository = roots.repository.as_ref().or(dotfiles);
    let root = repository.unwrap_or(&roots.project);
    let mut downward: Vec<_> = roots
        .project
        .ancestors()
        .take_while(|up| up.starts_with(root))
        .collect();
    downward.reverse();
    for project in downward
        .into_iter()
        .filter(|up| files.real_path(&up.join(".codex")) != own)
    {
        let folder = project.join(".codex");
        let original = reader.inventory.in_main_checkout(&folder);
        let file = match &original {
            Some(original) => read_worktree_layer(reader, &folder, original),
            None => read_layer(reader, &folder, SourceKind::Project, |_| Owner::Shared),
        };
        if repository.is_none() {
            for name in LAYER_FILES {
                subfolder::report_not_loaded(reader, &folder.join(name), "Codex");
            }
        }
        let deciding: Vec<_> = [project, root]
            .into_iter()
            .chain(roots.main_checkout.as_deref())
            .collect();
        if config.trusts(files, &deciding, roots.environment.os()) {
            if let Some(file) = &file {
                config.merge_layer(file);
            }
        } else {
            config.untrusted.push(original.unwrap_or(folder));
        }
    }
}

/// In a linked worktree Codex 0.177.3 takes a layer's hooks from the main checkout's folder, `original`, and its
/// other settings from the worktree's. Where the worktree has no such folder, it takes neither.
fn read_worktree_layer(
    reader: &mut InventoryReader<'_>,
    folder: &Path,
    original: &Path,
) -> Option<OpenedFile> {
    let files = reader.files;
    let hook_source = HookSource::settings(SourceKind::Project);
    let hooks_in = |path: &Path| {
        let hooks = files.document(path).ok()?.get("hooks")?.to_json();
        hooks
            .as_object()?
            .values()
            .any(|groups| groups.is_array())
            .then_some(hooks)
    };
    let has_folder = files.is_folder(folder);
    for name in LAYER_FILES {
        let own = folder.join(name);
        let original = original.join(name);
        let own_hooks = hooks_in(&own);
        let original_hooks = hooks_in(&original);
        let (path, message, advice) = if !has_folder && original_hooks.is_some() {
            let cause = if files.is_tracked(&original) {
                "its branch has none"
            } else {
                "that is not tracked by git"
            };
            let message = format!(
                "The main checkout has hooks that this worktree lacks. Codex runs them only where the worktree has a .codex folder too, and {cause}."
            );
            (
                original,
                message,
                format!("Create {}. It may be empty.", folder.display()),
            )
        } else if own_hooks.is_some() && own_hooks != original_hooks {
            let message = "In a linked worktree Codex runs the main checkout's hooks, and not those in this file.";
            (
                own,
                message.into(),
                format!("Make the same change in {}.", original.display()),
            )
        } else {
            continue;
        };
        let fault = ConfigFault::at_location(
            Kind::SwitchedOff,
            &hook_source,
            Location::file(&path),
            message,
        );
        reader.inventory.faults.push(fault.with_advice(advice));
    }
    if !has_folder {
        return None;
    }
    read_layer(reader, original, SourceKind::Project, |_| Owner::Shared);
    reader.open(
        &folder.join("config.toml"),
        &hook_source,
        Owner::Administrator,
        AcceptedEncoding::Utf8WithOptionalBom,
        CONSEQUENCE,
    )
}
