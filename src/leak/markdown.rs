//! Says where a message only shows text: in code, in a quotation or in a list.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

/// What makes the rest of a block of raw HTML an example. CommonMark sees no code in such a block.
const HTML_EXAMPLE_MARKERS: [&str; 7] = [
    "`",
    "~~~",
    "<pre",
    "<code",
    "<blockquote",
    "<textarea",
    "<!--",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MarkdownContext {
    Prose,
    ListItem,
    CodeSpan,
    /// A block of code or a quotation.
    CodeBlockOrQuote,
}

/// The parts of a text that are not plain prose, each kind in order and without overlap.
pub(super) struct MarkdownRanges([(MarkdownContext, Vec<Range<usize>>); 3]);

impl MarkdownRanges {
    /// Parses `text` from the offset `from`, as if it began there.
    pub(super) fn parse(text: &str, from: usize) -> MarkdownRanges {
        let mut markdown = MarkdownRanges(
            [
                MarkdownContext::CodeBlockOrQuote,
                MarkdownContext::CodeSpan,
                MarkdownContext::ListItem,
            ]
            .map(|context| (context, Vec::new())),
        );
        for (event, range) in Parser::new(&text[from..]).into_offset_iter() {
            let range = range.start + from..range.end + from;
            match event {
                Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_)) => {
                    markdown.add(MarkdownContext::CodeBlockOrQuote, range)
                }
                Event::Start(Tag::Item) => markdown.add(MarkdownContext::ListItem, range),
                Event::Code(_) => markdown.add(MarkdownContext::CodeSpan, range),
                Event::Start(Tag::HtmlBlock) => {
                    let block = &text[range.clone()];
                    if let Some(first) = HTML_EXAMPLE_MARKERS
                        .iter()
                        .filter_map(|mark| block.find(mark))
                        .min()
                    {
                        markdown.add(
                            MarkdownContext::CodeBlockOrQuote,
                            range.start + first..range.end,
                        );
                    }
                }
                _ => {}
            }
        }
        markdown
    }

    pub(super) fn context_at(&self, offset: usize) -> MarkdownContext {
        let holds = |ranges: &[Range<usize>]| {
            ranges
                .get(ranges.partition_point(|range| range.end <= offset))
                .is_some_and(|range| range.start <= offset)
        };
        self.0
            .iter()
            .find(|(_, ranges)| holds(ranges))
            .map_or(MarkdownContext::Prose, |(context, _)| *context)
    }

    fn add(&mut self, context: MarkdownContext, range: Range<usize>) {
        let Some((_, ranges)) = self.0.iter_mut().find(|(kind, _)| *kind == context) else {
            return;
        };
        if ranges.last().is_none_or(|outer| outer.end <= range.start) {
            ranges.push(range);
        }
    }
}
