//! A hook's output and its differences, cut to a size that a person can read.

use std::fmt::Write;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};

use crate::output::{FAINT, WARNING, pluralise, sanitise};

const MAX_LINES: usize = 40;
const MAX_LINE_BYTES: usize = 400;

fn truncate_line(text: &str) -> String {
    let cut = text.floor_char_boundary(MAX_LINE_BYTES);
    format!(
        "{}{}",
        sanitise(&text[..cut].replace('\t', "    ")),
        if cut < text.len() { "..." } else { "" }
    )
}

fn truncate_lines(lines: impl Iterator<Item = String>, margin: &str) -> String {
    let mut lines = lines.fuse();
    let mut text = String::new();
    for line in lines.by_ref().take(MAX_LINES) {
        let _ = writeln!(text, "{margin}{line}");
    }
    match lines.count() {
        0 => text,
        more => format!(
            "{text}{margin}{FAINT}... and {}{FAINT:#}\n",
            pluralise(more, "more line")
        ),
    }
}

/// `text` behind a bar, so that it cannot pass for hookwright's own words.
pub fn quote_block(text: &str, indent: usize) -> String {
    truncate_lines(
        text.lines().map(truncate_line),
        &format!("{:indent$}{FAINT}|{FAINT:#} ", ""),
    )
}

/// The lines that differ, with what an eye would miss spelt out.
pub fn render_diff(old: &str, new: &str, [old_name, new_name]: [&str; 2], indent: usize) -> String {
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(old, new);
    let red = AnsiColor::Red.on_default();
    let green = AnsiColor::Green.on_default();
    let mut lines = vec![
        format!("{red}--- {old_name}{red:#}"),
        format!("{green}+++ {new_name}{green:#}"),
    ];
    for (index, group) in diff.grouped_ops(2).iter().enumerate() {
        if index > 0 {
            lines.push(format!("{FAINT}...{FAINT:#}"));
        }
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let (sign, style) = match change.tag() {
                ChangeTag::Delete => ('-', red),
                ChangeTag::Insert => ('+', green),
                ChangeTag::Equal => (' ', Style::new()),
            };
            let body = change.value().strip_suffix('\n');
            let remark = match body {
                _ if change.tag() == ChangeTag::Equal => "",
                None => " (no newline at the end)",
                Some(body) if body.ends_with([' ', '\t']) => " (ends in white space)",
                Some(_) => "",
            };
            lines.push(format!(
                "{style}{sign}{}{style:#}{FAINT}{remark}{FAINT:#}",
                truncate_line(body.unwrap_or(change.value()))
            ));
        }
    }
    truncate_lines(lines.into_iter(), &" ".repeat(indent))
}

pub fn orphans_note(count: usize) -> String {
    let processes = match count {
        0 => return String::new(),
        1 => "a process that was".into(),
        _ => format!("{count} processes that were"),
    };
    format!("{WARNING}note{WARNING:#}: hookwright ended {processes} left running\n")
}
