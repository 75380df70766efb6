//! The result of checking one hook against the contract.

use std::rc::Rc;

use hookwright_core::model::{Finding, Hook};

use crate::config::ContractLevel;
use crate::harness::clause::Clause;

pub struct ContractResult {
    pub hook: Rc<Hook>,
    pub level: ContractLevel,
    /// At most one for each clause.
    pub violations: Vec<Violation>,
    /// What its ordinary run showed, and no clause forbids.
    pub findings: Vec<Finding>,
}

pub struct Violation {
    pub clause: Clause,
    pub message: String,
    /// The reason for which it does not count.
    pub waiver_reason: Option<String>,
}

impl ContractResult {
    pub fn passes(&self) -> bool {
        self.violations
            .iter()
            .all(|violation| violation.waiver_reason.is_some())
    }
}

/// Violated clauses with their messages, before waivers are applied.
pub(super) type ClauseViolations = Vec<(Clause, String)>;
