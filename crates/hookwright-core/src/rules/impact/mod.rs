//! What a hook's faults mean for its user: a guard that stands open, a hook that blocks by accident, or neither.

mod failure;
pub(super) mod refusal;

use std::rc::Rc;

use foldhash::HashMap;
use hookwright_protocol::EventKind;

use self::failure::{Outcome, outcome};
use self::refusal::{Refusal, refusal};
use super::context::RuleContext;
use crate::analysis::Analysis;
use crate::hosts::HostContext;
use crate::model::{Finding, Hook};

/// The most pressing comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Impact {
    /// The hook has code that refuses, on an event that can be blocked, and no refusal reaches the host.
    OpenGuard,
    /// The host takes its failure for a refusal.
    BlocksByAccident,
    /// A guard loses some of its refusals, or a hook that may be a guard loses all.
    DoubtfulGuard,
    Other,
}

/// The errors that count against each hook.
pub type ErrorsByHook<'a> = HashMap<*const Hook, Vec<&'a Finding>>;

/// The impact of the errors on each of these hooks.
pub fn assess_impact(
    host_context: HostContext,
    hooks: &[Rc<Hook>],
    errors: &ErrorsByHook,
) -> HashMap<*const Hook, Impact> {
    let mut impacts = HashMap::default();
    let mut assess = |hook: &Rc<Hook>, analysis: Option<&Analysis>| {
        let key = Rc::as_ptr(hook);
        impacts.entry(key).or_insert_with(|| {
            let own = errors.get(&key).map_or(&[][..], Vec::as_slice);
            impact(host_context, hook, analysis, own)
        });
    };
    // An event that the host does not know may be meant as one that can be blocked.
    let may_block = |hook: &&Rc<Hook>| {
        !hook.is_async() && hook.known_event().is_none_or(|event| event.can_block)
    };
    let blocking: Vec<_> = hooks.iter().filter(may_block).cloned().collect();
    let mut context = RuleContext::for_hooks(host_context, &blocking);
    loop {
        for analysed in context.analysed_hooks() {
            assess(analysed.hook, Some(analysed.analysis));
        }
        if !context.next_batch() {
            break;
        }
    }
    for hook in &blocking {
        assess(hook, None);
    }
    for hook in hooks {
        impacts.entry(Rc::as_ptr(hook)).or_insert(Impact::Other);
    }
    impacts
}

fn impact(
    context: HostContext,
    hook: &Hook,
    analysis: Option<&Analysis>,
    errors: &[&Finding],
) -> Impact {
    let outcome = outcome(context, hook, analysis, errors);
    match outcome {
        Outcome::Blocks => return Impact::BlocksByAccident,
        Outcome::KeepsRefusals => return Impact::Other,
        // The tool has run by then, so there is nothing left to let through.
        _ if hook.event_kind() == EventKind::AfterTool => return Impact::Other,
        Outcome::LosesAllRefusals | Outcome::MayLoseRefusals => {}
    }
    match refusal(context, hook, analysis, errors) {
        Refusal::Never => Impact::Other,
        Refusal::InItsCode if outcome == Outcome::LosesAllRefusals => Impact::OpenGuard,
        Refusal::InItsCode | Refusal::Possible => Impact::DoubtfulGuard,
    }
}
