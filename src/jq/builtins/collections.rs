//! The built-ins for arrays and objects.

use super::native::{BuiltinError, BuiltinResult, Native, function};
use crate::jq::value::{FilterError, JqValue};

pub(super) fn natives() -> Vec<Native> {
    vec![
        function!("type", 0, |input, _| Ok(input.type_name().into())),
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
            .map(clone_item)
            .collect())),
        function!("_group_by", 1, group_by),
        function!("_min_by", 1, |input, args| Ok(best_by_key(
            &input,
            &args[0],
            |new, best| new < best
        )?)),
        function!("_max_by", 1, |input, args| Ok(best_by_key(
            &input,
            &args[0],
            |new, best| new >= best
        )?)),
    ]
}

fn length(input: JqValue, _: &[JqValue]) -> BuiltinResult {
    Ok(match &input {
        JqValue::Null => 0.0.into(),
        JqValue::Bool(_) => return Err(input.error("has no length").into()),
        JqValue::Number(number) => number.get().abs().into(),
        JqValue::String(text) => text.chars().count().into(),
        JqValue::Array(items) => items.len().into(),
        JqValue::Object(fields) => fields.len().into(),
    })
}

fn keys(input: &JqValue) -> Result<Vec<JqValue>, FilterError> {
    input.keys().ok_or_else(|| input.error("has no keys"))
}

fn has(input: JqValue, args: &[JqValue]) -> BuiltinResult {
    Ok(JqValue::Bool(match (&input, &args[0]) {
        (JqValue::Null, _) => false,
        (JqValue::Object(fields), JqValue::String(key)) => fields.contains_key(key),
        (JqValue::Array(items), JqValue::Number(index)) => {
            (0.0..items.len() as f64).contains(&index.get().trunc())
        }
        (_, key) => {
            return Err(FilterError::str(format!(
                "Cannot check whether {} has a {} key",
                input.type_name(),
                key.type_name()
            ))
            .into());
        }
    }))
}

fn contains(input: JqValue, args: &[JqValue]) -> BuiltinResult {
    // To jq, true and false are two kinds.
    if input.type_name() != args[0].type_name() || input.is_truthy() != args[0].is_truthy() {
        return Err(input
            .error_with(&args[0], "cannot have their containment checked")
            .into());
    }
    Ok(contains_value(&input, &args[0]).into())
}

fn contains_value(whole: &JqValue, part: &JqValue) -> bool {
    match (whole, part) {
        (JqValue::String(whole), JqValue::String(part)) => whole.contains(&**part),
        (JqValue::Array(items), JqValue::Array(parts)) => parts
            .iter()
            .all(|part| items.iter().any(|item| contains_value(item, part))),
        (JqValue::Object(fields), JqValue::Object(parts)) => parts.iter().all(|(key, part)| {
            fields
                .get(key)
                .is_some_and(|field| contains_value(field, part))
        }),
        _ => whole == part,
    }
}

fn add(input: JqValue, _: &[JqValue]) -> BuiltinResult {
    let items = input.children()?;
    // One at a time, strings would be copied once for each that follows.
    match items
        .iter()
        .map(JqValue::as_str)
        .collect::<Option<String>>()
    {
        Some(text) if !items.is_empty() => Ok(text.into()),
        _ => Ok(items
            .into_iter()
            .try_fold(JqValue::Null, |sum, item| sum + item)?),
    }
}

fn sort(input: JqValue, _: &[JqValue]) -> BuiltinResult {
    if input.as_array().is_none() {
        return Err(input
            .error("cannot be sorted, as it is not an array")
            .into());
    }
    Ok(sorted(&input, &input)?.iter().map(clone_item).collect())
}

/// An item, and the key by which it is sorted.
type Keyed<'a> = (&'a JqValue, &'a JqValue);

fn clone_item((item, _): &Keyed) -> JqValue {
    (*item).clone()
}

fn zip_with_keys<'a>(
    items: &'a JqValue,
    keys: &'a JqValue,
    message: &str,
) -> Result<Vec<Keyed<'a>>, FilterError> {
    match (items.as_array(), keys.as_array()) {
        (Some(items), Some(keys)) => Ok(items.iter().zip(keys).collect()),
        _ => Err(items.error_with(keys, message)),
    }
}

fn sorted<'a>(items: &'a JqValue, keys: &'a JqValue) -> Result<Vec<Keyed<'a>>, FilterError> {
    let mut keyed = zip_with_keys(items, keys, "cannot be sorted, as they are not both arrays")?;
    keyed.sort_by(|(_, left), (_, right)| left.total_cmp(right));
    Ok(keyed)
}

fn group_by(input: JqValue, args: &[JqValue]) -> BuiltinResult {
    let sorted = sorted(&input, &args[0])?;
    Ok(sorted
        .chunk_by(|(_, left), (_, right)| left == right)
        .map(|group| group.iter().map(clone_item).collect())
        .collect())
}

fn best_by_key(
    items: &JqValue,
    keys: &JqValue,
    wins: fn(&JqValue, &JqValue) -> bool,
) -> Result<JqValue, FilterError> {
    let keyed = zip_with_keys(items, keys, "cannot be iterated over")?;
    let best = keyed
        .iter()
        .reduce(|best, new| if wins(new.1, best.1) { new } else { best });
    Ok(best.map(clone_item).unwrap_or_default())
}

fn bsearch(input: JqValue, args: &[JqValue]) -> BuiltinResult {
    match input.as_array() {
        Some(items) if items.is_sorted_by(|left, right| left < right) => {
            let found = items.binary_search_by(|item| item.total_cmp(&args[0]));
            Ok(found
                .map_or_else(|index| -1.0 - index as f64, |index| index as f64)
                .into())
        }
        _ => Err(BuiltinError::Unsupported(
            "`bsearch` in anything but an array of rising values".to_owned(),
        )),
    }
}
