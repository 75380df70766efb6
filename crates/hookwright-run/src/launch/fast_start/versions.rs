//! Reads `.tool-versions`, and picks among the installed versions of a runtime.

use std::path::Path;

use super::reading::{Certain, content_lines, entries, file_name, is_plain_name, require};

/// Each tool of a `.tool-versions` file with its versions, in the file's order.
pub(super) fn tool_versions(text: &str) -> Vec<(&str, Vec<&str>)> {
    let mut tools = Vec::new();
    for line in content_lines(text) {
        let content = line.split('#').next().unwrap_or_default();
        let mut words = content.split(' ').filter(|word| !word.is_empty());
        if let Some(tool) = words.next() {
            tools.push((tool, words.collect()));
        }
    }
    tools
}

/// The name of the newest version in `folder` that starts with these numbers, as `3.12.4` does with `3.12`.
///
/// Each manager has its own order for previews and special builds, so there is no answer where one of those matches.
pub(super) fn newest_with_prefix(folder: &Path, prefix: &str) -> Certain<String> {
    require(
        is_plain_name(prefix) && numbers(prefix).is_some(),
        "the version is not installed under that name",
    )?;
    let mut newest = None;
    for installed in entries(folder) {
        let name = file_name(&installed);
        let rest = name.strip_prefix(prefix).unwrap_or_default();
        if !rest.starts_with(['.', '-']) {
            continue;
        }
        let numbers = numbers(name).ok_or("a special build has that version too")?;
        if installed.is_dir() {
            newest = newest.max(Some((numbers, name.to_owned())));
        }
    }
    let (_, name) = newest.ok_or("the version is not installed")?;
    Ok(name)
}

/// The parts of a version that is only numbers and dots.
pub(super) fn numbers(version: &str) -> Option<Vec<u32>> {
    let number = |part: &str| {
        let is_digits = part.bytes().all(|byte| byte.is_ascii_digit());
        part.parse().ok().filter(|_| is_digits)
    };
    version.split('.').map(number).collect()
}
