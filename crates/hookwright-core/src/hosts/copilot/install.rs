//! Where Copilot CLI takes hookwright's own hooks.

use crate::hosts::InstallPaths;
use crate::model::Inventory;

pub(super) fn paths(inventory: &Inventory) -> InstallPaths {
    let folder = &inventory.config_dir;
    InstallPaths {
        hooks_file: folder.join("hooks").join("hookwright.json"),
        manifest: None,
        skill: folder.join("skills").join("hookwright").join("SKILL.md"),
        prompt_event: "UserPromptSubmit",
        stop_events: &["Stop"],
    }
}
