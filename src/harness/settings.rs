//! What the `hookwright.toml` files above a plugin or project say about testing it, taken together.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hookwright_core::fs::Files;
use hookwright_core::model::Hook;

use super::clause::Clause;
use super::workspace;
use crate::config::{Config, ContractLevel, Waivers};

/// The merged `[test]` sections. For a single value the nearest file wins, and lists add up.
pub struct TestSettings {
    pub cases: PathBuf,
    pub level: ContractLevel,
    pub variables: Vec<String>,
    pub exit_codes: Vec<i32>,
    pub copy: Vec<String>,
    /// Those of each file, the outermost first.
    waivers: Vec<Waivers>,
}

impl TestSettings {
    pub fn load(root: &Path, files: &Files) -> Result<Self> {
        let mut settings = Self {
            cases: root.join("tests").join("hooks"),
            level: ContractLevel::Basic,
            variables: Vec::new(),
            exit_codes: Vec::new(),
            copy: Vec::new(),
            waivers: Vec::new(),
        };
        for config in Config::read_all_above(root, files)?.into_iter().rev() {
            settings.merge_config(config, root)?;
        }
        Ok(settings)
    }

    fn merge_config(&mut self, config: Config, root: &Path) -> Result<()> {
        let Config {
            source,
            test: section,
            ..
        } = config;
        if let Some(cases) = &section.cases {
            self.cases = root.join(cases).components().collect();
        }
        self.level = section.contract.unwrap_or(self.level);
        self.variables.extend_from_slice(&section.variables);
        self.exit_codes.extend(&section.exit_codes);
        for name in &section.copy {
            let is_elsewhere = source.folder() != root;
            if !workspace::stays_in_session(name.get_ref())
                || !(is_elsewhere || root.join(name.get_ref()).exists())
            {
                return Err(source.error_at(
                    name.span(),
                    format!("`{}` is not in the project", name.get_ref()),
                ));
            }
            self.copy.push(name.get_ref().clone());
        }
        self.waivers
            .push(Waivers::new(&source, section.waive, Clause::from_id)?);
        Ok(())
    }

    /// The reason for which the clause or rule with this id does not apply to a hook.
    pub fn waiver_reason(&self, id: &str, hook: &Hook) -> Option<&str> {
        self.waivers
            .iter()
            .find_map(|waivers| waivers.waive_for_hook(id, hook))
    }

    pub fn declares_variable(&self, variable: &str) -> bool {
        let fits = |name: &String| {
            name.strip_suffix('*')
                .map_or(name == variable, |prefix| variable.starts_with(prefix))
        };
        self.variables.iter().any(fits)
    }
}
