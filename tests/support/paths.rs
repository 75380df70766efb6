//! The ways in which a path is written on this system, for commands and expected values.

use std::env;
use std::ffi::OsStr;
use std::path::{MAIN_SEPARATOR_STR, Path};

/// `text` with this system's separator in place of each `/`.
pub fn native(text: &str) -> String {
    text.replace('/', MAIN_SEPARATOR_STR)
}

/// A path with forward slashes, as Git Bash takes it and as the hosts give a plugin's root to it.
pub fn slashed(path: impl AsRef<Path>) -> String {
    path.as_ref()
        .to_string_lossy()
        .replace(MAIN_SEPARATOR_STR, "/")
}

/// Text as it stands inside a JSON string, where Windows' backslashes are doubled.
pub fn in_json(text: &str) -> String {
    text.replace('\\', r"\\")
}

/// A value for PATH or a variable like it.
pub fn path_list(entries: &[&dyn AsRef<OsStr>]) -> String {
    let joined = env::join_paths(entries).expect("no entry holds the separator");
    joined.into_string().expect("the entries are UTF-8")
}
