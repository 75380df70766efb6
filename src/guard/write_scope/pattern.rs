//! A policy's pattern for paths: a fixed start, and a glob below it.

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
    /// A link in the fixed start counts for what it leads to, and a folder that matches covers all below it.
    Protects,
    /// A link in the project counts for nothing, and a last segment with `*` covers nothing below it.
    Permits,
}

impl TryFrom<String> for PolicyPattern {
    type Error = String;

    /// One policy serves every system, so a backslash is a separator everywhere.
    fn try_from(text: String) -> Result<PolicyPattern, String> {
        if text.trim().is_empty() || text.starts_with('!') {
            return Err(format!(
                "`{text}` is not a pattern: it must name files, and cannot exclude any"
            ));
        }
        let mut forms = Vec::new();
        let mut open = vec![text.replace('\\', "/")];
        while let Some(next) = open.pop() {
            match expand_first_braces(&next) {
                Some(choices) => open.extend(choices),
                // An empty choice, as in `{a,}`, would name the whole project.
                None if next.is_empty() => {}
                None => forms.push(Alternative::parse(&next)?),
            }
            if forms.len() + open.len() > MAX_ALTERNATIVES {
                return Err(format!(
                    "the braces in `{text}` leave more than {MAX_ALTERNATIVES} choices"
                ));
            }
        }
        Ok(PolicyPattern {
            text,
            alternatives: forms,
        })
    }
}

/// `text` with each choice in place of its first braces, if it has a pair.
fn expand_first_braces(text: &str) -> Option<Vec<String>> {
    let (mut depth, mut in_class, mut cuts) = (0, false, Vec::new());
    for (at, sign) in text.char_indices() {
        match sign {
            '[' | ']' => in_class = sign == '[',
            _ if in_class => {}
            '{' if depth == 0 => (depth, cuts) = (1, vec![at]),
            '{' => depth += 1,
            ',' if depth == 1 => cuts.push(at),
            '}' if depth == 1 => {
                cuts.push(at);
                let (before, after) = (&text[..cuts[0]], &text[at + 1..]);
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
        ground: &PathContext,
        purpose: PatternRole,
    ) -> Result<bool, String> {
        for form in &self.alternatives {
            let starts = form.resolved_prefixes(roots, ground, purpose);
            let mut rests = Vec::new();
            for path in paths {
                rests.extend(
                    starts
                        .iter()
                        .filter_map(|start| relative_to(path, start, ground.os)),
                );
            }
            if !rests.is_empty() && form.covers_any(&rests, ground, purpose)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Alternative {
    fn parse(text: &str) -> Result<Alternative, String> {
        let fixed = text
            .find(['*', '?', '[', '{'])
            .map(|wild| text[..wild].rfind('/').map_or(0, |at| at + 1));
        let (start, glob) = text.split_at(fixed.unwrap_or(text.len()));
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
            literal_prefix: start.to_owned(),
            glob,
        })
    }

    /// `rests` are paths below the fixed start.
    fn covers_any(
        &self,
        rests: &[String],
        ground: &PathContext,
        purpose: PatternRole,
    ) -> Result<bool, String> {
        if self.glob.is_empty() {
            return Ok(true);
        }
        let matcher = compile(&fold_case(&self.glob, ground.os))?.compile_matcher();
        let ends_in_name = self
            .glob
            .rsplit('/')
            .next()
            .is_some_and(|last| !last.contains('*'));
        let covers_below = purpose == PatternRole::Protects || ends_in_name;
        Ok(rests.iter().any(|rest| {
            let mut folders = rest.match_indices('/').map(|(at, _)| &rest[..at]);
            // To move or delete `a/secrets` is to write all that `*/secrets/**` protects.
            let is_whole_folder = purpose == PatternRole::Protects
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
        ground: &PathContext,
        purpose: PatternRole,
    ) -> Vec<PathBuf> {
        let mut starts = Vec::new();
        for root in roots {
            let start = normalise_lexically(&ground.absolute(&self.literal_prefix, root));
            if purpose == PatternRole::Protects || !start.starts_with(root) {
                starts.push(resolve_symlinks(&start));
            }
            starts.push(start);
        }
        starts
    }
}

fn compile(glob: &str) -> Result<Glob, String> {
    GlobBuilder::new(glob)
        .literal_separator(true)
        .build()
        .map_err(|error| error.to_string())
}

impl fmt::Display for PolicyPattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
