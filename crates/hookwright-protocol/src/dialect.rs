//! The shell dialects.

use std::fmt;
use std::str::FromStr;

use crate::Os;

/// The language that a command is written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Dialect {
    Sh,
    Bash,
    Pwsh,
    Cmd,
}

impl Dialect {
    pub const ALL: &[Dialect] = &[Dialect::Sh, Dialect::Bash, Dialect::Pwsh, Dialect::Cmd];

    pub fn default_for(os: Os) -> Dialect {
        if os == Os::Windows {
            Dialect::Pwsh
        } else {
            Dialect::Bash
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Dialect::Sh => "sh",
            Dialect::Bash => "bash",
            Dialect::Pwsh => "pwsh",
            Dialect::Cmd => "cmd",
        }
    }

    pub fn is_posix(self) -> bool {
        matches!(self, Dialect::Sh | Dialect::Bash)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a shell dialect; the dialects are {dialects}", dialects = dialect_names())]
pub struct UnknownDialect(String);

fn dialect_names() -> String {
    let names: Vec<_> = Dialect::ALL
        .iter()
        .map(|dialect| dialect.as_str())
        .collect();
    names.join(", ")
}

impl FromStr for Dialect {
    type Err = UnknownDialect;

    fn from_str(name: &str) -> Result<Dialect, UnknownDialect> {
        let found = Dialect::ALL.iter().find(|dialect| dialect.as_str() == name);
        found
            .copied()
            .ok_or_else(|| UnknownDialect(name.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_dialect_is_on_the_roster() {
        for name in ["sh", "bash", "pwsh", "cmd"] {
            assert_eq!(name.parse().map(Dialect::as_str), Ok(name));
        }
        assert!(
            "fish"
                .parse::<Dialect>()
                .unwrap_err()
                .to_string()
                .ends_with("sh, bash, pwsh, cmd")
        );
    }

    #[test]
    fn each_platform_has_one_default() {
        let defaults = [Os::Linux, Os::Macos, Os::Windows].map(Dialect::default_for);
        assert_eq!(defaults, [Dialect::Bash, Dialect::Bash, Dialect::Pwsh]);
    }
}
