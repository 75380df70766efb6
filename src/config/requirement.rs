//! What an author says that their users have: a program or a package, perhaps with a least version.

use std::str::FromStr;

/// What is installed under one name, and the name by which a script runs or imports it. Both are normalised.
const PROVIDED_NAMES: [(&str, &str); 16] = [
    ("attrs", "attr"),
    ("beautifulsoup4", "bs4"),
    ("bun", "bunx"),
    ("gitpython", "git"),
    ("nodejs", "node"),
    ("opencv-python", "cv2"),
    ("pillow", "pil"),
    ("powershell", "pwsh"),
    ("psycopg2-binary", "psycopg2"),
    ("pygithub", "github"),
    ("pyjwt", "jwt"),
    ("pyyaml", "yaml"),
    ("ripgrep", "rg"),
    ("ruamel-yaml", "ruamel"),
    ("scikit-learn", "sklearn"),
    ("uv", "uvx"),
];

/// Such as `bun`, `pyyaml` or `python3>=3.11`.
#[derive(Debug, Clone)]
pub struct Requirement {
    /// In lower case, with `-` for `_` and `.`, as Python compares the names of packages.
    name: String,
    /// The parts of the least version, without final zeros. Empty where any version will do.
    least_version: Vec<u32>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "`{0}` is not a requirement: write a name, such as `bun`, or a name and its least version, such as `python3>=3.11`"
)]
pub struct InvalidRequirement(String);

impl FromStr for Requirement {
    type Err = InvalidRequirement;

    fn from_str(text: &str) -> Result<Self, InvalidRequirement> {
        let invalid = || InvalidRequirement(text.to_owned());
        let (name, version) = text.split_once(">=").unwrap_or((text, "0"));
        let name = name.trim();
        let is_in_name = |c: char| c.is_alphanumeric() || "-_.+@/".contains(c);
        if name.is_empty() || !name.chars().all(is_in_name) {
            return Err(invalid());
        }
        let mut least_version = Vec::new();
        for part in version.trim().split('.') {
            least_version.push(part.parse().map_err(|_| invalid())?);
        }
        while least_version.last() == Some(&0) {
            least_version.pop();
        }
        Ok(Self {
            name: name.to_lowercase().replace(['_', '.'], "-"),
            least_version,
        })
    }
}

impl Requirement {
    /// Whether someone who has this also has `needed`.
    pub fn meets(&self, needed: &Self) -> bool {
        let is_python = |name: &str| matches!(name, "python" | "python3");
        // To have Python says nothing about which of its names starts it, so the two are alike only for a version.
        let is_python_version =
            is_python(&self.name) && is_python(&needed.name) && !needed.least_version.is_empty();
        let provides = self.name == needed.name
            || self.name.strip_prefix("python-") == Some(&needed.name)
            || PROVIDED_NAMES.contains(&(&self.name, &needed.name));
        (provides || is_python_version) && self.least_version >= needed.least_version
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_requirement_meets_its_own_name_and_lower_versions() {
        for (stated, needed, expected) in [
            ("bun", "bun", true),
            ("bun", "bunx", true),
            ("bun", "deno", false),
            ("PyYAML >= 6", "yaml", true),
            ("python-dotenv", "dotenv", true),
            ("typing-extensions", "typing_extensions", true),
            ("@scope/parser", "@scope/parser", true),
            ("python3>=3.11", "python3>=3.10", true),
            ("python>=3.10", "python3>=3.10.0", true),
            ("python3>=3.9", "python3>=3.10", false),
            ("python3", "python3>=3.10", false),
            ("python3>=3.11", "python", false),
        ] {
            let [stated, needed] =
                [stated, needed].map(|text| Requirement::from_str(text).unwrap());
            assert_eq!(stated.meets(&needed), expected, "{stated:?}, {needed:?}");
        }
    }

    #[test]
    fn only_a_least_version_is_understood() {
        for text in ["", ">=1", "bun==1", "bun>1", "bun>=", "bun>=1.x", "bun uv"] {
            assert!(Requirement::from_str(text).is_err(), "{text}");
        }
    }
}
