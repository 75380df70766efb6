//! The `[check]` section: the default systems and hosts, and the findings that are waived.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};
use hookwright_core::target::System;
use hookwright_protocol::HostName;
use serde::{Deserialize, Deserializer};
use serde_spanned::Spanned;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Section {
    #[serde(deserialize_with = "deserialize_names")]
    pub os: Vec<System>,
    #[serde(deserialize_with = "deserialize_names")]
    pub hosts: Vec<HostName>,
    /// What is not checked at all.
    pub exclude: Vec<PathGlob>,
    pub ignore: Vec<Waiver>,
}

/// With neither `path` nor `hook` it holds for everything below the file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    pub rule: Spanned<String>,
    pub path: Option<PathGlob>,
    /// A hook's id, or some text of its command.
    pub hook: Option<String>,
    pub reason: Spanned<String>,
}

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

fn deserialize_names<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    list: D,
) -> Result<Vec<T>, D::Error> {
    let names = Vec::<String>::deserialize(list)?;
    names
        .iter()
        .map(|name| name.parse().map_err(serde::de::Error::custom))
        .collect()
}
