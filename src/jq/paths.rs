//! Reads, sets and deletes what lies at a path, by jq's rules.

use std::mem;
use std::ops::Range;
use std::rc::Rc;

use super::value::{FilterError, JqObject, JqValue};

/// jq refuses to grow an array past this.
const MAX_INDEX: i64 = (i32::MAX >> 2) as i64;

/// `value[key]`. An object as the key is a slice.
pub(super) fn get(value: &JqValue, key: &JqValue) -> Result<JqValue, FilterError> {
    Ok(match (value, key) {
        (JqValue::Object(fields), JqValue::String(key)) => {
            fields.get(key).cloned().unwrap_or_default()
        }
        (JqValue::Array(items), JqValue::Number(index)) => resolve_index(index.get(), items.len())
            .and_then(|position| items.get(position))
            .cloned()
            .unwrap_or_default(),
        (JqValue::Array(items), JqValue::Object(slice)) => {
            items[slice_bounds(slice, items.len())?].to_vec().into()
        }
        (JqValue::String(text), JqValue::Object(slice)) => {
            let range = slice_bounds(slice, text.chars().count())?;
            text.chars()
                .skip(range.start)
                .take(range.len())
                .collect::<String>()
                .into()
        }
        (JqValue::Array(_), JqValue::Array(needle)) if needle.is_empty() => Vec::new().into(),
        (JqValue::Array(items), JqValue::Array(needle)) => {
            let windows = items.windows(needle.len()).enumerate();
            windows
                .filter(|(_, window)| *window == needle.as_slice())
                .map(|(position, _)| position.into())
                .collect()
        }
        (JqValue::Null, JqValue::String(_) | JqValue::Number(_) | JqValue::Object(_)) => {
            JqValue::Null
        }
        (_, JqValue::String(key)) => {
            return Err(FilterError::str(format!(
                "Cannot index {} with string \"{key}\"",
                value.type_name()
            )));
        }
        _ => {
            return Err(FilterError::str(format!(
                "Cannot index {} with {}",
                value.type_name(),
                key.type_name()
            )));
        }
    })
}

