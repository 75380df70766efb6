//! The built-ins for strings.

use super::native::{BuiltinResult, Native, function};
use crate::jq::json;
use crate::jq::value::{FilterError, JqValue};

pub(super) fn natives() -> Vec<Native> {
    vec![
        function!("tostring", 0, |input, _| Ok(JqValue::String(
            input.to_text()
        ))),
        function!("tojson", 0, |input, _| Ok(input.to_string().into())),
        function!("fromjson", 0, from_json),
        function!("tonumber", 0, to_number),
        function!("toboolean", 0, to_boolean),
        function!("utf8bytelength", 0, |input, _| {
            Ok(input
                .as_str()
                .ok_or_else(|| input.error("only strings have UTF-8 byte length"))?
                .len()
                .into())
        }),
        function!("startswith", 1, |input, args| {
            let (text, start) =
                string_operands(&input, args).ok_or("startswith() requires string inputs")?;
            Ok(text.starts_with(start).into())
        }),
        function!("endswith", 1, |input, args| {
            let (text, end) =
                string_operands(&input, args).ok_or("endswith() requires string inputs")?;
            Ok(text.ends_with(end).into())
        }),
        function!("ltrimstr", 1, |input, args| {
            Ok(string_operands(&input, args)
                .and_then(|(text, start)| text.strip_prefix(start))
                .map_or(input.clone(), JqValue::from))
        }),
        function!("rtrimstr", 1, |input, args| {
            Ok(string_operands(&input, args)
                .and_then(|(text, end)| text.strip_suffix(end))
                .map_or(input.clone(), JqValue::from))
        }),
        function!("ltrim", 0, |input, _| Ok(input
            .as_str()
            .ok_or(TRIM_TYPE_ERROR)?
            .trim_start()
            .into())),
        function!("rtrim", 0, |input, _| Ok(input
            .as_str()
            .ok_or(TRIM_TYPE_ERROR)?
            .trim_end()
            .into())),
        function!("ascii_downcase", 0, |input, _| Ok(input
            .as_str()
            .ok_or(EXPLODE_TYPE_ERROR)?
            .to_ascii_lowercase()
            .into())),
        function!("ascii_upcase", 0, |input, _| Ok(input
            .as_str()
            .ok_or(EXPLODE_TYPE_ERROR)?
            .to_ascii_uppercase()
            .into())),
        function!("explode", 0, |input, _| {
            Ok(input
                .as_str()
                .ok_or(EXPLODE_TYPE_ERROR)?
                .chars()
                .map(|c| (c as usize).into())
                .collect())
        }),
        function!("implode", 0, implode),
        function!("split", 1, |input, args| {
            string_operands(&input, args).ok_or("split input and separator must be strings")?;
            Ok((input / args[0].clone())?)
        }),
        function!("join", 1, join),
        function!("_offsets", 1, offsets),
    ]
}

const TRIM_TYPE_ERROR: &str = "trim input must be a string";
const EXPLODE_TYPE_ERROR: &str = "explode input must be a string";

fn string_operands<'a>(input: &'a JqValue, args: &'a [JqValue]) -> Option<(&'a str, &'a str)> {
    Some((input.as_str()?, args[0].as_str()?))
}

fn from_json(input: JqValue, _: &[JqValue]) -> BuiltinResult {
    let text = input
        .as_str()
        .ok_or_else(|| input.error("only strings can be parsed"))?;
    Ok(json::parse(text).map_err(FilterError::str)?)
}

fn to_number(input: JqValue, _: &[JqValue]) -> BuiltinResult {
    let value = if input.as_str().is_some() {
        from_json(input.clone(), &[])?
    } else {
        input.clone()
    };
    match value {
        number @ JqValue::Number(_) => Ok(number),
        _ => Err(input.error("cannot be parsed as a number").into()),
    }
}

fn to_boolean(input: JqValue, _: &[JqValue]) -> BuiltinResult {
    match (&input, input.as_str()) {
        (JqValue::Bool(_), _) => Ok(input),
        (_, Some(word @ ("true" | "false"))) => Ok((word == "true").into()),
        _ => Err(input.error("cannot be parsed as a boolean").into()),
    }
}

fn implode(input: JqValue, _: &[JqValue]) -> BuiltinResult {
    let mut text = String::new();
    for item in input.as_array().ok_or("implode input must be an array")? {
        let code = item.as_f64().filter(|code| !code.is_nan());
        let code = code.ok_or_else(|| {
            item.error("can't be imploded, unicode codepoint needs to be numeric")
        })?;
        text.push(
            u32::try_from(code as i64)
                .ok()
                .and_then(char::from_u32)
                .unwrap_or(char::REPLACEMENT_CHARACTER),
        );
    }
    Ok(text.into())
}

fn join(input: JqValue, args: &[JqValue]) -> BuiltinResult {
    let mut text = String::new();
    for (index, item) in input.children()?.iter().enumerate() {
        let piece = if matches!(item, JqValue::Bool(_) | JqValue::Number(_)) {
            &JqValue::String(item.to_text())
        } else {
            item
        };
        for part in [if index == 0 { &JqValue::Null } else { &args[0] }, piece] {
            match part {
                JqValue::Null => {}
                JqValue::String(part) => text.push_str(part),
                _ => {
                    return Err(JqValue::from(text)
                        .error_with(part, "cannot be added")
                        .into());
                }
            }
        }
    }
    Ok(text.into())
}

/// Where the argument occurs. jq counts bytes here until 1.8, and characters in a slice.
fn offsets(input: JqValue, args: &[JqValue]) -> BuiltinResult {
    let (text, part) = string_operands(&input, args).unwrap_or_default();
    if part.is_empty() {
        return Ok(Vec::new().into());
    }
    let starts = text.char_indices().map(|(index, _)| index);
    Ok(starts
        .filter(|index| text[*index..].starts_with(part))
        .map(JqValue::from)
        .collect())
}
