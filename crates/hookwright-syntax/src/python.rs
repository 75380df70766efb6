//! The modules that a Python script imports whatever happens.

use crate::document::Span;

/// Parts of the standard library that Python for Windows does not have.
const UNIX_ONLY_MODULES: [&str; 11] = [
    "curses", "fcntl", "grp", "posix", "pty", "pwd", "readline", "resource", "syslog", "termios",
    "tty",
];
/// After one of these, the script may already have left.
const PLATFORM_TESTS: [&str; 3] = ["sys.platform", "os.name", "platform.system"];

/// Each import of such a module at the top level, outside any `try` or `if`: the module's name, and where it stands.
pub fn unix_only_imports(text: &str) -> Vec<(&'static str, Span)> {
    let code = without_strings_and_comments(text);
    let (mut found, mut start) = (Vec::new(), 0);
    for line in code.split_inclusive('\n') {
        if line.starts_with("if ") && PLATFORM_TESTS.iter().any(|test| line.contains(test)) {
            break;
        }
        for statement in line
            .split(';')
            .take_while(|_| line.starts_with(['i', 'f']) && !line.contains(':'))
        {
            let names = match statement.trim_start().split_once(' ') {
                Some(("import", names)) => names,
                Some(("from", rest)) => rest.split_whitespace().next().unwrap_or_default(),
                _ => continue,
            };
            for name in names
                .split(',')
                .filter_map(|name| name.trim().split([' ', '.']).next())
            {
                let at = start + (name.as_ptr().addr() - line.as_ptr().addr());
                found.extend(
                    UNIX_ONLY_MODULES
                        .into_iter()
                        .find(|known| *known == name)
                        .map(|known| (known, at..at + name.len())),
                );
            }
        }
        found.truncate(UNIX_ONLY_MODULES.len());
        start += line.len();
    }
    found
}

/// The text with blanks in place of its strings and comments, at the same offsets.
pub fn without_strings_and_comments(text: &str) -> String {
    let (bytes, mut code, mut at) = (text.as_bytes(), Vec::with_capacity(text.len()), 0);
    while at < bytes.len() {
        let rest = &bytes[at..];
        let length = string_or_comment_length(rest);
        code.extend(
            rest[..length]
                .iter()
                .map(|byte| if *byte == b'\n' { b'\n' } else { b' ' }),
        );
        code.extend(rest.first().filter(|_| length == 0));
        at += length.max(1);
    }
    String::from_utf8_lossy(&code).into_owned()
}

/// Where the line starts on which the statement at `offset` begins. Brackets, strings and backslashes carry a
/// statement over to further lines.
pub fn statement_start(text: &str, offset: usize) -> usize {
    let (bytes, mut start, mut depth, mut at) = (text.as_bytes(), 0, 0_usize, 0);
    while at < offset {
        let rest = &bytes[at..];
        match rest {
            [b'(' | b'[' | b'{', ..] => depth += 1,
            [b')' | b']' | b'}', ..] => depth = depth.saturating_sub(1),
            [b'\n', ..] if depth == 0 => start = at + 1,
            _ => {}
        }
        at += match rest {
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
        step => step.into(),
    }
}

/// Zero where neither starts.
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
    let mut at = quotes;
    while at < text.len() && !(quotes == 1 && text[at] == b'\n') {
        if text[at..].starts_with(&text[..quotes]) {
            return at + quotes;
        }
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    at.min(text.len())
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
