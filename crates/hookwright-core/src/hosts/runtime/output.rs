//! Looking at what a hook printed: its fields, and a decision that the host will not find in it.

use hookwright_protocol::keys;
use hookwright_syntax::encoding::Encoding;
use serde_json::Value;

/// What a host accepts under one key.
#[derive(Clone, Copy)]
pub(in crate::hosts) enum FieldType {
    Text,
    Boolean,
    Object,
    OneOf(&'static [&'static str]),
}

#[derive(Debug, thiserror::Error)]
#[error("`{key}` is {value} where {wanted} belongs")]
pub(in crate::hosts) struct WrongFieldType {
    key: String,
    value: String,
    wanted: String,
}

/// The first of an object's known keys that holds the wrong kind of value.
pub(in crate::hosts) fn check_fields(
    object: &Value,
    fields: &[(&str, FieldType)],
) -> Result<(), WrongFieldType> {
    for (key, field) in fields {
        let Some(value) = object.get(key) else {
            continue;
        };
        let wanted = match field {
            FieldType::Text if !value.is_string() => "text".into(),
            FieldType::Boolean if !value.is_boolean() => "true or false".into(),
            FieldType::Object if !value.is_object() => "an object".into(),
            FieldType::OneOf(words) if !words.iter().any(|word| value == word) => {
                format!("\"{}\"", words.join("\" or \""))
            }
            _ => continue,
        };
        return Err(WrongFieldType {
            key: (*key).to_owned(),
            value: value.to_string(),
            wanted,
        });
    }
    Ok(())
}

/// Why output that the host takes for plain text was meant as JSON, if it was.
pub(in crate::hosts) fn diagnose_unparsed_json(stdout: &[u8]) -> Option<String> {
    let encoding = Encoding::detect(stdout);
    let text = encoding.decode(stdout).0;
    let text = text.trim();
    if matches!(encoding, Encoding::Utf16 { .. }) {
        return Some("its output is UTF-16, and only UTF-8 is read".into());
    }
    if !keys::answer::TELLING
        .iter()
        .any(|key| text.contains(&format!("\"{key}\"")) || text.contains(&format!("{{'{key}'")))
    {
        return None;
    }
    // An object within a line of prose is more likely an example than an answer.
    let mut openings = text
        .match_indices('{')
        .map(|(at, _)| at)
        .take(100)
        .filter_map(|at| {
            let mut values = serde_json::Deserializer::from_str(&text[at..]).into_iter::<Value>();
            let object = values.next()?.ok().filter(|object| {
                keys::answer::TELLING
                    .iter()
                    .any(|key| object.get(key).is_some())
            });
            object.map(|_| (at, at + values.byte_offset()))
        });
    let why = match openings.next() {
        Some((0, end)) if end == text.len() && encoding == Encoding::Utf8Bom => {
            "an invisible byte-order mark (BOM) stands before its JSON"
        }
        Some((0, end)) if end == text.len() => return None,
        Some((0, end)) if text[end..].trim_start().starts_with('{') => {
            "it prints more than one JSON object"
        }
        Some((0, _)) => "it prints other text after its JSON",
        Some((start, end)) if text[..start].ends_with('\n') || end == text.len() => {
            "it prints other text before its JSON"
        }
        None if text.starts_with('{') => "its JSON is cut short or not valid",
        _ => return None,
    };
    Some(why.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_that_quotes_an_answer_is_not_one() {
        assert_eq!(
            diagnose_unparsed_json(br#"Hooks print {"decision": "block"} to block."#),
            None
        );
        assert_eq!(diagnose_unparsed_json(br#"Settings: {"a": 1}"#), None);
        assert!(
            diagnose_unparsed_json(b"hi\n{\"decision\": \"block\"}\nbye")
                .unwrap()
                .contains("before")
        );
        assert!(
            diagnose_unparsed_json(b"{'decision': 'block'}")
                .unwrap()
                .contains("not valid")
        );
    }
}
