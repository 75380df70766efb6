//! Builds the smallest edits that change a document's values. JSON is valid YAML, so new values are JSON in both.

use super::file::Document;
use super::node::{Member, Node};
use super::syntax::Syntax;
use super::text_edit::{Span, TextEdit, apply_edits};

/// A value as one line of JSON.
fn to_inline_json(value: &serde_json::Value) -> String {
    match value.as_array() {
        Some(items) => format!(
            "[{}]",
            items
                .iter()
                .map(to_inline_json)
                .collect::<Vec<_>>()
                .join(", ")
        ),
        None => value.to_string(),
    }
}

impl Document {
    pub fn replace(&self, node: &Node, value: impl Into<serde_json::Value>) -> TextEdit {
        let value = value.into();
        let json = self
            .format_like_existing_list(node, &value)
            .unwrap_or_else(|| to_inline_json(&value));
        TextEdit::replace(
            self.value_start_with_block_header(node)..node.span.end,
            json,
        )
    }

    /// Formats a list with one line for each item, if the list that it replaces is formatted so.
    fn format_like_existing_list(&self, old: &Node, value: &serde_json::Value) -> Option<String> {
        let before = &self.text[old.span.start..old.items().first()?.span.start];
        let gap = before
            .strip_prefix('[')
            .filter(|gap| gap.contains('\n') && gap.trim().is_empty())?;
        let after = &self.text[old.items().last()?.span.end..old.span.end];
        let items: Vec<_> = value.as_array()?.iter().map(to_inline_json).collect();
        (!items.is_empty()).then(|| format!("[{gap}{}{after}", items.join(&format!(",{gap}"))))
    }

    /// Gives `key` a value. A new member goes after the member `neighbour`, or else after the last.
    pub fn set_member(
        &self,
        object: &Node,
        key: &str,
        value: impl Into<serde_json::Value>,
        neighbour: &str,
    ) -> TextEdit {
        match object.get(key) {
            Some(node) => self.replace(node, value),
            None => self.add_member(object, key, &to_inline_json(&value.into()), neighbour),
        }
    }

    /// Adds a member whose value is given as JSON text, laid out as its neighbour is.
    pub fn add_member(&self, object: &Node, key: &str, json: &str, neighbour: &str) -> TextEdit {
        let quoted = serde_json::Value::from(key);
        let Some(last) = object.member(neighbour).or(object.members().last()) else {
            return TextEdit::insert(object.span.start + 1, format!("{quoted}: {json}"));
        };
        let before = &self.text[..last.key_span.start];
        if self.is_yaml_block(object) {
            let indent = " ".repeat(
                before
                    .rsplit('\n')
                    .next()
                    .unwrap_or_default()
                    .chars()
                    .count(),
            );
            let newline = if self.text.contains("\r\n") {
                "\r\n"
            } else {
                "\n"
            };
            return TextEdit::insert(
                self.line_end(last),
                format!("{newline}{indent}{key}: {json}"),
            );
        }
        let gap = &before[before.trim_end().len()..];
        let colon = if self.text[last.key_span.end..last.node.span.start] == *":" {
            ":"
        } else {
            ": "
        };
        TextEdit::insert(last.node.span.end, format!(",{gap}{quoted}{colon}{json}"))
    }

    /// Removes a member, with the comma or the line that goes with it.
    pub fn remove_member(&self, object: &Node, key: &str) -> Option<TextEdit> {
        let members = object.members();
        let index = members.iter().rposition(|member| member.key == key)?;
        let member = &members[index];
        let previous = members[..index].last();
        Some(TextEdit::remove(match (previous, members.get(index + 1)) {
            (Some(previous), _) if self.is_yaml_block(object) => {
                self.line_end(previous)..self.line_end(member)
            }
            (Some(previous), _) => previous.node.span.end..member.node.span.end,
            (None, Some(next)) => member.key_span.start..next.key_span.start,
            (None, None) => {
                self.only_child_removal_span(object, member.key_span.start..member.node.span.end)
            }
        }))
    }

