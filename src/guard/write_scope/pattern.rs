//! A policy's pattern for paths: a fixed start, and a glob below it.

use std::fmt;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder};
use serde::Deserialize;

use super::place::{Ground, below, comparable, real, tidy};

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern {
    text: String,
    /// The leading segments that hold no wildcard.
    start: String,
    /// Empty for a plain name, which also covers all that is below it.
    glob: String,
}

/// Whether a link in a pattern's fixed start, within the project, counts for what it leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Links {
    Followed,
    Ignored,
}

impl TryFrom<String> for Pattern {
    type Error = String;

    /// One policy serves every system, so a backslash is a separator everywhere.
    fn try_from(text: String) -> Result<Pattern, String> {
        if text.trim().is_empty() || text.starts_with('!') {
            return Err(format!("`{text}` is not a pattern: it must name files, and cannot exclude any"));
        }
        let slashed = text.replace('\\', "/");
        let fixed =
            slashed.find(['*', '?', '[', '{']).map(|wild| slashed[..wild].rfind('/').map_or(0, |at| at + 1));
        let (start, glob) = slashed.split_at(fixed.unwrap_or(slashed.len()));
        let glob = if glob.ends_with('/') { format!("{glob}**") } else { glob.to_owned() };
        compile(&glob)?;
        Ok(Pattern { start: start.to_owned(), glob, text })
    }
}

impl Pattern {
    pub(super) fn matches_any(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        ground: &Ground,
        links: Links,
    ) -> Result<bool, String> {
        let starts = self.starts(ground, links);
        let mut rests: Vec<String> = Vec::new();
        for path in paths {
            rests.extend(starts.iter().filter_map(|start| below(path.as_ref(), start, ground.os)));
        }
        if rests.is_empty() || self.glob.is_empty() {
            return Ok(!rests.is_empty());
        }
        let matcher = compile(&comparable(&self.glob, ground.os))?.compile_matcher();
        Ok(rests.iter().any(|rest| matcher.is_match(rest)))
    }

    fn starts(&self, ground: &Ground, links: Links) -> Vec<PathBuf> {
        let mut starts = Vec::new();
        for root in ground.roots() {
            let start = tidy(&ground.absolute(&self.start, &root));
            let is_inside = start.starts_with(&root);
            starts.extend((links == Links::Followed || !is_inside).then(|| real(&start)));
            starts.push(start);
        }
        starts
    }
}

fn compile(glob: &str) -> Result<Glob, String> {
    GlobBuilder::new(glob).literal_separator(true).build().map_err(|error| error.to_string())
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
