//! `@sh`, `@csv` and the other formats.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{self, GeneralPurpose};

use super::native::{BuiltinResult, Native, function};
use crate::jq::json;
use crate::jq::value::JqValue;

pub(super) fn natives() -> Vec<Native> {
    vec![
        function!("@text", 0, |input, _| Ok(JqValue::String(input.to_text()))),
        function!("@json", 0, |input, _| Ok(input.to_string().into())),
        function!("@html", 0, |input, _| {
            let entities = [
                ('&', "&amp;"),
                ('<', "&lt;"),
                ('>', "&gt;"),
                ('\'', "&apos;"),
                ('"', "&quot;"),
            ];
            Ok(escape(&input.to_text(), &entities).into())
        }),
        function!("@uri", 0, uri),
        function!("@urid", 0, from_uri),
        function!("@csv", 0, |input, _| delimited_row(
            &input,
            "csv",
            ",",
            |text| format!("\"{}\"", escape(text, &[('"', "\"\"")]))
        )),
        function!("@tsv", 0, |input, _| {
            delimited_row(&input, "tsv", "\t", |text| {
                escape(
                    text,
                    &[('\\', "\\\\"), ('\t', "\\t"), ('\r', "\\r"), ('\n', "\\n")],
                )
            })
        }),
        function!("@sh", 0, shell_words),
        function!("@base64", 0, |input, _| Ok(general_purpose::STANDARD
            .encode(&*input.to_text())
            .into())),
        function!("@base64d", 0, from_base64),
    ]
}

/// Every format that escapes also writes NUL as `\0`.
fn escape(text: &str, escapes: &[(char, &str)]) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match escapes
            .iter()
            .chain(&[('\0', "\\0")])
            .find(|(raw, _)| *raw == c)
        {
            Some((_, escape)) => escaped.push_str(escape),
            None => escaped.push(c),
        }
    }
    escaped
}

fn uri(input: JqValue, _: &[JqValue]) -> BuiltinResult {
    let encode = |byte: u8| {
        let is_plain = byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte);
        if is_plain {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    Ok(input
        .to_text()
        .bytes()
        .map(encode)
        .collect::<String>()
        .into())
}

fn from_uri(input: JqValue, _: &[JqValue]) -> BuiltinResult {
    let text = input.to_text();
    let invalid = || JqValue::String(text.clone()).error("is not a valid uri encoding");
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).ok_or_else(invalid)?;
        if digits.starts_with('+') {
            return Err(invalid().into());
        }
        bytes.push(u8::from_str_radix(digits, 16).map_err(|_| invalid())?);
        bytes.extend(rest.bytes());
    }
    Ok(String::from_utf8(bytes).map_err(|_| invalid())?.into())
}

fn delimited_row(
    input: &JqValue,
    format: &str,
    separator: &str,
    quote: fn(&str) -> String,
) -> BuiltinResult {
    let items = input
        .as_array()
        .ok_or_else(|| input.error(&format!("cannot be {format}-formatted, only array")))?;
    let mut cells = Vec::new();
    for item in items {
        cells.push(match item {
            JqValue::Null => String::new(),
            JqValue::Number(number) if number.get().is_nan() => String::new(),
            JqValue::Bool(_) | JqValue::Number(_) => item.to_string(),
            JqValue::String(text) => quote(text),
            _ => return Err(item.error("is not valid in a csv row").into()),
        });
    }
    Ok(cells.join(separator).into())
}

fn shell_words(input: JqValue, _: &[JqValue]) -> BuiltinResult {
    let mut words = Vec::new();
    for item in input.as_array().unwrap_or(std::slice::from_ref(&input)) {
        words.push(match item {
            JqValue::String(text) => format!("'{}'", escape(text, &[('\'', "'\\''")])),
            JqValue::Array(_) | JqValue::Object(_) => {
                return Err(item.error("can not be escaped for shell").into());
            }
            _ => item.to_string(),
        });
    }
    Ok(words.join(" ").into())
}

/// jq reads up to the first `=`, and does not mind bits that are left over.
fn from_base64(input: JqValue, _: &[JqValue]) -> BuiltinResult {
    let text = input.to_text();
    let data = text.split('=').next().unwrap_or_default();
    let lenient = GeneralPurpose::new(
        &STANDARD,
        general_purpose::NO_PAD.with_decode_allow_trailing_bits(true),
    );
    let bytes = lenient.decode(data).map_err(|_| {
        let is_base64 = data
            .bytes()
            .all(|byte| STANDARD.as_str().as_bytes().contains(&byte));
        let message = if is_base64 {
            "trailing base64 byte found"
        } else {
            "is not valid base64 data"
        };
        JqValue::String(text.clone()).error(message)
    })?;
    Ok(json::decode_utf8_lossy(&bytes).into())
}
