//! Reads, sets and deletes what lies at a path, by jq's rules.

use std::mem;
use std::ops::Range;
use std::rc::Rc;

use super::value::{Error, Fields, Value};

/// jq refuses to grow an array past this.
const LARGEST_INDEX: i64 = (i32::MAX >> 2) as i64;

/// `value[key]`. An object as the key is a slice.
pub(super) fn get(value: &Value, key: &Value) -> Result<Value, Error> {
    Ok(match (value, key) {
        (Value::Object(fields), Value::String(key)) => fields.get(key).cloned().unwrap_or_default(),
        (Value::Array(items), Value::Number(index)) => position(index.get(), items.len())
            .and_then(|at| items.get(at))
            .cloned()
            .unwrap_or_default(),
        (Value::Array(items), Value::Object(slice)) => {
            items[bounds(slice, items.len())?].to_vec().into()
        }
        (Value::String(text), Value::Object(slice)) => {
            let range = bounds(slice, text.chars().count())?;
            text.chars()
                .skip(range.start)
                .take(range.len())
                .collect::<String>()
                .into()
        }
        (Value::Array(_), Value::Array(wanted)) if wanted.is_empty() => Vec::new().into(),
        (Value::Array(items), Value::Array(wanted)) => {
            let rows = items.windows(wanted.len()).enumerate();
            rows.filter(|(_, row)| *row == wanted.as_slice())
                .map(|(at, _)| at.into())
                .collect()
        }
        (Value::Null, Value::String(_) | Value::Number(_) | Value::Object(_)) => Value::Null,
        (_, Value::String(key)) => {
            return Err(Error::str(format!(
                "Cannot index {} with string \"{key}\"",
                value.kind()
            )));
        }
        _ => {
            return Err(Error::str(format!(
                "Cannot index {} with {}",
                value.kind(),
                key.kind()
            )));
        }
    })
}

/// A negative index counts from the end.
fn position(index: f64, length: usize) -> Option<usize> {
    if index.is_nan() {
        return None;
    }
    let index = i64::from(index as i32);
    usize::try_from(if index < 0 {
        index + length as i64
    } else {
        index
    })
    .ok()
}

/// The start is rounded down and the end up, and both are kept within `length`.
fn bounds(slice: &Fields, length: usize) -> Result<Range<usize>, Error> {
    let length = length as f64;
    let bound = |name: &str, default: f64| match slice.get(name) {
        Some(Value::Null) => Ok(default),
        Some(Value::Number(at)) if at.get().is_nan() => Ok(default),
        Some(Value::Number(at)) if at.get() < 0.0 => Ok((at.get() + length).max(0.0)),
        Some(Value::Number(at)) => Ok(at.get().min(length)),
        _ => Err(Error::str("Array/string slice indices must be integers")),
    };
    let start = bound("start", 0.0)? as usize;
    Ok(start..start.max(bound("end", length)?.ceil() as usize))
}

fn set(value: Value, key: &Value, new: Value) -> Result<Value, Error> {
    match (value, key) {
        (Value::Null, Value::String(_)) => set(Value::object([]), key, new),
        (Value::Null, Value::Number(_) | Value::Object(_)) => set(Vec::new().into(), key, new),
        (Value::Object(mut fields), Value::String(key)) => {
            Rc::make_mut(&mut fields).insert(key.clone(), new);
            Ok(Value::Object(fields))
        }
        (Value::Array(_), Value::Number(index)) if index.get().is_nan() => {
            Err(Error::str("Cannot set array element at NaN index"))
        }
        (Value::Array(_), Value::Number(index)) if index.get() as i64 > LARGEST_INDEX => {
            Err(Error::str("Array index too large"))
        }
        (Value::Array(mut items), Value::Number(index)) => {
            let at = position(index.get(), items.len());
            let at = at.ok_or_else(|| Error::str("Out of bounds negative array index"))?;
            let own = Rc::make_mut(&mut items);
            own.resize(own.len().max(at + 1), Value::Null);
            own[at] = new;
            Ok(Value::Array(items))
        }
        (Value::Array(mut items), Value::Object(slice)) => {
            let range = bounds(slice, items.len())?;
            let Some(new) = new.as_array() else {
                return Err(Error::str(
                    "A slice of an array can only be assigned another array",
                ));
            };
            Rc::make_mut(&mut items).splice(range, new.iter().cloned());
            Ok(Value::Array(items))
        }
        (Value::String(_), Value::Object(_)) => Err(Error::str("Cannot update string slices")),
        (value, _) => Err(Error::str(format!(
            "Cannot update field at {} index of {}",
            key.kind(),
            value.kind()
        ))),
    }
}

