//! A hook that may never let the turn end. Its code can suggest that, and `test` can show it.

use hookwright_protocol::EventKind;
use hookwright_protocol::keys::payload::STOP_HOOK_ACTIVE;

use super::context::{AnalysedHook, RuleContext};
use super::declaration::rule;
use super::shared::answers::possible_answers;
use crate::analysis::behaviour::{Behaviour, FactKind};
use crate::hosts::runtime::Verdict;
use crate::model::{Finding, Severity};

rule! {
    id: "stop-loop",
    severity: Error,
    summary: "A Stop hook blocks again and again, so the turn cannot end",
}

/// How scripts name the record by which they limit their own blocks.
const COUNTING_WORDS: [&str; 9] = [
    "iteration",
    "retries",
    "retry",
    "attempts",
    "marker",
    "already",
    "cooldown",
    "block_count",
    "blockcount",
];

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.check_as_written(|hook| Vec::from_iter(check_hook(hook)))
}

fn check_hook(analysed_hook: AnalysedHook) -> Option<Finding> {
    let event = analysed_hook
        .hook
        .known_event()
        .filter(|event| event.kind == EventKind::Stop && analysed_hook.can_block())?;
    let behaviour = analysed_hook.behaviour();
    let host = analysed_hook.context.host;
    let answers = possible_answers(behaviour);
    let in_json = answers.iter().find(|answer| {
        answer.code == 0
            && answer.print.reach.is_usual()
            && answer.meaning(host, event).verdict == Verdict::Block
    });
    let by_code = behaviour
        .endings
        .iter()
        .find(|ending| event.blocks_on_exit_2 && ending.code == Some(2) && ending.reach.is_usual());
    let place = in_json
        .map(|answer| &answer.output.place)
        .or_else(|| by_code?.place.as_ref())?;
    if behaviour.uses_name(STOP_HOOK_ACTIVE)
        || !analysed_hook.analysis.unread.is_empty()
        || keeps_count(behaviour)
    {
        return None;
    }
    let message = format!(
        "This keeps the turn going, and the hook never reads `{STOP_HOOK_ACTIVE}`. If the model cannot satisfy it, it blocks again and again."
    );
    let advice = format!("Exit with 0 when `{STOP_HOOK_ACTIVE}` in the payload is true.");
    Some(
        analysed_hook
            .finding_at(&RULE, place, message)
            .with_advice(advice)
            .cap_severity(Severity::Warning),
    )
}

fn keeps_count(behaviour: &Behaviour) -> bool {
    let changes_file = behaviour.has_fact(|kind| match kind {
        FactKind::Opens { writes, .. } => *writes,
        FactKind::Starts { words, .. } => matches!(
            words.first().map(String::as_str),
            Some("touch" | "rm" | "mv")
        ),
        _ => false,
    });
    let names_count = |text: &str| {
        let text = text.to_lowercase();
        COUNTING_WORDS.iter().any(|word| text.contains(word))
    };
    let is_changed = |path: &String| {
        behaviour.has_fact(|kind| match kind {
            FactKind::Opens { path: own, writes } => *writes && own == path,
            FactKind::Starts { words, .. } => {
                words.contains(path) && ["touch", "rm", "mv"].contains(&words[0].as_str())
            }
            _ => false,
        })
    };
    let has_own_record =
        behaviour.has_fact(|kind| matches!(kind, FactKind::TestsFile(path) if is_changed(path)));
    has_own_record
        || ((changes_file || behaviour.is_partial)
            && behaviour.texts.iter().any(|(.., text)| names_count(text)))
}
