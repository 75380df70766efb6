//! The one `.env` file that Gemini CLI loads.

use std::path::PathBuf;

use hookwright_syntax::document::Node;

use crate::fs::Files;
use crate::hosts::variable_file::{self, BASH_START_UP, DOTENV};
use crate::model::{Inventory, Owner, VariableFile};

/// The first that it finds, from the session's folder upwards and then in the home. With none, the user's own.
pub(super) fn find(files: &Files, inventory: &Inventory) -> VariableFile {
    let home = inventory.config_dir.parent().unwrap_or(&inventory.home);
    let skips_plain_files = ignores_local_env(files, inventory);
    let mut candidates = Vec::new();
    for folder in inventory.start_dir.ancestors().chain([home]) {
        candidates.push(folder.join(".gemini").join(DOTENV));
        if !skips_plain_files || folder == home {
            candidates.push(folder.join(DOTENV));
        }
    }
    let found = candidates.into_iter().find(|path| files.exists(path));
    let path = found.unwrap_or_else(|| inventory.config_dir.join(DOTENV));
    let is_own = path.starts_with(&inventory.config_dir) || path.parent() == Some(home);
    let mut projects = inventory.checkouts.iter().chain([&inventory.project]);
    let owner = match projects.find(|project| path.starts_with(project)) {
        _ if is_own => Owner::Machine.unless_shared(files, path.parent().unwrap_or(home), &path),
        Some(project) => Owner::Local.unless_shared(files, project, &path),
        None => Owner::Shared,
    };
    VariableFile {
        is_for_project: !is_own,
        ..variable_file::read(files, path, owner, &[BASH_START_UP])
    }
}

fn ignores_local_env(files: &Files, inventory: &Inventory) -> bool {
    let setting = |folder: PathBuf| {
        let document = files.document_allowing_comments(&folder.join("settings.json"));
        let document = document.ok()?;
        let setting = document.get("advanced")?.get("ignoreLocalEnv");
        setting.and_then(Node::as_bool)
    };
    setting(inventory.project.join(".gemini"))
        .or_else(|| setting(inventory.config_dir.clone()))
        .unwrap_or(false)
}
