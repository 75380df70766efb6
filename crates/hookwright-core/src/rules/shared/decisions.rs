//! Whether a hook's code may refuse or grant an action. Where the code was not all read, it may do both.

use hookwright_protocol::keys::answer::{BEHAVIOR, DECISION, PERMISSION_DECISION, UPDATED_INPUT};

use crate::analysis::behaviour::{Behaviour, FactKind};
use crate::rules::context::AnalysedHook;

pub fn may_refuse(analysed_hook: AnalysedHook) -> bool {
    let behaviour = analysed_hook.behaviour();
    let chooses_failure = behaviour
        .endings
        .iter()
        .any(|ending| ending.place.is_some() && ending.code != Some(0));
    analysed_hook.can_block()
        && (behaviour.is_partial
            || chooses_failure
            || behaviour.has_fact(|kind| *kind == FactKind::ChoosesExit2)
            || names_decision(behaviour))
}

/// Whether it may let an action skip the host's permission prompt, or change the action.
pub fn may_grant(analysed_hook: AnalysedHook) -> bool {
    let behaviour = analysed_hook.behaviour();
    let names_consent = behaviour.uses_name("allow") || behaviour.uses_name("approve");
    analysed_hook.can_block()
        && (behaviour.is_partial
            || behaviour.uses_name(UPDATED_INPUT)
            || (names_consent && names_decision(behaviour)))
}

fn names_decision(behaviour: &Behaviour) -> bool {
    [DECISION, PERMISSION_DECISION, BEHAVIOR]
        .iter()
        .any(|key| behaviour.uses_name(key))
}
