//! A hook that the records show to be failing, where no other rule explains that. Its code can show one common way in
//! which it fails without a word.

use super::context::{AnalysedHook, RuleContext};
use super::declaration::rule;
use crate::analysis::behaviour::{Fact, FactKind};
use crate::model::{Finding, Severity};

rule! {
    id: "failing-hook",
    severity: Error,
    summary: "The records show the hook failing since it last changed",
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed_hook in context.analysed_hooks() {
        let facts = analysed_hook.facts().filter(|fact| fact.reach.is_usual());
        findings.extend(
            facts
                .filter_map(|fact| check_lookup(analysed_hook, fact))
                .take(1),
        );
    }
    findings
}

fn check_lookup(analysed_hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let FactKind::EndsBeforeTest(name) = &fact.kind else {
        return None;
    };
    let message = format!(
        "When this finds nothing, `set -e` ends the script right here, before it tests whether ${name} is empty."
    );
    let finding = analysed_hook.finding_at(&RULE, &fact.place, message);
    Some(
        finding
            .with_advice("Put || true at the end of the line.")
            .cap_severity(Severity::Warning),
    )
}
