//! The `[test]` section: where the cases are, and what the contract is told about the hooks.

use std::path::PathBuf;

use serde::Deserialize;
use serde_spanned::Spanned;

use super::waiver::{Waiver, deserialize_clause_waivers};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "struct Section")]
pub struct TestSection {
    /// The folder of cases, from each plugin or project.
    pub cases: Option<PathBuf>,
    pub contract: Option<ContractLevel>,
    /// The variables that hooks may read. A final `*` stands for any ending.
    pub variables: Vec<String>,
    /// The exit codes that hooks may use besides 0 and 2.
    pub exit_codes: Vec<i32>,
    /// More files and folders of the project to copy into each temporary project.
    pub copy: Vec<Spanned<String>>,
    #[serde(deserialize_with = "deserialize_clause_waivers")]
    pub waive: Vec<Waiver>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ContractLevel {
    /// No contract: only the cases run
    Off,
    /// What every host needs of a hook
    Basic,
    /// Basic, and style rules for a hook's output and source
    Strict,
}
