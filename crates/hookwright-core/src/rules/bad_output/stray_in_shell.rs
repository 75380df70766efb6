//! Text that a shell script prints beside its JSON answer.

use hookwright_syntax::document::TextEdit;

use super::rule::RULE;
use crate::analysis::StrayOutput;
use crate::model::{Finding, Severity};
use crate::rules::context::AnalysedHook;
use crate::rules::shared::answers::finds_answer_after_text;

pub(super) fn check(analysed_hook: AnalysedHook) -> Vec<Finding> {
    let strays = analysed_hook.analysis.find_stray_output();
    if strays.is_empty() || finds_answer_after_text(analysed_hook.context.host) {
        return Vec::new();
    }
    strays
        .iter()
        .map(|stray| stray_output_finding(analysed_hook, stray))
        .collect()
}

fn stray_output_finding(analysed_hook: AnalysedHook, stray: &StrayOutput) -> Finding {
    let message = format!(
        "This prints text beside the hook's JSON answer. {} then cannot read the answer, and its decision is lost.",
        analysed_hook.context.host.display_name()
    );
    let finding = Finding::for_hook(
        &RULE,
        analysed_hook.hook,
        stray.text.location(analysed_hook.hook, &stray.span),
        message,
    );
    let finding = finding
        .with_advice("Send the text to stderr: put >&2 after it.")
        .cap_severity_if(Severity::Warning, !stray.is_certain);
    // The repair puts into force a decision that this machine's user has never seen taken, so only the author
    // may make it.
    if !analysed_hook.is_for_author() {
        return finding;
    }
    let redirect = TextEdit::insert(stray.redirect_offset, " >&2");
    finding.with_repair(stray.text.edit_action(vec![redirect]))
}
