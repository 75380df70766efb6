//! The policy file: what nobody may write, and what each fenced agent may.

use std::collections::BTreeMap;
use std::path::Path;

use hookwright_core::fs::{Files, ReadError};
use hookwright_syntax::encoding::Encoding;
use serde::Deserialize;

use super::paths::PathContext;
use super::pattern::{PatternError, PatternRole, PolicyPattern};

const VERSION: i64 = 1;

/// An unknown key is refused, because a mistyped one would leave an agent unfenced.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Policy {
    version: Option<i64>,
    pub protected: Vec<PolicyPattern>,
    pub agents: BTreeMap<String, Fence>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Fence {
    write: Vec<PolicyPattern>,
    pub shell: bool,
}

/// Why a policy cannot be used.
#[derive(Debug, thiserror::Error)]
pub(super) enum PolicyError {
    #[error("{0}")]
    Read(ReadError),
    #[error("line {line}: {message}")]
    Invalid { line: usize, message: String },
    #[error("it has version {0}, and this hookwright reads version {VERSION}")]
    Version(i64),
    #[error(transparent)]
    Pattern(#[from] PatternError),
}

impl Policy {
    pub(super) fn read(file: &Path) -> Result<Policy, PolicyError> {
        let bytes = Files::default().read(file).map_err(PolicyError::Read)?;
        let (text, _) = Encoding::detect(&bytes).decode(&bytes);
        let policy: Policy = toml_edit::de::from_str(&text).map_err(|error| {
            let before = error
                .span()
                .and_then(|span| text.get(..span.start))
                .unwrap_or_default();
            PolicyError::Invalid {
                line: before.matches('\n').count() + 1,
                message: error.message().trim().to_owned(),
            }
        })?;
        match policy.version {
            None | Some(VERSION) => Ok(policy),
            Some(other) => Err(PolicyError::Version(other)),
        }
    }
}

impl Fence {
    /// Links are not followed, so a link inside the fence does not carry it to wherever the link leads.
    pub(super) fn allows_write(
        &self,
        path: &Path,
        context: &PathContext,
    ) -> Result<bool, PatternError> {
        for pattern in &self.write {
            if pattern.matches_any(&[path], &context.roots(), context, PatternRole::Permits)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn describe(&self) -> String {
        let patterns: Vec<_> = self
            .write
            .iter()
            .map(|pattern| format!("`{pattern}`"))
            .collect();
        if patterns.is_empty() {
            "It may write no file.".to_owned()
        } else {
            format!("It may write only {}.", patterns.join(", "))
        }
    }
}
