//! A hook that does not end in time. Its code can show a child that holds its output. `fire` and `test` find the rest.

use super::context::RuleContext;
use super::declaration::rule;
use crate::analysis::behaviour::{FactKind, SourceLanguage};
use crate::model::{Finding, Severity};

rule! {
    id: "hangs",
    severity: Error,
    summary: "The hook, or a child that holds its output, does not end in time",
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed_hook in context.analysed_hooks() {
        let hook = analysed_hook.hook;
        let is_cut_off = hook
            .wrapper()
            .is_some_and(|wrapper| wrapper.wrapped.options.timeout.is_some());
        if hook.is_async() || is_cut_off {
            continue;
        }
        for fact in analysed_hook
            .facts()
            .filter(|fact| fact.kind == FactKind::LeavesChild)
        {
            let message = format!(
                "This goes on in the background with the hook's output still open. {} waits for it, or distrusts the hook's answer.",
                context.host.display_name()
            );
            let advice = match fact.language {
                SourceLanguage::JavaScript => "Start it with stdio: \"ignore\".",
                SourceLanguage::Python => {
                    "Start it with stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL."
                }
                _ => "Put >/dev/null 2>&1 before the &.",
            };
            findings.push(
                analysed_hook
                    .finding_at(&RULE, &fact.place, message)
                    .with_advice(advice)
                    .cap_severity(Severity::Warning),
            );
        }
    }
    findings
}