    /// The span to remove for the only member or item. If that has a line to itself, the line breaks go too.
    pub(super) fn only_child_removal_span(&self, parent: &Node, child: Span) -> Span {
        if self.syntax != Syntax::Json {
            return child;
        }
        let inside = parent.span.start + 1..parent.span.end - 1;
        let before = &self.text[inside.start..child.start];
        let after = &self.text[child.end..inside.end];
        if before.contains('\n') && before.trim().is_empty() && after.trim().is_empty() {
            inside
        } else {
            child
        }
    }

    /// Turns edits of a string's value into edits of the file, keeping the escapes around them.
    pub fn edit_string(&self, node: &Node, edits: &[TextEdit]) -> Option<Vec<TextEdit>> {
        if self.syntax != Syntax::Json {
            return Some(vec![
                self.replace(node, apply_edits(node.as_str()?, edits)?),
            ]);
        }
        let in_file = |edit: &TextEdit| {
            let quoted = serde_json::Value::from(edit.text.as_str()).to_string();
            TextEdit::replace(
                self.span_in_string(node, &edit.span),
                &quoted[1..quoted.len() - 1],
            )
        };
        Some(edits.iter().map(in_file).collect())
    }

    /// Where a span of a string's value stands in the file.
    pub fn span_in_string(&self, node: &Node, inner: &Span) -> Span {
        let raw = &self.text[node.span.clone()];
        if self.syntax == Syntax::Json {
            return node.span.start + offset_in_literal(raw, inner.start)
                ..node.span.start + offset_in_literal(raw, inner.end);
        }
        let start = node
            .as_str()
            .and_then(|value| raw.find(value))
            .map(|offset| node.span.start + offset);
        start.map_or(node.span.clone(), |start| {
            start + inner.start..start + inner.end
        })
    }

    fn is_yaml_block(&self, object: &Node) -> bool {
        self.syntax == Syntax::Frontmatter && !self.text[object.span.start..].starts_with('{')
    }

    fn line_end(&self, member: &Member) -> usize {
        let end = member.node.span.end;
        self.text[end..]
            .find(['\r', '\n'])
            .map_or(self.text.len(), |length| end + length)
    }

    /// Where a value starts, counting the `|` or `>` that introduces a YAML block of text.
    fn value_start_with_block_header(&self, node: &Node) -> usize {
        let before = self.text[..node.span.start]
            .trim_end()
            .trim_end_matches(|c| "+-123456789".contains(c));
        let is_header = self.syntax == Syntax::Frontmatter && before.ends_with(['|', '>']);
        if is_header {
            before.len() - 1
        } else {
            node.span.start
        }
    }
}

