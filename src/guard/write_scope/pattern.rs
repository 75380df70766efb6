//! A policy's pattern for paths: a literal prefix, and a glob below it.

use std::fmt;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder};
use serde::Deserialize;

use super::paths::{PathContext, fold_case, normalise_lexically, relative_to, resolve_symlinks};

/// A bound on what braces may multiply a pattern into.
const MAX_ALTERNATIVES: usize = 1024;

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct PolicyPattern {
    text: String,
    /// One for each choice that the braces leave.
    alternatives: Vec<Alternative>,
}

#[derive(Debug)]
struct Alternative {
    /// The leading segments that hold no wildcard.
    literal_prefix: String,
    /// Empty for a plain name, which also covers all that is below it.
    glob: String,
}

/// What a pattern is for. Where it can be read in two ways, the one that lets less be written counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum PatternRole {
    /// A link in the literal prefix counts for what it leads to, and a folder that matches covers all below it.
    Protects,
    /// A link in the project counts for nothing, and a last segment with `*` covers nothing below it.
    Permits,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum PatternError {
    #[error("`{0}` is not a pattern: it must name files, and cannot exclude any")]
    NotAPattern(String),
    #[error("the braces in `{0}` leave more than {MAX_ALTERNATIVES} choices")]
    TooManyAlternatives(String),
    #[error(transparent)]
    Glob(#[from] globset::Error),
}

impl TryFrom<String> for PolicyPattern {
    type Error = PatternError;

    /// One policy serves every system, so a backslash is a separator everywhere.
    fn try_from(text: String) -> Result<PolicyPattern, PatternError> {
        if text.trim().is_empty() || text.starts_with('!') {
            return Err(PatternError::NotAPattern(text));
        }
        let mut alternatives = Vec::new();
        let mut pending = vec![text.replace('\\', "/")];
        while let Some(next) = pending.pop() {
            match expand_first_braces(&next) {
                Some(choices) => pending.extend(choices),
                // An empty choice, as in `{a,}`, would name the whole project.
                None if next.is_empty() => {}
                None => alternatives.push(Alternative::parse(&next)?),
            }
            if alternatives.len() + pending.len() > MAX_ALTERNATIVES {
                return Err(PatternError::TooManyAlternatives(text));
            }
        }
        Ok(PolicyPattern { text, alternatives })
    }
}

/// `text` with each choice in place of its first braces, if it has a pair.
fn expand_first_braces(text: &str) -> Option<Vec<String>> {
    let mut depth = 0;
    let mut in_class = false;
    // The offsets of the outer braces, and of the commas between them.
    let mut cuts = Vec::new();
    for (offset, character) in text.char_indices() {
        match character {
            '[' | ']' => in_class = character == '[',
            _ if in_class => {}
            '{' if depth == 0 => {
                depth = 1;
                cuts = vec![offset];
            }
            '{' => depth += 1,
            ',' if depth == 1 => cuts.push(offset),
            '}' if depth == 1 => {
                cuts.push(offset);
                let before = &text[..cuts[0]];
                let after = &text[offset + 1..];
                let choice =
                    |cut: &[usize]| format!("{before}{}{after}", &text[cut[0] + 1..cut[1]]);
                return Some(cuts.windows(2).map(choice).collect());
            }
            '}' if depth > 1 => depth -= 1,
            _ => {}
        }
    }
    None
}

impl PolicyPattern {
    /// Whether it covers one of `paths`, when it starts at one of `roots`.
    pub(super) fn matches_any(
        &self,
        paths: &[&Path],
        roots: &[PathBuf],
        context: &PathContext,
        role: PatternRole,
    ) -> Result<bool, PatternError> {
        for alternative in &self.alternatives {
            let prefixes = alternative.resolved_prefixes(roots, context, role);
            let mut rests = Vec::new();
            for path in paths {
                rests.extend(
                    prefixes
                        .iter()
                        .filter_map(|prefix| relative_to(path, prefix, context.os)),
                );
            }
            if !rests.is_empty() && alternative.covers_any(&rests, context, role)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Alternative {
    fn parse(text: &str) -> Result<Alternative, PatternError> {
        let fixed = text
            .find(['*', '?', '[', '{'])
            .map(|wildcard| text[..wildcard].rfind('/').map_or(0, |offset| offset + 1));
        let (prefix, glob) = text.split_at(fixed.unwrap_or(text.len()));
        let glob = if glob.ends_with('/') {
            format!("{glob}**")
        } else {
            glob.to_owned()
        };
        let segments: Vec<_> = glob
            .split('/')
            .filter(|segment| !["", "."].contains(segment))
            .collect();
        let glob = segments.join("/");
        compile(&glob)?;
        Ok(Alternative {
            literal_prefix: prefix.to_owned(),
            glob,
        })
    }

    /// `rests` are paths below the literal prefix.
    fn covers_any(
        &self,
        rests: &[String],
        context: &PathContext,
        role: PatternRole,
    ) -> Result<bool, PatternError> {
        if self.glob.is_empty() {
            return Ok(true);
        }
        let matcher = compile(&fold_case(&self.glob, context.os))?.compile_matcher();
        let ends_in_name = self
            .glob
            .rsplit('/')
            .next()
            .is_some_and(|last| !last.contains('*'));
        let covers_below = role == PatternRole::Protects || ends_in_name;
        Ok(rests.iter().any(|rest| {
            let mut folders = rest.match_indices('/').map(|(offset, _)| &rest[..offset]);
            // To move or delete `a/secrets` is to write all that `*/secrets/**` protects.
            let is_whole_folder = role == PatternRole::Protects
                && self.glob.ends_with("/**")
                && !self.glob.ends_with("*/**")
                && matcher.is_match(format!("{rest}/"));
            matcher.is_match(rest)
                || is_whole_folder
                || (covers_below && folders.any(|folder| matcher.is_match(folder)))
        }))
    }

    fn resolved_prefixes(
        &self,
        roots: &[PathBuf],
        context: &PathContext,
        role: PatternRole,
    ) -> Vec<PathBuf> {
        let mut prefixes = Vec::new();
        for root in roots {
            let prefix = normalise_lexically(&context.absolute(&self.literal_prefix, root));
            if role == PatternRole::Protects || !prefix.starts_with(root) {
                prefixes.push(resolve_symlinks(&prefix));
            }
            prefixes.push(prefix);
        }
        prefixes
    }
}

fn compile(glob: &str) -> Result<Glob, PatternError> {
    Ok(GlobBuilder::new(glob).literal_separator(true).build()?)
}

impl fmt::Display for PolicyPattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
