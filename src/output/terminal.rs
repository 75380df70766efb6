//! Writing to stdout and stderr: colour only in a terminal, and other people's text as mere text.

use std::borrow::Cow;
use std::io::{IsTerminal, Write};
use std::sync::LazyLock;

use anstream::ColorChoice;
use anstyle::{AnsiColor, Style};

pub use hookwright_run::runtime::is_unsafe_to_print;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

pub(super) static IS_COLOUR_OFF: LazyLock<bool> =
    LazyLock::new(|| anstream::AutoStream::choice(&std::io::stdout()) == ColorChoice::Never);

/// Writes to stdout, without the styles unless that is a terminal that wants them. A closed pipe is no error.
pub fn print(text: &str) {
    let _ = try_print(text);
}

/// Like [`print`], for a caller that stops once nobody reads.
pub fn try_print(text: &str) -> std::io::Result<()> {
    // The last defence, for text that its writer did not sanitise.
    let is_stray = |c| is_unsafe_to_print(c) && !matches!(c, '\n' | '\t' | '\u{1b}');
    let text = &escape_chars(text, is_stray, |c| c.escape_default().to_string());
    // Left to strip the styles itself, anstream would write each line separately.
    if *IS_COLOUR_OFF {
        std::io::stdout()
            .lock()
            .write_all(without_styles(text).as_bytes())
    } else {
        anstream::stdout().lock().write_all(text.as_bytes())
    }
}

/// Removes the styles. Other people's text has been sanitised, so each escape starts one of our styles.
fn without_styles(text: &str) -> String {
    let mut pieces = text.split('\u{1b}');
    let first = pieces.next().into_iter();
    first
        .chain(pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, rest)| rest)))
        .collect()
}

pub fn print_json(value: &impl serde::Serialize) {
    print_json_text(&serde_json::to_string_pretty(value).unwrap_or_default());
}

/// Writes JSON that is already laid out, and a line feed.
pub fn print_json_text(text: &str) {
    let _ = writeln!(std::io::stdout().lock(), "{}", escape_json_text(text));
}

/// JSON escapes the C0 controls only. The others can stand only inside a string, where an escape is the same.
pub(super) fn escape_json_text(text: &str) -> Cow<'_, str> {
    escape_chars(
        text,
        |c| c >= '\u{7f}' && is_unsafe_to_print(c),
        |c| format!("\\u{:04x}", u32::from(c)),
    )
}

/// Says on stderr why the job could not be done. It takes one line, since any part of it may be a plugin's text.
pub fn print_error(message: &str) {
    let _ = writeln!(
        anstream::stderr().lock(),
        "{BAD}error{BAD:#}: {}",
        sanitise(message)
    );
}

/// Asks in the terminal. Anything but a yes is a no, and so is having no terminal.
pub fn confirm(question: &str) -> bool {
    let stdin = std::io::stdin();
    let mut answer = String::new();
    if stdin.is_terminal() {
        let _ = write!(
            anstream::stderr().lock(),
            "{STRONG}{}{STRONG:#} [y/N] ",
            sanitise_multiline(question)
        );
        let _ = stdin.read_line(&mut answer);
    }
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

/// `text` on one line, with whatever could steer a terminal spelt out as an escape.
pub fn sanitise(text: &str) -> Cow<'_, str> {
    escape_chars(text, is_unsafe_to_print, |c| c.escape_default().to_string())
}

/// As [`sanitise`], but line feeds and tabs stay.
pub fn sanitise_multiline(text: &str) -> Cow<'_, str> {
    escape_chars(
        text,
        |c| is_unsafe_to_print(c) && !matches!(c, '\n' | '\t'),
        |c| c.escape_default().to_string(),
    )
}

/// "1 hook", "2 hooks".
pub fn pluralise(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn escape_chars(
    text: &str,
    needs_escape: impl Fn(char) -> bool,
    escape: impl Fn(char) -> String,
) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }
    text.chars()
        .map(|c| if needs_escape(c) { escape(c) } else { c.into() })
        .collect::<String>()
        .into()
}
