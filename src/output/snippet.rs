//! One finding, laid out as a compiler would: what is wrong, the line with the place marked, and what to do.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Padding, Renderer, Snippet};
use hookwright_core::model::{Finding, Severity};
use hookwright_syntax::document::{Location, Span};

use super::terminal::IS_COLOUR_OFF;
use super::{BAD, GOOD, WARNING, display_path, finding_subject, sanitise};

/// How many characters of a long line are shown before the marked text, of it, and after it.
const CONTEXT_CHARS: usize = 40;
const MARKED: usize = 100;
const AFTER: usize = 80;
/// Wider than any [`Excerpt`], even one that is all escapes, so that the renderer does not cut it a second time.
const TERMINAL_WIDTH: usize = 10_000;

/// Appends a finding and an empty line.
pub(super) fn write(text: &mut String, finding: &Finding, footer: Option<&str>) {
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
    let heading = Group::with_title(level.clone().primary_title(title).id(finding.rule.id));
    let remarks = [
        (Level::HELP, finding.advice.as_str()),
        (Level::NOTE, footer.unwrap_or_default()),
    ];
    text.push_str(&render(heading, level, &finding.location, &remarks));
    text.push_str("\n\n");
}

fn render<'a>(
    heading: Group<'a>,
    level: Level<'a>,
    place: &Location,
    remarks: &[(Level<'a>, &'a str)],
) -> String {
    let renderer = if *IS_COLOUR_OFF {
        Renderer::plain()
    } else {
        Renderer::styled().error(BAD).warning(WARNING).note(GOOD)
    };
    let renderer = renderer.term_width(TERMINAL_WIDTH);
    let origin = Origin::path(display_path(&place.file));
    let remarks = remarks.iter().filter(|(_, remark)| !remark.is_empty());
    let remarks = remarks.map(|(level, remark)| level.clone().message(sanitise(remark)));
    let Some(excerpt) = Excerpt::of(place) else {
        return renderer.render(&[heading.element(origin).elements(remarks)]);
    };

    // Given a path, a snippet would count the column in the excerpt, not in the file. So the place stands in one group
    // and the snippet in the next. The renderer draws a spare line after the first group, so that one is left empty.
    let (line, column) = place.line_and_column(place.span.start);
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
    /// A whole file has none, nor has an empty line.
    fn of(place: &Location) -> Option<Self> {
        let text = &*place.text;
        let start = text.floor_char_boundary(place.span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        if place.span == (0..0) || line_start == line_end {
            return None;
        }
        let end = text
            .floor_char_boundary(place.span.end)
            .clamp(start, line_end);
        let before = tail(&text[line_start..start]);
        let marked = head(&text[start..end], MARKED);
        let after = head(text[end..line_end].trim_end(), AFTER);
        Some(Self {
            marked: before.len()..before.len() + marked.len(),
            text: before + &marked + &after,
        })
    }
}

/// The first `most` characters.
fn head(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => printable(&text[..cut]) + "...",
        None => printable(text),
    }
}

/// The last characters of the start of a line. Its indentation is kept if all the rest fits.
fn tail(indented: &str) -> String {
    let text = indented.trim_start();
    match text.char_indices().nth_back(CONTEXT_CHARS) {
        Some((cut, _)) => format!("...{}", printable(&text[cut..])),
        None => " ".repeat((indented.len() - text.len()).min(CONTEXT_CHARS)) + &printable(text),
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
        let place = Location {
            file: "x.sh".into(),
            text: text.into(),
            span,
        };
        let heading = Group::with_title(Level::ERROR.primary_title("wrong"));
        let drawn = render(
            heading,
            Level::ERROR,
            &place,
            &[(Level::HELP, "mend\u{7} it")],
        );
        anstream::adapter::strip_str(&drawn).to_string()
    }

    #[test]
    fn a_long_line_is_cut_and_its_column_is_that_in_the_file() {
        let text = format!("\n\u{1b}{}jq{}", "é".repeat(5_000), "z".repeat(5_000));
        let line = format!(
            "...{}jq{}...",
            "é".repeat(CONTEXT_CHARS + 1),
            "z".repeat(AFTER)
        );
        let marks = " ".repeat(CONTEXT_CHARS + 4) + "^^";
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
