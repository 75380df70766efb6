//! Waivers: entries of `hookwright.toml` that say, with a reason, that a rule or a clause of the contract does not
//! apply. `check` and `test` both read, match and track theirs here.

use std::cell::Cell;
use std::fmt::Display;
use std::path::Path;

use hookwright_core::model::{Finding, Hook};
use hookwright_syntax::document::Location;
use serde::{Deserialize, Deserializer};
use serde_spanned::Spanned;

use super::glob::PathGlob;
use super::source::ConfigSource;

/// One waiver. With neither `path` nor `hook`, it covers everything below its file.
#[derive(Debug)]
pub struct Waiver {
    kind: WaiverKind,
    /// The id of the rule or clause.
    id: Spanned<String>,
    path: Option<PathGlob>,
    /// Names hooks by their command or id: see [`WaiverKind::matches_hook`].
    hook: Option<String>,
    reason: Spanned<String>,
    is_used: Cell<bool>,
}

/// What a waiver sets aside.
#[derive(Debug, Clone, Copy)]
enum WaiverKind {
    /// A rule of `check`, in `[[check.ignore]]`.
    Rule,
    /// A clause of the contract, in `[[test.waive]]`.
    Clause,
}

/// The validated waivers of one section of one file.
pub struct Waivers {
    source: ConfigSource,
    waivers: Vec<Waiver>,
}

impl Waivers {
    /// Fails at the first waiver whose id `look_up` does not know, or whose reason is empty.
    pub fn new<T, E: Display>(
        source: &ConfigSource,
        waivers: Vec<Waiver>,
        look_up: impl Fn(&str) -> Result<T, E>,
    ) -> anyhow::Result<Self> {
        for Waiver {
            kind, id, reason, ..
        } in &waivers
        {
            look_up(id.get_ref()).map_err(|cause| source.error_at(id.span(), cause))?;
            if reason.get_ref().trim().is_empty() {
                return Err(source.error_at(reason.span(), kind.empty_reason_message()));
            }
        }
        Ok(Self {
            source: source.clone(),
            waivers,
        })
    }

    /// The folder of the file that holds them.
    pub fn folder(&self) -> &Path {
        self.source.folder()
    }

    /// The reason of the first waiver that covers the finding. Each one that covers it is marked as used.
    pub fn waive_finding(&self, finding: &Finding) -> Option<&str> {
        let mut files = vec![finding.location.file.as_path()];
        if let Some(declared_in) = &finding.file {
            files.push(&declared_in.document.path);
        }
        self.waive(finding.rule.id, finding.hook.as_deref(), &files)
    }

    /// The reason of the first waiver of the rule or clause `id` that covers the hook. Each one that covers it is
    /// marked as used.
    pub fn waive_for_hook(&self, id: &str, hook: &Hook) -> Option<&str> {
        self.waive(id, Some(hook), &[])
    }

    /// The id and the location of each waiver that has covered nothing so far.
    pub fn unused(&self) -> impl Iterator<Item = (&str, Location)> {
        self.waivers
            .iter()
            .filter(|waiver| !waiver.is_used.get())
            .map(|waiver| {
                (
                    waiver.id.get_ref().as_str(),
                    self.source.location(waiver.id.span()),
                )
            })
    }

    fn waive(&self, id: &str, hook: Option<&Hook>, files: &[&Path]) -> Option<&str> {
        let mut first_reason = None;
        for waiver in &self.waivers {
            if waiver.id.get_ref() == id
                && waiver.covers_any_file(self.folder(), files)
                && waiver.covers_hook(hook)
            {
                waiver.is_used.set(true);
                first_reason.get_or_insert(waiver.reason.get_ref().as_str());
            }
        }
        first_reason
    }
}

impl Waiver {
    fn covers_any_file(&self, folder: &Path, files: &[&Path]) -> bool {
        let Some(glob) = &self.path else { return true };
        files.iter().any(|file| glob.matches(folder, file))
    }

    fn covers_hook(&self, hook: Option<&Hook>) -> bool {
        let Some(text) = &self.hook else { return true };
        hook.is_some_and(|hook| self.kind.matches_hook(hook, text))
    }
}

impl WaiverKind {
    /// Both kinds take a part of the hook's command. A rule's waiver takes only a whole id, and a clause's any part.
    fn matches_hook(self, hook: &Hook, text: &str) -> bool {
        match self {
            Self::Rule => hook.has_id(text) || hook.summary().contains(text),
            Self::Clause => hook_contains(hook, text),
        }
    }

    fn empty_reason_message(self) -> &'static str {
        match self {
            Self::Rule => "`reason` is empty: say why the rule does not apply",
            Self::Clause => "a waiver needs a reason",
        }
    }
}

/// Whether `text` is in the hook's command, its id, or the id that release 0.1 gave it.
pub fn hook_contains(hook: &Hook, text: &str) -> bool {
    hook.summary().contains(text) || hook.id.contains(text) || hook.base_id().contains(text)
}

/// Reads the entries of `[[check.ignore]]`.
pub(super) fn deserialize_rule_waivers<'de, D: Deserializer<'de>>(
    list: D,
) -> Result<Vec<Waiver>, D::Error> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields, expecting = "struct Waiver")]
    struct Entry {
        rule: Spanned<String>,
        path: Option<PathGlob>,
        hook: Option<String>,
        reason: Spanned<String>,
    }

    let entries = Vec::<Entry>::deserialize(list)?;
    let waivers = entries.into_iter().map(|entry| Waiver {
        kind: WaiverKind::Rule,
        id: entry.rule,
        path: entry.path,
        hook: entry.hook,
        reason: entry.reason,
        is_used: Cell::new(false),
    });
    Ok(waivers.collect())
}

/// Reads the entries of `[[test.waive]]`.
pub(super) fn deserialize_clause_waivers<'de, D: Deserializer<'de>>(
    list: D,
) -> Result<Vec<Waiver>, D::Error> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields, expecting = "struct Waiver")]
    struct Entry {
        clause: Spanned<String>,
        hook: Option<String>,
        reason: Spanned<String>,
    }

    let entries = Vec::<Entry>::deserialize(list)?;
    let waivers = entries.into_iter().map(|entry| Waiver {
        kind: WaiverKind::Clause,
        id: entry.clause,
        path: None,
        hook: entry.hook,
        reason: entry.reason,
        is_used: Cell::new(false),
    });
    Ok(waivers.collect())
}