/// A negative index counts from the end.
fn resolve_index(index: f64, length: usize) -> Option<usize> {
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
fn slice_bounds(slice: &JqObject, length: usize) -> Result<Range<usize>, FilterError> {
    let length = length as f64;
    let bound = |name: &str, default: f64| match slice.get(name) {
        Some(JqValue::Null) => Ok(default),
        Some(JqValue::Number(position)) if position.get().is_nan() => Ok(default),
        Some(JqValue::Number(position)) if position.get() < 0.0 => {
            Ok((position.get() + length).max(0.0))
        }
        Some(JqValue::Number(position)) => Ok(position.get().min(length)),
        _ => Err(FilterError::str(
            "Array/string slice indices must be integers",
        )),
    };
    let start = bound("start", 0.0)? as usize;
    Ok(start..start.max(bound("end", length)?.ceil() as usize))
}

fn set(value: JqValue, key: &JqValue, new: JqValue) -> Result<JqValue, FilterError> {
    match (value, key) {
        (JqValue::Null, JqValue::String(_)) => set(JqValue::object([]), key, new),
        (JqValue::Null, JqValue::Number(_) | JqValue::Object(_)) => {
            set(Vec::new().into(), key, new)
        }
        (JqValue::Object(mut fields), JqValue::String(key)) => {
            Rc::make_mut(&mut fields).insert(key.clone(), new);
            Ok(JqValue::Object(fields))
        }
        (JqValue::Array(_), JqValue::Number(index)) if index.get().is_nan() => {
            Err(FilterError::str("Cannot set array element at NaN index"))
        }
        (JqValue::Array(_), JqValue::Number(index)) if index.get() as i64 > MAX_INDEX => {
            Err(FilterError::str("Array index too large"))
        }
        (JqValue::Array(mut items), JqValue::Number(index)) => {
            let position = resolve_index(index.get(), items.len());
            let position =
                position.ok_or_else(|| FilterError::str("Out of bounds negative array index"))?;
            let elements = Rc::make_mut(&mut items);
            elements.resize(elements.len().max(position + 1), JqValue::Null);
            elements[position] = new;
            Ok(JqValue::Array(items))
        }
        (JqValue::Array(mut items), JqValue::Object(slice)) => {
            let range = slice_bounds(slice, items.len())?;
            let Some(new) = new.as_array() else {
                return Err(FilterError::str(
                    "A slice of an array can only be assigned another array",
                ));
            };
            Rc::make_mut(&mut items).splice(range, new.iter().cloned());
            Ok(JqValue::Array(items))
        }
        (JqValue::String(_), JqValue::Object(_)) => {
            Err(FilterError::str("Cannot update string slices"))
        }
        (value, _) => Err(FilterError::str(format!(
            "Cannot update field at {} index of {}",
            key.type_name(),
            value.type_name()
        ))),
    }
}

pub(super) fn path_steps(path: &JqValue) -> Result<&[JqValue], FilterError> {
    path.as_array()
        .ok_or_else(|| FilterError::str("Path must be specified as an array"))
}

pub(super) fn get_path(value: &JqValue, path: &[JqValue]) -> Result<JqValue, FilterError> {
    path.iter()
        .try_fold(value.clone(), |value, key| get(&value, key))
}

pub(super) fn set_path(
    mut value: JqValue,
    path: &[JqValue],
    new: JqValue,
) -> Result<JqValue, FilterError> {
    let Some((key, rest)) = path.split_first() else {
        return Ok(new);
    };
    let child = take(&mut value, key)?;
    set(value, key, set_path(child, rest, new)?)
}

/// [`get`], leaving null behind so that the child can be changed without being copied.
fn take(value: &mut JqValue, key: &JqValue) -> Result<JqValue, FilterError> {
    let slot = match (&mut *value, key) {
        (JqValue::Object(fields), JqValue::String(key)) => Rc::make_mut(fields).get_mut(key),
        (JqValue::Array(items), JqValue::Number(index)) => resolve_index(index.get(), items.len())
            .and_then(|position| Rc::make_mut(items).get_mut(position)),
        _ => return get(value, key),
    };
    Ok(slot.map(mem::take).unwrap_or_default())
}

/// Every path is read against the value as it was, so deleting one element does not shift the others.
pub(super) fn delete_paths(value: JqValue, paths: &JqValue) -> Result<JqValue, FilterError> {
    let paths = paths
        .as_array()
        .ok_or_else(|| FilterError::str("Paths must be specified as an array"))?;
    let mut sorted: Vec<&JqValue> = paths.iter().collect();
    sorted.sort_by(|left, right| left.total_cmp(right));
    let mut all = Vec::new();
    for path in sorted {
        let type_error = || {
            FilterError::str(format!(
                "Path must be specified as array, not {}",
                path.type_name()
            ))
        };
        all.push(path.as_array().ok_or_else(type_error)?);
    }
    match all.first() {
        None => Ok(value),
        Some([]) => Ok(JqValue::Null),
        Some(_) => delete_sorted(value, &all),
    }
}

fn delete_sorted(mut value: JqValue, paths: &[&[JqValue]]) -> Result<JqValue, FilterError> {
    let mut deleted_keys = Vec::new();
    for group in paths.chunk_by(|left, right| left[0] == right[0]) {
        let key = &group[0][0];
        if group[0].len() == 1 {
            deleted_keys.push(key);
        } else if !matches!(get(&value, key)?, JqValue::Null) {
            let rests: Vec<&[JqValue]> = group.iter().map(|path| &path[1..]).collect();
            let child = delete_sorted(take(&mut value, key)?, &rests)?;
            value = set(value, key, child)?;
        }
    }
    delete(value, &deleted_keys)
}

fn delete(value: JqValue, keys: &[&JqValue]) -> Result<JqValue, FilterError> {
    match value {
        _ if keys.is_empty() => Ok(value),
        JqValue::Null => Ok(value),
        JqValue::Array(items) => {
            let mut is_kept = vec![true; items.len()];
            for key in keys {
                match key {
                    JqValue::Number(index) => {
                        let slot = resolve_index(index.get(), items.len())
                            .and_then(|position| is_kept.get_mut(position));
                        if let Some(slot) = slot {
                            *slot = false;
                        }
                    }
                    JqValue::Object(slice) => {
                        is_kept[slice_bounds(slice, items.len())?].fill(false)
                    }
                    _ => {
                        return Err(FilterError::str(format!(
                            "Cannot delete {} element of array",
                            key.type_name()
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
        JqValue::Object(mut fields) => {
            for key in keys {
                let type_error = || {
                    FilterError::str(format!("Cannot delete {} field of object", key.type_name()))
                };
                Rc::make_mut(&mut fields).shift_remove(key.as_str().ok_or_else(type_error)?);
            }
            Ok(JqValue::Object(fields))
        }
        _ => Err(FilterError::str(format!(
            "Cannot delete fields from {}",
            value.type_name()
        ))),
    }
}
