//! Reads another tool's files, and gives up on whatever is unusual about them.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// The largest file that is read. A lock file's copy in `node_modules` can have a few megabytes.
const MAX_BYTES: u64 = 16 << 20;

/// A result, or the reason for which only the tool itself can give one.
pub(super) type Certain<T> = Result<T, &'static str>;

pub(super) fn require(condition: bool, reason: &'static str) -> Certain<()> {
    if condition { Ok(()) } else { Err(reason) }
}

/// A file's text, or `None` if there is no such file.
pub(super) fn read_text(file: &Path) -> Certain<Option<String>> {
    const UNREADABLE: &str = "one of its files cannot be read";
    match fs::metadata(file) {
        Ok(metadata) if metadata.is_file() && metadata.len() <= MAX_BYTES => {
            fs::read_to_string(file).map(Some).map_err(|_| UNREADABLE)
        }
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        _ => Err(UNREADABLE),
    }
}

/// A file's JSON object, or null if there is no such file.
pub(super) fn read_json(file: &Path) -> Certain<Value> {
    let Some(text) = read_text(file)? else {
        return Ok(Value::Null);
    };
    let value = serde_json::from_str(&text).ok();
    value
        .filter(Value::is_object)
        .ok_or("one of its files is not a JSON object")
}

/// What a folder holds, by name. A folder that is not there holds nothing.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = listed.map(|entry| entry.path()).collect();
    paths.sort_unstable();
    paths
}

/// The last part of a path, or nothing if that is not Unicode.
pub(super) fn file_name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

/// The lines that say something, trimmed.
pub(super) fn content_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Whether a word can only be the name of a file: it is no option, no path and no pattern.
pub(super) fn is_plain_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphanumeric())
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
}
