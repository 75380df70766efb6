//! Finds where each value of a JSON text stands. The text is known to be valid, so its first bytes tell.

use std::borrow::Cow;

use super::{Flaw, Member, Node, Span, Value};

/// Fails only on half a surrogate pair, which is valid JSON and no character.
pub(super) fn tree(valid: &str) -> Result<Node, Flaw> {
    Cursor { text: valid, at: 0 }.node()
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) {
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|byte| is_skipped(**byte)).count();
    }

    /// Moves to the next value, key or closing bracket, and gives its first byte.
    fn next(&mut self) -> u8 {
        self.skip(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b',' | b':'));
        self.text.as_bytes()[self.at]
    }

    fn node(&mut self) -> Result<Node, Flaw> {
        let (first, start) = (self.next(), self.at);
        let value = match first {
            b'"' => Value::String(self.string()?.1.into()),
            b'[' => Value::Array(self.until(b']', Self::node)?.into()),
            b'{' => Value::Object(self.until(b'}', Self::member)?.into()),
            _ => {
                self.skip(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.'));
                match first {
                    b't' | b'f' => Value::Bool(first == b't'),
                    _ => self.text[start..self.at].parse().map_or(Value::Null, Value::Number),
                }
            }
        };
        Ok(Node { span: start..self.at, value })
    }

    fn member(&mut self) -> Result<Member, Flaw> {
        let (key_span, key) = self.string()?;
        Ok(Member { key: key.into(), key_span, node: self.node()? })
    }

    /// What stands between the bracket at the cursor and `closing`.
    fn until<T>(&mut self, closing: u8, read: fn(&mut Self) -> Result<T, Flaw>) -> Result<Vec<T>, Flaw> {
        let mut all = Vec::new();
        self.at += 1;
        while self.next() != closing {
            all.push(read(self)?);
        }
        self.at += 1;
        Ok(all)
    }

    fn string(&mut self) -> Result<(Span, Cow<'a, str>), Flaw> {
        let (start, mut has_escapes) = (self.at, false);
        self.at += 1;
        loop {
            self.skip(|byte| !matches!(byte, b'"' | b'\\'));
            if self.text.as_bytes()[self.at] == b'"' {
                break;
            }
            (self.at, has_escapes) = (self.at + 2, true);
        }
        self.at += 1;
        let (span, literal) = (start..self.at, &self.text[start..self.at]);
        if !has_escapes {
            return Ok((span, literal[1..literal.len() - 1].into()));
        }
        match serde_json::from_str::<String>(literal) {
            Ok(text) => Ok((span, text.into())),
            Err(_) => {
                Err(Flaw { span, cause: "a \\u escape in it is half a character".into(), mends: Vec::new() })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_is_read_and_its_span_holds_just_that_value() {
        fn check(text: &str, node: &Node) {
            let spanned = &text[node.span.clone()];
            assert_eq!(spanned.trim(), spanned);
            assert_eq!(serde_json::from_str::<serde_json::Value>(spanned).unwrap(), node.to_json());
            node.items().iter().for_each(|item| check(text, item));
            for member in node.members() {
                assert_eq!(
                    serde_json::from_str::<String>(&text[member.key_span.clone()]).unwrap(),
                    member.key
                );
                check(text, &member.node);
            }
        }
        let text = "\r\n{\t\"é\\\\\" :[ ],\"\":{},\"a\\\"]\":[null,true ,false,-1.5E-1,0,[[\"}, \\ud83d\\ude42\"]]] }\n";
        for text in [text, "7", " \"\" "] {
            let root = tree(text).unwrap();
            assert_eq!(&text[root.span.clone()], text.trim());
            check(text, &root);
        }
    }

    #[test]
    fn half_a_character_is_a_flaw_of_its_string() {
        assert_eq!(tree(r#"["\ud83d"]"#).unwrap_err().span, 1..9);
    }
}
