//! Breaks sentences into lines of the terminal's width.

use std::sync::LazyLock;

use console::Term;
use textwrap::{Options, WordSeparator, WordSplitter};

use super::command_name::with_command_name;
use super::terminal::sanitise;

pub(super) const MAX_WIDTH: usize = 100;
const MIN_WIDTH: usize = 60;
/// Stands for the spaces of a command while its sentence is wrapped. It is for private use, so no real text has it.
const UNBREAKABLE: &str = "\u{e000}";

/// `COLUMNS`, or else the terminal's own width, within what is pleasant to read.
pub(super) fn terminal_width() -> usize {
    known_width().unwrap_or(MAX_WIDTH).min(MAX_WIDTH)
}

/// The same with no upper limit, or `None` where there is no terminal. Behind a pager, stderr still is one.
pub(super) fn known_width() -> Option<usize> {
    static WIDTH: LazyLock<Option<usize>> = LazyLock::new(|| {
        let chosen = std::env::var("COLUMNS").ok().and_then(|it| it.parse().ok());
        let size = || {
            Term::stdout()
                .size_checked()
                .or_else(|| Term::stderr().size_checked())
        };
        chosen.or_else(|| size().map(|(_, columns)| usize::from(columns)))
    });
    WIDTH.map(|width| width.max(MIN_WIDTH))
}

/// One of hookwright's own sentences, in lines that fit.
pub(super) fn wrap(sentence: &str) -> Vec<String> {
    let sentence = with_command_name(sentence);
    break_lines(&sanitise(&sentence), terminal_width(), "  ")
}

/// A command stays on one line, so that it can be copied. It stands in backticks, or ends the text after a colon.
pub(super) fn break_lines(text: &str, width: usize, indent: &str) -> Vec<String> {
    let sentence = match text.rsplit_once(": ") {
        Some((start, command)) if !command.ends_with(['.', ':']) => {
            format!("{start}: {}", command.replace(' ', UNBREAKABLE))
        }
        _ => text.into(),
    };
    let mut parts: Vec<_> = sentence.split('`').map(String::from).collect();
    for command in parts.iter_mut().skip(1).step_by(2) {
        *command = command.replace(' ', UNBREAKABLE);
    }
    let options = Options::new(width)
        .subsequent_indent(indent)
        .break_words(false)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation);
    let joined = parts.join("`");
    let lines = textwrap::wrap(&joined, options).into_iter();
    lines.map(|line| line.replace(UNBREAKABLE, " ")).collect()
}
