//! Reads TOML into the same tree as JSON. TOML is only ever read, and never edited.

use toml_edit::{Item, TableLike};

use super::node::{Member, Node, NodeValue};
use super::syntax::SyntaxError;
use super::text_edit::Span;

pub(super) fn parse(text: &str) -> (Option<Node>, Option<SyntaxError>) {
    match toml_edit::Document::parse(text) {
        Ok(document) => (Some(convert_table(document.as_table(), 0..0)), None),
        Err(error) => {
            let offset = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
            let cause = error.message().lines().next().unwrap_or_default();
            let span = offset..text.ceil_char_boundary(offset + 1);
            (None, Some(SyntaxError::new(span, cause)))
        }
    }
}

fn convert_table(table: &dyn TableLike, span: Span) -> Node {
    let member = |(key, item): (&str, &Item)| {
        let key_span = table
            .key(key)
            .and_then(toml_edit::Key::span)
            .unwrap_or_else(|| span.clone());
        Member {
            key: key.into(),
            node: convert_item(item, &key_span),
            key_span,
        }
    };
    Node {
        value: NodeValue::Object(table.iter().map(member).collect()),
        span,
    }
}

/// A table that only a dotted key implies has no text of its own, and stands at that key.
fn convert_item(item: &Item, key_span: &Span) -> Node {
    let span = item.span().unwrap_or_else(|| key_span.clone());
    match item {
        Item::None => Node {
            span,
            value: NodeValue::Null,
        },
        Item::Value(value) => convert_value(value, key_span),
        Item::Table(table) => convert_table(table, span),
        Item::ArrayOfTables(tables) => {
            let tables = tables.iter().map(|table| {
                convert_table(table, table.span().unwrap_or_else(|| key_span.clone()))
            });
            Node {
                span,
                value: NodeValue::Array(tables.collect()),
            }
        }
    }
}

fn convert_value(toml: &toml_edit::Value, key_span: &Span) -> Node {
    use toml_edit::Value as Toml;
    let span = toml.span().unwrap_or_else(|| key_span.clone());
    let value = match toml {
        Toml::String(text) => NodeValue::String(text.value().as_str().into()),
        Toml::Integer(number) => NodeValue::Number(*number.value() as f64),
        Toml::Float(number) => NodeValue::Number(*number.value()),
        Toml::Boolean(flag) => NodeValue::Bool(*flag.value()),
        Toml::Datetime(time) => NodeValue::String(time.value().to_string().into()),
        Toml::Array(items) => NodeValue::Array(
            items
                .iter()
                .map(|inner| convert_value(inner, key_span))
                .collect(),
        ),
        Toml::InlineTable(inner) => return convert_table(inner, span),
    };
    Node { span, value }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::document::{Document, TextEdit};

    fn read(text: &str) -> Document {
        Document::parse(Path::new("config.toml"), text.as_bytes(), "hooks")
    }

    #[test]
    fn both_ways_to_write_a_hook_give_one_tree() {
        let headers =
            read("\u{feff}[[hooks.Stop]]\r\n[[hooks.Stop.hooks]]\r\ncommand = 'é'\r\ntimeout = 5");
        let inline = read("hooks.Stop = [{hooks = [{command = \"é\", timeout = 5}]}]\n");
        assert_eq!(headers.root, inline.root);
        let handler = &headers.get("hooks").unwrap().get("Stop").unwrap().items()[0]
            .get("hooks")
            .unwrap()
            .items()[0];
        assert_eq!(headers.location(handler.span.clone()).line(), 2);
        assert_eq!(
            &headers.text[handler.get("command").unwrap().span.clone()],
            "'é'"
        );
    }

    #[test]
    fn a_syntax_error_has_its_line_and_deep_nesting_is_an_error() {
        let document = read("a = 1\nb = \"C:\\Users\"\n");
        assert_eq!(
            document
                .location(document.syntax_error.clone().unwrap().span)
                .line(),
            2
        );
        assert!(
            read(&format!("a = {}", "[".repeat(100_000)))
                .syntax_error
                .is_some()
        );
    }

    #[test]
    fn no_edit_is_ever_made() {
        assert_eq!(
            read("a = 1\n").apply_edits(&[TextEdit::replace(4..5, "2")]),
            None
        );
    }
}
