//! One finding, laid out as a compiler would: what is wrong, the line with the fault marked, and what to do.

use std::io::IsTerminal;
use std::sync::LazyLock;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Padding, Renderer, Snippet};
use foldhash::HashSet;
use hookwright_core::model::{Finding, Severity};
use hookwright_syntax::document::{Location, Span};

use super::command_name::with_command_name;
use super::findings::{display_path, finding_subject};
use super::terminal::{BAD, GOOD, IS_COLOUR_OFF, WARNING, sanitise};
use super::unmeasured::finding_caveat;
use super::wrap::{break_lines, known_width};

/// How many characters of a long line are shown before the marked text, of it, and after it.
const BEFORE_CHARS: usize = 40;
const MARKED_CHARS: usize = 100;
const AFTER_CHARS: usize = 80;
/// What the renderer puts before a remark, as in "123 = help: ".
const REMARK_INDENT: usize = 12;
/// The line's number, and the dots that mark each cut.
const EXCERPT_MARGIN: usize = 16;
/// Wider than any [`Excerpt`], even one that is all escapes, so that the renderer does not cut it a second time.
const TERMINAL_WIDTH: usize = 10_000;

/// Each finding with its source. A fault that several hooks share, such as one in a common script, is shown once.
pub fn render_findings<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    footer: impl Fn(&Finding) -> Option<String>,
) -> String {
    let mut text = String::new();
    let mut seen = HashSet::default();
    for finding in findings {
        let location = &finding.location;
        if seen.insert((location.file.as_os_str(), &location.span, &finding.message)) {
            let notes: Vec<_> = footer(finding)
                .into_iter()
                .chain(finding_caveat(finding))
                .collect();
            write_finding(&mut text, finding, &notes);
        }
    }
    text
}

/// Appends a finding with its notes, and an empty line.
pub(super) fn write_finding(text: &mut String, finding: &Finding, notes: &[String]) {
    let level = match finding.severity {
        Severity::Error if finding.is_silenced => Level::ERROR.with_name("off"),
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = format!(
        "{}: {}",
        finding_subject(finding),
        sanitise(&finding.message)
    );
    // The renderer indents each further line by the length of "warning[RULE]: ".
    let title = fitted(&title, finding.rule.id.len() + "warning[]: ".len());
    let heading = Group::with_title(level.clone().primary_title(title).id(finding.rule.id));
    let advice = with_command_name(&finding.advice);
    let mut remarks = vec![(Level::HELP, advice.as_str())];
    remarks.extend(notes.iter().map(|note| (Level::NOTE, note.as_str())));
    text.push_str(&render(heading, level, &finding.location, &remarks));
    text.push_str("\n\n");
}

/// In a terminal, the text in lines that fit beside an indent. A file or a pipe gets one line, for the sake of grep.
fn fitted(text: &str, indent: usize) -> String {
    match snippet_width() {
        Some(width) => break_lines(text, width.saturating_sub(indent), "").join("\n"),
        None => text.into(),
    }
}

fn snippet_width() -> Option<usize> {
    static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| std::io::stdout().is_terminal());
    known_width().filter(|_| *IS_TERMINAL && !cfg!(test))
}

fn render<'a>(
    heading: Group<'a>,
    level: Level<'a>,
    location: &Location,
    remarks: &[(Level<'a>, &'a str)],
) -> String {
    let renderer = if *IS_COLOUR_OFF {
        Renderer::plain()
    } else {
        Renderer::styled().error(BAD).warning(WARNING).note(GOOD)
    };
    let renderer = renderer.term_width(TERMINAL_WIDTH);
    let origin = Origin::path(display_path(&location.file));
    let remarks = remarks.iter().filter(|(_, remark)| !remark.is_empty());
    let remarks = remarks.map(|(level, remark)| {
        level
            .clone()
            .message(fitted(&sanitise(remark), REMARK_INDENT))
    });
    let Some(excerpt) = Excerpt::of(location) else {
        return renderer.render(&[heading.element(origin).elements(remarks)]);
    };

    // Given a path, a snippet would count the column in the excerpt, not in the file. So the location is in one group
    // and the snippet in the next. The renderer draws a spare line after the first group, so that one is left empty.
    let (line, column) = location.line_and_column(location.span.start);
    let mark = AnnotationKind::Primary.span(excerpt.marked);
    let snippet = Snippet::source(excerpt.text)
        .line_start(line)
        .annotation(mark);
    let groups = [
        Group::with_level(level.clone()),
        heading.element(origin.line(line).char_column(column)),
        Group::with_level(level)
            .element(snippet)
            .element(Padding)
            .elements(remarks),
    ];
    renderer.render(&groups).trim_start_matches('\n').to_owned()
}

