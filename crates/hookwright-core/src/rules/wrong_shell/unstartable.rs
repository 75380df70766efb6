//! A script that is named as a program, where its kind cannot be started that way.

use hookwright_protocol::{Dialect, Os};

use super::launcher_repair::{script_runtime, with_launcher_repair};
use super::rule::RULE;
use crate::analysis::Language;
use crate::model::Finding;
use crate::rules::context::AnalysedStep;
use crate::rules::shared::script_start::cannot_start;

pub(super) fn check_unstartable_script(analysed: AnalysedStep) -> Option<Finding> {
    let script = analysed
        .step
        .script
        .as_ref()
        .filter(|script| cannot_start(analysed, script))?;
    let is_batch = Language::from_extension(&script.path) == Some(Language::Shell(Dialect::Cmd));
    let finding = |why: &str| {
        analysed.finding(
            &RULE,
            analysed.first_word_span(),
            format!("{} {why}.", script.name()),
        )
    };
    if is_batch && analysed.context.target.os() != Os::Windows {
        let finding = finding("is a batch file, which runs only on Windows")
            .with_advice("Its author should add a shell script.");
        return analysed.step.flow.always_runs.then(|| {
            finding.with_repair(
                analysed
                    .launcher_repair()
                    .and_then(|needs| analysed.silencing_repair(needs)),
            )
        });
    }
    let finding = finding("is a script, and cannot be started here by its name alone");
    Some(with_launcher_repair(
        analysed.analysed_hook,
        finding.with_advice("Put its interpreter before it."),
        analysed.launcher_repair(),
        script_runtime(script),
    ))
}
