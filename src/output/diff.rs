//! Staged changes, as a unified diff.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use hookwright_core::fs::{Staged, StagedChange};
use hookwright_core::repair::without_connection;
use hookwright_syntax::encoding::{Encoding, without_carriage_returns};
use similar::TextDiff;

use super::findings::display_path;
use super::terminal::{STRONG, sanitise_multiline};

const MAX_BYTES: usize = 1 << 20;
const MAX_LINES: usize = 50_000;

/// One file's change as plain text. What a diff cannot show, such as a mode, is said in words.
pub fn change_text(path: &Path, change: &StagedChange) -> String {
    let mut text = String::new();
    if let Some(mode) = &change.mode {
        let _ = writeln!(text, "mode {:o} becomes {:o}", mode.before, mode.after);
    }
    let Some(bytes) = &change.bytes else {
        return text;
    };
    // The lines around a variable are other variables, which are often keys.
    let unconnected = without_connection(path, &bytes.after).filter(|_| !bytes.before.is_empty());
    let bytes = match unconnected {
        Some(after) => {
            let before = without_connection(path, &bytes.before);
            if before.is_none() || before.as_ref() == Some(&after) {
                text += "sets the variable that leads to hookwright's script\n";
            }
            Staged {
                before: before.map_or(bytes.before.clone(), Into::into),
                after: after.into(),
            }
        }
        None => bytes.clone(),
    };
    let old_encoding = Encoding::detect(&bytes.before);
    let new_encoding = Encoding::detect(&bytes.after);
    if old_encoding != new_encoding {
        let _ = writeln!(
            text,
            "saved {}, no longer {}",
            new_encoding.describe(),
            old_encoding.describe()
        );
    }
    let [before, after] = [
        old_encoding.decode(&bytes.before).0,
        new_encoding.decode(&bytes.after).0,
    ];
    if before.contains("\r\n") && !after.contains("\r\n") {
        text += "line ends CRLF become LF\n";
    }
    if [&before, &after]
        .iter()
        .any(|text| text.len() > MAX_BYTES || text.lines().count() > MAX_LINES)
    {
        return text + "the file is too long for its lines to be shown\n";
    }
    let [before, after] = [before, after].map(|text| {
        String::from_utf8_lossy(&without_carriage_returns(text.as_bytes())).into_owned()
    });
    text + &line_diff(&before, &after)
}

pub(super) fn line_diff(before: &str, after: &str) -> String {
    let diff = TextDiff::from_lines(before, after);
    diff.unified_diff().context_radius(2).to_string()
}

/// One line of a diff, in the colour of its first character.
pub(super) fn styled_diff_line(line: &str) -> String {
    let style = match line.chars().next() {
        Some('-') => AnsiColor::Red.on_default(),
        Some('+') => AnsiColor::Green.on_default(),
        Some(' ') => Style::new(),
        _ => AnsiColor::Cyan.on_default(),
    };
    format!("{style}{}{style:#}", sanitise_multiline(line))
}

pub fn diff(changes: &BTreeMap<PathBuf, StagedChange>) -> String {
    let mut text = String::new();
    for (path, change) in changes {
        let _ = writeln!(
            text,
            "{STRONG}--- {0}\n+++ {0}{STRONG:#}",
            display_path(path)
        );
        for line in change_text(path, change).lines() {
            let _ = writeln!(text, "{}", styled_diff_line(line));
        }
        text.push('\n');
    }
    text
}
