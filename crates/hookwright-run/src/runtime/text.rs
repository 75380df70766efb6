//! Makes other people's text safe to show.

/// Control characters, and those that break a line or turn its direction.
pub fn is_unsafe_to_print(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` for a message that a host shows: a control character becomes a space, and any other unsafe one an escape.
pub fn sanitize_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() {
            line.push(' ');
        } else if is_unsafe_to_print(c) {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    line
}
