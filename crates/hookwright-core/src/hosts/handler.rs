//! The checks from which each host's schema for one handler is put together.

use std::rc::Rc;

use hookwright_protocol::keys::entry;
use hookwright_syntax::document::{Node, NodeValue, Syntax, TextEdit};

use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookFile};

/// A handler type, with the text fields that it must have.
pub(super) type HandlerType = (&'static str, &'static [&'static str]);

pub(super) struct HandlerValidator<'a> {
    pub file: &'a Rc<HookFile>,
    pub handler: &'a Node,
    pub faults: Vec<ConfigFault>,
}

impl<'a> HandlerValidator<'a> {
    pub fn new(source: &'a Rc<HookFile>, handler: &'a Node) -> Self {
        Self {
            file: source,
            handler,
            faults: Vec::new(),
        }
    }

    pub fn report(
        &mut self,
        kind: Kind,
        node: &Node,
        message: String,
        advice: &str,
        edit: Option<TextEdit>,
    ) {
        // Adding and removing a member is spelt as in JSON, and only a new value suits TOML too.
        let is_new_value = |edit: &TextEdit| !edit.span.is_empty() && !edit.text.is_empty();
        let edit =
            edit.filter(|edit| self.file.document.syntax != Syntax::Toml || is_new_value(edit));
        self.faults.push(
            ConfigFault::at_span(kind, self.file, &node.span, message)
                .with_advice(advice)
                .with_edits(edit),
        );
    }

    pub fn report_invalid(
        &mut self,
        node: &Node,
        message: String,
        advice: &str,
        edit: Option<TextEdit>,
    ) {
        self.report(Kind::InvalidEntry, node, message, advice, edit);
    }

    /// A field that is there and is not null.
    pub fn non_null_field(&self, key: &str) -> Option<&'a Node> {
        self.handler
            .get(key)
            .filter(|node| !matches!(node.value, NodeValue::Null))
    }

    pub fn check_type(&mut self, types: &[HandlerType], advice: &str) {
        let document = &self.file.document;
        let handler = self.handler;
        let Some(node) = handler.get(entry::TYPE) else {
            let is_command =
                handler.get_str(entry::COMMAND).is_some() && handler.get(entry::PROMPT).is_none();
            let edit =
                is_command.then(|| document.set_member(handler, entry::TYPE, entry::COMMAND, ""));
            return self.report_invalid(handler, "This hook has no `type`.".into(), advice, edit);
        };
        let written = node.as_str().unwrap_or_default();
        match types
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(written))
        {
            Some((name, required)) if *name == written => {
                for field in required
                    .iter()
                    .filter(|field| handler.get_str(field).is_none())
                {
                    let message = format!("A hook of type `{name}` needs `{field}`, as text.");
                    let node = handler.get(field).unwrap_or(handler);
                    self.report_invalid(node, message, "Add it, or delete the hook.", None);
                }
            }
            near => {
                let edit = near.map(|(name, _)| document.replace(node, *name));
                self.report_invalid(
                    node,
                    format!("`{}` is not a type of hook.", node.to_json()),
                    advice,
                    edit,
                );
            }
        }
    }

    pub fn check_boolean(&mut self, key: &str) {
        if let Some(node) = self
            .handler
            .get(key)
            .filter(|node| node.as_bool().is_none())
        {
            let value = node.as_str().and_then(|text| text.parse::<bool>().ok());
            let edit = value.map(|value| self.file.document.replace(node, value));
            let message = format!("`{key}` is {}.", node.describe_type());
            self.report_invalid(node, message, "Write true or false, without quotes.", edit);
        }
    }

    pub fn check_string(&mut self, key: &str, node: Option<&Node>) {
        if let Some(node) = node.filter(|node| node.as_str().is_none()) {
            let message = format!("`{key}` is {} where text belongs.", node.describe_type());
            self.report_invalid(node, message, "Write it as text.", None);
        }
    }

    pub fn check_one_of(
        &mut self,
        key: &str,
        node: Option<&Node>,
        allowed: [&str; 2],
        edit: Option<TextEdit>,
    ) {
        if let Some(node) =
            node.filter(|node| !node.as_str().is_some_and(|text| allowed.contains(&text)))
        {
            let advice = format!("`{key}` must be \"{}\" or \"{}\".", allowed[0], allowed[1]);
            self.report_invalid(
                node,
                format!("`{key}` cannot be {}.", node.to_json()),
                &advice,
                edit,
            );
        }
    }

    /// Fields that other hosts have, or that authors expect. `unit` is the one in which this host reads `timeout`.
    pub fn check_ignored_fields(&mut self, host: &str, keys: &[&str], unit: &str) {
        for member in keys.iter().filter_map(|key| self.handler.member(key)) {
            // This one is there for another host that reads the file.
            if member.node.as_str() == Some(entry::NEVER) {
                continue;
            }
            let mut message = format!(
                "{host} does not know `{}` in a hook, and ignores it.",
                member.key
            );
            let mut kind = Kind::IgnoredField;
            let advice = match member.key.as_str() {
                entry::MATCHER => "Move it up, beside the `hooks` list.".into(),
                key if entry::MISTAKEN_TIMEOUTS.contains(&key) => {
                    format!("Use `timeout`, in {unit}.")
                }
                entry::ARGS if !member.node.items().is_empty() => {
                    kind = Kind::IgnoredArguments;
                    message = format!(
                        "{host} ignores `args`, so the program starts without its arguments."
                    );
                    "Write the arguments into `command`, in quotes where they hold a path.".into()
                }
                _ => "Make `command` itself do what the field was meant to do.".to_owned(),
            };
            self.faults.push(
                ConfigFault::at_span(kind, self.file, &member.key_span, message)
                    .with_advice(advice),
            );
        }
    }
}

/// A number, also one that is written in quotes.
pub(super) fn lenient_number(node: &Node) -> Option<f64> {
    node.as_number()
        .or_else(|| node.as_str()?.trim().parse().ok())
        .filter(|number| number.is_finite())
}

/// Whether the handler is a command, also if its `type` is missing or has the wrong capitals.
pub(super) fn is_command_type(handler: &Node) -> bool {
    handler
        .get_str(entry::TYPE)
        .is_none_or(|kind| kind.eq_ignore_ascii_case(entry::COMMAND))
}
