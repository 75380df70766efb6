//! jq's values, their order, and the errors that they meet.

use std::cmp::Ordering;
use std::rc::Rc;

use indexmap::IndexMap;

use super::number::Number;

pub(super) type JqObject = IndexMap<Rc<str>, JqValue, foldhash::fast::RandomState>;

#[derive(Debug, Clone, Default)]
pub(super) enum JqValue {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(Rc<str>),
    Array(Rc<Vec<JqValue>>),
    Object(Rc<JqObject>),
}

/// An error that a filter can catch. `catch` shows its words, so they are jq's.
pub(super) type FilterError = jaq_core::Error<JqValue>;

impl JqValue {
    pub(super) fn object<'a>(fields: impl IntoIterator<Item = (&'a str, JqValue)>) -> JqValue {
        JqValue::Object(Rc::new(
            fields
                .into_iter()
                .map(|(key, value)| (key.into(), value))
                .collect(),
        ))
    }

    pub(super) fn type_name(&self) -> &'static str {
        match self {
            JqValue::Null => "null",
            JqValue::Bool(_) => "boolean",
            JqValue::Number(_) => "number",
            JqValue::String(_) => "string",
            JqValue::Array(_) => "array",
            JqValue::Object(_) => "object",
        }
    }

    pub(super) fn is_truthy(&self) -> bool {
        !matches!(self, JqValue::Null | JqValue::Bool(false))
    }

    pub(super) fn as_str(&self) -> Option<&str> {
        if let JqValue::String(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub(super) fn as_f64(&self) -> Option<f64> {
        if let JqValue::Number(number) = self {
            Some(number.get())
        } else {
            None
        }
    }

    pub(super) fn as_array(&self) -> Option<&[JqValue]> {
        if let JqValue::Array(items) = self {
            Some(items)
        } else {
            None
        }
    }

    /// A string as it is, and anything else as JSON.
    pub(super) fn to_text(&self) -> Rc<str> {
        if let JqValue::String(text) = self {
            text.clone()
        } else {
            self.to_string().into()
        }
    }

    /// What `.[]` gives.
    pub(super) fn children(&self) -> Result<Vec<JqValue>, FilterError> {
        match self {
            JqValue::Array(items) => Ok(items.to_vec()),
            JqValue::Object(fields) => Ok(fields.values().cloned().collect()),
            _ => Err(FilterError::str(format!(
                "Cannot iterate over {}",
                self.describe()
            ))),
        }
    }

    pub(super) fn keys(&self) -> Option<Vec<JqValue>> {
        match self {
            JqValue::Array(items) => Some((0..items.len()).map(JqValue::from).collect()),
            JqValue::Object(fields) => Some(fields.keys().cloned().map(JqValue::String).collect()),
            _ => None,
        }
    }

    /// The kind and the first bytes, as jq's messages show a value.
    pub(super) fn describe(&self) -> String {
        let json = self.to_string();
        if json.len() <= 14 {
            format!("{} ({json})", self.type_name())
        } else {
            format!(
                "{} ({}...)",
                self.type_name(),
                String::from_utf8_lossy(&json.as_bytes()[..11])
            )
        }
    }

    pub(super) fn error(&self, what: &str) -> FilterError {
        FilterError::str(format!("{} {what}", self.describe()))
    }

    pub(super) fn error_with(&self, other: &JqValue, what: &str) -> FilterError {
        self.error(&format!("and {} {what}", other.describe()))
    }

    pub(super) fn compare(&self, other: &JqValue) -> Ordering {
        match (self, other) {
            (JqValue::Bool(left), JqValue::Bool(right)) => left.cmp(right),
            (JqValue::Number(left), JqValue::Number(right)) => left.compare(right),
            (JqValue::String(left), JqValue::String(right)) => left.cmp(right),
            (JqValue::Array(left), JqValue::Array(right)) => {
                first_difference(left.iter().zip(right.iter())).then(left.len().cmp(&right.len()))
            }
            (JqValue::Object(left), JqValue::Object(right)) => {
                let keys = sorted_keys(left);
                let pairs = keys.iter().map(|key| (&left[*key], &right[*key]));
                keys.cmp(&sorted_keys(right))
                    .then_with(|| first_difference(pairs))
            }
            _ => self.type_rank().cmp(&other.type_rank()),
        }
    }

    /// [`JqValue::compare`] as a total order: there, each of two NaNs is below the other.
    pub(super) fn total_cmp(&self, other: &JqValue) -> Ordering {
        match self.compare(other) {
            Ordering::Less if other.compare(self).is_lt() => Ordering::Equal,
            order => order,
        }
    }

    fn type_rank(&self) -> u8 {
        match self {
            JqValue::Null => 0,
            JqValue::Bool(_) => 1,
            JqValue::Number(_) => 2,
            JqValue::String(_) => 3,
            JqValue::Array(_) => 4,
            JqValue::Object(_) => 5,
        }
    }
}

pub(super) fn sorted_keys(fields: &JqObject) -> Vec<&str> {
    let mut keys: Vec<&str> = fields.keys().map(|key| &**key).collect();
    keys.sort_unstable();
    keys
}

fn first_difference<'a>(pairs: impl Iterator<Item = (&'a JqValue, &'a JqValue)>) -> Ordering {
    pairs
        .map(|(left, right)| left.compare(right))
        .find(|order| order.is_ne())
        .unwrap_or(Ordering::Equal)
}

impl PartialEq for JqValue {
    fn eq(&self, other: &JqValue) -> bool {
        self.compare(other).is_eq()
    }
}

impl PartialOrd for JqValue {
    fn partial_cmp(&self, other: &JqValue) -> Option<Ordering> {
        Some(self.compare(other))
    }
}

impl From<bool> for JqValue {
    fn from(boolean: bool) -> JqValue {
        JqValue::Bool(boolean)
    }
}

impl From<f64> for JqValue {
    fn from(number: f64) -> JqValue {
        JqValue::Number(number.into())
    }
}

impl From<usize> for JqValue {
    fn from(count: usize) -> JqValue {
        (count as f64).into()
    }
}

/// A whole number as a filter writes it.
impl From<isize> for JqValue {
    fn from(number: isize) -> JqValue {
        if number.unsigned_abs() as u64 <= 999_999_999_999_999 {
            return (number as f64).into();
        }
        Number::parse(&number.to_string()).map_or(JqValue::Null, JqValue::Number)
    }
}

impl From<&str> for JqValue {
    fn from(text: &str) -> JqValue {
        JqValue::String(text.into())
    }
}

impl From<String> for JqValue {
    fn from(text: String) -> JqValue {
        JqValue::String(text.into())
    }
}

impl From<Vec<JqValue>> for JqValue {
    fn from(items: Vec<JqValue>) -> JqValue {
        JqValue::Array(Rc::new(items))
    }
}

impl FromIterator<JqValue> for JqValue {
    fn from_iter<T: IntoIterator<Item = JqValue>>(items: T) -> JqValue {
        Vec::from_iter(items).into()
    }
}
