//! The stray words that a model writes where a call's wrapper should have opened.

const DEFAULT_TOKENS: [&str; 5] = ["count", "call", "court", "course", "invoke"];

/// The stray words to look for, in lower case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StrayTokens(Vec<String>);

impl Default for StrayTokens {
    fn default() -> StrayTokens {
        StrayTokens(DEFAULT_TOKENS.map(str::to_owned).into())
    }
}

impl StrayTokens {
    /// The words of a comma-separated list, or the usual ones if it has none.
    pub fn from_list(list: &str) -> StrayTokens {
        let words = list
            .split(',')
            .map(str::trim)
            .filter(|word| !word.is_empty());
        let words: Vec<_> = words.map(str::to_lowercase).collect();
        if words.is_empty() {
            StrayTokens::default()
        } else {
            StrayTokens(words)
        }
    }

    /// `text` without the token that it starts with as a whole word, if any.
    pub(super) fn strip_from_start<'a>(&self, text: &'a str) -> &'a str {
        let after = |token: &String| {
            let (word, rest) = text.split_at_checked(token.len())?;
            (word.to_lowercase() == *token && !rest.starts_with(char::is_alphanumeric))
                .then_some(rest)
        };
        self.0.iter().find_map(after).unwrap_or(text)
    }

    /// What stands before the token that `text` ends with as a whole word, and that token.
    pub(super) fn split_from_end<'a>(&self, text: &'a str) -> Option<(&'a str, &str)> {
        self.0.iter().find_map(|token| {
            let (rest, word) = text.split_at_checked(text.len().checked_sub(token.len())?)?;
            let is_whole = !rest.ends_with(|c: char| c.is_ascii_alphanumeric());
            (is_whole && word.to_lowercase() == *token).then_some((rest, token.as_str()))
        })
    }
}
