//! A hook's matcher, as its host reads it.

/// A matcher, as its host reads it.
pub enum Matcher {
    Everything,
    Names(Vec<String>),
    Pattern(Box<dyn Fn(&str) -> bool>),
    /// A regular expression that does not compile, and why.
    Invalid(String),
    /// One that could take for ever to try.
    TooComplex,
}

impl Matcher {
    pub fn matches(&self, subject: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Names(names) => names.iter().any(|name| name == subject),
            Self::Pattern(matches) => matches(subject),
            Self::Invalid(_) | Self::TooComplex => false,
        }
    }

    pub(super) fn from_javascript_regex(pattern: &str) -> Self {
        let repeats = pattern.matches(['*', '+', '?', '{']).count();
        let backtracks =
            repeats > 5 || [")*", ")+", "){"].iter().any(|sign| pattern.contains(sign));
        match regress::Regex::new(pattern) {
            Err(error) => Self::Invalid(error.to_string().to_lowercase()),
            Ok(regex) if !backtracks => {
                Self::Pattern(Box::new(move |subject| regex.find(subject).is_some()))
            }
            // Rust's engine takes linear time, and reads such a pattern alike unless it looks around.
            Ok(_) => match regex::Regex::new(pattern) {
                Ok(regex) => Self::Pattern(Box::new(move |subject| regex.is_match(subject))),
                Err(_) => Self::TooComplex,
            },
        }
    }
}
