//! Ties together the files that one repair changes, so that it is written whole or not at all.

use std::rc::Rc;

use foldhash::HashMap;

use crate::hosts::HostContext;
use crate::model::{Finding, Hook};

/// `context` must hold the hooks as they are once `repaired` is staged.
pub fn group_repairs_atomically(context: HostContext, repaired: &[Finding]) {
    if repaired.is_empty() {
        return;
    }
    for finding in repaired {
        context.files.group_atomically(finding.changed_files());
    }
    // A duplicate hook's file changes with no finding of its own. If only one of two duplicates changed, both would
    // run.
    let mut alike = HashMap::<_, Vec<&Rc<Hook>>>::default();
    for hook in &context.inventory.hooks {
        let others = alike.entry((&hook.event, hook.summary())).or_default();
        match others
            .iter()
            .find(|other| context.host.deduplicates(hook, other))
        {
            Some(duplicate) => context
                .files
                .group_atomically([&*hook.document().path, &*duplicate.document().path]),
            None => others.push(hook),
        }
    }
}
