//! Estimates how much memory a document's tree would take, before it is parsed.

use super::limits::{MAX_JSON_VALUES, MAX_SEPARATORS, MAX_TOML_OR_YAML_BYTES, SizeLimitError};
use super::syntax::Syntax;
use super::{frontmatter, json_faults};

const BYTES_PER_VALUE: usize = 160;

/// An estimate in bytes, or else why the text is not parsed.
pub(super) fn estimate_tree_size(
    syntax: Syntax,
    text: &str,
    frontmatter_key: &str,
) -> Result<usize, SizeLimitError> {
    let values = match syntax {
        Syntax::Json => count_json_values(text)?,
        Syntax::Toml => count_separators(text)?,
        Syntax::Frontmatter => {
            let entry = frontmatter::find_entry(text, frontmatter_key);
            count_separators(entry.map_or("", |block| &text[block]))?
        }
    };
    // The text, its strings in the tree, and one copy of those for the caller.
    Ok(3 * text.len() + values * BYTES_PER_VALUE)
}

fn count_json_values(text: &str) -> Result<usize, SizeLimitError> {
    // This also counts the commas and brackets inside strings.
    let upper_bound = memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).count();
    if upper_bound <= MAX_JSON_VALUES {
        return Ok(upper_bound);
    }
    match json_faults::scan_json(text).value_count {
        values @ ..=MAX_JSON_VALUES => Ok(values),
        _ => Err(SizeLimitError::JsonValues),
    }
}

fn count_separators(text: &str) -> Result<usize, SizeLimitError> {
    let separators = text
        .bytes()
        .filter(|byte| b"\n,.=[{-".contains(byte))
        .count();
    if text.len() > MAX_TOML_OR_YAML_BYTES || separators > MAX_SEPARATORS {
        return Err(SizeLimitError::TomlOrYaml);
    }
    Ok(separators)
}
