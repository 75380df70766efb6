//! A runtime's version, and a range such as `>=3.10,<3.14`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The leading numbers of a version.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Version(Vec<u32>);

impl Version {
    /// The first dotted number in `text`: 20.1.0 in `v20.1.0`, 3.12.1 in `cpython-3.12.1-linux`.
    pub fn find_in(text: &str) -> Version {
        let from_first_digit = text.trim_start_matches(|c: char| !c.is_ascii_digit());
        let dotted = from_first_digit
            .split(|c: char| !c.is_ascii_digit() && c != '.')
            .next()
            .unwrap_or("");
        Version(
            dotted
                .split('.')
                .map_while(|number| number.parse().ok())
                .collect(),
        )
    }

    pub fn minor(&self) -> Option<u32> {
        self.0.get(1).copied()
    }

    pub fn major(&self) -> Option<u32> {
        self.0.first().copied()
    }

    /// Compares only as many numbers as `bound` has, so that 3.11.2 is `==3.11`.
    fn cmp_prefix(&self, bound: &Version) -> Ordering {
        self.0
            .iter()
            .chain(std::iter::repeat(&0))
            .take(bound.0.len())
            .cmp(&bound.0)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(
            &self
                .0
                .iter()
                .map(u32::to_string)
                .collect::<Vec<_>>()
                .join("."),
        )
    }
}

/// Comparisons that a version must all pass.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VersionRange {
    text: String,
    bounds: Vec<(&'static [Ordering], Version)>,
}

const OPERATORS: [(&str, &[Ordering]); 7] = [
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    ("==", &[Ordering::Equal]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
    ("", &[Ordering::Equal]),
];

impl VersionRange {
    pub fn contains(&self, version: &Version) -> bool {
        self.bounds
            .iter()
            .all(|(allowed, bound)| allowed.contains(&version.cmp_prefix(bound)))
    }
}

impl fmt::Display for VersionRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a version range such as >=3.10 or >=3.9,<3.14")]
pub struct InvalidRange(String);

impl FromStr for VersionRange {
    type Err = InvalidRange;

    fn from_str(text: &str) -> Result<VersionRange, InvalidRange> {
        let bound = |part: &str| {
            let (allowed, numbers) = OPERATORS
                .iter()
                .find_map(|(sign, allowed)| Some((*allowed, part.trim().strip_prefix(sign)?)))?;
            let numbers = numbers
                .trim()
                .trim_end_matches(".*")
                .split('.')
                .map(|number| number.parse().ok());
            Some((allowed, Version(numbers.collect::<Option<_>>()?)))
        };
        match text.split(',').map(bound).collect() {
            Some(bounds) => Ok(VersionRange {
                text: text.to_owned(),
                bounds,
            }),
            None => Err(InvalidRange(text.to_owned())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_compare_numbers_and_not_text() {
        let holds = |range: &str, version| {
            range
                .parse::<VersionRange>()
                .unwrap()
                .contains(&Version::find_in(version))
        };
        assert!(
            holds(">=3.10", "3.10.0")
                && holds(">=3.9, <3.14", "3.13.0rc1")
                && holds("3.11", "v3.11.2")
        );
        assert!(
            !holds(">=3.10", "3.9.18") && !holds("<3.12", "3.12.1") && !holds("!=3.11.*", "3.11.2")
        );
        assert!("newest".parse::<VersionRange>().is_err());
    }
}
