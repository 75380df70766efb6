//! A time limit written in the other hosts' unit.

use std::rc::Rc;

use super::{RuleContext, rule};
use crate::model::{Finding, Hook, InSharedFile, RepairAction, Severity};

rule! {
    id: "timeout-unit",
    severity: Error,
    summary: "The timeout is in milliseconds where seconds are read, or the reverse",
    has_safe_fix: true,
    in_shared_file: InSharedFile::WithholdRepair,
}

/// Real limits in seconds stay below this, and real limits in milliseconds start here.
const MILLIS_PER_SECOND: f64 = 1000.0;

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    scene
        .declared
        .iter()
        .filter_map(|hook| check_hook(scene, hook))
        .collect()
}

fn check_hook(scene: &RuleContext, hook: &Rc<Hook>) -> Option<Finding> {
    let node = hook.handler.get("timeout")?;
    let (number, host) = (node.as_number()?, scene.host.display_name());
    let (severity, message, meant) = match scene.host.timeout_is_milliseconds() {
        true if number > 0.0 && number < MILLIS_PER_SECOND => {
            let message = format!(
                "{host} counts `timeout` in milliseconds, so it stops this hook after {number} ms."
            );
            (Severity::Error, message, Some(number * MILLIS_PER_SECOND))
        }
        false if number >= MILLIS_PER_SECOND => {
            let minutes = (number / 60.0).round();
            let message = format!(
                "{host} counts `timeout` in seconds, so this hook may hang for {minutes} minutes."
            );
            // 1800 or 3600 may well be meant as seconds.
            (
                Severity::Warning,
                message,
                (number % 500.0 == 0.0).then_some((number / MILLIS_PER_SECOND).ceil()),
            )
        }
        _ => return None,
    };
    let edit = |meant: f64| {
        RepairAction::EditDocument(
            hook.document().clone(),
            vec![hook.document().replace(node, meant.round() as i64)],
        )
    };
    let advice = meant.map_or(
        "If milliseconds were meant, divide it by 1000.".into(),
        |meant| format!("Write {meant}."),
    );
    let finding = Finding::for_hook(&RULE, hook, hook.location(&node.span), message);
    Some(
        Finding {
            severity,
            ..finding
        }
        .with_advice(advice)
        .with_repair(meant.map(edit)),
    )
}
