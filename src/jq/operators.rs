//! jq's operators, and the rest of what jaq's interpreter asks of a value.

use std::iter;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};
use std::rc::Rc;

use jaq_core::path::Opt;
use jaq_core::val::Range;
use jaq_core::{Exn, ValT, ValX};

use super::number::Number;
use super::paths;
use super::value::{Error, Fields, Value};

type Computed = Result<Value, Error>;

impl Add for Value {
    type Output = Computed;

    fn add(self, other: Value) -> Computed {
        Ok(match (self, other) {
            (Value::Null, value) | (value, Value::Null) => value,
            (Value::Number(left), Value::Number(right)) => (left.get() + right.get()).into(),
            (Value::String(left), Value::String(right)) => [left, right].concat().into(),
            (Value::Array(mut left), Value::Array(right)) => {
                Rc::make_mut(&mut left).extend(right.iter().cloned());
                Value::Array(left)
            }
            (Value::Object(mut left), Value::Object(right)) => {
                Rc::make_mut(&mut left).extend(Rc::unwrap_or_clone(right));
                Value::Object(left)
            }
            (left, right) => return Err(left.error_with(&right, "cannot be added")),
        })
    }
}

impl Sub for Value {
    type Output = Computed;

    fn sub(self, other: Value) -> Computed {
        match (&self, &other) {
            (Value::Number(left), Value::Number(right)) => Ok((left.get() - right.get()).into()),
            (Value::Array(left), Value::Array(right)) => Ok(left
                .iter()
                .filter(|item| !right.contains(item))
                .cloned()
                .collect()),
            _ => Err(self.error_with(&other, "cannot be subtracted")),
        }
    }
}

impl Mul for Value {
    type Output = Computed;

    fn mul(self, other: Value) -> Computed {
        match (&self, &other) {
            (Value::Number(left), Value::Number(right)) => Ok((left.get() * right.get()).into()),
            (Value::String(text), Value::Number(times))
            | (Value::Number(times), Value::String(text)) => repeat(text, times.get()),
            (Value::Object(left), Value::Object(right)) => Ok(merge(left, right)),
            _ => Err(self.error_with(&other, "cannot be multiplied")),
        }
    }
}

fn repeat(text: &str, times: f64) -> Computed {
    if times < 0.0 || times.is_nan() {
        return Ok(Value::Null);
    }
    if times.trunc() * text.len() as f64 >= f64::from(i32::MAX) {
        return Err(Error::str("Repeat string result too long"));
    }
    Ok(text.repeat(times as usize).into())
}

fn merge(left: &Fields, right: &Fields) -> Value {
    let mut merged = left.clone();
    for (key, value) in right {
        let value = match (left.get(key), value) {
            (Some(Value::Object(old)), Value::Object(new)) => merge(old, new),
            _ => value.clone(),
        };
        merged.insert(key.clone(), value);
    }
    Value::Object(Rc::new(merged))
}

impl Div for Value {
    type Output = Computed;

    fn div(self, other: Value) -> Computed {
        match (&self, &other) {
            (Value::Number(_), Value::Number(right)) if right.get() == 0.0 => {
                Err(self.error_with(&other, "cannot be divided because the divisor is zero"))
            }
            (Value::Number(left), Value::Number(right)) => Ok((left.get() / right.get()).into()),
            (Value::String(text), Value::String(separator)) => {
                Ok(if text.is_empty() || separator.is_empty() {
                    text.chars()
                        .map(|letter| letter.to_string().into())
                        .collect()
                } else {
                    text.split(&**separator).map(Value::from).collect()
                })
            }
            _ => Err(self.error_with(&other, "cannot be divided")),
        }
    }
}

impl Rem for Value {
    type Output = Computed;

    /// Both sides are cut to whole numbers first.
    fn rem(self, other: Value) -> Computed {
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

impl Neg for Value {
    type Output = Computed;

    fn neg(self) -> Computed {
        self.as_f64()
            .map(|number| (-number).into())
            .ok_or_else(|| self.error("cannot be negated"))
    }
}

/// A slice as a step of a path.
impl From<Range<Value>> for Value {
    fn from(range: Range<Value>) -> Value {
        Value::object([
            ("start", range.start.unwrap_or_default()),
            ("end", range.end.unwrap_or_default()),
        ])
    }
}

impl ValT for Value {
    fn from_num(text: &str) -> Computed {
        Number::read(text)
            .map(Value::Number)
            .ok_or_else(|| Error::str("Invalid numeric literal"))
    }

    fn from_map<I: IntoIterator<Item = (Value, Value)>>(pairs: I) -> Computed {
        let field = |(key, value): (Value, Value)| match key {
            Value::String(key) => Ok((key, value)),
            _ => Err(Error::str(format!(
                "Cannot use {} as object key",
                key.describe()
            ))),
        };
        Ok(Value::Object(Rc::new(
            pairs.into_iter().map(field).collect::<Result<_, _>>()?,
        )))
    }

    fn key_values(self) -> Box<dyn Iterator<Item = Result<(Value, Value), Error>>> {
        match self.children() {
            Ok(children) => Box::new(self.keys().into_iter().flatten().zip(children).map(Ok)),
            Err(error) => Box::new(iter::once(Err(error))),
        }
    }

    fn values(self) -> Box<dyn Iterator<Item = Computed>> {
        match self.children() {
            Ok(children) => Box::new(children.into_iter().map(Ok)),
            Err(error) => Box::new(iter::once(Err(error))),
        }
    }

    fn index(self, key: &Value) -> Computed {
        paths::get(&self, key)
    }

    fn range(self, range: Range<&Value>) -> Computed {
        paths::get(&self, &(range.start.cloned()..range.end.cloned()).into())
    }

    fn map_values<'a, I>(self, _: Opt, _: impl Fn(Value) -> I) -> ValX<'a, Value> {
        no_update()
    }

    fn map_index<'a, I>(self, _: &Value, _: Opt, _: impl Fn(Value) -> I) -> ValX<'a, Value> {
        no_update()
    }

    fn map_range<'a, I>(self, _: Range<&Value>, _: Opt, _: impl Fn(Value) -> I) -> ValX<'a, Value> {
        no_update()
    }

    fn as_bool(&self) -> bool {
        self.is_true()
    }

    fn into_string(self) -> Value {
        Value::String(self.to_text())
    }
}

/// jaq updates a value by other rules than jq, so `rewrite` leaves it no assignment to run.
fn no_update<'a>() -> ValX<'a, Value> {
    Err(Exn::halt(super::UNSUPPORTED.into()))
}
