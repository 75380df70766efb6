//! Judges, stages repairs and judges again, until nothing more can be done. One fault often hides the next.

use std::rc::Rc;

use super::stage::stage_repairs;
use super::{ApprovalPolicy, RepairScope, StableIds, approvals, filter_by_owner};
use crate::fs::Files;
use crate::hosts::{Host, HostContext};
use crate::model::{Finding, Inventory};
use crate::target::Target;

/// The deepest stack of faults in one real file takes five rounds.
const MAX_ROUNDS: usize = 16;

/// A host's hooks, and what is wrong with them.
pub struct CheckedInventory {
    pub inventory: Inventory,
    pub findings: Vec<Finding>,
}

pub struct RepairOutcome {
    pub before: Rc<CheckedInventory>,
    /// As it is once the staged changes are written.
    pub after: Rc<CheckedInventory>,
    /// Each with the repair that was staged as its first.
    pub repaired: Vec<Finding>,
}

/// What stays the same from round to round.
pub struct RepairOptions<'a> {
    pub host: &'static dyn Host,
    pub target: &'a dyn Target,
    pub files: &'a Files,
    pub scope: RepairScope,
    pub approvals: ApprovalPolicy,
    /// Reads the hooks through `files`.
    pub discover: &'a dyn Fn() -> Inventory,
    pub check: &'a dyn Fn(HostContext) -> Vec<Finding>,
    /// Whether a finding is to be repaired.
    pub should_repair: &'a dyn Fn(&Finding) -> bool,
}

/// Starts from `inventory`, which `discover` gave. Stages on `files`, and writes nothing.
pub fn repair_until_stable(
    how: &RepairOptions,
    mut inventory: Inventory,
    ids: &mut StableIds,
) -> RepairOutcome {
    ids.apply(&mut inventory);
    let before = how.check_inventory(inventory);
    let (mut after, mut repaired) = (before.clone(), Vec::new());
    for _ in 0..MAX_ROUNDS {
        let wanted: Vec<_> = after
            .findings
            .iter()
            .filter(|it| !it.repairs.is_empty() && (how.should_repair)(it))
            .collect();
        let staged = stage_repairs(how.host_context(&after.inventory), &wanted);
        if staged.is_empty() {
            break;
        }
        if staged
            .iter()
            .any(|finding| !finding.repairs[0].is_portable())
        {
            how.target.assume_launcher_installed();
        }
        repaired.extend(staged.into_iter().cloned());
        let mut next = (how.discover)();
        ids.carry_over(&after.inventory, &mut next);
        after = how.check_inventory(next);
    }
    RepairOutcome {
        before,
        after,
        repaired,
    }
}

impl RepairOptions<'_> {
    fn host_context<'a>(&'a self, inventory: &'a Inventory) -> HostContext<'a> {
        HostContext {
            host: self.host,
            inventory,
            target: self.target,
            files: self.files,
        }
    }

    fn check_inventory(&self, inventory: Inventory) -> Rc<CheckedInventory> {
        let mut findings = (self.check)(self.host_context(&inventory));
        filter_by_owner(self.host_context(&inventory), self.scope, &mut findings);
        if self.approvals == ApprovalPolicy::Keep {
            approvals::drop_repairs_that_lose_approval(
                self.host_context(&inventory),
                &mut findings,
            );
        }
        Rc::new(CheckedInventory {
            inventory,
            findings,
        })
    }
}

impl RepairOutcome {
    /// Whether the launcher must be in its place before the staged changes are written.
    pub fn needs_launcher(&self) -> bool {
        self.repaired
            .iter()
            .any(|finding| !finding.repairs[0].is_portable())
    }
}
