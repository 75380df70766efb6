//! The smallest edits that add an item to a JSON list, and take one out.

use super::file::Document;
use super::node::Node;
use super::text_edit::TextEdit;

impl Document {
    /// Adds an item, given as JSON text, at the end of a list, laid out as the last one is.
    pub fn append_item(&self, list: &Node, json: &str) -> TextEdit {
        let Some(last) = list.items().last() else {
            return TextEdit::insert(list.span.start + 1, json);
        };
        let before = &self.text[..last.span.start];
        let gap = match &before[before.trim_end().len()..] {
            // A first item has no comma before it to go by.
            "" if self.text[last.span.clone()].contains("\": ") && list.items().len() == 1 => " ",
            gap => gap,
        };
        TextEdit::insert(last.span.end, format!(",{gap}{json}"))
    }

    /// Removes an item, with the comma that goes with it.
    pub fn remove_item(&self, list: &Node, index: usize) -> TextEdit {
        let items = list.items();
        let item = &items[index].span;
        TextEdit::remove(match (index.checked_sub(1), items.get(index + 1)) {
            (Some(previous), _) => items[previous].span.end..item.end,
            (None, Some(next)) => item.start..next.span.start,
            (None, None) => self.only_child_removal_span(list, item.clone()),
        })
    }
}
