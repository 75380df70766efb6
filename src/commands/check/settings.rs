//! What one `hookwright.toml` means for `check`: the paths that it excludes, and the findings that it waives.

use std::mem;
use std::path::Path;

use hookwright_core::model::Finding;
use hookwright_core::rules;

use crate::config::{CheckSection, Config, Waivers};

pub(super) struct CheckSettings {
    section: CheckSection,
    waivers: Waivers,
}

impl CheckSettings {
    pub fn new(config: Config) -> anyhow::Result<Self> {
        let mut section = config.check;
        let entries = mem::take(&mut section.ignore);
        let waivers = Waivers::new(&config.source, entries, rules::find_by_id)?;
        Ok(Self { section, waivers })
    }

    pub fn section(&self) -> &CheckSection {
        &self.section
    }

    pub fn folder(&self) -> &Path {
        self.waivers.folder()
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.section
            .exclude
            .iter()
            .any(|glob| glob.matches(self.folder(), path))
    }

    /// Whether a waiver covers the finding. Each one that does is marked as used.
    pub fn waive(&self, finding: &Finding) -> bool {
        self.waivers.waive_finding(finding).is_some()
    }

    pub fn unused_waiver_findings(&self) -> impl Iterator<Item = Finding> {
        self.waivers.unused().map(|(rule_id, location)| {
            let message = format!("This waiver of {rule_id} covers no finding.");
            Finding::for_file(rules::UNUSED_WAIVER, location, message).with_advice("Delete it.")
        })
    }
}
