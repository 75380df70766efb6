//! jq's operators, and the rest of what jaq's interpreter asks of a value.

use std::iter;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};
use std::rc::Rc;

use jaq_core::path::Opt;
use jaq_core::val::Range;
use jaq_core::{Exn, ValT, ValX};

use super::error::EXIT_UNSUPPORTED;
use super::number::Number;
use super::paths;
use super::value::{FilterError, JqObject, JqValue};

type ValueResult = Result<JqValue, FilterError>;

impl Add for JqValue {
    type Output = ValueResult;

    fn add(self, other: JqValue) -> ValueResult {
        Ok(match (self, other) {
            (JqValue::Null, value) | (value, JqValue::Null) => value,
            (JqValue::Number(left), JqValue::Number(right)) => (left.get() + right.get()).into(),
            (JqValue::String(left), JqValue::String(right)) => [left, right].concat().into(),
            (JqValue::Array(mut left), JqValue::Array(right)) => {
                Rc::make_mut(&mut left).extend(right.iter().cloned());
                JqValue::Array(left)
            }
            (JqValue::Object(mut left), JqValue::Object(right)) => {
                Rc::make_mut(&mut left).extend(Rc::unwrap_or_clone(right));
                JqValue::Object(left)
            }
            (left, right) => return Err(left.error_with(&right, "cannot be added")),
        })
    }
}

impl Sub for JqValue {
    type Output = ValueResult;

    fn sub(self, other: JqValue) -> ValueResult {
        match (&self, &other) {
            (JqValue::Number(left), JqValue::Number(right)) => {
                Ok((left.get() - right.get()).into())
            }
            (JqValue::Array(left), JqValue::Array(right)) => Ok(left
                .iter()
                .filter(|item| !right.contains(item))
                .cloned()
                .collect()),
            _ => Err(self.error_with(&other, "cannot be subtracted")),
        }
    }
}

impl Mul for JqValue {
    type Output = ValueResult;

    fn mul(self, other: JqValue) -> ValueResult {
        match (&self, &other) {
            (JqValue::Number(left), JqValue::Number(right)) => {
                Ok((left.get() * right.get()).into())
            }
            (JqValue::String(text), JqValue::Number(times))
            | (JqValue::Number(times), JqValue::String(text)) => repeat(text, times.get()),
            (JqValue::Object(left), JqValue::Object(right)) => Ok(merge(left, right)),
            _ => Err(self.error_with(&other, "cannot be multiplied")),
        }
    }
}

fn repeat(text: &str, times: f64) -> ValueResult {
    if times < 0.0 || times.is_nan() {
        return Ok(JqValue::Null);
    }
    if times.trunc() * text.len() as f64 >= f64::from(i32::MAX) {
        return Err(FilterError::str("Repeat string result too long"));
    }
    Ok(text.repeat(times as usize).into())
}

fn merge(left: &JqObject, right: &JqObject) -> JqValue {
    let mut merged = left.clone();
    for (key, value) in right {
        let value = match (left.get(key), value) {
            (Some(JqValue::Object(old)), JqValue::Object(new)) => merge(old, new),
            _ => value.clone(),
        };
        merged.insert(key.clone(), value);
    }
    JqValue::Object(Rc::new(merged))
}

impl Div for JqValue {
    type Output = ValueResult;

    fn div(self, other: JqValue) -> ValueResult {
        match (&self, &other) {
            (JqValue::Number(_), JqValue::Number(right)) if right.get() == 0.0 => {
                Err(self.error_with(&other, "cannot be divided because the divisor is zero"))
            }
            (JqValue::Number(left), JqValue::Number(right)) => {
                Ok((left.get() / right.get()).into())
            }
            (JqValue::String(text), JqValue::String(separator)) => {
                Ok(if text.is_empty() || separator.is_empty() {
                    text.chars().map(|c| c.to_string().into()).collect()
                } else {
                    text.split(&**separator).map(JqValue::from).collect()
                })
            }
            _ => Err(self.error_with(&other, "cannot be divided")),
        }
    }
}

