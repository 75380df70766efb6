//! Which of the hosts' tools write files, and which run commands.

mod mcp;
mod paths;
mod words;

use std::path::Path;

use serde_json::Value;

use self::paths::{paths_in_patch, percent_decoded};

const SHELL_TOOLS: [&str; 4] = ["Bash", "PowerShell", "Monitor", "run_shell_command"];
const EDIT_TOOLS: [&str; 4] = ["Write", "Edit", "MultiEdit", "NotebookEdit"];
const GEMINI_EDIT_TOOLS: [&str; 2] = ["write_file", "replace"];

const PATH_KEYS: [&str; 7] = [
    "file_path",
    "notebook_path",
    "filePath",
    "path",
    "paths",
    "relative_path",
    "destination",
];

/// What a tool call can do to files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ToolEffect {
    None,
    /// It writes these paths, as the model spelt them. With none, its input was not understood.
    Writes(Vec<String>),
    /// It edits the file that these paths spell. If there is none, the host picks any whose path ends the same way.
    EditsBySuffix(Vec<String>),
    /// It runs a command. The paths are those of a patch that the command hands to `apply_patch`.
    Runs(Vec<String>),
}

impl ToolEffect {
    pub(super) fn from_tool_call(tool: &str, input: &Value) -> ToolEffect {
        let command = input["command"]
            .as_str()
            .or(input.as_str())
            .unwrap_or_default();
        if SHELL_TOOLS.contains(&tool) {
            let applies_patch = command
                .lines()
                .next()
                .is_some_and(|line| line.contains("apply_patch"));
            ToolEffect::Runs(if applies_patch {
                paths_in_patch(command)
            } else {
                Vec::new()
            })
        } else if tool == "apply_patch" {
            ToolEffect::Writes(paths_in_patch(command))
        } else if EDIT_TOOLS.contains(&tool) {
            ToolEffect::Writes(strings_at_keys(input, &PATH_KEYS))
        } else if GEMINI_EDIT_TOOLS.contains(&tool) {
            let path = input["file_path"].as_str().unwrap_or_default();
            let is_guessed = input["old_string"]
                .as_str()
                .is_some_and(|old| !old.is_empty())
                && Path::new(path).is_relative();
            if is_guessed {
                ToolEffect::EditsBySuffix(gemini_path_variants(path))
            } else {
                ToolEffect::Writes(gemini_path_variants(path))
            }
        } else {
            let paths = mcp::written_paths(tool, input);
            if paths.is_empty() {
                ToolEffect::None
            } else {
                ToolEffect::Writes(paths)
            }
        }
    }
}

fn strings_at_keys(input: &Value, keys: &[&str]) -> Vec<String> {
    let values = keys.iter().map(|key| &input[key]);
    let items = values.flat_map(|value| {
        value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
    });
    items.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// Gemini CLI 0.72.0 may drop a leading `@` and NULs, and decodes `%2E`, after the hook has seen the path.
pub(crate) fn gemini_path_variants(path: &str) -> Vec<String> {
    let path = path.replace('\0', "");
    let unmarked = path
        .strip_prefix('@')
        .map_or(path.as_str(), |rest| rest.trim_start_matches(['/', '\\']));
    let mut paths = vec![
        path.clone(),
        percent_decoded(&path),
        unmarked.to_owned(),
        percent_decoded(unmarked),
    ];
    paths.dedup();
    paths
}
