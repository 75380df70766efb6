//! The policy file: what nobody may write, and what each fenced agent may.

use std::collections::BTreeMap;
use std::path::Path;

use hookwright_core::fs::Files;
use hookwright_syntax::encoding::Encoding;
use serde::Deserialize;

use super::paths::PathContext;
use super::pattern::{PatternRole, PolicyPattern};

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

impl Policy {
    pub(super) fn read(file: &Path) -> Result<Policy, String> {
        let bytes = Files::default()
            .read(file)
            .map_err(|cause| cause.to_string())?;
        let (text, _) = Encoding::detect(&bytes).decode(&bytes);
        let policy: Policy = toml_edit::de::from_str(&text).map_err(|error| {
            let before = error
                .span()
                .and_then(|span| text.get(..span.start))
                .unwrap_or_default();
            format!(
                "line {}: {}",
                before.matches('\n').count() + 1,
                error.message().trim()
            )
        })?;
        match policy.version {
            None | Some(VERSION) => Ok(policy),
            Some(other) => Err(format!(
                "it has version {other}, and this hookwright reads version {VERSION}"
            )),
        }
    }
}

impl Fence {
    /// Links are not followed, so a link inside the fence does not carry it to wherever the link leads.
    pub(super) fn allows_write(&self, real: &Path, ground: &PathContext) -> Result<bool, String> {
        for pattern in &self.write {
            if pattern.matches_any(&[real], &ground.roots(), ground, PatternRole::Permits)? {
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
