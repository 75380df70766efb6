//! Writes a value the way jq does.

use std::fmt::{self, Write};

use super::value::{JqValue, sorted_keys};

pub(super) struct PrintStyle {
    pub raw: bool,
    pub ascii: bool,
    pub sort_keys: bool,
    pub colour: bool,
    pub indent: Option<String>,
    pub terminator: &'static str,
}

impl PrintStyle {
    pub(super) const COMPACT: PrintStyle = PrintStyle {
        raw: false,
        ascii: false,
        sort_keys: false,
        colour: false,
        indent: None,
        terminator: "\n",
    };
}

impl Default for PrintStyle {
    fn default() -> PrintStyle {
        PrintStyle {
            indent: Some("  ".to_owned()),
            ..PrintStyle::COMPACT
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum PrintError {
    #[error("Cannot dump a string containing NUL with --raw-output0 option")]
    NulInString,
    #[error("cannot print a value")]
    Format(#[from] fmt::Error),
}

/// One result of a filter, with what ends it.
pub(super) fn format_result(value: &JqValue, style: &PrintStyle) -> Result<String, PrintError> {
    let mut text = String::new();
    match value {
        JqValue::String(string) if style.raw && !style.ascii => {
            if style.terminator == "\0" && string.contains('\0') {
                return Err(PrintError::NulInString);
            }
            text.push_str(string);
        }
        _ => Printer {
            out: &mut text,
            style,
        }
        .value(value, 0)?,
    }
    Ok(text + style.terminator)
}

impl fmt::Display for JqValue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer {
            out,
            style: &PrintStyle::COMPACT,
        }
        .value(self, 0)
    }
}

struct Printer<'a> {
    out: &'a mut dyn Write,
    style: &'a PrintStyle,
}

const PLAIN: &str = "0;39";
const BOLD: &str = "1;39";

impl Printer<'_> {
    fn value(&mut self, value: &JqValue, depth: usize) -> fmt::Result {
        match value {
            JqValue::Null => self.coloured("0;90", |printer| printer.out.write_str("null")),
            JqValue::Bool(boolean) => {
                self.coloured(PLAIN, |printer| write!(printer.out, "{boolean}"))
            }
            JqValue::Number(number) if number.get().is_nan() => self.value(&JqValue::Null, depth),
            JqValue::Number(number) => {
                self.coloured(PLAIN, |printer| write!(printer.out, "{number}"))
            }
            JqValue::String(text) => self.coloured("0;32", |printer| printer.string(text)),
            JqValue::Array(items) => {
                self.container("[]", items.iter().map(|item| (None, item)).collect(), depth)
            }
            JqValue::Object(fields) if self.style.sort_keys => {
                let sorted = sorted_keys(fields)
                    .into_iter()
                    .map(|key| (Some(key), &fields[key]));
                self.container("{}", sorted.collect(), depth)
            }
            JqValue::Object(fields) => self.container(
                "{}",
                fields
                    .iter()
                    .map(|(key, value)| (Some(&**key), value))
                    .collect(),
                depth,
            ),
        }
    }

    fn container(
        &mut self,
        brackets: &str,
        members: Vec<(Option<&str>, &JqValue)>,
        depth: usize,
    ) -> fmt::Result {
        if members.is_empty() {
            return self.punctuation(brackets);
        }
        for (index, (key, value)) in members.into_iter().enumerate() {
            self.punctuation(if index == 0 { &brackets[..1] } else { "," })?;
            self.new_line(depth + 1)?;
            if let Some(key) = key {
                self.coloured("1;34", |printer| printer.string(key))?;
                self.punctuation(":")?;
                if self.style.indent.is_some() {
                    self.out.write_char(' ')?;
                }
            }
            self.value(value, depth + 1)?;
        }
        self.new_line(depth)?;
        self.punctuation(&brackets[1..])
    }

    fn punctuation(&mut self, text: &str) -> fmt::Result {
        self.coloured(BOLD, |printer| printer.out.write_str(text))
    }

    fn coloured(
        &mut self,
        colour: &str,
        write: impl FnOnce(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        if !self.style.colour {
            return write(self);
        }
        write!(self.out, "\x1b[{colour}m")?;
        write(self)?;
        self.out.write_str("\x1b[0m")
    }

    fn new_line(&mut self, depth: usize) -> fmt::Result {
        match &self.style.indent {
            Some(indent) => write!(self.out, "\n{}", indent.repeat(depth)),
            None => Ok(()),
        }
    }

    fn string(&mut self, text: &str) -> fmt::Result {
        self.out.write_char('"')?;
        for c in text.chars() {
            match c {
                '"' | '\\' => write!(self.out, "\\{c}")?,
                '\x08' => self.out.write_str("\\b")?,
                '\x0c' => self.out.write_str("\\f")?,
                '\n' => self.out.write_str("\\n")?,
                '\r' => self.out.write_str("\\r")?,
                '\t' => self.out.write_str("\\t")?,
                _ if c.is_ascii_control() || (self.style.ascii && !c.is_ascii()) => {
                    for unit in c.encode_utf16(&mut [0; 2]) {
                        write!(self.out, "\\u{unit:04x}")?;
                    }
                }
                _ => self.out.write_char(c)?,
            }
        }
        self.out.write_char('"')
    }
}
