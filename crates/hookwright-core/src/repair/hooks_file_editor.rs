//! Adds whole hooks to a file and takes them out, for `install`, `port` and their undoing. Every other byte stays.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use hookwright_protocol::HostName;
use hookwright_protocol::keys::entry::{ARGS, COMMAND, HOOKS};
use hookwright_syntax::document::{Document, Node, TextEdit};
use serde_json::{Value, json};

use super::handlers::parse_leniently;
use super::registration::MatcherGroup;
use crate::fs::{Files, ReadError, parse_document};
use crate::model::{HookCommand, is_written_by_install};

/// A file with `{"hooks": {EVENT: [GROUP]}}` in it.
pub struct HooksFileEditor {
    document: Document,
    /// `None` for a file that is not there.
    pub original_bytes: Option<Vec<u8>>,
}

/// A group's event, and its index among that event's groups.
pub type GroupPosition = (String, usize);

const EMPTY_HOOKS_FILE: &str = "{\n  \"hooks\": {}\n}\n";

/// Whether `install` wrote this handler.
pub fn is_installed_by_us(handler: &Node) -> bool {
    let command = handler
        .get(COMMAND)
        .and_then(|node| HookCommand::from_nodes(node, handler.get(ARGS), None));
    command.as_ref().is_some_and(is_written_by_install)
}

impl HooksFileEditor {
    /// Refuses a file that it cannot understand, and names the line.
    pub fn open(files: &Files, host: HostName, path: &Path) -> anyhow::Result<Self> {
        let found = match files.read(path) {
            Err(ReadError::Missing) => None,
            Err(cause) => bail!("cannot read {}: {cause}", path.display()),
            Ok(bytes) => Some(bytes.to_vec()),
        };
        let parse = if host.spec().entry.allows_comments {
            parse_leniently
        } else {
            parse_document
        };
        let document = parse(
            path,
            found.as_deref().unwrap_or(EMPTY_HOOKS_FILE.as_bytes()),
        );
        let refuse = |span, cause: &str| {
            anyhow::anyhow!(
                "{}, line {}: {cause}. Mend that, and try again",
                path.display(),
                document.location(span).line()
            )
        };
        if let Some(error) = &document.syntax_error {
            return Err(refuse(
                error.span.clone(),
                error.cause.trim_end_matches('.'),
            ));
        }
        let events = document.get(HOOKS);
        if let Some(node) = document
            .root
            .iter()
            .chain(events)
            .find(|node| !node.is_object())
        {
            return Err(refuse(
                node.span.clone(),
                &format!("{} stands where an object belongs", node.describe_type()),
            ));
        }
        if let Some(member) = events
            .map_or(&[][..], Node::members)
            .iter()
            .find(|member| !member.node.is_array())
        {
            return Err(refuse(
                member.key_span.clone(),
                &format!("`{}` is not a list", member.key),
            ));
        }
        ensure!(
            document.is_lossless,
            "{} holds bytes that are not valid text",
            path.display()
        );
        ensure!(!files.is_read_only(path), "{} is read-only", path.display());
        Ok(Self {
            document,
            original_bytes: found,
        })
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.document.encoding.encode(&self.document.text)
    }

    pub fn is_blank(&self) -> bool {
        self.document
            .root
            .as_ref()
            .is_some_and(|root| [json!({}), json!({HOOKS: {}})].contains(&root.to_json()))
    }

    /// Each chosen handler, as a group of its own.
    pub fn groups(&self, is_chosen: &dyn Fn(&Node) -> bool) -> Vec<MatcherGroup> {
        let mut found = Vec::new();
        for event in self.document.get(HOOKS).map_or(&[][..], Node::members) {
            for group in event.node.items() {
                for handler in handlers(group).iter().filter(|handler| is_chosen(handler)) {
                    let mut alone = group.to_json();
                    alone[HOOKS] = json!([handler.to_json()]);
                    found.push(MatcherGroup {
                        event: event.key.clone(),
                        group: alone,
                    });
                }
            }
        }
        found
    }

