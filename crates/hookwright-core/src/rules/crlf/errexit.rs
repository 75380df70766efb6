//! A script that gets further with its Windows line ends than it would without.
//!
//! The extra character voids `set -e`. A script of one-line commands then carries on past a program that is missing, and
//! may refuse a call further down. Once converted, it would end at that program.

use std::path::Path;

use hookwright_syntax::shell;

use crate::analysis::FailureEffect;
use crate::rules::{AnalysedHook, AnalysedStep};
use crate::target::ProgramStatus;

/// The scripts of this hook that are to keep their line ends until what they lack is installed.
pub(super) fn scripts_unsafe_to_convert(run: AnalysedHook<'_>) -> Vec<&Path> {
    let mut scripts = Vec::new();
    for at in run
        .steps()
        .filter(|at| at.step.exits_on_error && is_unavailable(*at))
    {
        let Some(caller) = at.step.parent.map(|index| &run.analysis.steps[index]) else {
            continue;
        };
        let Some(script) = &caller.script else {
            continue;
        };
        let text = String::from_utf8_lossy(script.bytes.as_deref().unwrap_or_default());
        let ends_script = at.step.flow.on_failure == caller.flow.on_failure;
        if ends_script && text.contains("\r\n") && shell::parse(&text).root.is_ok() {
            scripts.push(script.path.as_path());
        }
    }
    scripts
}

/// Whether the step fails, and no repair can change that.
fn is_unavailable(at: AnalysedStep) -> bool {
    if at
        .step
        .script
        .as_ref()
        .is_some_and(|script| script.bytes.is_none() && !script.is_checked_for)
    {
        return true;
    }
    let Some(program) = at
        .step
        .program
        .as_ref()
        .filter(|program| !program.is_checked_for)
    else {
        return false;
    };
    match (program.runtime, &program.presence) {
        (Some(runtime), presence) => presence.is_fault() && !at.context.target.has_runtime(runtime),
        _ if program.name == "jq" => false,
        // The launcher is asked to find it only where the hook surely needs it.
        (None, ProgramStatus::OffPath(_)) => {
            !(at.step.flow.always_runs && at.step.flow.on_failure == FailureEffect::Fatal)
        }
        (None, presence) => presence.is_fault(),
    }
}
