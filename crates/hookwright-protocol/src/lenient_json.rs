//! Reads the JSON that a JavaScript program has written.

use serde_json::Value;

pub(crate) fn parse_json(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_surrogates(text)))
}

/// JavaScript writes half of a surrogate pair as an escape, which serde_json refuses. Whole pairs it writes as
/// they are, so nothing else is lost.
fn without_surrogates(json: &str) -> String {
    let mut pieces = json.split("\\u");
    let mut cleaned = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_escape = (cleaned.len() - cleaned.trim_end_matches('\\').len()).is_multiple_of(2);
        let unit = piece
            .get(..4)
            .and_then(|digits| u16::from_str_radix(digits, 16).ok());
        match unit {
            Some(0xd800..=0xdfff) if is_escape => cleaned.extend(["\u{fffd}", &piece[4..]]),
            _ => cleaned.extend(["\\u", piece]),
        }
    }
    cleaned
}
