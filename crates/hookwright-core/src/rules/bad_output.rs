//! Text on stdout beside the JSON answer. What only a run can show is found by `fire` and `test`.

use hookwright_syntax::document::TextEdit;

use super::{AnalysedHook, RuleContext, rule};
use crate::analysis::StrayOutput;
use crate::model::{Finding, Severity};

rule! {
    id: "bad-output",
    severity: Error,
    summary: "The host cannot use what the hook prints, so its decision is lost",
    has_safe_fix: true,
}

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    scene
        .analysed_hooks()
        .flat_map(|run| {
            run.analysis
                .find_stray_output()
                .into_iter()
                .map(move |stray| stray_output_finding(run, &stray))
        })
        .collect()
}

fn stray_output_finding(run: AnalysedHook, stray: &StrayOutput) -> Finding {
    let message = format!(
        "This prints text beside the hook's JSON answer. {} then cannot read the answer, and its decision is lost.",
        run.context.host.display_name()
    );
    let finding = Finding::for_hook(
        &RULE,
        run.hook,
        stray.text.location(run.hook, &stray.span),
        message,
    );
    // The mend wakes a decision that this machine's user has never seen taken, so it is the author's to make.
    let edit = run.context.target.system().and_then(|_| {
        stray
            .text
            .edit_action(vec![TextEdit::insert(stray.redirect_offset, " >&2")])
    });
    finding
        .with_advice("Send the text to stderr: put >&2 after it.")
        .cap_severity_if(Severity::Warning, !stray.is_certain)
        .with_repair(edit)
}
