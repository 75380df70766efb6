//! Reads JSON as jq does.
//!
//! serde_json cannot stand in: jq keeps a number's digits, takes `nan`, `01` and broken UTF-8, and lets a filter
//! catch the text of its error.

use std::mem;
use std::rc::Rc;

use super::number::Number;
use super::value::{JqObject, JqValue};

const MAX_DEPTH: usize = 10_000;

/// The values in a stream of bytes. It is not to be read on after an error.
pub(super) struct JsonParser<I> {
    bytes: I,
    line: usize,
    column: usize,
    /// A byte that ended the last value, and may start the next.
    pending: Option<u8>,
    open: Vec<OpenContainer>,
    /// The value that has been read and not yet put into its container.
    last: Option<JqValue>,
    token: Vec<u8>,
    is_at_eof: bool,
}

enum OpenContainer {
    Array(Vec<JqValue>),
    /// With the key whose value comes next.
    Object(JqObject, Option<Rc<str>>),
}

/// Why a text is not JSON, in jq's own words.
#[derive(Debug, thiserror::Error)]
pub(super) enum JsonError {
    #[error("{message} at line {line}, column {column}")]
    Syntax {
        message: String,
        line: usize,
        column: usize,
    },
    #[error("Expected JSON value")]
    NoValue,
    #[error("Unexpected extra JSON values")]
    ExtraValues,
    #[error("{error} (while parsing '{text}')")]
    InText { error: Box<JsonError>, text: String },
}

/// The error is jq's message, to which the position is added later.
type ParseResult = Result<(), &'static str>;

/// The one value in `text`.
pub(super) fn parse(text: &str) -> Result<JqValue, JsonError> {
    only_value(text).map_err(|error| JsonError::InText {
        error: Box::new(error),
        text: text.to_owned(),
    })
}

fn only_value(text: &str) -> Result<JqValue, JsonError> {
    let mut parser = JsonParser::new(text.bytes());
    let value = parser.next().ok_or(JsonError::NoValue)??;
    match parser.next().transpose()? {
        Some(_) => Err(JsonError::ExtraValues),
        None => Ok(value),
    }
}

impl<I: Iterator<Item = u8>> Iterator for JsonParser<I> {
    type Item = Result<JqValue, JsonError>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.read_value() {
            Ok(()) => self.last.take().map(Ok),
            Err(message) => Some(Err(JsonError::Syntax {
                message: if self.is_at_eof {
                    format!("{message} at EOF")
                } else {
                    message.to_owned()
                },
                line: self.line,
                column: self.column,
            })),
        }
    }
}

impl<I: Iterator<Item = u8>> JsonParser<I> {
    pub(super) fn new(bytes: I) -> JsonParser<I> {
        JsonParser {
            bytes,
            line: 1,
            column: 0,
            pending: None,
            open: Vec::new(),
            last: None,
            token: Vec::new(),
            is_at_eof: false,
        }
    }

    fn next_byte(&mut self) -> Option<u8> {
        let byte = self.bytes.next()?;
        if byte == b'\n' {
            self.line += 1;
            self.column = 0;
        } else {
            self.column += 1;
        }
        Some(byte)
    }

    fn is_done(&self) -> bool {
        self.open.is_empty() && self.last.is_some()
    }

    fn read_value(&mut self) -> ParseResult {
        while let Some(byte) = self.pending.take().or_else(|| self.next_byte()) {
            if !b" \t\r\n\"[,]{:}".contains(&byte) {
                self.token.push(byte);
                if (self.line, self.column) == (1, 3) && self.token == "\u{feff}".as_bytes() {
                    self.token.clear();
                    self.column = 0;
                }
                continue;
            }
            self.end_literal()?;
            if self.is_done() && !b",]:}".contains(&byte) {
                self.pending = Some(byte);
                return Ok(());
            }
            match byte {
                b'"' => self.read_string()?,
                _ => self.read_punctuation(byte)?,
            }
            if self.is_done() {
                return Ok(());
            }
        }
        self.is_at_eof = true;
        self.end_literal()?;
        if self.open.is_empty() {
            Ok(())
        } else {
            Err("Unfinished JSON term")
        }
    }

    fn push_value(&mut self, value: JqValue) -> ParseResult {
        if self.last.replace(value).is_some() {
            Err("Expected separator between values")
        } else {
            Ok(())
        }
    }

    fn end_literal(&mut self) -> ParseResult {
        let value = match self.token.as_slice() {
            [] => return Ok(()),
            b"true" => JqValue::Bool(true),
            b"false" => JqValue::Bool(false),
            b"null" => JqValue::Null,
            [b't' | b'f', ..] | [b'n', b'u', ..] => return Err("Invalid literal"),
            other => JqValue::Number(
                str::from_utf8(other)
                    .ok()
                    .and_then(Number::parse)
                    .ok_or("Invalid numeric literal")?,
            ),
        };
        self.token.clear();
        self.push_value(value)
    }

    fn read_string(&mut self) -> ParseResult {
        let mut raw = Vec::new();
        let mut is_escaped = false;
        loop {
            match self.next_byte().ok_or("Unfinished string at EOF")? {
                b'"' if !is_escaped => return self.push_value(unescape(&raw)?.into()),
                byte => {
                    is_escaped = byte == b'\\' && !is_escaped;
                    raw.push(byte);
                }
            }
        }
    }

