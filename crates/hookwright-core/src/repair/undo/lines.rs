//! Undoes a repair in a list of lines that somebody has edited since.

use std::path::Path;

use crate::hosts::variable_file::DOTENV;

/// The bytes of `now` without the lines that `after` has and `before` lacks. `None` for a file of another kind.
pub(super) fn without_added_lines(
    path: &Path,
    before: &[u8],
    after: &[u8],
    now: &[u8],
) -> Option<Vec<u8>> {
    if !path.ends_with(DOTENV) && !path.ends_with("info/exclude") {
        return None;
    }
    let has =
        |bytes: &[u8], line: &[u8]| lines(bytes).any(|own| own.trim_ascii() == line.trim_ascii());
    let kept = lines(now).filter(|line| has(before, line) || !has(after, line));
    Some(kept.flatten().copied().collect())
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n')
}