impl Rem for JqValue {
    type Output = ValueResult;

    /// Both sides are cut to whole numbers first.
    fn rem(self, other: JqValue) -> ValueResult {
        match (self.as_f64(), other.as_f64()) {
            (Some(left), Some(right)) if left.is_nan() || right.is_nan() => Ok(f64::NAN.into()),
            (Some(_), Some(right)) if right as i64 == 0 => Err(self.error_with(
                &other,
                "cannot be divided (remainder) because the divisor is zero",
            )),
            (Some(left), Some(right)) => {
                Ok(((left as i64).wrapping_rem(right as i64) as f64).into())
            }
            _ => Err(self.error_with(&other, "cannot be divided (remainder)")),
        }
    }
}

impl Neg for JqValue {
    type Output = ValueResult;

    fn neg(self) -> ValueResult {
        self.as_f64()
            .map(|number| (-number).into())
            .ok_or_else(|| self.error("cannot be negated"))
    }
}

/// A slice as a step of a path.
impl From<Range<JqValue>> for JqValue {
    fn from(range: Range<JqValue>) -> JqValue {
        JqValue::object([
            ("start", range.start.unwrap_or_default()),
            ("end", range.end.unwrap_or_default()),
        ])
    }
}

impl ValT for JqValue {
    fn from_num(text: &str) -> ValueResult {
        Number::parse(text)
            .map(JqValue::Number)
            .ok_or_else(|| FilterError::str("Invalid numeric literal"))
    }

    fn from_map<I: IntoIterator<Item = (JqValue, JqValue)>>(pairs: I) -> ValueResult {
        let field = |(key, value): (JqValue, JqValue)| match key {
            JqValue::String(key) => Ok((key, value)),
            _ => Err(FilterError::str(format!(
                "Cannot use {} as object key",
                key.describe()
            ))),
        };
        Ok(JqValue::Object(Rc::new(
            pairs.into_iter().map(field).collect::<Result<_, _>>()?,
        )))
    }

    fn key_values(self) -> Box<dyn Iterator<Item = Result<(JqValue, JqValue), FilterError>>> {
        match self.children() {
            Ok(children) => Box::new(self.keys().into_iter().flatten().zip(children).map(Ok)),
            Err(error) => Box::new(iter::once(Err(error))),
        }
    }

    fn values(self) -> Box<dyn Iterator<Item = ValueResult>> {
        match self.children() {
            Ok(children) => Box::new(children.into_iter().map(Ok)),
            Err(error) => Box::new(iter::once(Err(error))),
        }
    }

    fn index(self, key: &JqValue) -> ValueResult {
        paths::get(&self, key)
    }

    fn range(self, range: Range<&JqValue>) -> ValueResult {
        paths::get(&self, &(range.start.cloned()..range.end.cloned()).into())
    }

    fn map_values<'a, I>(self, _: Opt, _: impl Fn(JqValue) -> I) -> ValX<'a, JqValue> {
        unsupported_update()
    }

    fn map_index<'a, I>(self, _: &JqValue, _: Opt, _: impl Fn(JqValue) -> I) -> ValX<'a, JqValue> {
        unsupported_update()
    }

    fn map_range<'a, I>(
        self,
        _: Range<&JqValue>,
        _: Opt,
        _: impl Fn(JqValue) -> I,
    ) -> ValX<'a, JqValue> {
        unsupported_update()
    }

    fn as_bool(&self) -> bool {
        self.is_truthy()
    }

    fn into_string(self) -> JqValue {
        JqValue::String(self.to_text())
    }
}

/// jaq updates a value by other rules than jq, so `rewrite` leaves it no assignment to run.
fn unsupported_update<'a>() -> ValX<'a, JqValue> {
    Err(Exn::halt(EXIT_UNSUPPORTED.into()))
}
