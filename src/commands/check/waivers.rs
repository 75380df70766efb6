//! One `hookwright.toml`: which findings it waives, and which of its waivers are no longer needed.

use std::cell::Cell;
use std::path::Path;

use hookwright_core::model::Finding;
use hookwright_core::rules;

use crate::config::Config;
use crate::config::check::{Section, Waiver};

pub(super) struct Waivers {
    config: Config,
    is_used: Vec<Cell<bool>>,
}

impl Waivers {
    pub fn new(config: Config) -> anyhow::Result<Self> {
        for Waiver { rule, reason, .. } in &config.sections.check.ignore {
            rules::find_by_id(rule.get_ref())
                .map_err(|cause| config.error_at(rule.span(), &cause))?;
            if reason.get_ref().trim().is_empty() {
                return Err(config.error_at(
                    reason.span(),
                    "`reason` is empty: say why the rule does not apply",
                ));
            }
        }
        Ok(Self {
            is_used: vec![Cell::new(false); config.sections.check.ignore.len()],
            config,
        })
    }

    pub fn section(&self) -> &Section {
        &self.config.sections.check
    }

    pub fn folder(&self) -> &Path {
        self.config.folder()
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.section()
            .exclude
            .iter()
            .any(|pattern| pattern.matches(self.folder(), path))
    }

    /// Whether a waiver covers the finding. Each that does counts as needed.
    pub fn waive(&self, finding: &Finding) -> bool {
        let covering = self
            .all()
            .filter(|(waiver, _)| self.covers(waiver, finding));
        covering.map(|(_, is_used)| is_used.set(true)).count() > 0
    }

    pub fn unused_waiver_findings(&self) -> impl Iterator<Item = Finding> {
        self.all()
            .filter(|(_, is_used)| !is_used.get())
            .map(|(waiver, _)| {
                let message = format!(
                    "This waiver of {} covers no finding.",
                    waiver.rule.get_ref()
                );
                Finding::for_file(
                    rules::UNUSED_WAIVER,
                    self.config.location(waiver.rule.span()),
                    message,
                )
                .with_advice("Delete it.")
            })
    }

    fn all(&self) -> impl Iterator<Item = (&Waiver, &Cell<bool>)> {
        self.section().ignore.iter().zip(&self.is_used)
    }

    fn covers(&self, waiver: &Waiver, finding: &Finding) -> bool {
        let declared_in = finding.file.as_ref().map(|source| &source.document.path);
        let mut files = declared_in.into_iter().chain([&finding.location.file]);
        let is_its_hook = |wanted: &String| {
            finding
                .hook
                .as_ref()
                .is_some_and(|hook| hook.has_id(wanted) || hook.summary().contains(wanted))
        };
        waiver.rule.get_ref() == finding.rule.id
            && waiver
                .path
                .as_ref()
                .is_none_or(|pattern| files.any(|file| pattern.matches(self.folder(), file)))
            && waiver.hook.as_ref().is_none_or(is_its_hook)
    }
}
