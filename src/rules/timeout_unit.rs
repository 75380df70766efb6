//! A time limit written in the other hosts' unit.

use std::rc::Rc;

use super::{Scene, rule};
use crate::finding::{Action, Finding, Severity};
use crate::hook::Hook;

rule!(
    "timeout-unit",
    Error,
    "The timeout is in milliseconds where seconds are read, or the reverse"
);

/// Real limits in seconds stay below this, and real limits in milliseconds start here.
const DIVIDE: f64 = 1000.0;

pub fn judge(scene: &Scene) -> Vec<Finding> {
    scene
        .declared
        .iter()
        .filter_map(|hook| of_hook(scene, hook))
        .collect()
}

fn of_hook(scene: &Scene, hook: &Rc<Hook>) -> Option<Finding> {
    let node = hook.handler.get("timeout")?;
    let (number, host) = (node.as_number()?, scene.host.title());
    let (severity, message, meant) = match scene.host.counts_milliseconds() {
        true if number > 0.0 && number < DIVIDE => {
            let message = format!(
                "{host} counts `timeout` in milliseconds, so it stops this hook after {number} ms."
            );
            (Severity::Error, message, Some(number * DIVIDE))
        }
        false if number >= DIVIDE => {
            let minutes = (number / 60.0).round();
            let message = format!(
                "{host} counts `timeout` in seconds, so this hook may hang for {minutes} minutes."
            );
            // 1800 or 3600 may well be meant as seconds.
            (
                Severity::Warning,
                message,
                (number % 500.0 == 0.0).then_some((number / DIVIDE).ceil()),
            )
        }
        _ => return None,
    };
    let edit = |meant: f64| {
        Action::EditDocument(
            hook.document().clone(),
            vec![hook.document().replace(node, meant.round() as i64)],
        )
    };
    let advice = meant.map_or(
        "If milliseconds were meant, divide it by 1000.".into(),
        |meant| format!("Write {meant}."),
    );
    let finding = Finding::of_hook(&RULE, hook, hook.place(&node.span), message);
    Some(
        Finding {
            severity,
            ..finding
        }
        .advise(advice)
        .repair(meant.map(edit)),
    )
}
