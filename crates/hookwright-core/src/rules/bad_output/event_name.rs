//! The repair in which the launcher adds the event's name to an answer.

use hookwright_protocol::EventKind;
use hookwright_protocol::keys::payload::STOP_HOOK_ACTIVE;
use hookwright_protocol::unnamed_answer::grants_nothing;

use crate::analysis::behaviour::FactKind;
use crate::model::{Finding, LauncherNeeds};
use crate::rules::context::AnalysedHook;
use crate::rules::shared::answers::{PossibleAnswer, Printed};

/// For a finding about an answer that would be right if it named its event.
pub(super) fn with_event_name_repair(
    analysed_hook: AnalysedHook,
    finding: Finding,
    answer: &PossibleAnswer,
) -> Finding {
    match obstacle(analysed_hook, answer) {
        Some(obstacle) => Finding {
            obstacle: Some(obstacle.into()),
            ..finding
        },
        None => finding.with_repair(Some(LauncherNeeds {
            add_event_name: true,
            ..LauncherNeeds::default()
        })),
    }
}

fn obstacle(analysed_hook: AnalysedHook, answer: &PossibleAnswer) -> Option<&'static str> {
    let behaviour = analysed_hook.behaviour();
    let ends_turn = analysed_hook.hook.event_kind() == EventKind::Stop;
    if !matches!(&answer.printed, Printed::Json(json) if grants_nothing(json)) {
        Some(
            "once it is accepted, this answer could allow or change an action, past your permission settings",
        )
    } else if answer.code != 0 {
        Some("the hook also ends with an error")
    } else if ends_turn && !behaviour.mentions(STOP_HOOK_ACTIVE) {
        Some("once it is accepted, this answer could keep the model from ever ending its turn")
    } else if behaviour.has_fact(|kind| *kind == FactKind::LeavesChild) {
        Some("the launcher would cut off the output of the program that the hook leaves running")
    } else {
        None
    }
}
