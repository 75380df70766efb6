//! One finding, laid out as a compiler would: what is wrong, the line with the place marked, and what to do.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::terminal::IS_PLAIN;
use super::{BAD, DOUBTFUL, GOOD, STRONG, clean, shown, subject};
use crate::document::Place;
use crate::finding::{Finding, Severity};

/// How many characters of a long line are shown before a finding, and of it.
const BEFORE: usize = 40;
const WIDTH: usize = 100;
const GUTTER: Style = AnsiColor::BrightBlue.on_default().bold();

pub(super) fn write(text: &mut String, finding: &Finding, footer: Option<&str>) {
    let (style, level) = match finding.severity {
        Severity::Error => (BAD, if finding.is_off { "off" } else { "error" }),
        Severity::Warning => (DOUBTFUL, "warning"),
        Severity::Note => (GOOD, "note"),
    };
    let (place, rule, file) = (&finding.place, finding.rule.id, shown(&finding.place.file));
    // Spelling a style is slow, and so is taking it out again.
    let spell = |style: &dyn Display| if *IS_PLAIN { String::new() } else { style.to_string() };
    let [style, strong, gutter] = [style, STRONG, GUTTER].map(|style| spell(&style));
    let (end, message) = (spell(&anstyle::Reset), clean(&finding.message));
    let _ = writeln!(text, "{style}{level}[{rule}]{end}{strong}: {}: {message}{end}", subject(finding));
    let mut margin = String::new();
    if let Some([before, marked, after]) = excerpt(place) {
        let (line, column) = place.position(place.span.start);
        margin = " ".repeat(line.ilog10() as usize + 1);
        let (blanks, marks) = (" ".repeat(before.width()), "^".repeat(marked.width().max(1)));
        let _ = writeln!(text, "{margin}{gutter}--> {end}{file}:{line}:{column}\n{margin} {gutter}|{end}");
        let _ = writeln!(text, "{gutter}{line} |{end} {before}{marked}{after}");
        let _ =
            writeln!(text, "{margin} {gutter}|{end} {blanks}{style}{marks}{end}\n{margin} {gutter}|{end}");
    } else {
        let _ = writeln!(text, "{gutter}--> {end}{file}");
    }
    for (label, remark) in [("help", Some(finding.advice.as_str())), ("note", footer)] {
        if let Some(remark) = remark.filter(|remark| !remark.is_empty()) {
            let _ = writeln!(text, "{margin} {gutter}= {end}{strong}{label}{end}: {}", clean(remark));
        }
    }
    text.push('\n');
}

/// The finding's line, cut to size and made harmless: before its span, in it and after it. A whole file has none.
fn excerpt(place: &Place) -> Option<[String; 3]> {
    let text = &*place.text;
    let (start, end) = (text.floor_char_boundary(place.span.start), text.floor_char_boundary(place.span.end));
    let line = text[..start].rfind('\n').map_or(0, |at| at + 1)
        ..text[start..].find('\n').map_or(text.len(), |at| start + at);
    let end = end.clamp(start, line.end);
    let piece = |text: &str, most: usize| {
        let (kept, rest) = text.split_at(text.char_indices().nth(most).map_or(text.len(), |(at, _)| at));
        clean(&kept.replace('\t', " ")).into_owned() + if rest.is_empty() { "" } else { "..." }
    };
    let (indented, before) = (&text[line.start..start], text[line.start..start].trim_start());
    let before = match before.char_indices().nth_back(BEFORE) {
        Some((cut, _)) => format!("...{}", piece(&before[cut..], usize::MAX)),
        None => " ".repeat((indented.len() - before.len()).min(BEFORE)) + &piece(before, usize::MAX),
    };
    let pieces = [before, piece(&text[start..end], WIDTH), piece(text[end..line.end].trim_end(), 2 * BEFORE)];
    (place.span != (0..0) && !line.is_empty()).then_some(pieces)
}
