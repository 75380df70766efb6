//! How much memory a document's tree would take, known before it is parsed.

use super::{Syntax, frontmatter, json_faults};

/// The largest real marketplaces have about 60,000.
pub(super) const MAX_JSON_VALUES: usize = 200_000;
const BYTES_PER_VALUE: usize = 160;
/// The parsers of TOML and YAML need up to a kilobyte for each line, key or value.
const MAX_SEPARATORS: usize = 50_000;
const MAX_TOML_OR_YAML_BYTES: usize = 1 << 20;

/// An estimate in bytes, or else why the text is not parsed.
pub(super) fn estimate_tree_size(syntax: Syntax, text: &str) -> Result<usize, &'static str> {
    let values = match syntax {
        Syntax::Json => count_json_values(text)?,
        Syntax::Toml => count_separators(text)?,
        Syntax::Frontmatter => {
            count_separators(frontmatter::find_hooks_block(text).map_or("", |block| &text[block]))?
        }
    };
    // The text, its strings in the tree, and each command once more in its hook.
    Ok(3 * text.len() + values * BYTES_PER_VALUE)
}

fn count_json_values(text: &str) -> Result<usize, &'static str> {
    let with_those_in_strings = memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).count();
    if with_those_in_strings <= MAX_JSON_VALUES {
        return Ok(with_those_in_strings);
    }
    match json_faults::scan_json(text).value_count {
        values @ ..=MAX_JSON_VALUES => Ok(values),
        _ => Err("it holds more than 200,000 values"),
    }
}

fn count_separators(text: &str) -> Result<usize, &'static str> {
    let marks = text
        .bytes()
        .filter(|byte| b"\n,.=[{-".contains(byte))
        .count();
    if text.len() > MAX_TOML_OR_YAML_BYTES || marks > MAX_SEPARATORS {
        return Err("it has more than 1 MB of settings, or more than 50,000 lines and separators");
    }
    Ok(marks)
}
