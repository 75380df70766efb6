//! A package runner that costs more than the hook which it starts.

use super::context::RuleContext;
use super::declaration::rule;
use crate::model::Finding;

rule! {
    id: "slow-start",
    severity: Warning,
    summary: "Starting the hook takes longer than its work",
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let runs_often =
        |kind: hookwright_protocol::EventKind| kind == hookwright_protocol::EventKind::BeforeTool;
    let mut findings = Vec::new();
    for analysed in context.steps() {
        let event = context.host.event(&analysed.hook.event);
        if analysed.step.name() == "npx" && event.is_some_and(|event| runs_often(event.kind)) {
            let message = "`npx` looks the package up on every tool call.";
            findings.push(analysed.finding(&RULE, analysed.first_word_span(), message));
        }
    }
    findings
}
