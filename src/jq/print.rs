//! Writes a value the way jq does.

use std::io::{self, Write};

use jaq_json::write::{self, Pp};
use jaq_json::{Num, Val};

/// From here on a float no longer holds every whole number.
const EXACT_BELOW: f64 = 9_007_199_254_740_992.0;

pub(super) struct Style {
    pub raw: bool,
    pub ascii: bool,
    pub sort_keys: bool,
    pub indent: Option<String>,
    pub terminator: &'static str,
}

impl Default for Style {
    fn default() -> Style {
        Style { raw: false, ascii: false, sort_keys: false, indent: Some("  ".to_owned()), terminator: "\n" }
    }
}

pub(super) fn value(out: &mut impl Write, value: &Val, style: &Style) -> io::Result<()> {
    let mut text = Vec::new();
    match value {
        Val::TStr(string) if style.raw && !style.ascii => text.extend_from_slice(string),
        _ => {
            let Style { indent, sort_keys, .. } = style;
            let layout = Pp {
                indent: indent.clone(),
                sort_keys: *sort_keys,
                sep_space: indent.is_some(),
                ..Pp::default()
            };
            write::write(&mut text, &layout, 0, &with_plain_numbers(value))?;
        }
    }
    if style.ascii {
        let escape = |unit: u16| {
            if unit < 128 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") }
        };
        text = String::from_utf8_lossy(&text).encode_utf16().map(escape).collect::<String>().into_bytes();
    }
    out.write_all(&text)?;
    out.write_all(style.terminator.as_bytes())
}

/// jaq writes `4 / 2` as `2.0`, which a shell's arithmetic refuses, and `nan` as something that is not JSON.
pub(super) fn with_plain_numbers(value: &Val) -> Val {
    match value {
        Val::Num(Num::Float(number)) if number.is_nan() => Val::Null,
        Val::Num(Num::Float(number)) if number.fract() == 0.0 && number.abs() < EXACT_BELOW => {
            Val::from(*number as isize)
        }
        Val::Num(Num::Float(number)) => Val::from(number.clamp(f64::MIN, f64::MAX)),
        Val::Arr(items) => items.iter().map(with_plain_numbers).collect(),
        Val::Obj(fields) => {
            Val::obj(fields.iter().map(|(key, field)| (key.clone(), with_plain_numbers(field))).collect())
        }
        other => other.clone(),
    }
}