    /// Adds a group at the end of its event's list, because Codex's approvals go by position.
    pub fn add(&mut self, MatcherGroup { event, group }: &MatcherGroup) -> anyhow::Result<()> {
        let document = &self.document;
        let root = document.root.as_ref().context("the file is empty")?;
        let edit = match root.get(HOOKS).map(|events| (events, events.get(event))) {
            Some((_, Some(list))) => document.append_item(list, &group.to_string()),
            Some((events, None)) => {
                document.add_member(events, event, &json!([group]).to_string(), "")
            }
            None => document.add_member(root, HOOKS, &json!({event: [group]}).to_string(), ""),
        };
        self.edit(edit)?;
        if self.original_bytes.is_none() {
            let whole = self
                .document
                .root
                .as_ref()
                .map(Node::to_json)
                .unwrap_or_default();
            self.document = parse_document(&self.document.path, format!("{whole:#}\n").as_bytes());
        }
        Ok(())
    }

    /// Removes the chosen handlers, and the groups and events that held nothing else.
    pub fn remove(&mut self, is_chosen: &dyn Fn(&Node) -> bool) -> anyhow::Result<()> {
        while let Some(edit) = self.first_removal(is_chosen) {
            self.edit(edit)?;
        }
        Ok(())
    }

    pub(super) fn positioned_groups(&self) -> Vec<(GroupPosition, &Node)> {
        let mut found = Vec::new();
        for event in self.document.get(HOOKS).map_or(&[][..], Node::members) {
            for (index, group) in event.node.items().iter().enumerate() {
                found.push(((event.key.clone(), index), group));
            }
        }
        found
    }

    pub(super) fn replace_group(
        &mut self,
        (event, index): &GroupPosition,
        group: &Value,
    ) -> anyhow::Result<()> {
        let list = self.document.get(HOOKS).and_then(|all| all.get(event));
        match list.and_then(|list| list.items().get(*index)) {
            Some(old) if old.to_json() != *group => {
                self.edit(TextEdit::replace(old.span.clone(), group.to_string()))
            }
            _ => Ok(()),
        }
    }

    /// Also removes an event that held nothing else.
    pub(super) fn remove_group(&mut self, (event, index): &GroupPosition) -> anyhow::Result<()> {
        let document = &self.document;
        let edit = document.get(HOOKS).and_then(|events| {
            let list = events.get(event)?;
            list.items().get(*index)?;
            match list.items() {
                [_] => document.remove_member(events, event),
                _ => Some(document.remove_item(list, *index)),
            }
        });
        edit.map_or(Ok(()), |edit| self.edit(edit))
    }

    fn first_removal(&self, is_chosen: &dyn Fn(&Node) -> bool) -> Option<TextEdit> {
        let document = &self.document;
        let events = document.get(HOOKS)?;
        events.members().iter().find_map(|event| {
            event
                .node
                .items()
                .iter()
                .enumerate()
                .find_map(|(index, group)| {
                    let position = handlers(group).iter().position(is_chosen)?;
                    match (handlers(group).len(), event.node.items().len()) {
                        (1, 1) => document.remove_member(events, &event.key),
                        (1, _) => Some(document.remove_item(&event.node, index)),
                        _ => Some(document.remove_item(group.get(HOOKS)?, position)),
                    }
                })
        })
    }

    fn edit(&mut self, edit: TextEdit) -> anyhow::Result<()> {
        let path = self.document.path.clone();
        let bytes = self
            .document
            .apply_edits(&[edit])
            .with_context(|| format!("cannot edit {}", path.display()))?;
        self.document = parse_leniently(&path, &bytes);
        Ok(())
    }
}

pub(super) fn handlers(group: &Node) -> &[Node] {
    group.get(HOOKS).map_or(&[], Node::items)
}
