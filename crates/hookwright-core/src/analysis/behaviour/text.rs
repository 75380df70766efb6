//! Text of which parts are unknown, and the paths that are made of it.

/// Stands for an unknown part of a text. Unicode sets it aside for a program's own use.
pub const HOLE: char = '\u{fdd0}';
/// An unknown part that comes from the payload.
pub(super) const INPUT_HOLE: char = '\u{fdd1}';

pub fn is_hole(character: char) -> bool {
    character == HOLE || character == INPUT_HOLE
}

pub fn has_holes(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_hole)
}

/// Whether a text with holes could turn out to be `other`.
pub(super) fn could_be(text: &str, other: &str) -> bool {
    let start = text.split(is_hole).next().unwrap_or_default();
    let end = text.rsplit(is_hole).next().unwrap_or_default();
    other.starts_with(start) && other.ends_with(end)
}

/// Takes `.` and `..` out of a path, and writes it with slashes.
pub(super) fn normalise_path(path: &str) -> String {
    let mut names: Vec<&str> = Vec::new();
    for (index, name) in path.split(['/', '\\']).enumerate() {
        match (name, names.last()) {
            ("", _)
                if index > 0
                    && (index > 1 || !names.last().is_some_and(|last| last.is_empty())) => {}
            (".", Some(_)) => {}
            ("..", Some(last)) if !matches!(*last, "" | "." | "..") && !has_holes(last) => {
                _ = names.pop()
            }
            _ => names.push(name),
        }
    }
    names.join("/")
}

pub(super) fn parent_path(path: &str) -> String {
    match normalise_path(path).rsplit_once('/') {
        Some((folder, name)) if !has_holes(name) && name != ".." => folder.into(),
        _ => HOLE.into(),
    }
}

pub(super) fn last_name(path: &str) -> String {
    path.trim_end_matches('/')
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or_default()
        .into()
}

/// Undoes the backslash escapes of `printf` and `echo -e`.
pub(super) fn unescape(text: &str) -> String {
    let mut result = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            result.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => result.push('\n'),
            Some('t') => result.push('\t'),
            Some('\\') | None => result.push('\\'),
            Some('"') => result.push_str("\\\""),
            Some(_) => result.push(HOLE),
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_loses_its_dots() {
        for (path, plain) in [
            ("/a/b/../c/./d/", "/a/c/d"),
            ("C:\\a\\..\\b", "C:/b"),
            ("./a//b", "./a/b"),
            ("../a", "../a"),
            ("//host/a", "//host/a"),
        ] {
            assert_eq!(normalise_path(path), plain);
        }
    }
}
