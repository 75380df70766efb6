//! jq's values, their order, and the errors that they meet.

use std::cmp::Ordering;
use std::rc::Rc;

use indexmap::IndexMap;

use super::number::Number;

pub(super) type Fields = IndexMap<Rc<str>, Value, foldhash::fast::RandomState>;

#[derive(Debug, Clone, Default)]
pub(super) enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(Rc<str>),
    Array(Rc<Vec<Value>>),
    Object(Rc<Fields>),
}

/// An error that a filter can catch. `catch` shows its words, so they are jq's.
pub(super) type Error = jaq_core::Error<Value>;

impl Value {
    pub(super) fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
        Value::Object(Rc::new(
            fields
                .into_iter()
                .map(|(key, value)| (key.into(), value))
                .collect(),
        ))
    }

    pub(super) fn kind(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        }
    }

    pub(super) fn is_true(&self) -> bool {
        !matches!(self, Value::Null | Value::Bool(false))
    }

    pub(super) fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub(super) fn as_f64(&self) -> Option<f64> {
        if let Value::Number(number) = self {
            Some(number.get())
        } else {
            None
        }
    }

    pub(super) fn as_array(&self) -> Option<&[Value]> {
        if let Value::Array(items) = self {
            Some(items)
        } else {
            None
        }
    }

    /// A string as it is, and anything else as JSON.
    pub(super) fn to_text(&self) -> Rc<str> {
        if let Value::String(text) = self {
            text.clone()
        } else {
            self.to_string().into()
        }
    }

    /// What `.[]` gives.
    pub(super) fn children(&self) -> Result<Vec<Value>, Error> {
        match self {
            Value::Array(items) => Ok(items.to_vec()),
            Value::Object(fields) => Ok(fields.values().cloned().collect()),
            _ => Err(Error::str(format!(
                "Cannot iterate over {}",
                self.describe()
            ))),
        }
    }

    pub(super) fn keys(&self) -> Option<Vec<Value>> {
        match self {
            Value::Array(items) => Some((0..items.len()).map(Value::from).collect()),
            Value::Object(fields) => Some(fields.keys().cloned().map(Value::String).collect()),
            _ => None,
        }
    }

    /// The kind and the first bytes, as jq's messages show a value.
    pub(super) fn describe(&self) -> String {
        let json = self.to_string();
        if json.len() <= 14 {
            format!("{} ({json})", self.kind())
        } else {
            format!(
                "{} ({}...)",
                self.kind(),
                String::from_utf8_lossy(&json.as_bytes()[..11])
            )
        }
    }

    pub(super) fn error(&self, what: &str) -> Error {
        Error::str(format!("{} {what}", self.describe()))
    }

    pub(super) fn error_with(&self, other: &Value, what: &str) -> Error {
        self.error(&format!("and {} {what}", other.describe()))
    }

    pub(super) fn compare(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Bool(own), Value::Bool(theirs)) => own.cmp(theirs),
            (Value::Number(own), Value::Number(theirs)) => own.compare(theirs),
            (Value::String(own), Value::String(theirs)) => own.cmp(theirs),
            (Value::Array(own), Value::Array(theirs)) => {
                first_difference(own.iter().zip(theirs.iter())).then(own.len().cmp(&theirs.len()))
            }
            (Value::Object(own), Value::Object(theirs)) => {
                let keys = sorted_keys(own);
                let pairs = keys.iter().map(|key| (&own[*key], &theirs[*key]));
                keys.cmp(&sorted_keys(theirs))
                    .then_with(|| first_difference(pairs))
            }
            _ => self.rank().cmp(&other.rank()),
        }
    }

    /// [`Value::compare`] as a total order: there, each of two NaNs is below the other.
    pub(super) fn order(&self, other: &Value) -> Ordering {
        match self.compare(other) {
            Ordering::Less if other.compare(self).is_lt() => Ordering::Equal,
            order => order,
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Value::Null => 0,
            Value::Bool(_) => 1,
            Value::Number(_) => 2,
            Value::String(_) => 3,
            Value::Array(_) => 4,
            Value::Object(_) => 5,
        }
    }
}

pub(super) fn sorted_keys(fields: &Fields) -> Vec<&str> {
    let mut keys: Vec<&str> = fields.keys().map(|key| &**key).collect();
    keys.sort_unstable();
    keys
}

fn first_difference<'a>(pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Ordering {
    pairs
        .map(|(own, theirs)| own.compare(theirs))
        .find(|order| order.is_ne())
        .unwrap_or(Ordering::Equal)
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.compare(other).is_eq()
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.compare(other))
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value::Bool(truth)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Value {
        Value::Number(number.into())
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Value {
        (count as f64).into()
    }
}

/// A whole number as a filter writes it.
impl From<isize> for Value {
    fn from(number: isize) -> Value {
        if number.unsigned_abs() as u64 <= 999_999_999_999_999 {
            return (number as f64).into();
        }
        Number::read(&number.to_string()).map_or(Value::Null, Value::Number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::String(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::String(text.into())
    }
}

impl From<Vec<Value>> for Value {
    fn from(items: Vec<Value>) -> Value {
        Value::Array(Rc::new(items))
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<T: IntoIterator<Item = Value>>(items: T) -> Value {
        Vec::from_iter(items).into()
    }
}
