//! Says where a message only shows text: in code, in a quotation or in a list.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

/// What makes the rest of a block of raw HTML an example. CommonMark sees no code in such a block.
const SHOWN_IN_HTML: [&str; 7] = [
    "`",
    "~~~",
    "<pre",
    "<code",
    "<blockquote",
    "<textarea",
    "<!--",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Setting {
    Prose,
    ListItem,
    CodeSpan,
    /// A block of code or a quotation.
    Shown,
}

/// The parts of a text that are not plain prose, each kind in order and without overlap.
pub(super) struct Markdown([(Setting, Vec<Range<usize>>); 3]);

impl Markdown {
    /// Parses `text` from the offset `from`, as if it began there.
    pub(super) fn parse(text: &str, from: usize) -> Markdown {
        let mut markdown =
            Markdown([Setting::Shown, Setting::CodeSpan, Setting::ListItem].map(|s| (s, vec![])));
        for (event, range) in Parser::new(&text[from..]).into_offset_iter() {
            let range = range.start + from..range.end + from;
            match event {
                Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_)) => {
                    markdown.add(Setting::Shown, range)
                }
                Event::Start(Tag::Item) => markdown.add(Setting::ListItem, range),
                Event::Code(_) => markdown.add(Setting::CodeSpan, range),
                Event::Start(Tag::HtmlBlock) => {
                    let block = &text[range.clone()];
                    if let Some(first) = SHOWN_IN_HTML
                        .iter()
                        .filter_map(|mark| block.find(mark))
                        .min()
                    {
                        markdown.add(Setting::Shown, range.start + first..range.end);
                    }
                }
                _ => {}
            }
        }
        markdown
    }

    pub(super) fn setting(&self, offset: usize) -> Setting {
        let holds = |ranges: &[Range<usize>]| {
            ranges
                .get(ranges.partition_point(|range| range.end <= offset))
                .is_some_and(|r| r.start <= offset)
        };
        self.0
            .iter()
            .find(|(_, ranges)| holds(ranges))
            .map_or(Setting::Prose, |(setting, _)| *setting)
    }

    fn add(&mut self, setting: Setting, range: Range<usize>) {
        let Some((_, ranges)) = self.0.iter_mut().find(|(kind, _)| *kind == setting) else {
            return;
        };
        if ranges.last().is_none_or(|outer| outer.end <= range.start) {
            ranges.push(range);
        }
    }
}
