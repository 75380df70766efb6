//! The results of `test`.

use std::path::PathBuf;

use hookwright_core::model::Finding;

use crate::harness::case::Mismatch;
use crate::harness::contract::ContractResult;
use crate::harness::outcome::EventOutcome;

#[derive(Default)]
pub struct TestReport {
    pub cases: Vec<CaseResult>,
    pub contract_results: Vec<ContractResult>,
    /// How many cases the filter or `--host` left out.
    pub filtered_out: usize,
    /// How many daemons the hooks left, and hookwright ended.
    pub orphans: usize,
}

pub struct CaseResult {
    pub name: String,
    pub path: PathBuf,
    pub outcome: EventOutcome,
    pub mismatches: Vec<Mismatch>,
    pub findings: Vec<Finding>,
    pub is_updated: bool,
}

impl CaseResult {
    pub fn passes(&self) -> bool {
        self.mismatches.is_empty() && !self.findings.iter().any(Finding::is_error)
    }
}

impl TestReport {
    pub fn passes(&self) -> bool {
        self.cases.iter().all(CaseResult::passes)
            && self.contract_results.iter().all(ContractResult::passes)
    }
}
