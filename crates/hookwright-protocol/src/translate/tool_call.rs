//! One call of a host's tool, as the calls that Claude Code would have made, and a changed input on its way back.

use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::patch::{FileChange, read_patch};
use super::table::{Fields, Machine, ToolMapping, Translation, fields_of, rename, text};
use crate::keys::payload::{COMMAND, FILE_PATH};

pub(super) const EDIT: &str = "Edit";
pub(super) const WRITE: &str = "Write";
pub(super) const MCP_PREFIX: &str = "mcp__";

/// A call in Claude Code's terms.
#[derive(Clone, PartialEq)]
pub(super) struct ToolCall {
    pub name: String,
    pub input: Value,
}

/// How the host's call was read, and so how a changed input can be given back.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Mapped(&'static ToolMapping),
    /// A patch or a list of paths, taken apart into one call for each file.
    Split,
    /// A tool that Claude Code does not have, whose input is left as it is.
    Unknown,
}

/// Where a call's relative paths lead.
pub(super) struct Folders<'a> {
    pub cwd: &'a Path,
    pub machine: &'a dyn Machine,
}

/// One call for each file that the host's call names. A patch that cannot be read gives none.
pub(super) fn read_calls(
    translation: &Translation,
    name: &str,
    input: &Value,
    folders: &Folders,
) -> (Origin, Vec<ToolCall>) {
    if translation.patch_tools.contains(&name)
        && let Some(patch) = patch_text(input)
    {
        let changes = read_patch(patch).into_iter();
        let calls = changes.flat_map(|change| file_call(change).with_absolute_paths(folders));
        return (Origin::Split, calls.collect());
    }
    let mut mappings = translation.tools.iter();
    let mapping = mappings.find(|mapping| mapping.host_names.contains(&name));
    let (Some(mapping), Some(fields)) = (mapping, input.as_object()) else {
        let call = ToolCall {
            name: name.to_owned(),
            input: input.clone(),
        };
        return (Origin::Unknown, vec![call]);
    };
    let mut fields = fields.clone();
    for (name, host_name) in mapping.fields {
        rename(&mut fields, host_name, name);
    }
    add_missing_fields(mapping.name, &mut fields);
    let key = if fields.contains_key(FILE_PATH) {
        FILE_PATH
    } else {
        "path"
    };
    let (origin, written) = match fields.get(key) {
        Some(Value::Array(paths)) => (
            Origin::Split,
            paths.iter().filter_map(Value::as_str).collect(),
        ),
        path => (
            Origin::Mapped(mapping),
            Vec::from_iter(path.and_then(Value::as_str)),
        ),
    };
    let call = |fields: Fields| ToolCall {
        name: mapping.name.to_owned(),
        input: fields.into(),
    };
    let mut calls = Vec::new();
    for path in written.into_iter().flat_map(translation.path_readings) {
        let mut fields = fields.clone();
        fields.insert(key.into(), path.into());
        for call in call(fields).with_absolute_paths(folders) {
            if !calls.contains(&call) {
                calls.push(call);
            }
        }
    }
    if calls.is_empty() {
        calls.push(call(fields));
    }
    (origin, calls)
}

fn patch_text(input: &Value) -> Option<&str> {
    if input.get("path").is_some() {
        return None;
    }
    input.as_str().or_else(|| input[COMMAND].as_str())
}

pub(super) fn file_call(change: FileChange) -> ToolCall {
    let FileChange { path, old, new, .. } = change;
    if change.is_whole {
        return ToolCall {
            name: WRITE.into(),
            input: json!({FILE_PATH: path, "content": new}),
        };
    }
    ToolCall {
        name: EDIT.into(),
        input: json!({FILE_PATH: path, "old_string": old, "new_string": new, "replace_all": false}),
    }
}

/// Fills in what Claude Code always sends with this tool.
fn add_missing_fields(tool: &str, fields: &mut Fields) {
    let defaults = match tool {
        EDIT => json!({"old_string": "", "new_string": "", "replace_all": false}),
        WRITE => json!({"content": ""}),
        "WebFetch" => {
            let mut words = text(fields, "prompt")
                .unwrap_or_default()
                .split_whitespace();
            let url = words.find(|word| word.contains("://"));
            json!({"url": url.unwrap_or_default(), "prompt": ""})
        }
        _ => return,
    };
    for (key, value) in fields_of(defaults) {
        fields.entry(key).or_insert(value);
    }
}

impl ToolCall {
    /// Claude Code gives a hook a file's absolute path. A path that starts with `~/` gives two calls, since Copilot
    /// CLI 1.0.102 takes that for the name of a folder, and another host may take it for the home.
    fn with_absolute_paths(self, folders: &Folders) -> Vec<Self> {
        let Some(written) = self.input[FILE_PATH].as_str() else {
            return vec![self];
        };
        let mut paths = vec![folders.cwd.join(written)];
        if let (Some(rest), Some(home)) = (written.strip_prefix("~/"), folders.machine.home()) {
            paths.push(home.join(rest));
        }
        let call_for = |path: &PathBuf| {
            let mut call = self.clone();
            call.input[FILE_PATH] = without_dots(path).to_string_lossy().into();
            call
        };
        paths.iter().map(call_for).collect()
    }

    /// Claude Code's `tool_response` for this call, where the host's result is `output`.
    pub(super) fn response(&self, output: &str) -> Value {
        let input = &self.input;
        let path = &input[FILE_PATH];
        match self.name.as_str() {
            "Bash" => {
                json!({"stdout": output, "stderr": "", "interrupted": false, "isImage": false})
            }
            WRITE => json!({"type": "create", "filePath": path, "content": input["content"]}),
            EDIT => json!({
                "filePath": path, "oldString": input["old_string"], "newString": input["new_string"],
            }),
            "Read" => json!({"type": "text", "file": {"filePath": path, "content": output}}),
            _ => output.into(),
        }
    }
}

/// The same path with no `.` or `..` in it.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}

/// A changed input with the host's names for its fields. `original` is the input that the host sent.
pub(super) fn host_input(mapping: &ToolMapping, original: &Value, changed: Value) -> Value {
    let mut fields = fields_of(changed);
    for (name, host_name) in mapping.fields {
        rename(&mut fields, name, host_name);
    }
    if original.get("replace_all").is_none() {
        fields.remove("replace_all");
    }
    fields.into()
}