/// The offset in a JSON string literal of a byte offset in its value.
fn offset_in_literal(literal: &str, wanted: usize) -> usize {
    let bytes = literal.as_bytes();
    let mut literal_offset = 1;
    let mut value_offset = 0;
    while value_offset < wanted && literal_offset + 1 < bytes.len() {
        let unit = literal
            .get(literal_offset + 2..literal_offset + 6)
            .and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let (width, decoded) = match (bytes[literal_offset], bytes[literal_offset + 1], unit) {
            (b'\\', b'u', Some(0xD800..=0xDBFF)) => (12, 4),
            (b'\\', b'u', Some(unit)) => (6, char::from_u32(unit).map_or(3, char::len_utf8)),
            (b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', _) => (2, 1),
            _ => (1, 1),
        };
        literal_offset += width;
        value_offset += decoded;
    }
    literal.floor_char_boundary(literal_offset.min(bytes.len() - 1))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn apply(name: &str, text: &str, make: impl Fn(&Document, &Node) -> Vec<TextEdit>) -> String {
        let document = Document::parse(Path::new(name), text.as_bytes(), "hooks");
        let edits = make(&document, document.get("hooks").unwrap());
        String::from_utf8(document.apply_edits(&edits).unwrap()).unwrap()
    }

    #[test]
    fn a_new_member_is_laid_out_like_its_neighbour_and_removed_whole() {
        for (name, before, after) in [
            (
                "a.json",
                r#"{"hooks":{"a":1,"c":3}}"#,
                r#"{"hooks":{"a":1,"b":["x", "y"],"c":3}}"#,
            ),
            (
                "a.json",
                "{\"hooks\": {\r\n\t\"a\": 1\r\n}}",
                "{\"hooks\": {\r\n\t\"a\": 1,\r\n\t\"b\": [\"x\", \"y\"]\r\n}}",
            ),
            (
                "a.md",
                "---\nhooks:\n  a: 'é' # why\nname: n\n---\n",
                "---\nhooks:\n  a: 'é' # why\n  b: [\"x\", \"y\"]\nname: n\n---\n",
            ),
            (
                "a.md",
                "---\nhooks: {a: 1}\n---\n",
                "---\nhooks: {a: 1,\"b\": [\"x\", \"y\"]}\n---\n",
            ),
        ] {
            assert_eq!(
                apply(name, before, |document, hooks| vec![document.set_member(
                    hooks,
                    "b",
                    vec!["x", "y"],
                    "a"
                )]),
                after
            );
            assert_eq!(
                apply(name, after, |document, hooks| vec![
                    document.remove_member(hooks, "b").unwrap()
                ]),
                before
            );
        }
    }

    #[test]
    fn what_is_added_to_an_indented_text_is_indented_and_removed_whole() {
        let pretty = |value: serde_json::Value| {
            format!("{value:#}\n")
                .replace("  ", "\t")
                .replace('\n', "\r\n")
        };
        let group = serde_json::json!([{"hooks": [{"a": 1}]}]);
        let before = pretty(serde_json::json!({"hooks": {}}));
        let after = apply("a.json", &before, |document, hooks| {
            vec![document.add_member(hooks, "Stop", &group.to_string(), "")]
        });
        assert_eq!(after, pretty(serde_json::json!({"hooks": {"Stop": group}})));
        assert_eq!(
            apply("a.json", &after, |document, hooks| vec![
                document.remove_member(hooks, "Stop").unwrap()
            ]),
            before
        );

        let list = pretty(serde_json::json!({"hooks": ["a"]}));
        let longer = apply("a.json", &list, |document, hooks| {
            vec![document.replace(hooks, vec!["b", "c"])]
        });
        assert_eq!(longer, pretty(serde_json::json!({"hooks": ["b", "c"]})));
    }

    #[test]
    fn an_edit_inside_a_string_keeps_the_other_escapes() {
        let quote = [TextEdit::insert(7, "\""), TextEdit::insert(10, "\"")];
        let edited = apply(
            "a.json",
            r#"{"hooks": "\u00e9\ud83d\ude42 a\/b c"}"#,
            |document, node| document.edit_string(node, &quote).unwrap(),
        );
        assert_eq!(edited, r#"{"hooks": "\u00e9\ud83d\ude42 \"a\/b\" c"}"#);
    }

    #[test]
    fn a_yaml_block_of_text_is_replaced_with_its_header() {
        let before = "---\nhooks:\n  a: |-\n    one\n    two\n  b: 2\n---\n";
        let edited = apply("a.md", before, |document, hooks| {
            vec![document.set_member(hooks, "a", "x", "")]
        });
        assert_eq!(edited, "---\nhooks:\n  a: \"x\"\n  b: 2\n---\n");
    }

    #[test]
    fn faults_with_one_reading_are_repaired() {
        let before = "{ // why\n \"hooks\": [\"C:\\Users\\nina\\x.js\", \"a//b\", /* c */ ], }";
        let edited = apply("a.json", before, |document, _| {
            document.syntax_error.clone().unwrap().repair_edits
        });
        assert_eq!(
            edited,
            "{\n \"hooks\": [\"C:\\\\Users\\\\nina\\\\x.js\", \"a//b\" ] }"
        );
    }

    #[test]
    fn a_text_with_two_readings_has_no_tree() {
        for text in [
            r#"{"a": "grep \d; printf 'x\n'"}"#,
            r#"{"a": 1 "b": 2}"#,
            "{\"a\": ",
            "",
        ] {
            let document = Document::parse(Path::new("a.json"), text.as_bytes(), "hooks");
            assert!(
                document.root.is_none() && document.syntax_error.unwrap().repair_edits.is_empty(),
                "{text}"
            );
        }
    }
}
