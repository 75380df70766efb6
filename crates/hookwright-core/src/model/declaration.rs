//! A hook as its file has it, before any host has read it.

use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::keys::entry;
use hookwright_syntax::document::{Document, Location, Node, Span};

use super::source::{HookFile, Plugin};

#[derive(Debug, Clone)]
pub struct Declaration {
    pub file: Rc<HookFile>,
    /// The event's name as it is written, which need not be one that a host knows.
    pub event: String,
    /// The object that maps events to their groups.
    pub event_map: Rc<Node>,
    pub matcher: Option<Node>,
    /// The object with the handler's fields.
    pub entry: Node,
}

impl Declaration {
    /// Its file and its offset there, which are the same for every host that loads it.
    pub fn position(&self) -> (&Path, usize) {
        (&self.document().path, self.entry.span.start)
    }

    pub fn document(&self) -> &Rc<Document> {
        &self.file.document
    }

    pub fn plugin(&self) -> Option<&Rc<Plugin>> {
        self.file.hook_source.plugin.as_ref()
    }

    pub fn location(&self, span: &Span) -> Location {
        self.document().location(span.clone())
    }

    pub fn matcher_text(&self) -> &str {
        self.matcher
            .as_ref()
            .and_then(Node::as_str)
            .unwrap_or_default()
    }

    /// The handler's `type`, as it is written.
    pub fn handler_type(&self) -> &str {
        self.entry.get_str(entry::TYPE).unwrap_or(entry::COMMAND)
    }

    /// The id of its original, if `port` wrote it.
    pub fn ported_from(&self) -> Option<&str> {
        self.entry.get_str(entry::PORTED_FROM)
    }

    /// The handler's `if`, which only some hosts obey.
    pub fn condition(&self) -> Option<&str> {
        self.entry.get_str(entry::CONDITION)
    }
}
