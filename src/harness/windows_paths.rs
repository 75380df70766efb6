//! Writes the paths of a payload as a host on Windows does.

use serde_json::Value;

/// A field whose name ends in one of these holds a path.
const PATH_KEY_ENDINGS: [&str; 4] = ["path", "Path", "cwd", "directory"];

/// Converts the fields that hold a path, at any depth. Commands and other free text stay as they are.
pub(super) fn convert_payload(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(convert_payload),
        Value::Object(fields) => {
            for (key, field) in fields {
                let is_path = PATH_KEY_ENDINGS.iter().any(|ending| key.ends_with(ending));
                match field {
                    Value::String(path) if is_path && !path.contains("://") => {
                        *path = convert(path)
                    }
                    _ => convert_payload(field),
                }
            }
        }
        _ => {}
    }
}

/// With backslashes, and on drive C: if it starts at the root.
pub(super) fn convert(path: &str) -> String {
    let drive = if path.starts_with('/') { "C:" } else { "" };
    format!("{drive}{}", path.replace('/', "\\"))
}
