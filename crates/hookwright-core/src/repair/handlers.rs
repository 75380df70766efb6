//! Finds the handlers in a hooks file of any shape, and recognises them in another version of that file.

use std::path::Path;

use foldhash::HashMap;
use hookwright_protocol::keys::entry::{
    ARGS, COMMAND, CONDITION, HOOKS, MATCHER, PROMPT, TOOL, URL,
};
use hookwright_syntax::document::{Document, Node, Syntax};
use serde_json::json;

use crate::fs::parse_document;

/// The fields by which a handler is recognised.
const IDENTITY_FIELDS: [&str; 5] = [COMMAND, ARGS, PROMPT, URL, TOOL];
/// A handler, and where it stands in its file.
pub(super) struct LocatedHandler<'a> {
    pub node: &'a Node,
    pub group: Option<&'a Node>,
    /// The object that holds its event, and the event's name.
    pub event: Option<(&'a Node, &'a str)>,
    /// The keys that lead to it.
    pub key_path: String,
}

impl LocatedHandler<'_> {
    pub fn event_name(&self) -> &str {
        self.event.map_or("", |(_, name)| name)
    }

    fn identity(&self) -> String {
        json!([
            self.event_name(),
            IDENTITY_FIELDS.map(|key| self.node.get(key).map(Node::to_json))
        ])
        .to_string()
    }

    fn identity_and_matcher(&self) -> String {
        let matcher = self.group.and_then(|group| group.get(MATCHER));
        self.identity()
            + &json!([matcher.map(Node::to_json), self.node.get_str(CONDITION)]).to_string()
    }

    fn full_identity(&self) -> String {
        self.identity_and_matcher() + &self.node.to_json().to_string()
    }
}

/// Every handler of the document, in the file's order.
pub(super) fn find_handlers(document: &Document) -> Vec<LocatedHandler<'_>> {
    fn collect<'a>(position: LocatedHandler<'a>, found: &mut Vec<LocatedHandler<'a>>) {
        let node = position.node;
        if node.get(HOOKS).is_none()
            && IDENTITY_FIELDS
                .iter()
                .any(|key| node.get_str(key).is_some())
        {
            return found.push(position);
        }
        for member in node.members() {
            let is_event = member.node.is_array() && member.key != HOOKS;
            let event = if is_event {
                Some((node, member.key.as_str()))
            } else {
                position.event
            };
            let group = (position.event.is_some() && member.key == HOOKS).then_some(node);
            collect(
                LocatedHandler {
                    node: &member.node,
                    group,
                    event,
                    key_path: format!("{}/{}", position.key_path, member.key),
                },
                found,
            );
        }
        for item in node.items() {
            collect(
                LocatedHandler {
                    node: item,
                    key_path: format!("{}[]", position.key_path),
                    ..position
                },
                found,
            );
        }
    }
    let mut found = Vec::new();
    if let Some(node) = &document.root {
        collect(
            LocatedHandler {
                node,
                group: None,
                event: None,
                key_path: String::new(),
            },
            &mut found,
        );
    }
    found
}

/// Parses a file, allowing comments in JSON, as Gemini CLI does in its settings.
pub(super) fn parse_leniently(path: &Path, bytes: &[u8]) -> Document {
    let strict = parse_document(path, bytes);
    if strict.syntax != Syntax::Json || strict.syntax_error.is_none() {
        return strict;
    }
    let lenient = strict.allowing_comments();
    if lenient.syntax_error.is_none() {
        lenient
    } else {
        strict
    }
}

/// For each of `wanted`, its position among `present`. Of several that are alike, the most alike is taken first.
pub(super) fn match_handlers(
    wanted: &[LocatedHandler],
    present: &[LocatedHandler],
) -> Vec<Option<usize>> {
    let mut found = vec![None; wanted.len()];
    let mut is_taken = vec![false; present.len()];
    let keys: [fn(&LocatedHandler) -> String; 3] = [
        |handler| handler.full_identity(),
        |handler| handler.identity_and_matcher(),
        |handler| handler.identity(),
    ];
    for key in keys {
        let mut free = HashMap::<String, Vec<usize>>::default();
        for index in (0..present.len()).rev().filter(|index| !is_taken[*index]) {
            free.entry(key(&present[index])).or_default().push(index);
        }
        for (handler, position) in wanted
            .iter()
            .zip(&mut found)
            .filter(|(_, position)| position.is_none())
        {
            *position = free.get_mut(&key(handler)).and_then(Vec::pop);
            if let Some(index) = *position {
                is_taken[index] = true;
            }
        }
    }
    found
}
