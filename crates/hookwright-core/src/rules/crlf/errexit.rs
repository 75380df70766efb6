//! A script that gets further with its Windows line ends than it would without.
//!
//! The extra character voids `set -e`. A script of one-line commands then carries on past a program that is
//! missing, and may refuse a call further down. Once converted, it would end at that program.

use std::path::PathBuf;

use foldhash::HashSet;
use hookwright_syntax::shell;

use crate::analysis::FailureEffect;
use crate::rules::context::{AnalysedHook, AnalysedStep, RuleContext};
use crate::target::ProgramStatus;

/// The scripts that are to keep their line ends until what they lack is installed, whichever hook shows that.
pub(super) fn scripts_unsafe_to_convert<'a>(context: &'a RuleContext) -> &'a HashSet<PathBuf> {
    context
        .across_batches
        .scripts_unsafe_to_convert
        .get_or_init(|| {
            let mut scripts = HashSet::default();
            // What is missing on a described machine is only a guess.
            if !context.is_for_author() {
                context.visit_all_hooks(|analysed_hook| {
                    scripts.extend(scripts_that_would_end_early(analysed_hook))
                });
            }
            scripts
        })
}

fn scripts_that_would_end_early(analysed_hook: AnalysedHook) -> Vec<PathBuf> {
    let mut scripts = Vec::new();
    for analysed in analysed_hook
        .steps()
        .filter(|analysed| analysed.step.exits_on_error && is_unavailable(*analysed))
    {
        let Some(caller) = analysed
            .step
            .parent
            .map(|index| &analysed_hook.analysis.steps[index])
        else {
            continue;
        };
        let Some(script) = &caller.script else {
            continue;
        };
        let text = String::from_utf8_lossy(script.bytes.as_deref().unwrap_or_default());
        let ends_script = analysed.step.flow.on_failure == caller.flow.on_failure;
        if ends_script && text.contains("\r\n") && shell::parse(&text).root.is_ok() {
            scripts.push(script.path.clone());
        }
    }
    scripts
}

/// Whether the step fails, and no repair can change that.
fn is_unavailable(analysed: AnalysedStep) -> bool {
    if analysed
        .step
        .script
        .as_ref()
        .is_some_and(|script| script.bytes.is_none() && !script.is_checked_for)
    {
        return true;
    }
    let Some(program) = analysed
        .step
        .program
        .as_ref()
        .filter(|program| !program.is_checked_for)
    else {
        return false;
    };
    match (program.runtime, &program.status) {
        (Some(runtime), status) => {
            status.is_fault() && !analysed.context.target.has_runtime(runtime)
        }
        _ if program.name == "jq" => false,
        // The launcher is asked to find it only where the hook surely needs it.
        (None, ProgramStatus::OffPath(_)) => {
            !(analysed.step.flow.always_runs
                && analysed.step.flow.on_failure == FailureEffect::Fatal)
        }
        (None, status) => status.is_fault(),
    }
}
