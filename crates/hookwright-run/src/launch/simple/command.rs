//! A simple command as both parsers give it, and the variable names that both read.

/// The variables and words that the shell would have made of a text.
#[derive(Debug, Default, PartialEq, Eq)]
pub(in crate::launch) struct DirectCommand {
    pub variables: Vec<(String, String)>,
    pub words: Vec<String>,
    /// How many bytes at the end of the text the words take.
    pub length_of_words: usize,
}

/// Splits the name of a variable off the front of `text`.
pub(super) fn split_name(text: &str) -> Option<(&str, &str)> {
    let length = text
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .unwrap_or(text.len());
    (length > 0 && !text.starts_with(|c: char| c.is_ascii_digit())).then(|| text.split_at(length))
}
