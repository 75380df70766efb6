//! Findings, as annotated source and as JSON.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value, json};

use super::clean;
use crate::document::{Place, Span};
use crate::finding::{Finding, Severity};

/// How many characters of a long line are shown before a finding, and of it.
const BEFORE: usize = 40;
const WIDTH: usize = 100;

/// Each finding with its source. A fault that several hooks share, such as one in a common script, is shown once.
pub fn annotated<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    footer: impl Fn(&Finding) -> Option<String>,
) -> String {
    let (mut text, mut seen) = (String::new(), HashSet::new());
    for finding in findings {
        if seen.insert((&finding.place.file, &finding.place.span, &finding.message)) {
            let _ = writeln!(text, "{}\n", render(finding, footer(finding)));
        }
    }
    text
}

/// Such as "plugin demo@market, PreToolUse".
pub fn subject(finding: &Finding) -> String {
    let event = finding.event.as_ref().map(|event| format!(", {event}")).unwrap_or_default();
    clean(&format!("{}{event}", finding.holder.title())).into_owned()
}

/// A path for people: from the working directory where it lies below that.
pub fn shown(path: &Path) -> String {
    let below = std::env::current_dir().ok().filter(|folder| folder.parent().is_some());
    let relative =
        below.and_then(|folder| path.strip_prefix(folder).ok()).filter(|rest| rest.iter().count() > 0);
    clean(&relative.unwrap_or(path).to_string_lossy()).into_owned()
}

fn render(finding: &Finding, footer: Option<String>) -> String {
    let level = match finding.severity {
        Severity::Error if finding.is_off => Level::ERROR.with_name("off"),
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let (place, title) = (&finding.place, format!("{}: {}", subject(finding), clean(&finding.message)));
    let group = Group::with_title(level.primary_title(title).id(finding.rule.id));
    let mut group = match excerpt(place) {
        Some((source, span)) => {
            let snippet = Snippet::source(source).path(shown(&place.file)).line_start(place.line());
            group.element(snippet.annotation(AnnotationKind::Primary.span(span)))
        }
        None => group.element(Origin::path(shown(&place.file))),
    };
    let advice = Some(&finding.advice).filter(|advice| !advice.is_empty());
    group = group.elements(advice.map(|advice| Level::HELP.message(clean(advice))));
    group = group.elements(footer.map(|footer| Level::NOTE.message(clean(&footer).into_owned())));
    Renderer::styled().term_width(WIDTH + 2 * BEFORE).render(&[group])
}

/// The finding's line, cut to size and made harmless, and the finding's span in it. A whole file has none.
fn excerpt(place: &Place) -> Option<(String, Span)> {
    let text = &*place.text;
    let (start, end) = (text.floor_char_boundary(place.span.start), text.floor_char_boundary(place.span.end));
    let line = text[..start].rfind('\n').map_or(0, |at| at + 1)
        ..text[start..].find('\n').map_or(text.len(), |at| start + at);
    let end = end.clamp(start, line.end);
    let piece = |text: &str, most: usize| {
        let kept: String = text.chars().take(most).collect();
        format!("{}{}", clean(&kept.replace('\t', " ")), if kept.len() < text.len() { "..." } else { "" })
    };
    let before = text[line.start..start].trim_start();
    let before = match before.char_indices().nth_back(BEFORE) {
        Some((cut, _)) => format!("...{}", piece(&before[cut..], usize::MAX)),
        None => piece(before, usize::MAX),
    };
    // The renderer tells the column from the excerpt, and leaves out a wide margin of blanks.
    let margin = text[line.start..start].chars().count().saturating_sub(before.chars().count());
    let before = " ".repeat(margin) + &before;
    let (marked, after) =
        (piece(&text[start..end], WIDTH), piece(text[end..line.end].trim_end(), 2 * BEFORE));
    let span = before.len()..before.len() + marked.len();
    (place.span != (0..0) && !line.is_empty()).then(|| (before + &marked + &after, span))
}

pub fn finding_json(finding: &Finding) -> Value {
    let (line, column) = finding.place.position(finding.place.span.start);
    json!({
        "rule": finding.rule.id,
        "severity": finding.severity.as_str(),
        "host": finding.host.as_str(),
        "os": finding.systems,
        "file": finding.place.file.to_string_lossy(),
        "line": line,
        "column": column,
        "owner": finding.holder.name,
        "event": finding.event,
        "hook": finding.hook.as_ref().map(|hook| &hook.id),
        "message": finding.message,
        "advice": finding.advice,
        "repairable": finding.is_repairable(),
        "off": finding.is_off,
        "obstacle": finding.obstacle,
        "install": finding.install,
    })
}
