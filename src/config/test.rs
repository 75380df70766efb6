//! The `[test]` section: where the cases are, and what the contract is told about the hooks.

use std::path::PathBuf;

use serde::Deserialize;
use serde_spanned::Spanned;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Section {
    /// The folder of cases, from each plugin or project.
    pub cases: Option<PathBuf>,
    pub contract: Option<ContractLevel>,
    /// The variables that hooks may read. A final `*` stands for any ending.
    pub variables: Vec<String>,
    pub exit_codes: Vec<i32>,
    /// What else a project's hooks need of it in each temporary project.
    pub copy: Vec<Spanned<String>>,
    pub waive: Vec<Waiver>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ContractLevel {
    /// No contract: only the cases run
    Off,
    /// What every host needs of a hook
    Basic,
    /// The same, and a house style
    Strict,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    pub clause: Spanned<String>,
    /// Part of a hook's command or id. Without it, the waiver holds for every hook.
    pub hook: Option<String>,
    pub reason: Spanned<String>,
}
