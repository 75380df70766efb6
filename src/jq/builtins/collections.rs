//! The built-ins for arrays and objects.

use super::{Failure, Native, Outcome};
use crate::jq::value::{Error, Value};

pub(super) fn natives() -> Vec<Native> {
    vec![
        function!("type", 0, |input, _| Ok(input.kind().into())),
        function!("length", 0, length),
        function!("keys_unsorted", 0, |input, _| Ok(keys(&input)?.into())),
        function!("keys", 0, |input, _| sort(keys(&input)?.into(), &[])),
        function!("has", 1, has),
        function!("contains", 1, contains),
        function!("add", 0, add),
        function!("sort", 0, sort),
        function!("bsearch", 1, bsearch),
        function!("_sort_by", 1, |input, args| Ok(sorted(&input, &args[0])?
            .iter()
            .map(item)
            .collect())),
        function!("_group_by", 1, group_by),
        function!("_min_by", 1, |input, args| Ok(extreme(
            &input,
            &args[0],
            |new, best| new < best
        )?)),
        function!("_max_by", 1, |input, args| Ok(extreme(
            &input,
            &args[0],
            |new, best| new >= best
        )?)),
    ]
}

fn length(input: Value, _: &[Value]) -> Outcome {
    Ok(match &input {
        Value::Null => 0.0.into(),
        Value::Bool(_) => return Err(input.error("has no length").into()),
        Value::Number(number) => number.get().abs().into(),
        Value::String(text) => text.chars().count().into(),
        Value::Array(items) => items.len().into(),
        Value::Object(fields) => fields.len().into(),
    })
}

fn keys(input: &Value) -> Result<Vec<Value>, Error> {
    input.keys().ok_or_else(|| input.error("has no keys"))
}

fn has(input: Value, args: &[Value]) -> Outcome {
    Ok(Value::Bool(match (&input, &args[0]) {
        (Value::Null, _) => false,
        (Value::Object(fields), Value::String(key)) => fields.contains_key(key),
        (Value::Array(items), Value::Number(index)) => {
            (0.0..items.len() as f64).contains(&index.get().trunc())
        }
        (_, key) => {
            return Err(Error::str(format!(
                "Cannot check whether {} has a {} key",
                input.kind(),
                key.kind()
            ))
            .into());
        }
    }))
}

fn contains(input: Value, args: &[Value]) -> Outcome {
    // To jq, true and false are two kinds.
    if input.kind() != args[0].kind() || input.is_true() != args[0].is_true() {
        return Err(input
            .error_with(&args[0], "cannot have their containment checked")
            .into());
    }
    Ok(holds(&input, &args[0]).into())
}

fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => whole.contains(&**part),
        (Value::Array(items), Value::Array(parts)) => parts
            .iter()
            .all(|part| items.iter().any(|item| holds(item, part))),
        (Value::Object(fields), Value::Object(parts)) => parts
            .iter()
            .all(|(key, part)| fields.get(key).is_some_and(|field| holds(field, part))),
        _ => whole == part,
    }
}

fn add(input: Value, _: &[Value]) -> Outcome {
    let items = input.children()?;
    // One at a time, strings would be copied once for each that follows.
    match items.iter().map(Value::as_str).collect::<Option<String>>() {
        Some(text) if !items.is_empty() => Ok(text.into()),
        _ => Ok(items
            .into_iter()
            .try_fold(Value::Null, |sum, item| sum + item)?),
    }
}

fn sort(input: Value, _: &[Value]) -> Outcome {
    if input.as_array().is_none() {
        return Err(input
            .error("cannot be sorted, as it is not an array")
            .into());
    }
    Ok(sorted(&input, &input)?.iter().map(item).collect())
}

/// An item, and the key by which it is sorted.
type Keyed<'a> = (&'a Value, &'a Value);

fn item((item, _): &Keyed) -> Value {
    (*item).clone()
}

fn keyed<'a>(items: &'a Value, keys: &'a Value, refusal: &str) -> Result<Vec<Keyed<'a>>, Error> {
    match (items.as_array(), keys.as_array()) {
        (Some(items), Some(keys)) => Ok(items.iter().zip(keys).collect()),
        _ => Err(items.error_with(keys, refusal)),
    }
}

fn sorted<'a>(items: &'a Value, keys: &'a Value) -> Result<Vec<Keyed<'a>>, Error> {
    let mut keyed = keyed(items, keys, "cannot be sorted, as they are not both arrays")?;
    keyed.sort_by(|(_, left), (_, right)| left.order(right));
    Ok(keyed)
}

fn group_by(input: Value, args: &[Value]) -> Outcome {
    let sorted = sorted(&input, &args[0])?;
    Ok(sorted
        .chunk_by(|(_, left), (_, right)| left == right)
        .map(|group| group.iter().map(item).collect())
        .collect())
}

fn extreme(items: &Value, keys: &Value, wins: fn(&Value, &Value) -> bool) -> Result<Value, Error> {
    let keyed = keyed(items, keys, "cannot be iterated over")?;
    let best = keyed
        .iter()
        .reduce(|best, new| if wins(new.1, best.1) { new } else { best });
    Ok(best.map(item).unwrap_or_default())
}

fn bsearch(input: Value, args: &[Value]) -> Outcome {
    match input.as_array() {
        Some(items) if items.is_sorted_by(|left, right| left < right) => {
            let found = items.binary_search_by(|item| item.order(&args[0]));
            Ok(found
                .map_or_else(|at| -1.0 - at as f64, |at| at as f64)
                .into())
        }
        _ => Err(Failure::Unsupported(
            "`bsearch` in anything but an array of rising values".to_owned(),
        )),
    }
}
