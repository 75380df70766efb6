//! Where Copilot CLI takes hookwright's own hooks.

use std::path::PathBuf;

use hookwright_protocol::keys::entry::{ARGS, COMMAND, EXEC, HOOKS, MATCHER, TYPE};
use hookwright_protocol::keys::layout::HOOKS_FOLDER;
use serde_json::json;

use crate::hosts::InstallPaths;
use crate::model::{ADD_PATH_ARGS, Inventory};

/// They are written as lines for the shell, since no notice of a hook with `exec` is shown.
pub(super) fn paths(inventory: &Inventory) -> InstallPaths {
    let folder = &inventory.config_dir;
    InstallPaths {
        hooks_file: folder.join(HOOKS_FOLDER).join("hookwright.json"),
        manifest: None,
        skill: folder.join("skills").join("hookwright").join("SKILL.md"),
        prompt_event: "UserPromptSubmit",
        stop_events: &["Stop", "SubagentStop"],
    }
}

/// Hooks run in turn, the user's first, and each gets the input as the one before has left it. The tools pass over a
/// field that they do not know. The model sees it from then on, so a file's content is not repeated in this way.
pub(super) fn path_bridge(inventory: &Inventory, launcher: &str) -> (PathBuf, String) {
    let file = inventory
        .config_dir
        .join(HOOKS_FOLDER)
        .join("hookwright-paths.json");
    let handler =
        json!({TYPE: COMMAND, MATCHER: "create|edit|view", EXEC: launcher, ARGS: ADD_PATH_ARGS});
    let text = json!({"version": 1, HOOKS: {"preToolUse": [handler]}});
    (file, text.to_string())
}
