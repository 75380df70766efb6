//! Variants of the rules that only an author can be told: what users will receive, on machines that are not here.

mod line_ends;
mod old_bash;
mod reach;
mod tools;

pub(super) use reach::{code_word, explains_absence};

use super::Scene;
use crate::finding::Finding;

pub(super) fn judge(scene: &Scene) -> Vec<Finding> {
    if scene.machine.system().is_none() {
        return Vec::new();
    }
    [
        reach::judge,
        line_ends::judge,
        old_bash::judge,
        tools::judge,
    ]
    .iter()
    .flat_map(|judge| judge(scene))
    .collect()
}
