//! Reads the shape that all hosts share, events to groups to handlers, into an inventory.

use std::rc::Rc;

use hookwright_protocol::Nesting;
use hookwright_protocol::keys::entry;
use hookwright_syntax::document::{Member, Node, NodeValue, Syntax, TextEdit};

use super::{FILE_IS_IGNORED, GroupStrictness, InventoryReader, OpenedFile, limits};
use crate::hosts::Event;
use crate::model::{
    Approval, ConfigFault, ConfigFaultKind as Kind, Declaration, Handler, Hook, HookFile, LoadState,
};

impl InventoryReader<'_> {
    /// Reads a map of events. Returns whether the host rejects its file, for a fault here or an earlier one.
    pub fn read_events(&mut self, opened: &OpenedFile, events: &Node) -> bool {
        let source = &opened.file;
        let first = self.inventory.hooks.len();
        if let Some(cause) = limits::check_events(&self.inventory, &source.hook_source, events) {
            let message = format!("These hooks are not checked, because {cause}.");
            self.inventory.faults.push(ConfigFault::at_span(
                Kind::NotLoaded,
                source,
                &(0..0),
                message,
            ));
            return opened.is_rejected;
        }
        let mut is_rejected = opened.is_rejected;
        let events = Rc::new(
            self.unwrap_event_map(source, events, &mut is_rejected)
                .clone(),
        );
        let schema = self.schema;
        for member in events.members().iter().filter(|member| {
            is_last_with_key(&events, member)
                && !schema.is_setting(&member.key)
                && !is_comment_key(member)
        }) {
            let faults_before = self.inventory.faults.len();
            let hooks_before = self.inventory.hooks.len();
            self.read_event(source, &events, member);
            let faults = &mut self.inventory.faults[faults_before..];
            let loses_file = self.schema.fault_rejects_file(source, member);
            for fault in faults {
                fault.event = Some(member.key.clone());
                if fault.kind == Kind::InvalidEntry {
                    is_rejected |= loses_file;
                    fault.message += &if loses_file {
                        format!(" Because of that, {FILE_IS_IGNORED}.")
                    } else {
                        " This hook never runs.".into()
                    };
                }
            }
            if !member.node.is_array() {
                self.set_load_state(hooks_before, LoadState::Rejected, |_| true);
            }
        }
        self.set_load_state(first, LoadState::Rejected, |_| is_rejected);
        let has_crlf =
            source.document.syntax == Syntax::Json && source.document.text.contains("\r\n");
        if has_crlf && source.hook_source.plugin.is_some() && self.inventory.hooks.len() > first {
            let message = "This file has Windows line ends. They do no harm here, but scripts beside it may have them too.";
            self.inventory.faults.push(ConfigFault::at_span(
                Kind::LineEnds,
                source,
                &(0..0),
                message,
            ));
        }
        is_rejected
    }

    /// Reads a file whose events belong inside `{"hooks": ...}`.
    pub fn read_hooks_object(&mut self, file: OpenedFile, known: &[Event], consequence: &str) {
        let source = file.file.clone();
        let Some(root) = source
            .document
            .root
            .as_ref()
            .filter(|root| root.is_object())
        else {
            return;
        };
        self.check_duplicate_keys(&source, root);
        let is_event = |key: &str| {
            known
                .iter()
                .any(|event| event.name.eq_ignore_ascii_case(key))
        };
        let events = root
            .members()
            .iter()
            .filter(|member| is_event(&member.key))
            .count();
        if let Some(hooks) = root.get(entry::HOOKS) {
            self.read_events(&file, hooks);
        } else if events > 0 {
            let message = format!("The events are not inside a `hooks` object, so {consequence}.");
            let is_certain = events == root.members().len();
            let edits = if is_certain {
                enclosing_edits(root, "{\"hooks\": ", "}")
            } else {
                Vec::new()
            };
            let fault = ConfigFault::at_span(
                Kind::InvalidEntry,
                &source,
                &(root.span.start..root.span.start + 1),
                message,
            );
            self.inventory.faults.push(
                fault
                    .with_advice("Put {\"hooks\": ... } around them.")
                    .with_edits(edits),
            );
            if is_certain {
                self.read_events(
                    &OpenedFile {
                        is_rejected: true,
                        ..file
                    },
                    root,
                );
            }
        }
    }

    /// Changes how the host treats some of the hooks read since `first`.
    pub fn set_load_state(
        &mut self,
        first: usize,
        load_state: LoadState,
        applies_to: impl Fn(&Hook) -> bool,
    ) {
        for hook in self.inventory.hooks[first..]
            .iter_mut()
            .filter(|hook| applies_to(hook))
        {
            Rc::make_mut(hook).load_state = load_state;
        }
    }

    /// Marks the hooks of disabled plugins, and those that the host's settings switch off.
    pub fn mark_disabled(&mut self, is_switched_off: impl Fn(&Hook) -> bool) {
        self.set_load_state(0, LoadState::Disabled, |hook| {
            hook.file.hook_source.is_disabled() || is_switched_off(hook)
        });
    }

    fn report_invalid_shape(
        &mut self,
        source: &Rc<HookFile>,
        node: &Node,
        message: String,
        edits: Vec<TextEdit>,
    ) {
        let advice = match self.inventory.host.spec().entry.nesting {
            Nesting::Grouped => {
                r#"The shape is {"hooks": {"EVENT": [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]}}."#
            }
            Nesting::Flat => {
                r#"The shape is {"version": 1, "hooks": {"EVENT": [{"matcher": "...", "command": "..."}]}}."#
            }
        };
        // The edits are spelt as JSON.
        let edits = if source.document.syntax == Syntax::Json {
            edits
        } else {
            Vec::new()
        };
        self.inventory.faults.push(
            ConfigFault::at_span(Kind::InvalidEntry, source, &node.span, message)
                .with_advice(advice)
                .with_edits(edits),
        );
    }

    /// Looks through a second `hooks` wrapper, and notes what else is wrong with the map itself.
    fn unwrap_event_map<'n>(
        &mut self,
        source: &Rc<HookFile>,
        events: &'n Node,
        is_rejected: &mut bool,
    ) -> &'n Node {
        self.check_duplicate_keys(source, events);
        if !events.is_object() {
            let message = format!(
                "`hooks` is {} where an object of events belongs, so none of these hooks runs.",
                events.describe_type()
            );
            self.report_invalid_shape(source, events, message, Vec::new());
        }
        let Some(inner) = events.get(entry::HOOKS).filter(|inner| inner.is_object()) else {
            return events;
        };
        let unwrap = [
            events.span.start..inner.span.start,
            inner.span.end..events.span.end,
        ]
        .map(TextEdit::remove);
        let is_alone = events.members().len() == 1;
        let message = "The events are inside a second `hooks` object, so none of these hooks runs.";
        self.report_invalid_shape(
            source,
            inner,
            message.into(),
            if is_alone { unwrap.into() } else { Vec::new() },
        );
        *is_rejected |= is_alone;
        if is_alone { inner } else { events }
    }

    /// Of a repeated key only the last counts.
    pub fn check_duplicate_keys(&mut self, source: &Rc<HookFile>, object: &Node) {
        if self.schema.rejects_duplicate_keys() {
            return;
        }
        let holds_hooks = |member: &Member| {
            member.key == entry::HOOKS
                || member
                    .node
                    .items()
                    .iter()
                    .any(|item| item.get(entry::HOOKS).is_some())
        };
        let is_shadowed = |member: &&Member| {
            !is_last_with_key(object, member) && object.get(&member.key) != Some(&member.node)
        };
        for member in object
            .members()
            .iter()
            .filter(|member| holds_hooks(member))
            .filter(is_shadowed)
            .take(limits::MAX_DUPLICATE_KEYS)
        {
            let message = format!(
                "`{}` is written twice here. Only the last counts, so the hooks under this one are lost.",
                member.key
            );
            let fault = ConfigFault::at_span(Kind::InvalidJson, source, &member.key_span, message);
            self.inventory
                .faults
                .push(fault.with_advice("Move them into the last one, and delete this one."));
        }
    }

    fn read_event(&mut self, source: &Rc<HookFile>, events: &Rc<Node>, event: &Member) {
        if event.key == entry::HOOKS {
            return;
        }
        if !event.node.is_array() {
            let message = format!(
                "`{}` is {} where a list belongs.",
                event.key,
                event.node.describe_type()
            );
            self.report_invalid_shape(
                source,
                &event.node,
                message,
                enclosing_edits(&event.node, "[", "]"),
            );
        }
        for group in event
            .node
            .one_or_many()
            .iter()
            .filter(|group| event.node.is_array() || group.is_object())
        {
            if self.inventory.host.spec().entry.nesting == Nesting::Flat {
                self.read_flat_entry(source, events, &event.key, group);
                continue;
            }
            let first = self.inventory.hooks.len();
            let is_valid = self.check_group(source, group);
            let is_flat = group.get(entry::HOOKS).is_none() && is_handler(group);
            let handlers = if is_flat {
                std::slice::from_ref(group)
            } else {
                group.get(entry::HOOKS).map_or(&[][..], Node::one_or_many)
            };
            for handler in handlers {
                self.read_handler(
                    source,
                    events,
                    &event.key,
                    group.get(entry::MATCHER),
                    handler,
                );
            }
            self.set_load_state(first, LoadState::Rejected, |_| !is_valid);
        }
    }

    fn read_flat_entry(
        &mut self,
        source: &Rc<HookFile>,
        events: &Rc<Node>,
        event: &str,
        item: &Node,
    ) {
        let matcher = item.get(entry::MATCHER);
        let group = item.get(entry::HOOKS).filter(|hooks| hooks.is_array());
        let Some(handlers) = group.filter(|_| self.schema.accepts_groups_among_handlers()) else {
            return self.read_handler(source, events, event, matcher, item);
        };
        let of_group = matcher.filter(|matcher| matcher.as_str().is_some());
        for handler in handlers.items() {
            let matcher = handler.get(entry::MATCHER).or(of_group);
            self.read_handler(source, events, event, matcher, handler);
        }
    }

    fn check_group(&mut self, source: &Rc<HookFile>, group: &Node) -> bool {
        let document = &source.document;
        let before = self.inventory.faults.len();
        match group.get(entry::HOOKS) {
            Some(hooks) if hooks.is_array() => {}
            Some(hooks) => self.report_invalid_shape(
                source,
                hooks,
                format!("`hooks` is {} where a list belongs.", hooks.describe_type()),
                enclosing_edits(hooks, "[", "]"),
            ),
            None if is_handler(group) => {
                let matcher = group.get(entry::MATCHER).map(|matcher| {
                    format!("\"matcher\": {}, ", &document.text[matcher.span.clone()])
                });
                let mut edits = enclosing_edits(
                    group,
                    &format!("{{{}\"hooks\": [", matcher.unwrap_or_default()),
                    "]}",
                );
                edits.extend(document.remove_member(group, entry::MATCHER));
                self.report_invalid_shape(
                    source,
                    group,
                    "This hook is not inside a `hooks` list.".into(),
                    edits,
                );
            }
            None => self.report_invalid_shape(
                source,
                group,
                "This entry has no `hooks` list.".into(),
                Vec::new(),
            ),
        }
        let is_lenient = self.schema.group_strictness() == GroupStrictness::Lenient;
        if is_lenient && group.is_object() && group.get(entry::HOOKS).is_none() {
            for fault in &mut self.inventory.faults[before..] {
                fault.kind = Kind::Unstartable;
                fault.message += " It is passed over without a word.";
            }
        }
        let is_accepted = |node: &&Node| {
            node.as_str().is_some() || (is_lenient && matches!(node.value, NodeValue::Null))
        };
        if let Some(matcher) = group
            .get(entry::MATCHER)
            .filter(|matcher| !is_accepted(matcher))
        {
            let names = matcher.as_strings().filter(|names| !names.is_empty());
            let edit = names.map(|names| document.replace(matcher, names.join("|")));
            self.report_invalid_shape(
                source,
                matcher,
                format!(
                    "`matcher` is {} where text belongs.",
                    matcher.describe_type()
                ),
                edit.into_iter().collect(),
            );
        }
        let is_valid = self.inventory.faults.len() == before;
        self.check_duplicate_keys(source, group);
        is_valid
    }

    fn read_handler(
        &mut self,
        source: &Rc<HookFile>,
        events: &Rc<Node>,
        event: &str,
        matcher: Option<&Node>,
        handler: &Node,
    ) {
        if !handler.is_object() {
            return self.report_invalid_shape(
                source,
                handler,
                format!(
                    "This hook is {} where an object belongs.",
                    handler.describe_type()
                ),
                Vec::new(),
            );
        }
        let declaration = Declaration {
            file: source.clone(),
            event: event.into(),
            event_map: events.clone(),
            matcher: matcher.cloned(),
            entry: handler.clone(),
        };
        let faults = self.schema.check_declaration(&declaration);
        let is_valid = faults.iter().all(|fault| fault.kind != Kind::InvalidEntry);
        self.inventory.faults.extend(faults);
        let host = self.inventory.host;
        let mut hook = Hook {
            id: String::new(),
            host,
            declaration: declaration.into(),
            handler: Handler::read(handler, &host.spec().entry),
            command: self.schema.parse_command(handler),
            load_state: if is_valid {
                LoadState::Loaded
            } else {
                LoadState::Rejected
            },
            approval: Approval::NotNeeded,
        };
        hook.id = hook.derive_id();
        self.inventory.hooks.push(hook.into());
    }
}

fn is_last_with_key(object: &Node, member: &Member) -> bool {
    object
        .member(&member.key)
        .is_some_and(|last| std::ptr::eq(last, member))
}

/// JSON has no comments, so authors write keys such as `_note`, which hosts pass over.
fn is_comment_key(member: &Member) -> bool {
    !member.node.is_array()
        && (!member.key.starts_with(char::is_alphabetic)
            || ["comment", "description"].contains(&&*member.key))
}

fn is_handler(node: &Node) -> bool {
    node.get(entry::COMMAND).is_some() || node.get(entry::TYPE).is_some()
}

/// Puts brackets around an object. Any other value has no certain reading.
pub fn enclosing_edits(node: &Node, open: &str, close: &str) -> Vec<TextEdit> {
    if !node.is_object() {
        return Vec::new();
    }
    vec![
        TextEdit::insert(node.span.start, open),
        TextEdit::insert(node.span.end, close),
    ]
}
