//! How much memory a document's tree would take, known before it is parsed.

use super::{Syntax, frontmatter, mend};

/// The largest real marketplaces have about 60,000.
pub(super) const MAX_JSON_VALUES: usize = 200_000;
const BYTES_PER_VALUE: usize = 160;
/// The parsers of TOML and YAML need up to a kilobyte for each line, key or value.
const MAX_MARKS: usize = 50_000;
const MAX_MARKED_BYTES: usize = 1 << 20;

/// An estimate in bytes, or else why the text is not parsed.
pub(super) fn size_of_tree(syntax: Syntax, text: &str) -> Result<usize, &'static str> {
    let values = match syntax {
        Syntax::Json => json_values(text)?,
        Syntax::Toml => marks(text)?,
        Syntax::Frontmatter => {
            marks(frontmatter::hooks_entry(text).map_or("", |block| &text[block]))?
        }
    };
    // The text, its strings in the tree, and each command once more in its hook.
    Ok(3 * text.len() + values * BYTES_PER_VALUE)
}

fn json_values(text: &str) -> Result<usize, &'static str> {
    let with_those_in_strings = memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).count();
    if with_those_in_strings <= MAX_JSON_VALUES {
        return Ok(with_those_in_strings);
    }
    match mend::survey(text).values {
        values @ ..=MAX_JSON_VALUES => Ok(values),
        _ => Err("it holds more than 200,000 values"),
    }
}

fn marks(text: &str) -> Result<usize, &'static str> {
    let marks = text
        .bytes()
        .filter(|byte| b"\n,.=[{-".contains(byte))
        .count();
    if text.len() > MAX_MARKED_BYTES || marks > MAX_MARKS {
        return Err("it has more than 1 MB of settings, or more than 50,000 lines and separators");
    }
    Ok(marks)
}
