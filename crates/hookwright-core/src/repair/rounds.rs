//! Checks, stages repairs and checks again, until nothing more can be done. One fault often hides the next.

use std::rc::Rc;

use super::approvals::{ApprovalPolicy, drop_repairs_that_lose_approval};
use super::ids::StableIds;
use super::ownership::{RepairScope, filter_by_owner};
use super::stage::stage_repairs;
use super::stage_error::StageError;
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
    /// The hooks and findings as they are once the staged changes are written.
    pub after: Rc<CheckedInventory>,
    /// The repaired findings. The first repair of each is the one that was staged.
    pub repaired: Vec<Finding>,
    /// The findings of `after` whose repair was wanted and could not be staged. The obstacle of each says why.
    pub unstaged: Vec<Finding>,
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

/// Repairs `inventory`, which `options.discover` gave. The changes are staged on `options.files`, and nothing is
/// written.
pub fn repair_until_stable(
    options: &RepairOptions,
    mut inventory: Inventory,
    ids: &mut StableIds,
) -> RepairOutcome {
    ids.apply(&mut inventory);
    let mut current = options.check_inventory(inventory);
    let mut first = None;
    let mut repaired = Vec::new();
    let mut errors = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let (indexes, wanted): (Vec<usize>, Vec<&Finding>) = current
            .findings
            .iter()
            .enumerate()
            .filter(|(_, finding)| !finding.repairs.is_empty() && (options.should_repair)(finding))
            .unzip();
        let round = stage_repairs(options.host_context(&current.inventory), &wanted);
        if round.staged.is_empty() {
            // No round follows, so what was left out of this one is left for good.
            for index in indexes {
                errors.push((index, round.error_for(&current.findings[index])));
            }
            break;
        }
        if round
            .staged
            .iter()
            .any(|finding| !finding.repairs[0].is_portable())
        {
            options.target.assume_launcher_installed();
        }
        repaired.extend(round.staged.into_iter().cloned());
        let mut next = (options.discover)();
        ids.carry_over(&current.inventory, &mut next);
        let previous = std::mem::replace(&mut current, options.check_inventory(next));
        first.get_or_insert(previous);
    }
    let mut unstaged = Vec::new();
    for (index, error) in errors {
        let finding = &mut current.findings[index];
        finding.obstacle = Some(error.to_string());
        // A repair that only lacked memory is still on offer.
        if error != StageError::MemoryFull {
            finding.repairs.clear();
        }
        unstaged.push(finding.clone());
    }
    let after = Rc::new(current);
    RepairOutcome {
        before: first.map_or_else(|| after.clone(), Rc::new),
        after,
        repaired,
        unstaged,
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

    fn check_inventory(&self, inventory: Inventory) -> CheckedInventory {
        let mut findings = (self.check)(self.host_context(&inventory));
        filter_by_owner(self.host_context(&inventory), self.scope, &mut findings);
        if self.approvals == ApprovalPolicy::Keep {
            drop_repairs_that_lose_approval(self.host_context(&inventory), &mut findings);
        }
        CheckedInventory {
            inventory,
            findings,
        }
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