pub(super) fn steps(path: &Value) -> Result<&[Value], Error> {
    path.as_array()
        .ok_or_else(|| Error::str("Path must be specified as an array"))
}

pub(super) fn get_path(value: &Value, path: &[Value]) -> Result<Value, Error> {
    path.iter()
        .try_fold(value.clone(), |value, key| get(&value, key))
}

pub(super) fn set_path(mut value: Value, path: &[Value], new: Value) -> Result<Value, Error> {
    let Some((key, rest)) = path.split_first() else {
        return Ok(new);
    };
    let child = take(&mut value, key)?;
    set(value, key, set_path(child, rest, new)?)
}

/// [`get`], leaving null behind so that the child can be changed without being copied.
fn take(value: &mut Value, key: &Value) -> Result<Value, Error> {
    let slot = match (&mut *value, key) {
        (Value::Object(fields), Value::String(key)) => Rc::make_mut(fields).get_mut(key),
        (Value::Array(items), Value::Number(index)) => {
            position(index.get(), items.len()).and_then(|at| Rc::make_mut(items).get_mut(at))
        }
        _ => return get(value, key),
    };
    Ok(slot.map(mem::take).unwrap_or_default())
}

/// Every path is read against the value as it was, so deleting one element does not shift the others.
pub(super) fn delete_paths(value: Value, paths: &Value) -> Result<Value, Error> {
    let paths = paths
        .as_array()
        .ok_or_else(|| Error::str("Paths must be specified as an array"))?;
    let mut sorted: Vec<&Value> = paths.iter().collect();
    sorted.sort_by(|left, right| left.order(right));
    let mut all = Vec::new();
    for path in sorted {
        let refusal = || {
            Error::str(format!(
                "Path must be specified as array, not {}",
                path.kind()
            ))
        };
        all.push(path.as_array().ok_or_else(refusal)?);
    }
    match all.first() {
        None => Ok(value),
        Some([]) => Ok(Value::Null),
        Some(_) => delete_sorted(value, &all),
    }
}

fn delete_sorted(mut value: Value, paths: &[&[Value]]) -> Result<Value, Error> {
    let mut doomed = Vec::new();
    for group in paths.chunk_by(|left, right| left[0] == right[0]) {
        let key = &group[0][0];
        if group[0].len() == 1 {
            doomed.push(key);
        } else if !matches!(get(&value, key)?, Value::Null) {
            let rests: Vec<&[Value]> = group.iter().map(|path| &path[1..]).collect();
            let child = delete_sorted(take(&mut value, key)?, &rests)?;
            value = set(value, key, child)?;
        }
    }
    delete(value, &doomed)
}

fn delete(value: Value, keys: &[&Value]) -> Result<Value, Error> {
    match value {
        _ if keys.is_empty() => Ok(value),
        Value::Null => Ok(value),
        Value::Array(items) => {
            let mut is_kept = vec![true; items.len()];
            for key in keys {
                match key {
                    Value::Number(index) => {
                        let slot =
                            position(index.get(), items.len()).and_then(|at| is_kept.get_mut(at));
                        if let Some(slot) = slot {
                            *slot = false;
                        }
                    }
                    Value::Object(slice) => is_kept[bounds(slice, items.len())?].fill(false),
                    _ => {
                        return Err(Error::str(format!(
                            "Cannot delete {} element of array",
                            key.kind()
                        )));
                    }
                }
            }
            Ok(items
                .iter()
                .zip(is_kept)
                .filter(|(_, is_kept)| *is_kept)
                .map(|(item, _)| item.clone())
                .collect())
        }
        Value::Object(mut fields) => {
            for key in keys {
                let refusal =
                    || Error::str(format!("Cannot delete {} field of object", key.kind()));
                Rc::make_mut(&mut fields).shift_remove(key.as_str().ok_or_else(refusal)?);
            }
            Ok(Value::Object(fields))
        }
        _ => Err(Error::str(format!(
            "Cannot delete fields from {}",
            value.kind()
        ))),
    }
}
