//! The results of `parity`.

use std::path::PathBuf;

pub struct ParityReport {
    pub cases: Vec<CaseComparison>,
    /// How many daemons the commands left, and hookwright ended.
    pub orphans: usize,
}

impl ParityReport {
    pub fn is_equal(&self) -> bool {
        self.cases.iter().all(|case| case.differences.is_empty())
    }
}

pub struct CaseComparison {
    pub name: String,
    pub path: PathBuf,
    pub differences: Vec<Difference>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DifferenceKind {
    Stdout,
    Exit,
    Stderr,
    Tree,
}

#[derive(serde::Serialize)]
pub struct Difference {
    pub axis: DifferenceKind,
    /// For the tree, the file that differs.
    pub file: Option<String>,
    pub old: String,
    pub new: String,
}
