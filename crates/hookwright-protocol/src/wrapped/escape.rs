//! The reversible `~XX` escape, for every character that some host or shell would touch on the way.

/// Escapes `text` for an argument that no shell reads.
pub fn escape(text: &str) -> String {
    escape_with_extra(text, &[])
}

/// Escapes `text`, and the characters in `more` too.
pub(super) fn escape_with_extra(text: &str, more: &[char]) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let rest = &text.as_bytes()[at + c.len_utf8()..];
        let is_touched = match c {
            // PowerShell takes the typographic double quotes for plain ones.
            '"' | '$' | '%' | '!' | '`' | '\u{201c}'..='\u{201e}' => true,
            '\\' if rest.is_empty() => true,
            '~' => parse_hex_byte(rest).is_some(),
            _ => c.is_control() || more.contains(&c),
        };
        if is_touched {
            escaped.extend(
                c.encode_utf8(&mut [0; 4])
                    .bytes()
                    .map(|byte| format!("~{byte:02X}")),
            );
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// The text behind an escaped one; `None` if the escapes do not spell UTF-8.
pub fn unescape(escaped: &str) -> Option<String> {
    let mut text = Vec::with_capacity(escaped.len());
    let mut rest = escaped.as_bytes();
    while let Some((&first, after)) = rest.split_first() {
        let byte = if first == b'~' {
            parse_hex_byte(after)
        } else {
            None
        };
        text.push(byte.unwrap_or(first));
        rest = if byte.is_some() { &after[2..] } else { after };
    }
    String::from_utf8(text).ok()
}

/// The byte that two leading hex digits spell.
fn parse_hex_byte(bytes: &[u8]) -> Option<u8> {
    let digit = |at: usize| char::from(*bytes.get(at)?).to_digit(16);
    u8::try_from(digit(0)? * 16 + digit(1)?).ok()
}
