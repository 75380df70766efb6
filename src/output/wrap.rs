//! Breaks sentences into lines of the terminal's width.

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
    let chosen = std::env::var("COLUMNS").ok().and_then(|it| it.parse().ok());
    let own = || Term::stdout().size_checked().map(|(_, it)| usize::from(it));
    let width = chosen.or_else(own).unwrap_or(MAX_WIDTH);
    width.clamp(MIN_WIDTH, MAX_WIDTH)
}

/// One of hookwright's own sentences, in lines that fit. A command in backticks stays on one line, so that it can be copied.
pub(super) fn wrap(sentence: &str) -> Vec<String> {
    let sentence = with_command_name(sentence);
    let sentence = sanitise(&sentence);
    let mut parts: Vec<_> = sentence.split('`').map(String::from).collect();
    for command in parts.iter_mut().skip(1).step_by(2) {
        *command = command.replace(' ', UNBREAKABLE);
    }
    let options = Options::new(terminal_width())
        .subsequent_indent("  ")
        .break_words(false)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation);
    let joined = parts.join("`");
    let lines = textwrap::wrap(&joined, options).into_iter();
    lines.map(|line| line.replace(UNBREAKABLE, " ")).collect()
}
