//! The limits on the size and the nesting of a document.

/// The deepest nesting that is read. Real configuration files reach 6.
pub(super) const MAX_DEPTH: usize = 64;
/// The largest real files have about 60,000.
pub(super) const MAX_JSON_VALUES: usize = 200_000;
/// The parsers of TOML and YAML need up to a kilobyte for each line, key or value.
pub(super) const MAX_SEPARATORS: usize = 50_000;
pub(super) const MAX_TOML_OR_YAML_BYTES: usize = 1 << 20;

/// The limit on size that keeps a text from being parsed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum SizeLimitError {
    #[error("it holds more than 200,000 values")]
    JsonValues,
    #[error("it has more than 1 MB of settings, or more than 50,000 lines and separators")]
    TomlOrYaml,
}
