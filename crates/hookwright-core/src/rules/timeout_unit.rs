//! A time limit written in the other hosts' unit.

use std::rc::Rc;

use super::context::RuleContext;
use super::declaration::rule;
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

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context
        .declared
        .iter()
        .filter_map(|hook| check_hook(context, hook))
        .collect()
}

fn check_hook(context: &RuleContext, hook: &Rc<Hook>) -> Option<Finding> {
    let mut keys = context.host.spec().entry.timeout_keys.iter();
    let (key, node) = keys.find_map(|key| Some((key, hook.entry.get(key)?)))?;
    let number = node.as_number().filter(|number| !number.is_nan())?;
    let host = context.host.display_name();
    let (severity, message, meant) = if context.host.timeout_is_milliseconds() {
        if number <= 0.0 || number >= MILLIS_PER_SECOND {
            return None;
        }
        let message = format!(
            "{host} counts `{key}` in milliseconds, so it stops this hook after {number} ms."
        );
        (Severity::Error, message, Some(number * MILLIS_PER_SECOND))
    } else {
        if number < MILLIS_PER_SECOND {
            return None;
        }
        let minutes = (number / 60.0).round();
        let message = format!(
            "{host} counts `{key}` in seconds, so this hook may hang for {minutes} minutes."
        );
        // 1800 or 3600 may well be meant as seconds.
        let meant = (number % 500.0 == 0.0).then_some((number / MILLIS_PER_SECOND).ceil());
        (Severity::Warning, message, meant)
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
