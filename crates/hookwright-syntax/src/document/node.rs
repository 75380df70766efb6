//! The values of a document, each with its span.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::text_edit::Span;

#[derive(Debug, Clone)]
pub struct Node {
    pub span: Span,
    pub value: NodeValue,
}

#[derive(Debug, Clone)]
pub enum NodeValue {
    Null,
    Bool(bool),
    Number(f64),
    String(Rc<str>),
    Array(Rc<[Node]>),
    /// In the file's order, with repeated keys kept.
    Object(Rc<[Member]>),
}

#[derive(Debug, Clone)]
pub struct Member {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Node {
    /// The member that counts: of a repeated key, the last.
    pub fn member(&self, key: &str) -> Option<&Member> {
        self.members().iter().rfind(|member| member.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.member(key).map(|member| &member.node)
    }

    /// The string under `key`.
    pub fn get_str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// An object's members, or none.
    pub fn members(&self) -> &[Member] {
        if let NodeValue::Object(members) = &self.value {
            members
        } else {
            &[]
        }
    }

    /// An array's items, or none.
    pub fn items(&self) -> &[Node] {
        if let NodeValue::Array(items) = &self.value {
            items
        } else {
            &[]
        }
    }

    /// An array's items, or else the value itself.
    pub fn one_or_many(&self) -> &[Node] {
        if self.is_array() {
            self.items()
        } else {
            std::slice::from_ref(self)
        }
    }

    pub fn is_object(&self) -> bool {
        matches!(self.value, NodeValue::Object(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.value, NodeValue::Array(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let NodeValue::String(text) = &self.value {
            Some(text)
        } else {
            None
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let NodeValue::Bool(value) = self.value {
            Some(value)
        } else {
            None
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let NodeValue::Number(value) = self.value {
            Some(value)
        } else {
            None
        }
    }

    /// The strings of an array that holds nothing else.
    pub fn as_strings(&self) -> Option<Vec<String>> {
        if !self.is_array() {
            return None;
        }
        self.items()
            .iter()
            .map(|item| item.as_str().map(String::from))
            .collect()
    }

    /// Completes "it is ...".
    pub fn describe_type(&self) -> &'static str {
        match self.value {
            NodeValue::Null => "null",
            NodeValue::Bool(_) => "true or false",
            NodeValue::Number(_) => "a number",
            NodeValue::String(_) => "text",
            NodeValue::Array(_) => "a list",
            NodeValue::Object(_) => "an object",
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            NodeValue::Null => serde_json::Value::Null,
            NodeValue::Bool(value) => (*value).into(),
            NodeValue::Number(value) if value.fract() == 0.0 && value.abs() < 1e15 => {
                (*value as i64).into()
            }
            NodeValue::Number(value) => (*value).into(),
            NodeValue::String(text) => text.as_ref().into(),
            NodeValue::Array(items) => items.iter().map(Self::to_json).collect(),
            NodeValue::Object(members) => members
                .iter()
                .map(|member| (member.key.clone(), member.node.to_json()))
                .collect(),
        }
    }
}

/// Equal in meaning, wherever they stand and however their keys are ordered.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        fn by_key(members: &[Member]) -> BTreeMap<&str, &Node> {
            members
                .iter()
                .map(|member| (member.key.as_str(), &member.node))
                .collect()
        }
        match (&self.value, &other.value) {
            (NodeValue::Null, NodeValue::Null) => true,
            (NodeValue::Bool(one), NodeValue::Bool(other)) => one == other,
            (NodeValue::Number(one), NodeValue::Number(other)) => one == other,
            (NodeValue::String(one), NodeValue::String(other)) => one == other,
            (NodeValue::Array(one), NodeValue::Array(other)) => one == other,
            (NodeValue::Object(one), NodeValue::Object(other)) => by_key(one) == by_key(other),
            _ => false,
        }
    }
}