    fn read_punctuation(&mut self, byte: u8) -> ParseResult {
        match byte {
            b'[' | b'{' if self.last.is_some() => return Err("Expected separator between values"),
            b'[' | b'{' if self.open.len() >= MAX_DEPTH => {
                return Err("Exceeds depth limit for parsing");
            }
            b'[' => self.open.push(OpenContainer::Array(Vec::new())),
            b'{' => self
                .open
                .push(OpenContainer::Object(JqObject::default(), None)),
            b':' => match (
                self.last.take().ok_or("Expected string key before ':'")?,
                self.open.last_mut(),
            ) {
                (JqValue::String(name), Some(OpenContainer::Object(_, key @ None))) => {
                    *key = Some(name)
                }
                (_, Some(OpenContainer::Object(_, None))) => {
                    return Err("Object keys must be strings");
                }
                _ => return Err("':' not as part of an object"),
            },
            b',' => {
                let value = self.last.take().ok_or("Expected value before ','")?;
                self.open
                    .last_mut()
                    .ok_or("',' not as part of an object or array")?
                    .add(value)?;
            }
            b']' | b'}' => self.close(byte)?,
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, byte: u8) -> ParseResult {
        let mut open = match (self.open.pop(), byte) {
            (Some(open @ OpenContainer::Array(_)), b']')
            | (Some(open @ OpenContainer::Object(..)), b'}') => open,
            (_, b']') => return Err("Unmatched ']'"),
            (Some(_), _) if self.last.is_some() => {
                return Err("Objects must consist of key:value pairs");
            }
            _ => return Err("Unmatched '}'"),
        };
        match (self.last.take(), &open) {
            (Some(value), _) => open.add(value)?,
            (None, OpenContainer::Array(items)) if !items.is_empty() => {
                return Err("Expected another array element");
            }
            (None, OpenContainer::Object(_, Some(_))) => return Err("Unmatched '}'"),
            (None, OpenContainer::Object(fields, _)) if !fields.is_empty() => {
                return Err("Expected another key-value pair");
            }
            (None, _) => {}
        }
        self.push_value(match open {
            OpenContainer::Array(items) => items.into(),
            OpenContainer::Object(fields, _) => JqValue::Object(Rc::new(fields)),
        })
    }
}

impl OpenContainer {
    fn add(&mut self, value: JqValue) -> ParseResult {
        match self {
            OpenContainer::Array(items) => items.push(value),
            OpenContainer::Object(fields, key) => {
                fields.insert(
                    mem::take(key).ok_or("Objects must consist of key:value pairs")?,
                    value,
                );
            }
        }
        Ok(())
    }
}

fn unescape(mut raw: &[u8]) -> Result<String, &'static str> {
    let mut bytes = Vec::with_capacity(raw.len());
    loop {
        raw = match raw {
            [] => return Ok(decode_utf8_lossy(&bytes)),
            [b'\\', b'u', rest @ ..] => {
                let (c, rest) = parse_unicode_escape(rest)?;
                bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
                rest
            }
            [b'\\', byte, rest @ ..] => {
                let index = b"\"\\/bfnrt"
                    .iter()
                    .position(|known| known == byte)
                    .ok_or("Invalid escape")?;
                bytes.push(b"\"\\/\x08\x0c\n\r\t"[index]);
                rest
            }
            [0..0x20, ..] => {
                return Err(
                    "Invalid string: control characters from U+0000 through U+001F must be escaped",
                );
            }
            [byte, rest @ ..] => {
                bytes.push(*byte);
                rest
            }
        };
    }
}

/// The character that the digits after `\u` stand for, and the bytes after them.
pub(super) fn parse_unicode_escape(raw: &[u8]) -> Result<(char, &[u8]), &'static str> {
    let unit = |digits: &[u8]| {
        digits.iter().try_fold(0, |sum, digit| {
            Some(sum * 16 + char::from(*digit).to_digit(16)?)
        })
    };
    let (digits, mut rest) = raw.split_at_checked(4).ok_or("Invalid \\uXXXX escape")?;
    let mut code: u32 = unit(digits).ok_or("Invalid characters in \\uXXXX escape")?;
    if (0xd800..0xdc00).contains(&code) {
        let Some(low @ 0xdc00..0xe000) = rest
            .strip_prefix(b"\\u")
            .and_then(|rest| unit(rest.get(..4)?))
        else {
            return Err("Invalid \\uXXXX\\uXXXX surrogate pair escape");
        };
        code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
        rest = &rest[6..];
    }
    Ok((
        char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER),
        rest,
    ))
}

/// Replaces what is not UTF-8. jq drops as many bytes as the first one announces, where Rust can drop fewer.
pub(super) fn decode_utf8_lossy(mut bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    while let Some(chunk) = bytes.utf8_chunks().next() {
        text.push_str(chunk.valid());
        bytes = &bytes[chunk.valid().len()..];
        let announced = match bytes.first() {
            None => break,
            Some(0xc2..=0xdf) => 2,
            Some(0xe0..=0xef) => 3,
            Some(0xf0..=0xf4) => 4,
            Some(_) => 1,
        };
        let dropped = match bytes.get(1..announced) {
            Some(tail) => {
                1 + tail
                    .iter()
                    .take_while(|byte| (0x80..0xc0).contains(*byte))
                    .count()
            }
            None => bytes.len(),
        };
        text.push(char::REPLACEMENT_CHARACTER);
        bytes = &bytes[dropped..];
    }
    text
}
