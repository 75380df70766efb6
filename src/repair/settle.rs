//! Judges, stages repairs and judges again, until nothing more can be done. One fault often hides the next.

use std::rc::Rc;

use super::stage::stage;
use super::{Approvals, Ids, Reach, approvals, permit};
use crate::files::Files;
use crate::finding::Finding;
use crate::hook::Inventory;
use crate::host::{Host, Site};
use crate::machine::Machine;

/// The deepest stack of faults in one real file takes five rounds.
const MAX_ROUNDS: usize = 16;

/// A host's hooks, and what is wrong with them.
pub struct Judged {
    pub inventory: Inventory,
    pub findings: Vec<Finding>,
}

pub struct Settled {
    pub before: Rc<Judged>,
    /// As it is once the staged changes are written.
    pub after: Rc<Judged>,
    /// Each with the repair that was staged as its first.
    pub repaired: Vec<Finding>,
}

/// What stays the same from round to round.
pub struct Settle<'a> {
    pub host: &'static dyn Host,
    pub machine: &'a dyn Machine,
    pub files: &'a Files,
    pub reach: Reach,
    pub approvals: Approvals,
    /// Reads the hooks through `files`.
    pub discover: &'a dyn Fn() -> Inventory,
    pub judge: &'a dyn Fn(Site) -> Vec<Finding>,
    /// Whether a finding is to be repaired.
    pub wants: &'a dyn Fn(&Finding) -> bool,
}

/// Starts from `inventory`, which `discover` gave. Stages on `files`, and writes nothing.
pub fn settle(how: &Settle, mut inventory: Inventory, ids: &mut Ids) -> Settled {
    ids.apply(&mut inventory);
    let before = how.judged(inventory);
    let (mut after, mut repaired) = (before.clone(), Vec::new());
    for _ in 0..MAX_ROUNDS {
        let wanted: Vec<_> = after
            .findings
            .iter()
            .filter(|it| !it.repairs.is_empty() && (how.wants)(it))
            .collect();
        let staged = stage(how.site(&after.inventory), &wanted);
        if staged.is_empty() {
            break;
        }
        if staged
            .iter()
            .any(|finding| !finding.repairs[0].is_portable())
        {
            how.machine.expect_launcher();
        }
        repaired.extend(staged.into_iter().cloned());
        let mut next = (how.discover)();
        ids.follow(&after.inventory, &mut next);
        after = how.judged(next);
    }
    Settled {
        before,
        after,
        repaired,
    }
}

impl Settle<'_> {
    fn site<'a>(&'a self, inventory: &'a Inventory) -> Site<'a> {
        Site {
            host: self.host,
            inventory,
            machine: self.machine,
            files: self.files,
        }
    }

    fn judged(&self, inventory: Inventory) -> Rc<Judged> {
        let mut findings = (self.judge)(self.site(&inventory));
        permit(self.site(&inventory), self.reach, &mut findings);
        if self.approvals == Approvals::Keep {
            approvals::keep(self.site(&inventory), &mut findings);
        }
        Rc::new(Judged {
            inventory,
            findings,
        })
    }
}

impl Settled {
    /// Whether the launcher must be in its place before the staged changes are written.
    pub fn needs_launcher(&self) -> bool {
        self.repaired
            .iter()
            .any(|finding| !finding.repairs[0].is_portable())
    }
}
