//! One spelling for JSON, so that two texts can be compared by their values.

use serde_json::{Deserializer, Value};

/// Every integer up to this one is exact as a float.
const MAX_EXACT_INTEGER: f64 = (1_u64 << 53) as f64;

/// Puts both texts into that spelling, if both are JSON.
pub(super) fn respell_both(old: &mut Vec<u8>, new: &mut Vec<u8>) {
    if let (Some(old_json), Some(new_json)) = (respell(old), respell(new)) {
        *old = old_json;
        *new = new_json;
    }
}

/// `None` unless it is one or more objects or lists. A bare number or string is plain text to a host.
fn respell(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut text = String::new();
    for value in Deserializer::from_slice(bytes).into_iter::<Value>() {
        let mut value = value.ok()?;
        if !value.is_object() && !value.is_array() {
            return None;
        }
        value.sort_all_objects();
        drop_empty_fractions(&mut value);
        text += &format!("{value:#}\n");
    }
    (!text.is_empty()).then(|| text.into())
}

fn drop_empty_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_empty_fractions),
        _ => {
            if let Some(number) = value.as_f64()
                && number.fract() == 0.0
                && number.abs() < MAX_EXACT_INTEGER
            {
                *value = (number as i64).into();
            }
        }
    }
}
