//! The globs with which `hookwright.toml` names files.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;

/// A glob, from the folder of `hookwright.toml`. One that matches a folder matches all that is in it.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct PathGlob(GlobMatcher);

impl TryFrom<String> for PathGlob {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = text.trim_start_matches("./").trim_matches('/');
        Ok(Self(
            GlobBuilder::new(text)
                .literal_separator(true)
                .build()?
                .compile_matcher(),
        ))
    }
}

impl PathGlob {
    pub fn matches(&self, folder: &Path, path: &Path) -> bool {
        path.strip_prefix(folder)
            .is_ok_and(|rest| rest.ancestors().any(|path| self.0.is_match(path)))
    }
}
