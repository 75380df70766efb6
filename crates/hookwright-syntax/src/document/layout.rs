//! Lays out what an edit adds to a JSON text as the rest of it is, and indents what the edit has moved.

use super::node::Node;
use super::text_edit::{Span, TextEdit};

/// The changes of white space for `new`, which is `old` after `edits`. A text that is not indented gets none.
pub(super) fn whitespace_edits(
    old: &str,
    edits: &[TextEdit],
    new: &str,
    root: &Node,
) -> Vec<TextEdit> {
    let Some(indent_unit) = detect_indent_unit(old) else {
        return Vec::new();
    };
    let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let mut reindenter = Reindenter {
        old,
        new,
        edits: applied_edits(edits),
        indent_unit,
        newline,
        adjustments: Vec::new(),
    };
    reindenter.reindent_node(root, indent_at(new, root.span.start), true);
    reindenter.adjustments
}

/// One level of indentation.
fn detect_indent_unit(text: &str) -> Option<&str> {
    let mut keys = text
        .lines()
        .filter(|line| line.trim_start().starts_with('"'));
    let first = indent_at(keys.find(|line| line.starts_with([' ', '\t']))?, 0);
    let outer = indent_at(text, text.find(['{', '['])?);
    first
        .strip_prefix(outer)
        .filter(|indent_unit| !indent_unit.is_empty())
}

/// The indentation of the line that holds an offset.
fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |offset| offset + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

struct AppliedEdit {
    /// Where its text stands in the new text.
    added: Span,
    /// Where what it replaced ends in the old text.
    old_end: usize,
}

fn applied_edits(edits: &[TextEdit]) -> Vec<AppliedEdit> {
    let mut ordered: Vec<_> = edits.iter().collect();
    ordered.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let mut applied = Vec::<AppliedEdit>::new();
    for TextEdit { span, text } in ordered {
        let start = applied.last().map_or(span.start, |last| {
            last.added.end + span.start - last.old_end
        });
        applied.push(AppliedEdit {
            added: start..start + text.len(),
            old_end: span.end,
        });
    }
    applied
}

/// Each member or item of a node: where it starts, and its value.
fn children(node: &Node) -> impl Iterator<Item = (usize, &Node)> {
    let members = node
        .members()
        .iter()
        .map(|member| (member.key_span.start, &member.node));
    members.chain(node.items().iter().map(|item| (item.span.start, item)))
}

struct Reindenter<'a> {
    old: &'a str,
    new: &'a str,
    edits: Vec<AppliedEdit>,
    indent_unit: &'a str,
    newline: &'static str,
    adjustments: Vec<TextEdit>,
}

impl Reindenter<'_> {
    /// Where a byte of the new text stood in the old one. `None` for one that was added.
    fn old_offset(&self, offset: usize) -> Option<usize> {
        let earlier = &self.edits[..self
            .edits
            .partition_point(|edit| edit.added.start <= offset)];
        match earlier.last() {
            Some(edit) => Some(edit.old_end + offset.checked_sub(edit.added.end)?),
            None => Some(offset),
        }
    }

    fn is_all_added(&self, span: &Span) -> bool {
        self.edits
            .iter()
            .any(|edit| edit.added.start <= span.start && span.end <= edit.added.end)
    }

    /// `indent` is that of the line on which the node starts, once adjusted. `has_own_line` is false where the node
    /// shares that line with its neighbours.
    fn reindent_node(&mut self, node: &Node, indent: &str, has_own_line: bool) {
        let Some((first, _)) = children(node).next() else {
            return;
        };
        let text = &self.new[node.span.clone()];
        let old_start = self.old_offset(node.span.start);
        let has_lines = text.contains('\n');
        let was_empty = || {
            old_start
                .is_some_and(|offset| self.old[offset + 1..].trim_start().starts_with(['}', ']']))
        };
        let is_list_of_words =
            node.is_array() && node.items().iter().all(|item| children(item).count() == 0);
        match old_start {
            Some(_) if was_empty() && self.old_offset(first).is_none() => {
                if has_own_line && !is_list_of_words {
                    self.put_children_on_own_lines(node, indent);
                }
            }
            Some(offset) if has_lines => {
                self.shift_indent(node, indent_at(self.old, offset), indent)
            }
            Some(_) => {}
            // The node is new, and wraps something that was there before.
            None if !self.is_all_added(&node.span) => {
                if has_lines {
                    self.put_children_on_own_lines(node, indent);
                }
            }
            None if is_list_of_words => {}
            None => match self.old.find(text) {
                Some(moved_from) => {
                    self.shift_indent(node, indent_at(self.old, moved_from), indent)
                }
                None if has_own_line => self.put_children_on_own_lines(node, indent),
                None => {}
            },
        }
    }

    /// Gives each child a line of its own.
    fn put_children_on_own_lines(&mut self, node: &Node, indent: &str) {
        let inner = format!("{indent}{}", self.indent_unit);
        let newline = self.newline;
        let mut end = node.span.start + 1;
        let mut comma = "";
        for (start, child) in children(node) {
            self.set_gap(end..start, format!("{comma}{newline}{inner}"));
            self.reindent_node(child, &inner, true);
            end = child.span.end;
            comma = ",";
        }
        self.set_gap(end..node.span.end - 1, format!("{newline}{indent}"));
        for member in node.members() {
            self.space_after_key(member.key_span.end, &member.node);
        }
    }

    fn space_after_key(&mut self, key_end: usize, value: &Node) {
        if self.old_offset(key_end).is_none() {
            self.set_gap(key_end..value.span.start, ": ".into());
        }
    }

    /// A gap that holds a comment stays as it is.
    fn set_gap(&mut self, gap: Span, text: String) {
        let current = &self.new[gap.clone()];
        if current != text && !current.contains('/') {
            self.adjustments.push(TextEdit::replace(gap, text));
        }
    }

    /// Keeps a node's own lines, with `indent` in place of `old_indent` at the start of each.
    fn shift_indent(&mut self, node: &Node, old_indent: &str, indent: &str) {
        let mut end = node.span.start + 1;
        let mut child_indent = indent.to_owned();
        for (start, child) in children(node) {
            let line_indent = self.shift_gap(end..start, old_indent, indent);
            let has_own_line = line_indent.is_some();
            child_indent = line_indent.unwrap_or(child_indent);
            self.reindent_node(child, &child_indent, has_own_line);
            end = child.span.end;
        }
        self.shift_gap(end..node.span.end - 1, old_indent, indent);
    }

    /// Gives the indentation of the last line that starts in the gap, if any does.
    fn shift_gap(&mut self, gap: Span, old_indent: &str, indent: &str) -> Option<String> {
        let mut last = None;
        for (offset, _) in self.new[gap.clone()].match_indices('\n') {
            let start = gap.start + offset + 1;
            let line_indent = indent_at(self.new, start);
            let is_blank = self.new[start + line_indent.len()..].starts_with(['\r', '\n']);
            last = Some(match line_indent.strip_prefix(old_indent) {
                Some(rest) if indent != old_indent && !is_blank => {
                    self.adjustments
                        .push(TextEdit::replace(start..start + old_indent.len(), indent));
                    format!("{indent}{rest}")
                }
                _ => line_indent.to_owned(),
            });
        }
        last
    }
}
