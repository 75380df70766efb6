//! What the `hookwright.toml` files above a plugin or project say about testing it, taken together.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hookwright_core::fs::Files;
use hookwright_core::model::Hook;

use super::contract::Clause;
use super::{names, workspace};
use crate::config::Config;
use crate::config::test::ContractLevel;

/// Of single values the nearest file's counts, and lists add up.
pub struct TestSettings {
    pub cases: PathBuf,
    pub level: ContractLevel,
    pub variables: Vec<String>,
    pub exit_codes: Vec<i32>,
    pub copy: Vec<String>,
    waivers: Vec<(Clause, Option<String>, String)>,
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
        for config in Config::read_all_above(root, files)?.iter().rev() {
            settings.merge_config(config, root)?;
        }
        Ok(settings)
    }

    fn merge_config(&mut self, config: &Config, root: &Path) -> Result<()> {
        let section = &config.sections.test;
        if let Some(cases) = &section.cases {
            self.cases = root.join(cases).components().collect();
        }
        self.level = section.contract.unwrap_or(self.level);
        self.variables.extend_from_slice(&section.variables);
        self.exit_codes.extend(&section.exit_codes);
        for name in &section.copy {
            let is_elsewhere = config.folder() != root;
            if !workspace::stays_in_session(name.get_ref())
                || !(is_elsewhere || root.join(name.get_ref()).exists())
            {
                return Err(config.error_at(
                    name.span(),
                    &format!("`{}` is not in the project", name.get_ref()),
                ));
            }
            self.copy.push(name.get_ref().clone());
        }
        for waiver in &section.waive {
            let name = waiver.clause.get_ref();
            let clause = Clause::ALL
                .into_iter()
                .find(|clause| clause.id() == name)
                .ok_or_else(|| {
                    let nearest = names::closest_name(name, Clause::ALL.map(Clause::id));
                    config.error_at(
                        waiver.clause.span(),
                        &format!("`{name}` is not a clause; did you mean `{nearest}`?"),
                    )
                })?;
            if waiver.reason.get_ref().trim().is_empty() {
                return Err(config.error_at(waiver.reason.span(), "a waiver needs a reason"));
            }
            self.waivers
                .push((clause, waiver.hook.clone(), waiver.reason.get_ref().clone()));
        }
        Ok(())
    }

    /// The reason for which the clause or rule with this id does not apply to a hook.
    pub fn waiver_reason(&self, id: &str, hook: &Hook) -> Option<&str> {
        let mut waivers = self.waivers.iter().filter(|(clause, ..)| clause.id() == id);
        waivers
            .find(|(_, part, _)| hook_matches_filter(hook, part.as_deref()))
            .map(|(.., reason)| reason.as_str())
    }

    pub fn declares_variable(&self, variable: &str) -> bool {
        let fits = |name: &String| {
            name.strip_suffix('*')
                .map_or(name == variable, |start| variable.starts_with(start))
        };
        self.variables.iter().any(fits)
    }
}

/// Whether `part` is in the hook's command, its id or the id that release 0.1 gave it. No part at all names every hook.
pub fn hook_matches_filter(hook: &Hook, part: Option<&str>) -> bool {
    part.is_none_or(|part| {
        hook.summary().contains(part) || hook.id.contains(part) || hook.base_id().contains(part)
    })
}