/// A finding's line, cut to size and with nothing in it that could steer a terminal.
struct Excerpt {
    text: String,
    marked: Span,
}

impl Excerpt {
    /// `None` for a finding about a whole file, and for an empty line.
    fn of(location: &Location) -> Option<Self> {
        let text = &*location.text;
        let span = location.span_in_text();
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |offset| offset + 1);
        let line_end = text[start..]
            .find('\n')
            .map_or(text.len(), |offset| start + offset);
        if location.span == (0..0) || line_start == line_end {
            return None;
        }
        let end = text.floor_char_boundary(span.end).clamp(start, line_end);
        let parts = [
            &text[line_start..start],
            &text[start..end],
            text[end..line_end].trim_end(),
        ];
        let [before, marked, after] = match snippet_width() {
            Some(width) => share_out(parts, width - EXCERPT_MARGIN),
            None => [BEFORE_CHARS, MARKED_CHARS, AFTER_CHARS],
        };
        let before = tail(parts[0], before);
        let marked = head(parts[1], marked);
        let after = head(parts[2], after);
        Some(Self {
            marked: before.len()..before.len() + marked.len(),
            text: before + &marked + &after,
        })
    }
}

/// How many characters each part of a line gets. The marked text comes first, and indentation last.
fn share_out([before, marked, after]: [&str; 3], room: usize) -> [usize; 3] {
    let length = |text: &str| text.chars().take(room).count();
    let marked = length(marked).min(room * 3 / 4);
    let rest = room - marked;
    let after = length(after).min((rest / 2).max(rest.saturating_sub(length(before.trim_start()))));
    [rest - after, marked, after]
}

/// The first `limit` characters.
fn head(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((cut, _)) => printable(&text[..cut]) + "...",
        None => printable(text),
    }
}

/// The last characters of the start of a line. Its indentation is kept if all the rest fits.
fn tail(indented: &str, limit: usize) -> String {
    let text = indented.trim_start();
    match text.char_indices().nth_back(limit) {
        Some((cut, _)) => format!("...{}", printable(&text[cut..])),
        None => {
            let room = match snippet_width() {
                Some(_) => limit - text.chars().count(),
                None => limit,
            };
            " ".repeat((indented.len() - text.len()).min(room)) + &printable(text)
        }
    }
}

fn printable(text: &str) -> String {
    sanitise(&text.replace('\t', " ")).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::output::is_unsafe_to_print;

    fn drawn(text: &str, span: Span) -> String {
        let location = Location::new("x.sh".into(), text.into(), span);
        let heading = Group::with_title(Level::ERROR.primary_title("wrong"));
        let drawn = render(
            heading,
            Level::ERROR,
            &location,
            &[(Level::HELP, "mend\u{7} it")],
        );
        anstream::adapter::strip_str(&drawn).to_string()
    }

    #[test]
    fn a_long_line_is_cut_and_its_column_is_that_in_the_file() {
        let text = format!("\n\u{1b}{}jq{}", "é".repeat(5_000), "z".repeat(5_000));
        let line = format!(
            "...{}jq{}...",
            "é".repeat(BEFORE_CHARS + 1),
            "z".repeat(AFTER_CHARS)
        );
        let marks = " ".repeat(BEFORE_CHARS + 4) + "^^";
        assert_eq!(
            drawn(&text, 10_002..10_004),
            format!(
                "error: wrong\n --> x.sh:2:5002\n  |\n2 | {line}\n  | {marks}\n  |\n  = help: mend\\u{{7}} it"
            )
        );
    }

    proptest! {
        #[test]
        fn any_span_of_any_text_is_drawn_as_mere_text(
            text in "[ \u{3000}]{0,45}[ a日é🙂\t\r\n\u{1b}\u{9b}\u{301}\u{200d}\u{202e}\u{3000}]{0,12}",
            from_end in 0..60_usize,
            length in 0..30_usize,
        ) {
            let start = text.len().saturating_sub(from_end);
            let drawn = drawn(&text, start..start + length);
            prop_assert!(drawn.ends_with("= help: mend\\u{7} it"), "{drawn}");
            prop_assert!(!drawn.contains(|c| is_unsafe_to_print(c) && c != '\n'), "{drawn:?}");
        }
    }
}
