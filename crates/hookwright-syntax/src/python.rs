//! Reads just enough Python to find imports, the starts of statements and the indentation.

use crate::document::Span;

/// Parts of the standard library that Python for Windows does not have.
const UNIX_ONLY_MODULES: [&str; 11] = [
    "curses", "fcntl", "grp", "posix", "pty", "pwd", "readline", "resource", "syslog", "termios",
    "tty",
];
/// After an `if` on one of these, the script may already have exited.
const PLATFORM_TESTS: [&str; 3] = ["sys.platform", "os.name", "platform.system"];

/// Each import of a Unix-only module at the top level, outside any `try` or `if`: the module's name, and where it stands.
pub fn unix_only_imports(text: &str) -> Vec<(&'static str, Span)> {
    let code = without_strings_and_comments(text);
    let mut imports = Vec::new();
    for line in code.split_inclusive('\n') {
        if line.starts_with("if ") && PLATFORM_TESTS.iter().any(|test| line.contains(test)) {
            break;
        }
        if !line.starts_with(['i', 'f']) || line.contains(':') {
            continue;
        }
        for name in line.split(';').flat_map(imported_modules) {
            if let Some(module) = UNIX_ONLY_MODULES.into_iter().find(|module| *module == name) {
                let offset = name.as_ptr().addr() - code.as_ptr().addr();
                imports.push((module, offset..offset + name.len()));
            }
        }
        imports.truncate(UNIX_ONLY_MODULES.len());
    }
    imports
}

/// The top-level names of the modules that a statement imports, as slices of it.
fn imported_modules(statement: &str) -> Vec<&str> {
    let names = match statement.trim_start().split_once(' ') {
        Some(("import", names)) => names,
        Some(("from", rest)) => rest.split_whitespace().next().unwrap_or_default(),
        _ => return Vec::new(),
    };
    names
        .split(',')
        .filter_map(|name| name.trim().split([' ', '.']).next())
        .collect()
}

/// The text with blanks in place of its strings and comments, at the same offsets.
pub fn without_strings_and_comments(text: &str) -> String {
    let mut code = text.as_bytes().to_vec();
    let mut offset = 0;
    while offset < code.len() {
        let length = string_or_comment_length(&code[offset..]);
        for byte in &mut code[offset..offset + length] {
            if *byte != b'\n' {
                *byte = b' ';
            }
        }
        offset += length.max(1);
    }
    String::from_utf8_lossy(&code).into_owned()
}

/// Where the line starts on which the statement at `offset` begins. Brackets, strings and backslashes carry a
/// statement over to further lines.
pub fn statement_start(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut position = 0;
    while position < offset {
        let rest = &bytes[position..];
        match rest {
            [b'(' | b'[' | b'{', ..] => depth += 1,
            [b')' | b']' | b'}', ..] => depth = depth.saturating_sub(1),
            [b'\n', ..] if depth == 0 => start = position + 1,
            _ => {}
        }
        position += match rest {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            _ => string_or_comment_length(rest).max(1),
        };
    }
    start
}

/// One level of the script's indentation, going by its first block.
pub fn detect_indent_unit(text: &str) -> String {
    let code = without_strings_and_comments(text);
    let lines: Vec<_> = code
        .lines()
        .map(str::trim_end)
        .filter(|line| !line.is_empty())
        .collect();
    let opens_block = |pair: &&[&str]| pair[0].ends_with(':') && !pair[0].starts_with([' ', '\t']);
    let body = lines
        .windows(2)
        .find(opens_block)
        .map_or("", |pair| pair[1]);
    match &body[..body.len() - body.trim_start().len()] {
        "" => "    ".into(),
        unit => unit.into(),
    }
}

/// The length of the string or comment at the start of `rest`, or zero if there is none.
fn string_or_comment_length(rest: &[u8]) -> usize {
    match rest {
        [b'#', ..] => rest
            .iter()
            .position(|byte| *byte == b'\n')
            .unwrap_or(rest.len()),
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => string_length(rest, 3),
        [b'"' | b'\'', ..] => string_length(rest, 1),
        _ => 0,
    }
}

fn string_length(text: &[u8], quotes: usize) -> usize {
    let mut offset = quotes;
    while offset < text.len() && !(quotes == 1 && text[offset] == b'\n') {
        if text[offset..].starts_with(&text[..quotes]) {
            return offset + quotes;
        }
        offset += if text[offset] == b'\\' { 2 } else { 1 };
    }
    offset.min(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_import_that_always_runs_counts() {
        for (text, expected) in [
            ("import os, fcntl as f, pwd\n", vec!["fcntl", "pwd"]),
            (
                "'é'\nfrom termios import tcflush  # why: x\r\n",
                vec!["termios"],
            ),
            ("import os; import curses.ascii", vec!["curses"]),
            (
                "try:\n    import fcntl\nexcept ImportError:\n    pass\n",
                vec![],
            ),
            (
                "\"\"\"\nimport fcntl\n\"\"\"\n# import pwd\nfrom . import tty\nfrom os import pwd\n",
                vec![],
            ),
            (
                "if os.name == 'nt':\n    sys.exit(0)\nimport fcntl\n",
                vec![],
            ),
        ] {
            let found: Vec<_> = unix_only_imports(text)
                .into_iter()
                .map(|(_, span)| &text[span])
                .collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
