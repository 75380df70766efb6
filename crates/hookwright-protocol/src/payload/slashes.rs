//! Writes the paths in a payload with `/` for `\`, and leaves every other byte as it is.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::BOM;
use crate::keys::payload::{FILE_PATH, TOOL_INPUT, TOOL_NAME};
use crate::keys::tool::MCP_PREFIX;

/// The session's folder, with which a hook may compare a tool's path.
const WORKING_DIR: &str = "cwd";
/// The fields of a tool's input that hold one path.
const PATH_FIELDS: [&str; 4] = [FILE_PATH, "notebook_path", "dir_path", "path"];

/// `None` if the payload is not a JSON object.
pub fn with_forward_slashes(payload: &[u8]) -> Option<Vec<u8>> {
    let json = payload.strip_prefix(BOM).unwrap_or(payload);
    let top = members(str::from_utf8(json).ok()?)?;
    let mut paths: Vec<&str> = top.get(WORKING_DIR).copied().into_iter().collect();
    // What a server's tool means by `path` is not known.
    let is_servers_tool = top
        .get(TOOL_NAME)
        .is_some_and(|name| name.trim_start_matches('"').starts_with(MCP_PREFIX));
    if !is_servers_tool && let Some(input) = top.get(TOOL_INPUT).and_then(|input| members(input)) {
        paths.extend(PATH_FIELDS.iter().filter_map(|key| input.get(*key)));
    }
    paths.retain(|path| path.starts_with('"'));
    paths.sort_by_key(|path| path.as_ptr());

    let mut rewritten = Vec::with_capacity(payload.len());
    let mut copied = 0;
    for path in paths {
        let start = path.as_ptr().addr() - payload.as_ptr().addr();
        rewritten.extend(&payload[copied..start]);
        // In a JSON string, each pair from the left is one backslash.
        rewritten.extend(path.replace(r"\\", "/").bytes());
        copied = start + path.len();
    }
    rewritten.extend(&payload[copied..]);
    Some(rewritten)
}

/// An object's values, each as a slice of its text.
fn members(object: &str) -> Option<BTreeMap<String, &str>> {
    let values: BTreeMap<String, &RawValue> = serde_json::from_str(object).ok()?;
    Some(
        values
            .into_iter()
            .map(|(key, value)| (key, value.get()))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(payload: &str) -> Option<String> {
        with_forward_slashes(payload.as_bytes()).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn only_paths_change() {
        let payload = |slash: &str| {
            r#"{"tool_input": {"content":"a\\b \ud83d", "file_path" : "C:|new|\u00e9\"|x", "n": 1.0,
            "edits": [{"path": "a\\b"}], "command": "dir a\\b"}, "transcript_path": "C:\\t", "cwd":"||server|p"} "#
                .replace('|', slash)
        };
        assert_eq!(rewritten(&payload(r"\\")), Some(payload("/")));
        let with_bom = |slash| format!("\u{feff}{}", payload(slash));
        assert_eq!(rewritten(&with_bom(r"\\")), Some(with_bom("/")));
    }

    #[test]
    fn what_may_be_no_path_stays() {
        for payload in [
            r#"{"tool_name": "mcp__registry__get", "tool_input": {"path": "HKCU\\Software"}}"#,
            r#"{"tool_input": "*** Add File: a\\b"}"#,
            r#"{"tool_input": {"path": ["a\\b"]}, "cwd": null}"#,
        ] {
            assert_eq!(rewritten(payload).as_deref(), Some(payload));
        }
        assert_eq!(rewritten(r#"{"cwd": "a\\b""#), None);
    }
}
