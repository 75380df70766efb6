//! The checks from which each host's schema for one handler is put together.

use std::rc::Rc;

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
        mend: Option<TextEdit>,
    ) {
        // Adding and removing a member is spelt as in JSON, and only a new value suits TOML too.
        let is_new_value = |mend: &TextEdit| !mend.span.is_empty() && !mend.text.is_empty();
        let mend =
            mend.filter(|mend| self.file.document.syntax != Syntax::Toml || is_new_value(mend));
        self.faults.push(
            ConfigFault::at_span(kind, self.file, &node.span, message)
                .with_advice(advice)
                .with_edits(mend),
        );
    }

    pub fn report_invalid(
        &mut self,
        node: &Node,
        message: String,
        advice: &str,
        mend: Option<TextEdit>,
    ) {
        self.report(Kind::InvalidEntry, node, message, advice, mend);
    }

    /// A field that is there and is not null.
    pub fn non_null_field(&self, key: &str) -> Option<&'a Node> {
        self.handler
            .get(key)
            .filter(|node| !matches!(node.value, NodeValue::Null))
    }

    pub fn check_type(&mut self, types: &[HandlerType], advice: &str) {
        let (document, handler) = (&self.file.document, self.handler);
        let Some(node) = handler.get("type") else {
            let is_command =
                handler.get_str("command").is_some() && handler.get("prompt").is_none();
            let mend = is_command.then(|| document.set_member(handler, "type", "command", ""));
            return self.report_invalid(handler, "This hook has no `type`.".into(), advice, mend);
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
                let mend = near.map(|(name, _)| document.replace(node, *name));
                self.report_invalid(
                    node,
                    format!("`{}` is not a type of hook.", node.to_json()),
                    advice,
                    mend,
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
            let mend = value.map(|value| self.file.document.replace(node, value));
            let message = format!("`{key}` is {}.", node.describe_type());
            self.report_invalid(node, message, "Write true or false, without quotes.", mend);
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
        mend: Option<TextEdit>,
    ) {
        if let Some(node) =
            node.filter(|node| !node.as_str().is_some_and(|text| allowed.contains(&text)))
        {
            let advice = format!("`{key}` must be \"{}\" or \"{}\".", allowed[0], allowed[1]);
            self.report_invalid(
                node,
                format!("`{key}` cannot be {}.", node.to_json()),
                &advice,
                mend,
            );
        }
    }

    /// Fields that other hosts have, or that authors expect. `unit` is the one in which this host reads `timeout`.
    pub fn check_ignored_fields(&mut self, host: &str, keys: &[&str], unit: &str) {
        for member in keys.iter().filter_map(|key| self.handler.member(key)) {
            let mut message = format!(
                "{host} does not know `{}` in a hook, and ignores it.",
                member.key
            );
            let mut kind = Kind::IgnoredField;
            let advice = match member.key.as_str() {
                "matcher" => "Move it up, beside the `hooks` list.".into(),
                "timeoutMs" | "timeoutSec" => format!("Use `timeout`, in {unit}."),
                "args" if !member.node.items().is_empty() => {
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
