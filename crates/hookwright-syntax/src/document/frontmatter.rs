//! Reads one entry of the YAML block at the top of a Markdown file.

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::limits::MAX_DEPTH;
use super::node::{Member, Node, NodeValue};
use super::syntax::SyntaxError;
use super::text_edit::Span;

/// Only the entry `key` is parsed: others, such as a description, are often not valid YAML.
pub(super) fn parse(text: &str, key: &str) -> (Option<Node>, Option<SyntaxError>) {
    let Some(block) = find_entry(text, key) else {
        return (None, None);
    };
    let yaml = &text[block.clone()];
    let offsets = yaml
        .char_indices()
        .map(|(offset, _)| block.start + offset)
        .chain([block.end])
        .collect();
    let mut reader = YamlReader {
        parser: Parser::new_from_str(yaml),
        text,
        offsets,
    };
    match reader.read_node(0) {
        Ok(root) => (root, None),
        Err(error) => (None, Some(error)),
    }
}

/// The lines of the top-level entry `key`.
pub(super) fn find_entry(text: &str, key: &str) -> Option<Span> {
    let entry_start = format!("{key}:");
    let mut lines = text.split_inclusive('\n');
    let mut offset = lines
        .next()
        .filter(|first| first.trim_end() == "---")?
        .len();
    let mut start = None;
    for line in lines {
        let is_top_level =
            !line.starts_with([' ', '\t', '\r', '\n', '#']) && !line.starts_with("- ");
        match start {
            Some(start) if is_top_level && !line.starts_with(['}', ']']) => {
                return Some(start..offset);
            }
            None if line.trim_end() == "---" => return None,
            None if line.starts_with(&entry_start) => start = Some(offset),
            _ => {}
        }
        offset += line.len();
    }
    None
}

struct YamlReader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    text: &'a str,
    /// The parser counts characters; this is the byte offset of each.
    offsets: Vec<usize>,
}

impl YamlReader<'_> {
    fn byte_offset(&self, index: usize) -> usize {
        self.offsets[index.min(self.offsets.len() - 1)]
    }

    /// The next value, or `None` at the end of the collection that holds it.
    fn read_node(&mut self, depth: usize) -> Result<Option<Node>, SyntaxError> {
        let error_at = |offset: usize, cause: &str| SyntaxError::new(offset..offset, cause);
        let Some(next) = self.parser.next_event() else {
            return Ok(None);
        };
        let (event, marks) =
            next.map_err(|error| error_at(self.byte_offset(error.marker().index()), error.info()))?;
        let start = self.byte_offset(marks.start.index());
        let end = self.byte_offset(marks.end.index());
        if depth > MAX_DEPTH {
            return Err(error_at(start, "it is nested too deeply"));
        }
        let (value, end) = match event {
            Event::StreamStart | Event::DocumentStart(_) => return self.read_node(depth),
            Event::Scalar(text, style, ..) => (
                scalar_value(&text, style),
                self.scalar_end(start..end, style),
            ),
            Event::Alias(_) => {
                return Err(error_at(
                    start,
                    "it uses a YAML alias, which hookwright does not follow",
                ));
            }
            Event::SequenceStart(..) => {
                let items = self.read_children(depth)?;
                let end = items.last().map_or(end, |last| last.span.end);
                (
                    NodeValue::Array(items.into()),
                    self.collection_end(start, end),
                )
            }
            Event::MappingStart(..) => {
                let children = self.read_children(depth)?;
                let end = children.last().map_or(end, |last| last.span.end);
                let members = children.as_chunks().0.iter().map(|[key, node]| Member {
                    key: key.as_str().unwrap_or_default().into(),
                    key_span: key.span.clone(),
                    node: node.clone(),
                });
                (
                    NodeValue::Object(members.collect()),
                    self.collection_end(start, end),
                )
            }
            _ => return Ok(None),
        };
        Ok(Some(Node {
            span: start..end.max(start),
            value,
        }))
    }

    fn read_children(&mut self, depth: usize) -> Result<Vec<Node>, SyntaxError> {
        std::iter::from_fn(|| self.read_node(depth + 1).transpose()).collect()
    }

    /// The parser's span can run on over blanks and a comment.
    fn scalar_end(&self, span: Span, style: ScalarStyle) -> usize {
        let raw = self.text.get(span.clone()).unwrap_or_default();
        let escape = match style {
            ScalarStyle::DoubleQuoted => b"\\",
            ScalarStyle::SingleQuoted => b"'",
            _ => return span.start + raw.trim_end().len(),
        };
        let bytes = raw.as_bytes();
        let mut offset = 1;
        while offset < bytes.len() {
            let is_escape = bytes[offset] == escape[0]
                && (escape == b"\\" || bytes.get(offset + 1) == Some(&b'\''));
            if !is_escape && bytes[offset] == bytes[0] {
                return span.start + offset + 1;
            }
            offset += if is_escape { 2 } else { 1 };
        }
        span.end
    }

    /// A collection in brackets ends at its closing one.
    fn collection_end(&self, start: usize, last_item_end: usize) -> usize {
        if self.text[start..].starts_with(['[', '{'])
            && let Some(offset) = self.text[last_item_end..].find([']', '}'])
        {
            return last_item_end + offset + 1;
        }
        last_item_end
    }
}

fn scalar_value(text: &str, style: ScalarStyle) -> NodeValue {
    let number = || text.parse().ok().filter(|number: &f64| number.is_finite());
    match (style, text) {
        (ScalarStyle::Plain, "true" | "false") => NodeValue::Bool(text == "true"),
        (ScalarStyle::Plain, "" | "~" | "null") => NodeValue::Null,
        (ScalarStyle::Plain, _) => {
            number().map_or_else(|| NodeValue::String(text.into()), NodeValue::Number)
        }
        _ => NodeValue::String(text.into()),
    }
}
